#include "index.h"

#include "sessions/rows.h"

#define FILE_NAME "state/sdk/s1.json"
#define SECRET "very-secret-token"
#define MTIME ",\"endpointMtimeMs\":1767225600123.5"

static void set_mtime(const char *path, long nanoseconds)
{
    const struct timespec time = {1767225600, nanoseconds};
    CHECK(utimensat(AT_FDCWD, path, (struct timespec[]){time, time}, 0) == 0);
}

static void write_endpoint(const char *content)
{
    write_file(FILE_NAME, content);
    set_mtime(FILE_NAME, 123500032); /* a count that a double holds exactly */
}

static char *endpoint_text(long pid, const char *more)
{
    return text("{\"version\":1,\"sessionId\":\"s1\",\"pid\":%ld,\"host\":\"127.0.0.1\",\"port\":9,"
                "\"url\":\"ws://127.0.0.1:9\",\"token\":\"" SECRET "\",\"stale\":false%s}",
                pid, more);
}

static void set_up(long pid, const char *host)
{
    reset_index();
    write_endpoint(endpoint_text(pid, ""));
    struct stat status;
    CHECK(stat(FILE_NAME, &status) == 0);
    APPEND(.root = absolute("state"), .pid = pid, .host = host,
           .more = text(MTIME ",\"endpointFileId\":\"%llu:%llu\"", (unsigned long long)status.st_dev,
                        (unsigned long long)status.st_ino));
}

TEST(a_removal_succeeds_although_its_report_is_lost)
{
    set_up(NO_PID, NULL);
    CHECK_INT(run("gjc-sessions remove-endpoint s1 --agent-dir agent --all-visible >/dev/full").status, 0);
    CHECK(!exists(FILE_NAME));
}

static void check_no_secret(void)
{
    char *json = NULL;
    CHECK_INT(gjc_error_to_json(err, &json, NULL), GJC_OK);
    CHECK(!strstr(taken(json), "secret"));
}

/* Neither reads nor removes it. */
static void check_refused(gjc_status status)
{
    const char *before = list_directory("state/sdk");
    gjc_endpoint *endpoint = NULL;
    FAILS(status, gjc_endpoint_read(read_index(), "s1", &endpoint, &err));
    check_no_secret();
    FAILS(status, gjc_endpoint_remove(read_index(), "s1", NULL, &err));
    check_no_secret();
    CHECK_STR(list_directory("state/sdk"), before);
}

static char *endpoint_json(void)
{
    gjc_endpoint *endpoint = NULL;
    char *json = NULL;
    OK(gjc_endpoint_read(read_index(), "s1", &endpoint, &err));
    OK(gjc_endpoint_to_json(endpoint, &json, &err));
    gjc_endpoint_free(endpoint);
    return taken(json);
}

TEST(known_incarnations)
{
    static const struct {
        const char *file_id;
        double mtime, generation;
        const char *hash;
    } cases[] = {
        {"2049:131077", 1767225600123.4568, 3,
         "c6e717ef84065e75698672a436de5e9bc70fe54e02f0d23822ed28e5d47e57b7"},
        {"2049:131077", 1767225600123.5, 3,
         "312f2be6f50e47cfeaccede667c76612f601c23b82e29d34970a7de32fdfc9f2"},
        {NULL, 1767225600123.4568, 3, "157a749ff11382dcb9a6aada3eef73e2d0eb85035fda2c6e98ea7b8dc0b3b3b5"},
        {NULL, 0, 3, ""},
        {NULL, 1, 0, ""},
        {NULL, 1, 1.5, ""},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const gjc_event event = {.session_id = "s1",
                                 .pid = 4242,
                                 .generation = cases[i].generation,
                                 .endpoint_file_id = cases[i].file_id,
                                 .endpoint_mtime_ms = cases[i].mtime};
        char hash[GJC_SHA256_HEX_SIZE];
        OK(gjc_session_endpoint_incarnation(&event, hash, &err));
        CHECK_STR(hash, cases[i].hash);
    }
}

/* Up to 0.16 gjc hashed the time unrounded, so a row must give it back digit for digit. */
TEST(a_row_has_what_the_old_form_of_the_incarnation_needs)
{
    APPEND(.generation = 3, .pid = 4242, .more = ",\"endpointMtimeMs\":1767225600123.4568");
    char *row = NULL;
    OK(gjc_sessions_row_to_json(read_index(), 0, &row, &err));
    const char *time = strstr(taken(row), "\"endpointMtimeMs\"");
    CHECK(time);
    CHECK_HAS(seal(text("{\"endpointGeneration\":3,%.*s,\"pid\":4242,\"sessionId\":\"s1\"}",
                        (int)strcspn(time, ","), time)),
              "def40c61628ac465cab7d3489f869f3fe8d7372423ed2e21650e47ae26fb48fa");
    CHECK_STR(listed("sessions.0.endpointIncarnation"),
              "157a749ff11382dcb9a6aada3eef73e2d0eb85035fda2c6e98ea7b8dc0b3b3b5");
}

TEST(only_one_getter_gives_the_token)
{
    set_up(NO_PID, NULL);
    gjc_endpoint *endpoint = NULL;
    OK(gjc_endpoint_read(read_index(), "s1", &endpoint, &err));
    CHECK_STR(json_at(endpoint_json(), "endpointIncarnation"), listed("sessions.0.endpointIncarnation"));
    CHECK_STR(gjc_endpoint_token(endpoint), SECRET);
    CHECK_STR(gjc_endpoint_url(endpoint), "ws://127.0.0.1:9");
    gjc_endpoint_free(endpoint);
    CHECK_STR(json_at(endpoint_json(), "url"), "ws://127.0.0.1:9");
    CHECK(!strstr(endpoint_json(), "secret"));
    write_endpoint(endpoint_text(NO_PID, ",\"url\":\"ws://h/" SECRET "\",\"later\":\"" SECRET "\""));
    CHECK(!strstr(endpoint_json(), "secret"));
    write_endpoint(endpoint_text(NO_PID, ",\"url\":\"ws://h/?t=very%2Dsecret%2Dtoken\""));
    CHECK(!strstr(endpoint_json(), "secret"));
    write_endpoint(endpoint_text(NO_PID, ",\"url\":\"ws://h/very%2Dsecret%2Dtoken\""));
    CHECK(!strstr(endpoint_json(), "secret"));
}

TEST(a_file_with_other_content_is_refused)
{
    set_up(NO_PID, NULL);
    const struct {
        const char *content;
        gjc_status status;
    } cases[] = {
        {endpoint_text(5, ""), GJC_ERR_MISMATCH},
        {endpoint_text(NO_PID, ",\"sessionId\":\"" SECRET "\""), GJC_ERR_MISMATCH},
        {endpoint_text(NO_PID, ",\"stale\":true"), GJC_ERR_MISMATCH},
        {endpoint_text(NO_PID, ",\"version\":2"), GJC_ERR_UNSUPPORTED},
        {endpoint_text(NO_PID, text("%4000s", "")), GJC_ERR_LIMIT},
        {"{\"token\" \"secret\"}", GJC_ERR_CORRUPT},
        {"{\"token\":\"secret", GJC_ERR_CORRUPT},
        {"[]", GJC_ERR_CORRUPT},
        {"", GJC_ERR_CORRUPT},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_endpoint(cases[i].content);
        check_refused(cases[i].status);
    }
}

TEST(another_file_is_refused)
{
    set_up(NO_PID, NULL);
    set_mtime(FILE_NAME, 124500032);
    check_refused(GJC_ERR_MISMATCH);
    CHECK_STR(gjc_error_code(err), "endpoint_stale");
    set_mtime(FILE_NAME, 123500032);
    CHECK(link(FILE_NAME, "original") == 0);
    check_refused(GJC_ERR_REFUSED);
    unlink(FILE_NAME);
    write_endpoint(endpoint_text(NO_PID, ""));
    check_refused(GJC_ERR_MISMATCH);
    unlink(FILE_NAME);
    CHECK(symlink(absolute("original"), FILE_NAME) == 0);
    check_refused(GJC_ERR_WRONG_TYPE);
    unlink(FILE_NAME);
    CHECK(mkfifo(FILE_NAME, 0600) == 0);
    check_refused(GJC_ERR_WRONG_TYPE);
}

TEST(a_row_without_authority_gives_no_endpoint)
{
    set_up(NO_PID, NULL);
    APPEND(.root = absolute("state"));
    check_refused(GJC_ERR_MISMATCH);
    set_up(NO_PID, NULL);
    APPEND(.root = "/other", .generation = -1);
    check_refused(GJC_ERR_UNCERTAIN);
    reset_index();
    APPEND(.root = "state", .more = MTIME);
    check_refused(GJC_ERR_REFUSED);
    APPEND(.id = "../sdk/s1", .root = absolute("state"), .more = MTIME);
    FAILS(GJC_ERR_REFUSED, gjc_endpoint_remove(read_index(), "../sdk/s1", NULL, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_endpoint_remove(read_index(), "s2", NULL, &err));
}

TEST(without_a_file_id_reading_needs_the_exact_time)
{
    write_endpoint(endpoint_text(NO_PID, ""));
    APPEND(.root = absolute("state"), .more = MTIME);
    CHECK_STR(json_at(endpoint_json(), "port"), "9");
    set_mtime(FILE_NAME, 123500544);
    gjc_endpoint *endpoint = NULL;
    FAILS(GJC_ERR_MISMATCH, gjc_endpoint_read(read_index(), "s1", &endpoint, &err));
    set_mtime(FILE_NAME, 123000500);
    OK(gjc_endpoint_remove(read_index(), "s1", NULL, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_endpoint_read(read_index(), "s1", &endpoint, &err));
    CHECK_STR(gjc_error_code(err), "resource_gone");
}

TEST(removal_needs_proof_of_exit)
{
    pid_t host;
    IN_CHILD (host)
        sleep_for_ever();
    set_up(host, NULL);
    FAILS(GJC_ERR_UNCERTAIN, gjc_endpoint_remove(read_index(), "s1", NULL, &err));
    set_up(host, incarnation_of(host));
    FAILS(GJC_ERR_CONFLICT, gjc_endpoint_remove(read_index(), "s1", NULL, &err));
    kill_child(host);
    static const char *const outcomes[] = {"removed", "missing"};
    for (size_t i = 0; i < COUNT(outcomes); i++) {
        gjc_report *report = NULL;
        OK(gjc_endpoint_remove(read_index(), "s1", &report, &err));
        CHECK_STR(gjc_report_outcome(report, 0), outcomes[i]);
        CHECK_STR(gjc_report_path(report, 0), absolute(FILE_NAME));
        CHECK_STR(list_directory("state/sdk"), "");
        gjc_report_free(report);
    }
    remove_tree("state");
    OK(gjc_endpoint_remove(read_index(), "s1", NULL, &err));
}

/* Sets up a dead session. Without /proc, a sweep does not grow with the machine's processes. */
static const gjc_sessions *set_up_sweep(void)
{
    fault_clear();
    set_up(NO_PID, NULL);
    fault_deny(NULL, "/proc/self", ENOENT);
    return read_index();
}

static void publish_successor(void *unused)
{
    (void)unused;
    CHECK(rename("successor", FILE_NAME) == 0);
}

TEST(a_successor_survives_whenever_it_comes)
{
    for (long nth = 1;; nth++) {
        const gjc_sessions *sessions = set_up_sweep();
        write_file("successor", endpoint_text(5, ""));
        fault_run_at(NULL, nth, publish_successor, NULL);
        gjc_endpoint_remove(sessions, "s1", NULL, NULL);
        if (exists("successor")) {
            CHECK(nth > 10);
            break;
        }
        CHECK_STR(read_file(FILE_NAME), endpoint_text(5, ""));
        CHECK_STR(list_directory("state/sdk"), "s1.json");
    }
}

TEST(a_killed_removal_is_finished_by_the_next)
{
    const char *stranger = "state/sdk/.s1.json.gjc-aside-0123456789abcdef";
    write_file(stranger, endpoint_text(5, ""));
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        const gjc_sessions *sessions = set_up_sweep();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(gjc_endpoint_remove(sessions, "s1", NULL, &err));
        }
        OK(gjc_endpoint_remove(sessions, "s1", NULL, &err));
        CHECK_STR(list_directory("state/sdk"), strrchr(stranger, '/') + 1);
    }
}

TEST(a_failed_removal_says_whether_it_happened)
{
    set_up(NO_PID, NULL);
    read_index(); /* so that the sweep starts with as many blocks as a round leaves */
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const gjc_sessions *sessions = set_up_sweep();
        const gjc_status status = FAULTED(&sweep, gjc_endpoint_remove(sessions, "s1", NULL, &err));
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK_INT(*list_directory("state/sdk") == '\0', status == GJC_OK);
        OK(gjc_endpoint_remove(sessions, "s1", NULL, &err));
        CHECK_STR(list_directory("state/sdk"), "");
    }
}

TEST(no_fault_removes_a_live_sessions_endpoint)
{
    set_up(getpid(), incarnation_of(getpid()));
    const gjc_sessions *sessions = read_index();
    for (fault_sweep sweep = {.expected = GJC_ERR_CONFLICT}; fault_sweep_next(&sweep);)
        CHECK(FAULTED(&sweep, gjc_endpoint_remove(sessions, "s1", NULL, &err)) != GJC_OK &&
              exists(FILE_NAME));
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_endpoint *endpoint = NULL;
        char *json = NULL;
        gjc_status status = FAULTED(&sweep, gjc_endpoint_read(sessions, "s1", &endpoint, &err) != GJC_OK
                                                ? gjc_error_status(err)
                                                : gjc_endpoint_to_json(endpoint, &json, &err));
        CHECK(status == GJC_OK || status == GJC_ERR_IO || status == GJC_ERR_NO_MEMORY);
        gjc_string_free(json);
        gjc_endpoint_free(endpoint);
    }
}

TEST(the_program_shows_and_removes_an_endpoint)
{
    set_up(NO_PID, NULL);
    const struct outcome shown = run("gjc-sessions endpoint s1 --agent-dir agent");
    CHECK_STR(json_at(shown.out, "port"), "9");
    CHECK(!strstr(shown.out, "secret"));
    CHECK_STR(json_at(run("gjc-sessions remove-endpoint s1 --agent-dir agent --all-visible --json").out,
                      "removed.0"),
              absolute(FILE_NAME));
    const struct outcome gone = run("gjc-sessions endpoint s1 --agent-dir agent");
    CHECK_INT(gone.status, 1);
    CHECK_HAS(gone.err, "resource_gone");
}
