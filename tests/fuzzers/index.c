/* gjc's session index. The input is a snapshot, a form feed and a log. An object that is followed by '#' gets
 * its checksum, which no fuzzer would find. */
#include "fuzz.h"

#include "base/sha256.h"

static void put_sealed(const char *path, const char *text, size_t size)
{
    GJC_AUTO_BUFFER sealed = {0};
    size_t start = 0;
    for (size_t i = 0; i < size; i++) {
        char hash[GJC_SHA256_HEX_SIZE];
        if (strncmp(text + i, "{\"type\"", 7) == 0)
            start = i;
        if (text[i] == '}' && text[i + 1] == '#') {
            gjc_sha256_hex(text + start, i + 1 - start, hash);
            gjc_buffer_format(&sealed, ",\"checksum\":\"%s\"}", hash);
            start = ++i;
        } else {
            gjc_buffer_add_char(&sealed, text[i]);
        }
    }
    put_file(path, sealed.data ? sealed.data : "", sealed.length);
    if (size == 0)
        unlink(path);
}

static void fuzz(char *input, size_t size)
{
    const char *feed = memchr(input, '\f', size);
    const char *log = feed ? feed + 1 : input;
    put_sealed("agent/sdk/sessions/index.snapshot.json", input, feed ? (size_t)(feed - input) : 0);
    put_sealed("agent/sdk/sessions/index.jsonl", log, size - (size_t)(log - input));

    gjc_sessions_options *options = NULL;
    gjc_sessions *sessions = NULL;
    gjc_error *error = NULL;
    REQUIRE(gjc_sessions_options_new(&options, NULL) == GJC_OK);
    REQUIRE(gjc_sessions_options_set_agent_directory(options, "agent", NULL) == GJC_OK);
    REQUIRE(gjc_sessions_options_set_flags(options, GJC_SESSIONS_SALVAGE, NULL) == GJC_OK);
    if (succeeded(gjc_sessions_read(options, 0, &sessions, &error), &error)) {
        char *json = NULL;
        const char *occupant = NULL;
        REQUIRE(gjc_sessions_to_json(sessions, &json, NULL) == GJC_OK);
        require_json(json);
        /* A damaged index never says that a worktree is free. */
        if (succeeded(gjc_sessions_occupant(sessions, "/w/a", &occupant, NULL, &error), &error))
            REQUIRE(!gjc_sessions_damage(sessions));
        /* A refresh agrees with the first read, whether or not it reads the files again. */
        const size_t count = gjc_sessions_count(sessions);
        REQUIRE(gjc_sessions_refresh(sessions, 0, NULL) == GJC_OK && gjc_sessions_count(sessions) == count);
    }
    gjc_sessions_free(sessions);
    gjc_sessions_options_free(options);
}
