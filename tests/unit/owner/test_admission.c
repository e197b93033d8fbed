#include "launches.h"

#define BINDING_FILE DIRECTORY "/child-t1.binding.json"
#define RECEIPT_FILE DIRECTORY "/sigabrt-t1.receipt.json"

#define IDS                                                                                          \
    "\"generation\":\"g1\",\"session_id\":\"s1\",\"run_id\":\"r1\",\"endpoint_incarnation\":\"i1\"," \
    "\"child_token\":\"t1\",\"supervisor_pid\":7,\"supervisor_start_time\":\"99\""
#define HASH ",\"command_sha256\":\"c2d826c475afbd24ed933c8eb1b7a36738ed23fab04fdbdbc735d3eeff39057e\""
#define OPAQUE \
    "{\"schema_version\":3,\"binding_kind\":\"opaque\",\"created_at\":\"2024-02-29T00:00:00Z\"," IDS
#define BINDING                                                                             \
    "{\"schema_version\":2," IDS ",\"command\":[\"/usr/bin/gjc\",\"--resume\",\"s1\"]" HASH \
    ",\"created_at\":\"2026-01-01T00:00:00.000Z\""
#define SCHEMA_3 ",\"schema_version\":3,\"binding_kind\":\"recoverable\""
#define RECEIPT                                                             \
    "{\"schema_version\":2," IDS HASH                                       \
    ",\"child_pid\":8,\"child_start_time\":\"100\",\"signal\":\"SIGABRT\"," \
    "\"signal_number\":6,\"received_at\":\"2026-01-01T00:00:01.000Z\""
#define EXIT_CODE ",\"exit_code\":134"

#define NO_BINDING "exact_child_binding_unavailable"
#define UNTRUSTED "replacement_predecessor_binding_untrusted"

/* A member that is given again overrides the first. */
static void write_records(const char *binding, const char *receipt)
{
    remove_tree("state");
    write_file(BINDING_FILE, text("%s}\n", binding));
    if (receipt)
        write_file(RECEIPT_FILE, text("%s}\n", receipt));
}

static void set_child(void)
{
    set_launch();
    setenv(TOKEN, "t1", 1);
}

static char *check_blocked(const char *reason, const char *evidence)
{
    char *json = admitted();
    CHECK_STR(json_at(json, "kind"), "blocked");
    CHECK_STR(json_at(json, "reason"), reason);
    CHECK_STR(json_at(json, "evidence") ? json_at(json, "evidence") : "", evidence);
    const char *handoff = only_file("admission-handoff-");
    CHECK(handoff);
    CHECK_STR(handoff, text("{\"schema_version\":2,\"generation\":\"%s\",\"session_id\":\"s1\",\"state\":"
                            "\"fail_closed_handoff\",\"reason\":\"%s\",%s\"created_at\":\"%s\"}\n",
                            getenv(GENERATION), reason,
                            strcmp(evidence, "unreadable") == 0
                                ? "\"platform\":\"linux\",\"evidence_reader\":\"read_failed\","
                                : "",
                            json_at(handoff, "created_at")));
    CHECK(unlink(json_at(json, "handoff")) == 0);
    return json_at(json, "cause");
}

TEST(an_unmanaged_launch_is_fresh)
{
    set_child();
    unsetenv(STATE);
    unsetenv(GENERATION);
    setenv(RUN, "", 1);
    setenv(INCARNATION, " \t\n", 1);
    CHECK_STR(admitted(), "{\"kind\":\"fresh\"}");
    CHECK_STR(list_directory("."), "");
}

TEST(incomplete_or_unsafe_variables_are_errors_that_write_nothing)
{
    const char *const invalid = "managed_owner_admission_metadata_invalid";
    const char *const unsafe = "managed_owner_admission_path_unsafe";
    const char *cases[][3] = {
        {STATE, " ", invalid}, {SESSION, "", invalid},        {GENERATION, "", invalid},
        {RUN, "", invalid},    {INCARNATION, "", invalid},    {STATE, "state", invalid},
        {STATE, "/.", unsafe}, {SESSION, "..", unsafe},       {GENERATION, ".", unsafe},
        {RUN, "a/b", unsafe},  {INCARNATION, "a\\b", unsafe}, {RUN, "\xFF", unsafe},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        set_child();
        setenv(cases[i][0], cases[i][1], 1);
        gjc_admission *admission = NULL;
        FAILS(GJC_ERR_INVALID, gjc_owner_admit(NULL, &admission, &err));
        CHECK_STR(gjc_error_code(err), cases[i][2]);
        CHECK_HAS(gjc_error_message(err), cases[i][0]);
        CHECK_STR(list_directory("."), "");
    }
}

TEST(a_valid_binding_admits_its_child)
{
    static const char *const bindings[] = {
        BINDING,
        BINDING ",\"later\":1,\"created_at\":\"\",\"supervisor_start_time\":\"\",\"supervisor_pid\":7.0",
        BINDING ",\"command\":[\"gjc\",\"a/b \\\"q\\\"\\t\\u001B\\u00e9\"],\"command_sha256\":"
                "\"ce2d8d0d1ed12c9c33b96c726b4d00b7915e149526a06cd56e26c6134a0f507b\"",
        BINDING SCHEMA_3,
        OPAQUE,
    };
    set_child();
    setenv(RUN, " r1\n", 1);
    for (size_t i = 0; i < COUNT(bindings); i++) {
        write_records(bindings[i], NULL);
        CHECK_STR(json_at(admitted(), "kind"), "supervised");
        CHECK_STR(json_at(admitted(), "binding.child_token"), "t1");
        CHECK_STR(list_directory(DIRECTORY), "child-t1.binding.json");
    }
    write_file(BINDING_FILE, "\xEF\xBB\xBF" BINDING "}\r\n");
    CHECK_STR(json_at(admitted(), "kind"), "supervised");
}

TEST(a_wrong_binding_blocks_a_child_and_a_replacement)
{
    static const char *const cases[][2] = {
        {BINDING ",\"schema_version\":4", "schema_version"},
        {BINDING ",\"generation\":\"g\"", "generation"},
        {BINDING ",\"session_id\":\"s1\\u0000\"", "session_id"},
        {BINDING ",\"run_id\":null", "run_id"},
        {BINDING ",\"endpoint_incarnation\":\"I1\"", "endpoint_incarnation"},
        {BINDING ",\"child_token\":\"t2\"", "child_token"},
        {BINDING ",\"command\":[]", "\"command\""},
        {BINDING ",\"command\":[\"a\",\"\"]", "\"command\""},
        {BINDING ",\"command\":[\"another\"]", "command_sha256"},
        {BINDING ",\"supervisor_pid\":0", "supervisor_pid"},
        {BINDING ",\"supervisor_pid\":1.5", "supervisor_pid"},
        {BINDING ",\"supervisor_start_time\":99", "supervisor_start_time"},
        {BINDING ",\"created_at\":1", "created_at"},
        {OPAQUE ",\"schema_version\":2", "\"command\""},
        {OPAQUE HASH, "does not allow"},
        {BINDING ",\"schema_version\":3", "binding_kind"},
        {BINDING SCHEMA_3 ",\"later\":1", "does not allow"},
        {BINDING SCHEMA_3 ",\"supervisor_start_time\":\" \"", "supervisor_start_time"},
        {BINDING SCHEMA_3 ",\"created_at\":\"2026-02-29T00:00:00.000Z\"", "created_at"},
        {BINDING SCHEMA_3 ",\"created_at\":\"2026-01-01\"", "created_at"},
        {BINDING SCHEMA_3 ",\"created_at\":\"2026-01-01T00:00:00.000Z \"", "created_at"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_records(cases[i][0], RECEIPT EXIT_CODE);
        set_child();
        CHECK_HAS(check_blocked(NO_BINDING, "wrong"), cases[i][1]);
        set_replacement("t1");
        CHECK_HAS(check_blocked(UNTRUSTED, "wrong"), cases[i][1]);
    }
}

TEST(the_cause_says_what_the_member_must_be)
{
    static const char *const cases[][2] = {
        {BINDING ",\"schema_version\":\"2\"", "\"schema_version\": it must be the number 2 or 3"},
        {BINDING ",\"generation\":\"g\"", "\"generation\": it must be g1"},
        {BINDING ",\"supervisor_pid\":\"7\"", "\"supervisor_pid\": it must be a whole number above 0"},
        {BINDING ",\"command\":[\"another\"]", "it must be the SHA-256 of the command"},
        {BINDING SCHEMA_3 ",\"created_at\":\"2026-01-01T00:00:00+00:00\"", "like 2026-01-01T00:00:00.000Z"},
        {BINDING SCHEMA_3 ",\"later\":1", "a member \"later\""},
        {OPAQUE HASH, "a member \"command_sha256\""},
    };
    set_child();
    for (size_t i = 0; i < COUNT(cases); i++) {
        write_records(cases[i][0], NULL);
        CHECK_HAS(check_blocked(NO_BINDING, "wrong"), cases[i][1]);
    }
}

TEST_EACH(unreadable_evidence_blocks_and_says_so, 3)
{
    const char *path = each == 2 ? RECEIPT_FILE : BINDING_FILE;
    const char *record = each == 2 ? RECEIPT EXIT_CODE : BINDING;
    const char *reason = each ? UNTRUSTED : NO_BINDING;
    each ? set_replacement("t1") : set_child();
    write_records(BINDING, RECEIPT EXIT_CODE);
    const char *contents[] = {"",
                              text("%s}", record),
                              text("%s}\n\n", record),
                              text("%s\n}\n", record),
                              text("%s\n", record),
                              text("%s%65536s}\n", record, "")};
    for (size_t i = 0; i < COUNT(contents); i++) {
        write_file(path, contents[i]);
        CHECK_HAS(check_blocked(reason, "unreadable"), path);
    }
    unlink(path);
    check_blocked(reason, "unreadable");
    write_file(DIRECTORY "/copy", text("%s}\n", record));
    CHECK(symlink("copy", path) == 0);
    check_blocked(reason, "unreadable");
    CHECK(unlink(path) == 0 && link(DIRECTORY "/copy", path) == 0);
    check_blocked(reason, "unreadable");
    CHECK(unlink(path) == 0 && mkfifo(path, 0600) == 0);
    check_blocked(reason, "unreadable");
}

TEST(missing_or_unsafe_tokens_block)
{
    set_launch();
    check_blocked("replacement_predecessor_identity_missing", "");
    write_records(BINDING, RECEIPT EXIT_CODE);
    static const char *const names[] = {PREDECESSOR "GENERATION", PREDECESSOR "RUN_ID",
                                        PREDECESSOR "INCARNATION"};
    for (size_t i = 0; i < COUNT(names); i++) {
        set_replacement("t1");
        setenv(TOKEN, "t1", 1);
        unsetenv(names[i]);
        CHECK_HAS(check_blocked("replacement_predecessor_identity_missing", ""), names[i]);
    }
    set_replacement(" ");
    check_blocked("replacement_predecessor_binding_missing", "");
    set_replacement("../t1");
    check_blocked(UNTRUSTED, "wrong");
    set_launch();
    setenv(TOKEN, "x/../child-t1", 1);
    check_blocked(NO_BINDING, "wrong");
}

TEST(a_wrong_receipt_blocks_a_replacement)
{
    static const char *const members[] = {
        "\"schema_version\":3",
        "\"generation\":\"g2\"",
        "\"session_id\":\"s2\"",
        "\"run_id\":\"r2\"",
        "\"endpoint_incarnation\":\"i2\"",
        "\"child_token\":\"t2\"",
        "\"command_sha256\":\"00\"",
        "\"supervisor_pid\":8",
        "\"supervisor_start_time\":\"98\"",
        "\"child_pid\":-1",
        "\"child_start_time\":null",
        "\"signal\":\"SIGKILL\"",
        "\"signal_number\":9",
        "\"exit_code\":\"134\"",
        "\"received_at\":0",
    };
    set_replacement("t1");
    for (size_t i = 0; i < COUNT(members); i++) {
        write_records(BINDING, text(RECEIPT EXIT_CODE ",%s", members[i]));
        CHECK_HAS(check_blocked("exact_sigabrt_receipt_untrusted", "wrong"),
                  text("%.*s", (int)strcspn(members[i], ":"), members[i]));
    }
    write_records(BINDING, RECEIPT);
    check_blocked("exact_sigabrt_receipt_untrusted", "wrong");
    write_records(BINDING SCHEMA_3, RECEIPT EXIT_CODE ",\"later\":1");
    check_blocked("exact_sigabrt_receipt_untrusted", "wrong");
    write_records(OPAQUE, RECEIPT EXIT_CODE);
    CHECK_HAS(check_blocked(UNTRUSTED, "wrong"), "opaque");
}

TEST_EACH(the_host_decides_about_a_recovery, 2)
{
    write_records(each ? BINDING SCHEMA_3 : BINDING, RECEIPT ",\"exit_code\":null");
    set_replacement("t1");
    setenv(TOKEN, "its-own", 1);
    setenv("GJC_MANAGED_OWNER_TRANSCRIPT_PATH", "/t.jsonl", 1);
    CHECK_STR(json_at(admitted(), "receipt.child_pid"), "8");
    CHECK_STR(json_at(admitted(), "transcriptPath"), "/t.jsonl");
    gjc_admission *admission = NULL;
    OK(gjc_owner_admit(NULL, &admission, &err));
    CHECK_INT(gjc_admission_kind(admission), GJC_ADMISSION_RECOVERY);
    CHECK(!gjc_admission_reason(admission) && !gjc_admission_message(admission) && !only_file("admission"));
    FAILS(GJC_ERR_INVALID, gjc_admission_block(admission, "", &err));
    FAILS(GJC_ERR_INVALID, gjc_admission_block(admission, "a\033", &err));
    FAILS(GJC_ERR_INVALID, gjc_admission_block(admission, text("%257s", ""), &err));
    OK(gjc_admission_block(admission, "transcript_path_untrusted", &err));
    CHECK_INT(gjc_admission_kind(admission), GJC_ADMISSION_BLOCKED);
    CHECK_STR(gjc_admission_message(admission), "child admission blocked: transcript_path_untrusted");
    FAILS(GJC_ERR_STATE, gjc_admission_block(admission, "again", &err));
    CHECK_STR(json_at(only_file("admission"), "reason"), "transcript_path_untrusted");
    CHECK_STR(json_at(only_file("admission"), "generation"), "g2");
    gjc_admission_free(admission);
}

TEST(symlinks_may_lead_to_the_state_directory_but_not_out_of_it)
{
    write_records(BINDING, NULL);
    set_child();
    CHECK(rename("state", "real") == 0 && symlink("real", "state") == 0);
    CHECK_STR(json_at(admitted(), "kind"), "supervised");
    CHECK(rename("real/s1", "outside") == 0 && symlink("../outside", "real/s1") == 0);
    CHECK_STR(json_at(admitted(), "kind"), "blocked");
    CHECK_HAS(json_at(admitted(), "handoffError"), "is a symlink");
    CHECK_STR(list_directory("outside/owner-lifecycle"), "child-t1.binding.json");
}

static gjc_status admit_with_options(const char *reason, gjc_admission **admission)
{
    gjc_owner_options *options = NULL;
    char *json = NULL;
    gjc_status status = gjc_owner_options_new(&options, &err);
    if (status == GJC_OK)
        status = gjc_owner_options_set_variable(options, PREDECESSOR "TOKEN", "t1", &err);
    if (status == GJC_OK)
        status = gjc_owner_admit(options, admission, &err);
    if (status == GJC_OK && reason && gjc_admission_kind(*admission) == GJC_ADMISSION_RECOVERY)
        status = gjc_admission_block(*admission, reason, &err);
    if (status == GJC_OK)
        status = gjc_admission_to_json(*admission, &json, &err);
    gjc_string_free(json);
    gjc_owner_options_free(options);
    return status;
}

TEST_EACH(no_fault_admits_or_hides_a_missing_handoff, 2)
{
    set_replacement("overridden");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        write_records(BINDING, each ? RECEIPT EXIT_CODE : RECEIPT);
        gjc_admission *admission = NULL;
        if (FAULTED(&sweep, admit_with_options(each ? "refused" : NULL, &admission)) == GJC_OK) {
            CHECK_INT(gjc_admission_kind(admission), GJC_ADMISSION_BLOCKED);
            CHECK(gjc_admission_handoff_error(admission) || only_file("admission"));
            CHECK(!strstr(gjc_admission_cause(admission), "memory"));
        }
        gjc_admission_free(admission);
    }
}

TEST(a_killed_admission_leaves_a_whole_handoff_or_none)
{
    set_child();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        remove_tree("state");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            admitted();
        }
        const char *handoff = only_file("admission");
        CHECK(handoff || sweep.killed);
        if (handoff)
            CHECK_STR(json_at(handoff, "reason"), NO_BINDING);
    }
}
