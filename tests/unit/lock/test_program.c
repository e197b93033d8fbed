/* gjc-lock, as a user runs it. */
#include "locks.h"

TEST(run_exits_as_its_command_does_and_leaves_nothing)
{
    CHECK_INT(run("gjc-lock run " LOCK " -- sh -c 'test -f " LOCK " && exit 7'").status, 7);
    CHECK_INT(run("ulimit -n 10 && gjc-lock run " LOCK " -- true").status, 0);
    CHECK_INT(run("gjc-lock run " LOCK " -- ./no-such-command").status, 127);
    CHECK_STR(
        run("gjc-lock run --key 'a b' d --timeout 0 -- ls -A d --color=never | grep -v fuse_hidden").out,
        "a%20b.lock\n");
    CHECK_FILES("");
}

TEST(wrong_usage_exits_with_2)
{
    static const char *const wrong[] = {"",
                                        "run",
                                        "run a b",
                                        "run a --",
                                        "run --timeout 1x a -- true",
                                        "run --timeout -5 a -- true",
                                        "status",
                                        "status a b",
                                        "status --force a",
                                        "status --what a",
                                        "lock a"};
    for (size_t i = 0; i < COUNT(wrong); i++) {
        const struct outcome outcome = run("gjc-lock %s", wrong[i]);
        CHECK_MSG(outcome.status == 2 && !*outcome.out && *outcome.err, "%s gave %d", wrong[i],
                  outcome.status);
    }
    CHECK_HAS(run("gjc-lock --help").out, "gjc-lock break [--timeout MS]");
    CHECK_HAS(run("gjc-lock --version").out, GJC_VERSION);
}

TEST(a_timeout_exits_with_75_and_names_the_holder)
{
    const pid_t holder = start_holder();
    struct outcome outcome = run("gjc-lock run --timeout 5 " LOCK " -- touch ran");
    CHECK_INT(outcome.status, 75);
    CHECK_HAS(outcome.err, text("pid %d", holder));
    outcome = run("gjc-lock run --timeout=0 --json " LOCK " -- touch ran");
    CHECK_STR(json_at(outcome.err, "details.pid"), text("%d", holder));
    CHECK_INT(run("gjc-lock break --force " LOCK).status, 1);
    CHECK(!exists("ran"));
    kill_child(holder);
}

/* With a terminal, the wrapper leads its session, as it does under "ssh -t". The command uses every
 * descriptor that a shell script may. */
static pid_t start_wrapper(const char *terminal, pid_t *command)
{
    unlink("pid");
    pid_t wrapper;
    IN_CHILD (wrapper) {
        CHECK(!terminal || (setsid() > 0 && open(terminal, O_RDWR) >= 0));
        signal(SIGHUP, SIG_DFL);
        execlp("gjc-lock", "gjc-lock", "run", LOCK, "--", "sh", "-c",
               "exec 3>&1 4>&1 5>&1 6>&1 7>&1 8>&1 9>&1; echo $$ > pid; exec sleep 100", (char *)NULL);
    }
    EVENTUALLY(read_file("pid") && strchr(read_file("pid"), '\n'));
    *command = (pid_t)strtol(read_file("pid"), NULL, 10);
    return wrapper;
}

TEST(killing_the_wrapper_does_not_free_the_lock)
{
    pid_t command;
    kill_child(start_wrapper(NULL, &command));
    const char *status = run("gjc-lock status " LOCK " --json").out;
    CHECK_STR(json_at(status, "state"), "held");
    CHECK_STR(json_at(status, "pid"), text("%d", command));
    CHECK(!peer_acquire(LOCK, 5));
    kill(command, SIGKILL);
    need_local_file_system();
    const struct outcome next = run("gjc-lock run --timeout %d " LOCK " -- true", PATIENT);
    CHECK_INT(next.status, 0);
    CHECK_HAS(next.err, text("recovered: the lock %s is stale (pid %d", absolute(LOCK), command));
}

TEST(the_wrapper_passes_termination_on)
{
    pid_t command;
    const pid_t wrapper = start_wrapper(NULL, &command);
    kill(wrapper, SIGTERM);
    CHECK_INT(finish_child(wrapper), 128 + SIGTERM);
    need_local_file_system();
    check_recovers(command);
}

TEST(a_hangup_that_reaches_only_the_wrapper_is_passed_on)
{
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    if (terminal < 0 || unlockpt(terminal) != 0)
        SKIP("it needs a pseudo-terminal");
    pid_t command;
    const pid_t wrapper = start_wrapper(ptsname(terminal), &command);
    close(terminal);
    CHECK_INT(finish_child(wrapper), 128 + SIGHUP);
}

/* gjc evicts a lock as soon as its pid is gone, which would fail the run and could evict the next holder. */
TEST(the_commands_pid_outlasts_the_lock)
{
    for (int round = 0; round < 30; round++) {
        CHECK(round > 0 || mkfifo("go", 0600) == 0);
        pid_t wrapper;
        IN_CHILD (wrapper) {
            execlp("gjc-lock", "gjc-lock", "run", LOCK, "--", "cat", "go", (char *)NULL);
        }
        const int go = open("go", O_WRONLY | O_CLOEXEC);
        const pid_t command = (pid_t)strtol(read_file(LOCK), NULL, 10);
        close(go);
        while (kill(command, 0) == 0)
            continue;
        CHECK(!exists(LOCK));
        CHECK_INT(finish_child(wrapper), 0);
    }
}

TEST(a_lock_that_was_lost_fails_the_run)
{
    const struct outcome outcome = run("gjc-lock run " LOCK " -- rm " LOCK);
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(outcome.err, "removed or replaced");
}

TEST(status_escapes_what_the_file_says_and_break_removes_it)
{
    need_local_file_system();
    make_directories(DIRECTORY);
    CHECK_STR(json_at(run("gjc-lock --json status " LOCK).out, "state"), "free");
    CHECK_FILES("");
    write_file(LOCK, "7-\x1B[2J-0123456789abcdef");
    const char *shown = run("gjc-lock status " LOCK).out;
    CHECK_HAS(shown, "unknown: ");
    CHECK_HAS(shown, "pid 7 on \\x1b[2J");
    CHECK_INT(run("gjc-lock break " LOCK).status, 0);
    write_file(LOCK, FOREIGN_TOKEN);
    const char *broken = run("gjc-lock break --json " LOCK).out;
    CHECK_STR(json_at(broken, "broken"), "true");
    CHECK_STR(json_at(broken, "was.reason"), "other_scope");
    CHECK_STR(json_at(run("gjc-lock break --json " LOCK).out, "broken"), "false");
    CHECK_FILES("");
}

TEST(break_names_the_file_that_a_key_stands_for)
{
    need_local_file_system();
    write_file(LOCK, FOREIGN_TOKEN);
    CHECK_HAS(run("gjc-lock break --key a " DIRECTORY).out, absolute(LOCK));
}

TEST(a_lock_in_a_missing_directory_is_not_called_free)
{
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect("mistyped/a.lock", &info, &err));
    CHECK_HAS(gjc_lock_info_message(info), "its directory does not exist");
    gjc_lock_info_free(info);
    CHECK_INT(run("gjc-lock status --key a mistyped").status, 1);
    CHECK_INT(run("gjc-lock status mistyped/a.lock").status, 1);
    CHECK_INT(run("gjc-lock break mistyped/a.lock").status, 1);
    CHECK(!exists("mistyped"));
    CHECK_INT(run("gjc-lock status a.lock && gjc-lock status /absent.lock").status, 0);
    CHECK_HAS(run("gjc-lock break --key a mistyped").err, "mistyped");
    CHECK_HAS(run("gjc-lock run --key a '' -- true").err, "is empty");
    CHECK_HAS(run("gjc-lock run '' -- true").err, "is empty");
}

TEST(a_break_whose_output_is_lost_still_succeeds)
{
    need_local_file_system();
    write_file(LOCK, FOREIGN_TOKEN);
    CHECK_INT(run("gjc-lock break " LOCK " >&-").status, 0);
    CHECK_FILES("");
}
