/* A session's endpoint file. The index has its time, and a pid that no process can have. */
#include "fuzz.h"

#include "base/sha256.h"

#define PATH "state/sdk/s1.json"
#define SECRET "s3cr3t" /* the seeds' token */

static gjc_sessions *read_index(void)
{
    char here[4096];
    char hash[GJC_SHA256_HEX_SIZE];
    REQUIRE(getcwd(here, sizeof here));
    GJC_AUTO_FREE char *event =
        gjc_text_format("{\"type\":\"host_registered\",\"sessionId\":\"s1\",\"locator\":{\"cwd\":\"/w/a\","
                        "\"worktreeRoot\":null,\"stateRoot\":\"%s/state\"},\"endpointGeneration\":3,"
                        "\"pid\":5000000,\"endpointMtimeMs\":1000,\"version\":4,\"indexSeq\":1,\"ts\":1}",
                        here);
    gjc_sha256_hex(event, strlen(event), hash);
    GJC_AUTO_FREE char *log =
        gjc_text_format("%.*s,\"checksum\":\"%s\"}\n", (int)strlen(event) - 1, event, hash);
    put_file("agent/sdk/sessions/index.jsonl", log, strlen(log));

    gjc_sessions_options *options = NULL;
    gjc_sessions *sessions = NULL;
    REQUIRE(gjc_sessions_options_new(&options, NULL) == GJC_OK);
    REQUIRE(gjc_sessions_options_set_agent_directory(options, "agent", NULL) == GJC_OK);
    REQUIRE(gjc_sessions_options_set_flags(options, GJC_SESSIONS_ALL_VISIBLE, NULL) == GJC_OK);
    REQUIRE(gjc_sessions_read(options, 0, &sessions, NULL) == GJC_OK);
    gjc_sessions_options_free(options);
    return sessions;
}

/* It is the session's own, and what it shows of the file does not have the token. */
static void require_discreet(const gjc_endpoint *endpoint)
{
    static const char *const copied[] = {"host", "url"};
    const char *token = gjc_endpoint_token(endpoint);
    char *json = NULL;
    GJC_AUTO_JSON shown = NULL;
    REQUIRE(gjc_endpoint_to_json(endpoint, &json, NULL) == GJC_OK);
    REQUIRE(gjc_json_parse(json, strlen(json), NULL, &shown, NULL) == GJC_OK);
    gjc_string_free(json);
    REQUIRE(gjc_member_is(shown, "sessionId", "s1") && !json_object_get(shown, "token"));
    REQUIRE(json_number_value(json_object_get(shown, "pid")) == 5000000);
    for (size_t i = 0; token && *token && i < GJC_COUNT(copied); i++) {
        const char *text = gjc_member_text(shown, copied[i]);
        REQUIRE(!text || !strstr(text, token));
    }
}

static void fuzz(char *input, size_t size)
{
    static gjc_sessions *sessions;
    if (!sessions)
        sessions = read_index();
    put_file(PATH, input, size);
    REQUIRE(utimensat(AT_FDCWD, PATH, (struct timespec[]){{1, 0}, {1, 0}}, 0) == 0);

    gjc_endpoint *endpoint = NULL;
    gjc_error *error = NULL;
    const gjc_status status = gjc_endpoint_read(sessions, "s1", &endpoint, &error);
    REQUIRE(!error || !strstr(gjc_error_message(error), SECRET));
    if (succeeded(status, &error))
        require_discreet(endpoint);
    gjc_endpoint_free(endpoint);

    /* Just what can be read is removed. That reads all of /proc, so only some inputs try it. */
    if (size % 64 == 0) {
        REQUIRE(gjc_endpoint_remove(sessions, "s1", NULL, NULL) == status);
        REQUIRE((access(PATH, F_OK) != 0) == (status == GJC_OK));
    }
}
