#include "launches.h"

TEST(a_supervised_child_is_admitted)
{
    set_launch();
    const struct outcome outcome = run("gjc-owner supervise -- gjc-owner admit --json");
    CHECK_INT(outcome.status, 0);
    CHECK_STR(json_at(outcome.out, "kind"), "supervised");
    setenv(COMMAND, "[\"gjc-owner\",\"admit\"]", 1);
    CHECK_STR(run("gjc-owner supervise --schema 3").out, "supervised\n");
    CHECK_INT(run("gjc-owner supervise -- sh -c 'exit 3'").status, 3);
    CHECK_INT(
        run("env --ignore-signal=CHLD true || exit 3; exec env --ignore-signal=CHLD gjc-owner supervise "
            "-- sh -c 'exit 3'")
            .status,
        3);
}

TEST(redaction_works_or_is_refused_before_the_start)
{
    set_launch();
    setenv(REDACT, "1", 1);
    const struct outcome outcome = run("gjc-owner supervise --schema 2 -- touch ran");
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(outcome.err, REDACT);
    CHECK(!exists("ran") && !only_file("child"));
    CHECK_STR(run("gjc-owner supervise -- gjc-owner admit").out, "supervised\n");
    remove_tree("state");
    setenv(REDACT, "False", 1);
    CHECK_INT(run("gjc-owner supervise -- true").status, 0);
    CHECK_STR(json_at(only_file("child"), "schema_version"), "2");
}

TEST(schema_3_records_an_empty_argument)
{
    set_launch();
    CHECK_HAS(run("gjc-owner supervise -- true ''").err, "schema 3");
    CHECK_HAS(run("gjc-owner supervise --schema 3 -- '' a").err, "argument 0 is empty");
    CHECK_STR(run("gjc-owner supervise --schema 3 -- sh -c 'echo $#; gjc-owner admit' sh ''").out,
              "1\nsupervised\n");
    CHECK_STR(json_at(only_file("child"), "command.4"), "");
}

TEST(an_abort_leads_to_recovery)
{
    set_launch();
    CHECK_INT(run("gjc-owner supervise -- sh -c '" ABORT "'").status, 134);
    set_replacement(json_at(only_file("sigabrt"), "child_token"));
    CHECK_STR(run("gjc-owner supervise -- gjc-owner admit").out, "recovery\n");
    const struct outcome outcome = run("gjc-owner admit --block-recovery no_transcript");
    CHECK_INT(outcome.status, 75);
    CHECK_STR(outcome.err, "child admission blocked: no_transcript\n");
}

TEST(a_block_prints_gjcs_line_and_exits_75)
{
    set_launch();
    setenv(TOKEN, "t1", 1);
    struct outcome outcome = run("gjc-owner admit --json");
    CHECK_INT(outcome.status, 75);
    CHECK_STR(outcome.err, "child admission blocked: exact_child_binding_unavailable (platform linux: exact "
                           "binding evidence unreadable)\n");
    CHECK_STR(json_at(outcome.out, "reason"), "exact_child_binding_unavailable");
    write_file(DIRECTORY "/child-t1.binding.json", "{}\n");
    CHECK_STR(run("gjc-owner admit").err, "child admission blocked: exact_child_binding_unavailable\n");
    remove_tree("state");
    write_file("state", "");
    outcome = run("gjc-owner admit");
    CHECK_INT(outcome.status, 75);
    CHECK_HAS(outcome.err, "no handoff was recorded");
}

TEST(sigterm_reaches_the_child_which_decides_the_exit_status)
{
    set_launch();
    CHECK_INT(run("gjc-owner supervise -- sh -c 'trap \"exit 9\" TERM; kill -TERM $PPID; "
                  "while :; do sleep 0.01; done'")
                  .status,
              9);
    CHECK_INT(run("gjc-owner supervise -- sh -c 'trap \"" ABORT "\" TERM; kill -TERM $PPID; "
                  "while :; do sleep 0.01; done'")
                  .status,
              134);
    CHECK(only_file("sigabrt"));
}

TEST(the_child_ignores_what_nohup_or_a_shell_had_the_supervisor_ignore)
{
    need_real_processor();
    set_launch();
    const char *supervise = "gjc-owner supervise -- sh -c 'kill -HUP $$; kill -INT $$; env; gjc-owner admit'";
    signal(SIGHUP, SIG_DFL);
    signal(SIGINT, SIG_DFL);
    CHECK_INT(run("%s", supervise).status, 128 + SIGHUP);
    CHECK_INT(run("trap '' HUP; %s", supervise).status, 128 + SIGINT);
    remove_tree("state");
    const struct outcome outcome = run("trap '' HUP INT; %s", supervise);
    CHECK_INT(outcome.status, 0);
    CHECK(strstr(outcome.out, "supervised\n") && !strstr(outcome.out, "GJC_OWNER_IGNORED"));
    CHECK_STR(json_at(only_file("child"), "command.0"), "sh");
    CHECK_INT(run("trap '' HUP; gjc-owner supervise -- no-such-program").status, 1);
}

TEST(wrong_use)
{
    set_launch();
    CHECK_INT(run("gjc-owner supervise true").status, 2);
    CHECK_INT(run("gjc-owner supervise --schema 4 -- true").status, 2);
    for (int number = SIGHUP; number <= SIGQUIT; number++)
        signal(number, SIG_DFL);
    CHECK_HAS(run("gjc-owner supervise -- no-such-program").err, "cannot run no-such-program");
    unsetenv(RUN);
    const struct outcome outcome = run("gjc-owner admit");
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(outcome.err, "managed_owner_admission_metadata_invalid");
}
