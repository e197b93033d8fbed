#include "groups.h"

#include <sys/prctl.h>

/* Gives what the command printed. */
static char *succeeds(const char *arguments)
{
    const struct outcome outcome = run("gjc-proc %s", arguments);
    CHECK_MSG(outcome.status == 0, "gjc-proc %s: %d, %s", arguments, outcome.status, outcome.err);
    return outcome.out;
}

TEST(observe_check_signal_and_wait)
{
    const pid_t pid = start_sleeper();
    const char *seen = succeeds(text("observe %d --json", pid));
    const char *identity = json_at(seen, "identity");
    CHECK_STR(identity, identity_of(pid));
    CHECK_STR(succeeds(text("check --json %s", identity)),
              "{\"verdict\":\"alive\",\"reason\":\"same_process\"}\n");
    CHECK_STR(succeeds(text("check %d %s", pid, json_at(seen, "incarnation"))), "alive (same_process)\n");
    CHECK_INT(run("gjc-proc wait --timeout 1 %s", identity).status, 75);
    CHECK_HAS(succeeds(text("signal %s 0", identity)), "sent");
    CHECK_HAS(succeeds(text("signal %s SIGUSR1", identity)), "sent");
    CHECK_HAS(succeeds(text("wait %s", identity)), "exited");
    CHECK_STR(succeeds(text("signal --json %s term", identity)), "{\"delivery\":\"gone\"}\n");
    CHECK_STR(succeeds(text("observe %d", pid)), "absent\n");
    CHECK_INT(finish_child(pid), 128 + SIGUSR1);
}

TEST(bad_input_sends_nothing)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t pid = start_sleeper();
        const char *identity = identity_of(pid);
        CHECK_STR(json_at(succeeds("observe --json -1"), "reasonCode"), "invalid_pid");
        CHECK_STR(succeeds("observe 0"), "unknown (invalid_pid)\n");
        CHECK_STR(succeeds("observe 4294967298"), "unknown (invalid_pid)\n");
        CHECK_INT(run("gjc-proc observe 12abc").status, 2);
        const char *const signals[] = {"TERMINATE", "9x", "-9", "4294967305", "''"};
        for (size_t i = 0; i < COUNT(signals); i++)
            CHECK_INT(run("gjc-proc signal %s %s", identity, signals[i]).status, 2);
        const char *const targets[] = {text("%d", pid),
                                       "0",
                                       "-1",
                                       with_field(identity, ID_PID, "-1"),
                                       with_field(identity, ID_PID, "0"),
                                       with_field(identity, ID_PID_NAMESPACE, "7")};
        for (size_t i = 0; i < COUNT(targets); i++) {
            CHECK_INT(run("gjc-proc signal %s KILL", targets[i]).status, 1);
            CHECK_INT(run("gjc-proc stop --tree %s", targets[i]).status, 1);
        }
        CHECK_HAS(run("gjc-proc list 0").err, "0 is not a pid");
        CHECK_HAS(run("gjc-proc ancestors --program ''").err, "is empty");
        CHECK_HAS(run("gjc-proc stop --grace -5 %s", identity).err, "grace must be milliseconds");
        CHECK_STR(json_at(run("gjc-proc stop --json %s", targets[5]).out, "survived.0"), targets[0]);
        CHECK(is_running(pid) && !is_suspended(pid));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(spawn_and_stop_a_tree)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const char *identity =
            json_at(succeeds("spawn --json -- sh -c '(trap \"\" TERM; touch ready; exec sleep 1000) & wait'"),
                    "identity");
        EVENTUALLY(exists("ready"));
        const char *child =
            json_at(succeeds(text("list --json %s", field_of(identity, ID_PID))), "processes.0.pid");
        CHECK_STR(json_at(succeeds(text("stop --tree --grace 20 --json %s", identity)), "killed.0"), child);
        CHECK_STR(succeeds(text("stop %s", identity)), text("gone %s\n", field_of(identity, ID_PID)));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_spawned_shells_orphan_is_stopped_with_it)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const char *identity =
            json_at(succeeds("spawn --json -- sh -c '(sleep 1000 & echo $! >o); mv o orphan; sleep 1000'"),
                    "identity");
        EVENTUALLY(exists("orphan"));
        CHECK_INT(run("gjc-proc stop --tree %s >/dev/full", identity).status, 0);
        CHECK_INT(others_running(), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(a_spawn_that_cannot_print_leaves_no_child, 4)
{
    static const char *const outputs[] = {">/dev/full", ">&-", ">&9", ">file"};
    const bool fails_late = each == 3;
    pid_t container;
    IN_CONTAINER (container, NULL) {
        int ends[2];
        CHECK(pipe(ends) == 0 && close(ends[0]) == 0 && dup2(ends[1], 9) == 9);
        const struct outcome outcome =
            run("%s gjc-proc spawn -- sh -c 'mkdir ran; (sleep 1000 &); sleep 1000' %s",
                fails_late ? "ulimit -f 0;" : "", outputs[each]);
        CHECK_INT(outcome.status, 1);
        CHECK_INT(others_running(), 0);
        CHECK(fails_late || (!exists("ran") && strstr(outcome.err, "cannot write")));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_waiting_spawn_passes_term_on)
{
    CHECK_INT(run("gjc-proc spawn --wait -- sh -c 'trap \"exit 9\" TERM; kill $PPID; "
                  "while kill -0 $PPID; do sleep 0.01; done'")
                  .status,
              9);
}

TEST(term_ends_a_waiting_spawn_whose_group_has_outlived_the_child)
{
    ISOLATED(THIS_SYSTEM)
    {
        write_file("script",
                   "(while kill -0 $$; do sleep 0.01; done; kill $(cat runner); sleep 9; : >late) & exit 3");
        CHECK_INT(run("echo $$ >runner; exec gjc-proc spawn --wait --contain -- sh script").status, 3);
        CHECK(!exists("late"));
        CHECK_INT(others_running(), 0);
    }
}

TEST(a_commands_words_are_not_taken_for_our_options)
{
    const char *const lines[] = {"gjc-proc run echo -- x",        "gjc-proc run echo --json",
                                 "gjc-proc spawn --wait echo -q", "gjc-proc spawn df -h",
                                 "gjc-lock run lock df -h",       "gjc-claim run claims name ssh -V"};
    for (size_t i = 0; i < COUNT(lines); i++)
        CHECK_MSG(run("%s", lines[i]).status == 2, "%s", lines[i]);
    CHECK_STR(succeeds("spawn -q --wait echo x"), "x\n");
    CHECK_HAS(succeeds("run -h"), "Commands:");
}

TEST(a_run_passes_on_the_descriptors_that_it_was_given)
{
    ISOLATED(THIS_SYSTEM)
    {
        CHECK_STR(run("bash -c 'gjc-proc run -- cat <(echo text)'").out, "text\n");
        const char *list = "sh -c 'ls /proc/$$/fd' 7>&1";
        CHECK_STR(succeeds(text("run -- %s", list)), run("%s", list).out);
    }
}

TEST(spawn_can_wait)
{
    CHECK_STR(succeeds("spawn --wait --keep NONE --set A=b=c -- env"), "A=b=c\n");
    CHECK_STR(succeeds("spawn --wait --unset HOME --directory / -- sh -c 'echo $HOME; pwd'"), "\n/\n");
    CHECK_INT(run("gjc-proc spawn --wait -- sh -c 'exit 9'").status, 9);
    CHECK_INT(run("gjc-proc spawn --wait -- sh -c 'kill $$'").status, 128 + SIGTERM);
    CHECK_INT(run("gjc-proc spawn --wait -- no-such-program").status, 127);
    CHECK_INT(run("gjc-proc spawn --wait -- /").status, 126);
    CHECK_INT(run("gjc-proc spawn --wait --directory missing -- true").status, 1);
    CHECK_HAS(run("gjc-proc spawn -- no-such-program").err, "cannot run no-such-program");
}

TEST(tables_and_facts_escape_what_processes_call_themselves)
{
    need_real_processor();
    CHECK(prctl(PR_SET_NAME, "a\033[2J\nb") == 0);
    const pid_t *line = start_line(2);
    const char *listed = succeeds(text("list --tree %d", line[0]));
    CHECK_HAS(listed, text("%7d %7d a", line[1], line[0]));
    CHECK(!strchr(listed, '\033') && !strstr(listed, "\nb"));
    CHECK_HAS(succeeds("list --json"), text("{\"pid\":%d,\"parent\":%d,", line[1], line[0]));
    CHECK_STR(json_at(succeeds(text("ancestors --json %d", line[1])), "processes.1.pid"),
              text("%d", getpid()));
    CHECK_HAS(succeeds("ancestors --program test_process"), text("pid: %d\n", getpid()));
    CHECK_STR(json_at(succeeds(text("inspect --json %s", identity_of(line[1]))), "name"), "a\033[2J\nb");
    CHECK_HAS(succeeds(text("inspect %d", line[1])), text("user: %u\n", geteuid()));
}

TEST(a_contained_spawn_is_alive_listed_and_stopped_as_a_whole)
{
    ISOLATED(THIS_SYSTEM)
    {
        write_file("script", ESCAPE);
        const char *identity = strtok(run("gjc-proc spawn --contain -- sh script").out, "\n");
        const pid_t orphan = await_orphan();
        CHECK_STR(succeeds(text("alive -q %s", identity)), "");
        CHECK_HAS(succeeds(text("list --tree --json %s", identity)), text("\"pid\":%d,", orphan));
        succeeds(text("stop --tree --grace 0 %s", identity));
        CHECK_INT(others_running(), 0);
        CHECK_INT(run("gjc-proc alive %s", identity).status, 1);
        CHECK_INT(run("gjc-proc alive %s", with_field(identity_of(1), ID_PID_NAMESPACE, "1")).status, 1);
    }
}

TEST(an_orphan_inherits_the_claim_of_its_group)
{
    ISOLATED(THIS_SYSTEM)
    {
        write_file("script", "(sh -c 'until [ -e taken ]; do sleep 0.01; done; gjc-claim inherited --json "
                             "/dev/shm/claims >found' &)");
        const char *identity = strtok(run("gjc-proc spawn --contain -- sh script").out, "\n");
        CHECK_STR(run("gjc-claim take --owner %s /dev/shm/claims tree; : >taken", identity).err, "");
        succeeds(text("wait %s", identity));
        CHECK_HAS(read_file("found"), identity);
    }
}

TEST(nothing_outlives_a_run)
{
    static const struct {
        const char *options;
        const char *ending;
        int status;
    } runs[] = {{"", "exit 0", 0},
                {"", "exit 9", 9},
                {"", "kill -KILL $$", 128 + SIGKILL},
                {"-q --timeout 0.3s", "sleep 1000", 75},
                {"", "trap 'exit 0' TERM; kill $(cat runner); sleep 1000 & wait", 128 + SIGTERM},
                {"", "kill -KILL $(cat runner); sleep 1000", 128 + SIGKILL}};
    ISOLATED(THIS_SYSTEM)
    {
        for (size_t i = 0; i < COUNT(runs); i++) {
            write_file("script", text("rm -f orphan; " ESCAPE "until [ -e orphan ]; do sleep 0.01; done; %s",
                                      runs[i].ending));
            const struct outcome outcome =
                run("echo $$ >runner; exec gjc-proc run --grace 20 %s -- sh script", runs[i].options);
            CHECK_INT(outcome.status, runs[i].status);
            CHECK_STR(outcome.out, "");
            if (i + 1 < COUNT(runs))
                CHECK_INT(others_running(), 0);
            EVENTUALLY(others_running() == 0);
        }
        CHECK_STR(run("echo in | gjc-proc run -- cat").out, "in\n");
        CHECK_INT(run("gjc-proc run -- no-such-program").status, 127);
        CHECK_INT(run("gjc-proc run -- ./script").status, 126);
        CHECK_INT(group_files(), 0);
    }
}
