#include "launches.h"

#include "support/stack.h"

#include <sys/wait.h>

static gjc_supervisor *start(const char *script, const gjc_owner_options *options)
{
    gjc_supervisor *supervisor = NULL;
    OK(gjc_supervisor_start((const char *[]){"sh", "-c", script, NULL}, options, NULL, &supervisor, &err));
    return supervisor;
}

static int finish(gjc_supervisor *supervisor)
{
    int32_t status = -1;
    OK(gjc_supervisor_wait(supervisor, -1, &status, &err));
    gjc_supervisor_free(supervisor);
    return status;
}

static gjc_owner_options *with_schema(int32_t schema)
{
    gjc_owner_options *options = NULL;
    OK(gjc_owner_options_new(&options, &err));
    OK(gjc_owner_options_set_schema(options, schema, &err));
    return options;
}

static char *start_time(gjc_process *process)
{
    return text("%s", gjc_process_incarnation(process) + strlen("linux:"));
}

static unsigned mode_of(const char *path)
{
    struct stat status;
    CHECK(stat(path, &status) == 0);
    return status.st_mode & 07777;
}

TEST(the_records_have_gjcs_bytes)
{
    set_launch();
    setenv(COMMAND, "[\"gjc\", \"a/b \\\"q\\\"\\t\\u001B\xC3\xA9\"]", 1);
    write_file("program", "#!/bin/sh\n" ABORT "\n");
    chmod("program", 0700);
    gjc_spawn_options *spawn = NULL;
    gjc_supervisor *supervisor = NULL;
    gjc_process *self = NULL;
    OK(gjc_process_open(getpid(), &self, &err));
    OK(gjc_spawn_options_new(&spawn, &err));
    OK(gjc_spawn_options_set_program(spawn, "./program", &err));
    OK(gjc_supervisor_start(NULL, NULL, spawn, &supervisor, &err));
    OK(gjc_supervisor_wait(supervisor, -1, NULL, &err));

    const char *token = gjc_supervisor_token(supervisor);
    CHECK(strlen(token) == 36 && token[14] == '4' && strchr("89ab", token[19]));
    const char *ids =
        text("{\"schema_version\":2,\"generation\":\"g1\",\"session_id\":\"s1\",\"run_id\":\"r1\","
             "\"endpoint_incarnation\":\"i1\",\"child_token\":\"%s\"",
             token);
    const char *origin =
        text("\"command_sha256\":\"ce2d8d0d1ed12c9c33b96c726b4d00b7915e149526a06cd56e26c6134a0f507b\","
             "\"supervisor_pid\":%d,\"supervisor_start_time\":\"%s\"",
             getpid(), start_time(self));
    const char *binding = read_file(text(DIRECTORY "/child-%s.binding.json", token));
    const char *receipt = read_file(text(DIRECTORY "/sigabrt-%s.receipt.json", token));
    CHECK_STR(binding,
              text("%s,\"command\":[\"gjc\",\"a/b \\\"q\\\"\\t\\u001b\xC3\xA9\"],%s,\"created_at\":\"%s\"}\n",
                   ids, origin, json_at(binding, "created_at")));
    gjc_process *child = gjc_supervisor_child(supervisor);
    CHECK_STR(receipt, text("%s,%s,\"child_pid\":%d,\"child_start_time\":\"%s\",\"signal\":\"SIGABRT\","
                            "\"signal_number\":6,\"exit_code\":134,\"received_at\":\"%s\"}\n",
                            ids, origin, (int)gjc_process_pid(child), start_time(child),
                            json_at(receipt, "received_at")));
    CHECK_INT(mode_of(gjc_supervisor_receipt(supervisor)), 0600);
    CHECK_INT(mode_of(DIRECTORY), 0700);
    CHECK_INT(finish(supervisor), 134);
    gjc_spawn_options_free(spawn);
    gjc_process_free(self);
}

TEST_EACH(an_aborted_child_admits_its_replacement, 2)
{
    set_launch();
    gjc_owner_options *options = with_schema(2 + each);
    gjc_supervisor *supervisor = start(ABORT, options);
    setenv(TOKEN, gjc_supervisor_token(supervisor), 1);
    CHECK_STR(json_at(admitted(), "binding.schema_version"), each ? "3" : "2");
    set_replacement(gjc_supervisor_token(supervisor));
    CHECK_INT(finish(supervisor), 134);
    CHECK_STR(json_at(admitted(), "kind"), "recovery");
    gjc_owner_options_free(options);
}

TEST(only_death_by_sigabrt_earns_a_receipt)
{
    set_launch();
    CHECK_INT(finish(start("exit 134", NULL)), 134);
    CHECK_INT(finish(start("kill -KILL $$", NULL)), 137);
    CHECK_INT(finish(start("true", NULL)), 0);
    CHECK(!only_file("sigabrt"));
}

static const char *const redactions[] = {"1", "true", "YES", " on\r", "2", "ture"};

TEST_EACH(a_redacted_command_is_written_nowhere, COUNT(redactions) * 2)
{
    set_launch();
    setenv(REDACT, redactions[each / 2], 1);
    gjc_owner_options *options = each % 2 ? with_schema(3) : NULL;
    gjc_supervisor *supervisor = start(ABORT, options);
    setenv(TOKEN, gjc_supervisor_token(supervisor), 1);
    CHECK_INT(finish(supervisor), 134);
    CHECK(!only_file("sigabrt"));
    CHECK_STR(json_at(admitted(), "kind"), "supervised");
    CHECK(!strstr(only_file("child"), "command"));
    gjc_owner_options_free(options);
}

TEST(root_leaves_a_services_records_to_the_service)
{
    if (!is_the_systems_root())
        SKIP("it needs root");
    set_launch();
    make_directories("state");
    CHECK(chown("state", 12345, 12345) == 0);
    CHECK_INT(finish(start(ABORT, NULL)), 134);
    CHECK_STR(run("find state -user 12345 -group 12345 | wc -l").out, "5\n");
}

static void abort_and_admit(void *unused)
{
    (void)unused;
    gjc_supervisor *supervisor = start(ABORT, NULL);
    setenv(TOKEN, gjc_supervisor_token(supervisor), 1);
    CHECK_INT(finish(supervisor), 134);
    CHECK_STR(json_at(admitted(), "kind"), "supervised");
    setenv(TOKEN, "nested", 1);
    for (size_t depth = 8; depth <= 16384; depth *= 2) {
        char *nested = keep(calloc(2 * depth + 1, 1));
        memset(nested, '[', depth);
        memset(nested + depth, ']', depth);
        write_file(DIRECTORY "/child-nested.binding.json", text("{\"command\":%s}\n", nested));
        CHECK_STR(json_at(admitted(), "kind"), "blocked");
    }
}

TEST(a_small_stack_is_enough)
{
    set_launch();
    on_small_stack(abort_and_admit, NULL);
}

TEST(the_child_gets_the_launch_and_its_token)
{
    set_launch();
    setenv(TOKEN, "inherited", 1);
    setenv(COMMAND, "[\"ignored\"]", 1);
    setenv(REDACT, "0", 1);
    setenv(PREDECESSOR "TOKEN", "inherited", 1);
    setenv("OTHER", "kept", 1);
    gjc_owner_options *options = with_schema(2);
    OK(gjc_owner_options_set_variable(options, RUN, "r9", &err));
    OK(gjc_owner_options_set_variable(options, PREDECESSOR "TOKEN", NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_owner_options_set_variable(options, "OTHER", "x", &err));
    FAILS(GJC_ERR_INVALID, gjc_owner_options_set_schema(options, 4, &err));
    CHECK_INT(
        finish(start("echo $" TOKEN " $" RUN " $OTHER $" COMMAND " $" REDACT " $" PREDECESSOR "TOKEN >seen",
                     options)),
        0);
    CHECK_STR(read_file("seen"), text("%s r9 kept\n", json_at(only_file("child"), "child_token")));
    CHECK_STR(getenv(TOKEN), "inherited");
    gjc_owner_options_free(options);
}

static void check_refused(const char *const *arguments, gjc_status status, const char *code)
{
    gjc_supervisor *supervisor = NULL;
    FAILS(status, gjc_supervisor_start(arguments, NULL, NULL, &supervisor, &err));
    if (code)
        CHECK_STR(gjc_error_code(err), code);
    CHECK(waitpid(-1, NULL, WNOHANG) < 0 && !only_file("child"));
}

TEST(a_launch_that_no_child_could_prove_is_refused)
{
    static const char *const cases[][3] = {
        {STATE, "", "managed_owner_gjc_tmux_owner_state_dir_missing"},
        {SESSION, "", "managed_owner_gjc_coordinator_session_id_missing"},
        {GENERATION, "", "managed_owner_gjc_tmux_owner_generation_missing"},
        {RUN, "", "managed_owner_gjc_managed_owner_run_id_missing"},
        {INCARNATION, " ", "managed_owner_gjc_managed_owner_incarnation_missing"},
        {COMMAND, "", "managed_owner_gjc_managed_owner_command_json_missing"},
        {STATE, "state", "managed_owner_lifecycle_path_unsafe"},
        {SESSION, "../x", "managed_owner_lifecycle_path_unsafe"},
        {COMMAND, "true", "managed_owner_command_invalid"},
        {COMMAND, "[", "managed_owner_command_invalid"},
        {COMMAND, "[]", "managed_owner_command_invalid"},
        {COMMAND, "[\"true\",1]", "managed_owner_command_invalid"},
        {COMMAND, "[\"true\",\"a\\u0000\"]", "managed_owner_command_invalid"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        set_launch();
        setenv(cases[i][0], cases[i][1], 1);
        check_refused(NULL, GJC_ERR_INVALID, cases[i][2]);
    }
    check_refused((const char *[]){NULL}, GJC_ERR_INVALID, "managed_owner_command_invalid");
    check_refused((const char *[]){"true", "", NULL}, GJC_ERR_INVALID, "managed_owner_command_invalid");
    check_refused((const char *[]){"true", "\xFF", NULL}, GJC_ERR_INVALID, "managed_owner_command_invalid");
    check_refused((const char *[]){"true", text("%65536s", ""), NULL}, GJC_ERR_LIMIT, NULL);
    CHECK_STR(list_directory("."), "");
    make_directories("state/s1");
    make_directories("outside");
    CHECK(symlink("../../outside", DIRECTORY) == 0);
    check_refused((const char *[]){"true", NULL}, GJC_ERR_REFUSED, "managed_owner_lifecycle_path_unsafe");
}

TEST(a_refused_command_says_what_is_wrong_with_it)
{
    static const char *const cases[][2] = {
        {"[\"true\",]", "no comma before a closing bracket"},
        {"[]", "argument 0 is missing"},
        {"[\"true\",1]", "argument 1 is not a string"},
        {"[\"true\",\"a\",\"\"]", "argument 2 is empty"},
        {"[\"a\\u0000\"]", "argument 0 has a NUL"},
    };
    set_launch();
    for (size_t i = 0; i < COUNT(cases); i++) {
        setenv(COMMAND, cases[i][0], 1);
        check_refused(NULL, GJC_ERR_INVALID, "managed_owner_command_invalid");
        CHECK_HAS(gjc_error_message(err), cases[i][1]);
    }
    check_refused((const char *[]){"true", "\xFF", NULL}, GJC_ERR_INVALID, "managed_owner_command_invalid");
    CHECK_HAS(gjc_error_message(err), "argument 1 is not UTF-8");
}

static int syncs_of_binding;

/* Counts the last sync before the binding has its name, and each one after. */
static int watch_order(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "sync") == 0)
        syncs_of_binding = only_file("child") ? syncs_of_binding + 1 : 1;
    if (strcmp(call, "spawn") == 0)
        CHECK_INT(syncs_of_binding, 2);
    return 0;
}

TEST(the_binding_is_durable_before_the_child_starts)
{
    set_launch();
    fault_watch(watch_order);
    CHECK_INT(finish(start("test -s " DIRECTORY "/child-$" TOKEN ".binding.json", NULL)), 0);
    CHECK_INT(syncs_of_binding, 2);
}

static int damage_binding(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "sync") == 0 && only_file("child"))
        write_file(text(DIRECTORY "/%s", list_directory(DIRECTORY)), "{}\n");
    return 0;
}

TEST(a_binding_that_reads_back_wrong_starts_nothing)
{
    set_launch();
    fault_watch(damage_binding);
    gjc_supervisor *supervisor = NULL;
    FAILS(GJC_ERR_CORRUPT,
          gjc_supervisor_start((const char *[]){"true", NULL}, NULL, NULL, &supervisor, &err));
    CHECK_STR(gjc_error_code(err), "managed_owner_durable_reread_failed");
    CHECK(waitpid(-1, NULL, WNOHANG) < 0);
}

TEST(termination_is_forwarded_once)
{
    set_launch();
    gjc_supervisor *supervisor =
        start("trap 'echo >>terms' TERM; : >ready; until test -e go; do sleep 0.01; done; exit 5", NULL);
    EVENTUALLY(exists("ready"));
    FAILS(GJC_ERR_TIMEOUT, gjc_supervisor_wait(supervisor, 0, NULL, &err));
    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_process_set_cancel(gjc_supervisor_child(supervisor), cancel);
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    FAILS(GJC_ERR_CANCELLED, gjc_supervisor_wait(supervisor, -1, NULL, &err));
    gjc_process_set_cancel(gjc_supervisor_child(supervisor), NULL);
    OK(gjc_supervisor_terminate(supervisor, &err));
    EVENTUALLY(exists("terms"));
    OK(gjc_supervisor_terminate(supervisor, &err));
    write_file("go", "");
    CHECK_INT(finish(supervisor), 5);
    CHECK_STR(read_file("terms"), "\n");
}

TEST(a_child_that_the_host_reaped_earns_no_receipt)
{
    set_launch();
    gjc_supervisor *supervisor = start(ABORT, NULL);
    CHECK(wait(NULL) > 0);
    FAILS(GJC_ERR_UNCERTAIN, gjc_supervisor_wait(supervisor, -1, NULL, &err));
    CHECK(!only_file("sigabrt") && !gjc_supervisor_receipt(supervisor));
    gjc_supervisor_free(supervisor);
}

TEST_EACH(a_failed_start_leaves_no_child, 2)
{
    set_launch();
    setenv(COMMAND, "[\"true\"]", 1);
    const char *const arguments[] = {"true", NULL};
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        remove_tree("state");
        gjc_supervisor *supervisor = NULL;
        if (FAULTED(&sweep, gjc_supervisor_start(each ? arguments : NULL, NULL, NULL, &supervisor, &err)) ==
            GJC_OK) {
            CHECK_STR(json_at(only_file("child"), "command"), "[\"true\"]");
            CHECK_INT(finish(supervisor), 0);
        }
        CHECK(waitpid(-1, NULL, WNOHANG) < 0);
    }
}

TEST(a_failed_termination_can_be_repeated)
{
    set_launch();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_supervisor *supervisor = start("exec sleep 1000", NULL);
        FAULTED(&sweep, gjc_supervisor_terminate(supervisor, &err));
        OK(gjc_supervisor_terminate(supervisor, &err));
        CHECK_INT(finish(supervisor), 128 + SIGTERM);
    }
}

TEST(a_failed_wait_can_be_repeated_and_keeps_the_receipt)
{
    need_local_file_system();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        remove_tree("state");
        set_launch();
        gjc_supervisor *supervisor = start(ABORT, NULL);
        CHECK(waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOWAIT) == 0);
        if (FAULTED(&sweep, gjc_supervisor_wait(supervisor, -1, NULL, &err)) == GJC_OK)
            CHECK(only_file("sigabrt"));
        set_replacement(gjc_supervisor_token(supervisor));
        CHECK_INT(finish(supervisor), 134);
        CHECK_STR(json_at(admitted(), "kind"), "recovery");
    }
}

TEST(a_killed_supervisor_leaves_whole_records_or_none)
{
    need_local_file_system();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        remove_tree("state");
        set_launch();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            finish(start(ABORT, NULL));
        }
        const char *binding = only_file("child");
        CHECK(sweep.killed || only_file("sigabrt"));
        CHECK(binding || !only_file("sigabrt"));
        if (!binding)
            continue;
        setenv(TOKEN, json_at(binding, "child_token"), 1);
        CHECK_STR(json_at(admitted(), "kind"), "supervised");
        set_replacement(json_at(binding, "child_token"));
        CHECK_STR(json_at(admitted(), "kind"), only_file("sigabrt") ? "recovery" : "blocked");
    }
}
