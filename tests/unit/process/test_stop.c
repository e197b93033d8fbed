#include "helpers.h"

#include <pthread.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define PATIENT 60000

/* Stops one process, and gives the report from wherever it is. */
static char *stop(gjc_status expected, pid_t pid, uint32_t flags, int64_t grace_ms)
{
    gjc_process *process = opened(pid);
    gjc_report *report = NULL;
    FAILS(expected, gjc_process_stop(&process, 1, flags, grace_ms, PATIENT, &report, &err));
    gjc_process_free(process);
    if (!report)
        return text("%s", gjc_error_details(err) ? gjc_error_details(err) : "");
    char *json;
    OK(gjc_report_to_json(report, &json, &err));
    gjc_report_free(report);
    return taken(json);
}

/* Starts a process that obeys SIGTERM, with a child that runs `body`. */
static pid_t start_parent_of(void (*body)(gate *ready))
{
    gate *ready = gate_new();
    pid_t parent;
    IN_CHILD (parent) {
        pid_t child;
        IN_CHILD (child) {
            body(ready);
        }
        sleep_for_ever();
    }
    gate_wait(ready);
    return parent;
}

TEST_EACH(a_set_gets_term_and_then_kill, KERNELS)
{
    act_as_kernel(each);
    const pid_t pids[] = {start_sleeper(), start_stubborn(), start_sleeper(), start_sleeper()};
    gjc_process *processes[] = {opened(pids[0]), opened(pids[1]), opened(pids[2]), opened(pids[3]),
                                opened(pids[0])};
    kill_child(pids[2]);
    CHECK(kill(pids[3], SIGSTOP) == 0 && wait_for_stop(pids[3]));
    const pid_t bystander = start_sleeper();

    gjc_report *report;
    OK(gjc_process_stop((gjc_process *[]){processes[0], processes[2], processes[3], processes[4]}, 4, 0, -1,
                        0, &report, &err));
    CHECK_INT(gjc_report_count(report), 3);
    CHECK_STR(gjc_report_outcome(report, 0), "terminated");
    CHECK_STR(gjc_report_outcome(report, 1), "gone");
    CHECK_STR(gjc_report_path(report, 2), text("%d", pids[3]));
    CHECK_INT(finish_child(pids[3]), 128 + SIGTERM);
    gjc_report_free(report);

    const int64_t start = now_ms();
    CHECK_STR(json_at(stop(GJC_OK, pids[1], 0, 50), "killed.0"), text("%d", pids[1]));
    CHECK(now_ms() - start >= 49 && is_running(bystander));
    CHECK_INT(finish_child(pids[1]), 128 + SIGKILL);
    for (size_t i = 0; i < COUNT(processes); i++)
        gjc_process_free(processes[i]);
    OK(gjc_process_stop(NULL, 0, 0, 0, 0, NULL, &err));
}

TEST(without_the_flag_children_are_left)
{
    const pid_t *line = start_line(2);
    stop(GJC_OK, line[0], 0, -1);
    CHECK(!is_running(line[0]) && is_running(line[1]));
}

TEST(a_spawned_child_keeps_its_status)
{
    gjc_process *process;
    int32_t signal_number;
    OK(gjc_process_spawn((const char *const[]){"sleep", "1000", NULL}, NULL, &process, &err));
    OK(gjc_process_stop(&process, 1, 0, -1, -1, NULL, &err));
    CHECK(!stat_field((pid_t)gjc_process_pid(process), 3));
    OK(gjc_process_exit_status(process, &(int32_t){0}, &signal_number, &err));
    CHECK_INT(signal_number, SIGTERM);
    gjc_process_free(process);
}

static void ignore_term_in_a_session(gate *ready)
{
    signal(SIGTERM, SIG_IGN);
    CHECK(setsid() > 0);
    start_thread();
    start_headless();
    start_stubborn();
    gate_open(ready);
    sleep_for_ever();
}

TEST_EACH(a_stubborn_child_does_not_escape_with_its_parent_gone, KERNELS)
{
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t bystander = start_sleeper();
        const pid_t root = start_parent_of(ignore_term_in_a_session);
        const char *report = stop(GJC_OK, root, GJC_STOP_TREE, 100);
        CHECK_STR(json_at(report, "survived"), "[]");
        CHECK_INT(finish_child(root), 128 + SIGTERM);
        CHECK(json_at(report, "killed.1") && is_running(bystander) && !is_suspended(bystander));
        CHECK_INT(others_running(), 1);
    }
    CHECK_INT(finish_child(container), 0);
}

static void *fork_for_ever(void *ready)
{
    for (int count = 0;; count++) {
        if (count == 10 && ready)
            gate_open(ready);
        if (count == 2000 || fork() == 0)
            sleep_for_ever();
    }
}

static void keep_forking(gate *ready)
{
    signal(SIGTERM, SIG_IGN);
    pthread_t thread;
    if (fork() == 0)
        fork_for_ever(NULL);
    CHECK(pthread_create(&thread, NULL, fork_for_ever, ready) == 0);
    sleep_for_ever();
}

TEST_EACH(a_child_that_keeps_forking_does_not_escape, KERNELS * 2)
{
    act_as_kernel(each / 2);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        stop(GJC_OK, start_parent_of(keep_forking), GJC_STOP_TREE, each % 2 ? 5 : 0);
        CHECK_INT(others_running(), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

static gate *fork_now;

static void fork_on_demand(gate *ready)
{
    signal(SIGTERM, SIG_IGN);
    gate_open(ready);
    gate_wait(fork_now);
    start_stubborn();
    sleep_for_ever();
}

/* The late child is born just before the nth signal, unless its parent is frozen or dead by then. */
static void demand_fork(void *parent)
{
    gate_open(fork_now);
    const pid_t pid = *(pid_t *)parent;
    EVENTUALLY(is_suspended(pid) || !is_running(pid) || is_running(pid + 1));
}

TEST_EACH(a_fork_before_any_signal_is_caught, 2)
{
    const int64_t grace_ms = each;
    if (!has_pidfds())
        SKIP("it needs pidfds");
    for (long nth = 1; nth <= 9; nth++) {
        fork_now = gate_new();
        pid_t container;
        IN_CONTAINER (container, NULL) {
            const pid_t root = start_parent_of(fork_on_demand);
            pid_t child = root + 1;
            fault_run_at("pidfd_signal", nth, demand_fork, &child);
            stop(GJC_OK, root, GJC_STOP_TREE, grace_ms);
            CHECK_INT(others_running(), 0);
        }
        CHECK_INT(finish_child(container), 0);
    }
}

static void await_term(gate *ready)
{
    sigset_t term;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    CHECK(sigprocmask(SIG_BLOCK, &term, NULL) == 0);
    gate_open(ready);
    CHECK(sigwait(&term, &(int){0}) == 0);
}

static void leave_an_orphan_on_term(gate *ready)
{
    await_term(ready);
    pid_t middle;
    IN_CHILD (middle) {
        write_file("orphan", text("%d", start_stubborn()));
    }
    finish_child(middle);
}

TEST_EACH(an_orphan_of_the_grace_period_is_killed_if_its_session_proves_it, KERNELS)
{
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        gate *ready = gate_new();
        pid_t root;
        IN_CHILD (root) {
            CHECK(setsid() > 0);
            pid_t middle;
            IN_CHILD (middle) {
                CHECK(setsid() > 0);
                write_file("daemon", text("%d", start_sleeper()));
            }
            finish_child(middle);
            leave_an_orphan_on_term(ready);
        }
        gate_wait(ready);
        const char *report = stop(GJC_OK, root, GJC_STOP_TREE, 500);
        CHECK_INT(others_running(), 1);
        CHECK(is_running((pid_t)strtol(read_file("daemon"), NULL, 10)));
        CHECK_STR(json_at(report, "survived"), "[]");
    }
    CHECK_INT(finish_child(container), 0);
}

enum lead {
    LEADS_NOTHING,
    LED_A_GROUP, /* and is reaped, so that the number is free once the group is empty */
    LEADS
};

static void leave_a_nameless_orphan(enum lead lead, gate *ready)
{
    const pid_t root = getpid();
    const bool is_left_to_a_child = lead == LED_A_GROUP;
    CHECK(lead != LED_A_GROUP || setpgid(0, 0) == 0);
    if (is_left_to_a_child && start_child() > 0)
        sleep_for_ever();
    await_term(ready);
    EVENTUALLY(!is_left_to_a_child || !stat_field(root, 3));
    /* No search may meet the orphan through its parent, so that is no child of the tree's. */
    const pid_t middle = (pid_t)syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0);
    if (middle == 0) {
        write_file("orphan", text("%d", start_stubborn()));
        _exit(0);
    }
    EVENTUALLY(!is_running(middle));
}

TEST_EACH(an_orphan_that_may_be_a_strangers_is_reported_and_left_alone, LEADS)
{
    need_real_processor();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        gate *ready = gate_new();
        pid_t *root = shared_memory(sizeof *root);
        pid_t shell;
        IN_CHILD (shell) {
            CHECK(setsid() > 0);
            pid_t child;
            IN_CHILD (child) {
                *root = getpid();
                leave_a_nameless_orphan((enum lead)each, ready);
            }
            finish_child(child);
            sleep_for_ever();
        }
        gate_wait(ready);
        fault_deny("pidfd_group", NULL, EINVAL);
        const char *report = stop(GJC_ERR_INCOMPLETE, *root, GJC_STOP_TREE, -1);
        const pid_t orphan = (pid_t)strtol(read_file("orphan"), NULL, 10);
        CHECK_STR(json_at(report, "survived"), text("[\"%d\"]", orphan));
        CHECK_STR(json_at(report, "reasons.0.reason"), "unproven_orphan");
        CHECK(is_running(orphan) && !is_suspended(orphan) && is_running(shell));
    }
    CHECK_INT(finish_child(container), 0);
}

static void clean_up_on_term(gate *ready)
{
    await_term(ready);
    CHECK_INT(run("sleep 0.1 && touch cleaned").status, 0);
}

TEST(the_grace_period_lets_a_tree_clean_up)
{
    CHECK_STR(json_at(stop(GJC_OK, start_parent_of(clean_up_on_term), GJC_STOP_TREE, -1), "killed"), "[]");
    CHECK(exists("cleaned"));
}

/* posix_spawn() sleeps in vfork() for as long as its child waits for the FIFO. */
static void sleep_in_vfork(gate *ready)
{
    posix_spawn_file_actions_t actions;
    CHECK(mkfifo("fifo", 0600) == 0 && posix_spawn_file_actions_init(&actions) == 0);
    CHECK(posix_spawn_file_actions_addopen(&actions, 0, "fifo", O_RDONLY, 0) == 0);
    gate_open(ready);
    posix_spawnp(&(pid_t){0}, "true", &actions, NULL, (char *[]){"true", NULL}, environ);
}

TEST(a_parent_in_vfork_does_not_hold_up_the_freeze)
{
    need_real_processor();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t root = start_parent_of(sleep_in_vfork);
        EVENTUALLY(others_running() == 3);
        stop(GJC_OK, root, GJC_STOP_TREE, 0);
        CHECK_INT(others_running(), 0);
    }
    CHECK_INT(finish_child(container), 0);
}

static void have_many_children(gate *ready)
{
    for (int i = 0; i < 200; i++)
        start_sleeper();
    gate_open(ready);
    sleep_for_ever();
}

TEST(a_tree_may_outnumber_our_descriptors)
{
    const pid_t root = start_parent_of(have_many_children);
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
    CHECK(json_at(stop(GJC_OK, root, GJC_STOP_TREE, -1), "terminated.201"));
}

TEST(a_set_may_outnumber_our_descriptors)
{
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){32, 32}) == 0);
    gjc_process *processes[100];
    for (size_t i = 0; i < COUNT(processes); i++)
        processes[i] = opened_identity(identity_of(start_sleeper()));
    OK(gjc_process_stop(processes, COUNT(processes), 0, -1, -1, NULL, &err));
    for (size_t i = 0; i < COUNT(processes); i++) {
        CHECK_INT(finish_child((pid_t)gjc_process_pid(processes[i])), 128 + SIGTERM);
        gjc_process_free(processes[i]);
    }
}

TEST(the_caller_and_init_are_never_stopped)
{
    need_real_processor();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        gate *done = gate_new();
        pid_t root;
        IN_CHILD (root) {
            pid_t caller;
            IN_CHILD (caller) {
                const pid_t child = start_stubborn();
                forbid_signals();
                stop(GJC_ERR_REFUSED, getpid(), GJC_STOP_TREE, 0);
                stop(GJC_ERR_REFUSED, 1, GJC_STOP_TREE, 0);
                fault_clear();
                CHECK_STR(json_at(stop(GJC_OK, getppid(), GJC_STOP_TREE, 10), "spared.0"),
                          text("%d", getpid()));
                CHECK(!is_running(child));
                gate_open(done);
            }
            _exit(finish_child(caller));
        }
        const int status = finish_child(root);
        CHECK(status == 128 + SIGTERM || status == 128 + SIGKILL);
        int caller_status;
        CHECK(waitpid(root + 1, &caller_status, WUNTRACED) > 0 && caller_status == 0);
        gate_wait(done);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(an_uncertain_process_is_a_survivor_and_gets_no_signal)
{
    const pid_t stranger = start_sleeper();
    const pid_t pid = start_sleeper();
    gjc_process *processes[] = {opened_identity(with_field(identity_of(stranger), ID_PID_NAMESPACE, "7")),
                                opened(pid)};
    FAILS(GJC_ERR_INCOMPLETE, gjc_process_stop(processes, 2, GJC_STOP_TREE, -1, -1, NULL, &err));
    CHECK_STR(json_at(gjc_error_details(err), "survived"), text("[\"%d\"]", stranger));
    CHECK_STR(json_at(gjc_error_details(err), "reasons.0.reason"), "other_pid_namespace");
    CHECK(is_running(stranger) && !is_suspended(stranger) && !is_running(pid));
    FAILS(GJC_ERR_INVALID, gjc_process_stop(processes, 2, 1024, 0, 0, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_process_stop(processes, 2, 0, -2, 0, NULL, &err));
    gjc_process_free(processes[0]);
    gjc_process_free(processes[1]);
}

TEST(another_users_process_is_listed_as_a_survivor)
{
    need_other_users();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t *line = start_line(2);
        CHECK(drop_root());
        const char *report = stop(GJC_ERR_INCOMPLETE, line[0], GJC_STOP_TREE, 10);
        CHECK_STR(json_at(report, "survived"), text("[\"%d\",\"%d\"]", line[0], line[1]));
        CHECK_STR(json_at(report, "reasons.1.reason"), "permission_denied");
        CHECK_HAS(gjc_error_message(err), "2 processes were not stopped");
    }
    CHECK_INT(finish_child(container), 0);
}

static pid_t *stranger_line;

/* The stranger and its child take the pids of a root that dies while the first snapshot is read. */
static int replace_root_in_snapshot(const char *call, const char *path)
{
    if (!stranger_line && strcmp(call, "open") == 0 && strcmp(path, "3/stat") == 0) {
        kill_child(2);
        kill_child(3);
        sleep_ms(20);
        CHECK(steer_next_pid(2));
        stranger_line = start_line(2);
    }
    return 0;
}

TEST_EACH(the_children_of_a_pids_next_owner_are_left_alone, KERNELS)
{
    need_real_processor();
    need_pid_steering();
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        CHECK(steer_next_pid(2) && start_sleeper() == 2 && start_sleeper() == 3);
        fault_watch(replace_root_in_snapshot);
        stop(GJC_OK, 2, GJC_STOP_TREE, 0);
        CHECK(stranger_line && stranger_line[1] == 3);
        CHECK(is_running(2) && is_running(3) && !is_suspended(3));
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_cancel_at_any_step_leaves_nothing_frozen)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        bool was_cancelled = true;
        for (long step = 1; was_cancelled; step += 3) {
            const pid_t *line = start_line(2);
            gjc_process *process = opened(line[0]);
            gjc_cancel *cancel;
            OK(gjc_cancel_new(&cancel, &err));
            gjc_process_set_cancel(process, cancel);
            fault_run_at(NULL, step, trigger_at, cancel);
            const gjc_status status = gjc_process_stop(&process, 1, GJC_STOP_TREE, -1, -1, NULL, NULL);
            was_cancelled = fault_fired();
            fault_clear();
            CHECK(status == GJC_OK ? others_running() == 0 : status == GJC_ERR_CANCELLED);
            CHECK(step > 1 || others_running() == 2);
            CHECK(!is_suspended(line[0]) && !is_suspended(line[1]));
            kill_child(line[0]);
            kill_child(line[1]);
            gjc_process_free(process);
            gjc_cancel_free(cancel);
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(success_under_faults_means_that_nothing_survives, 2)
{
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
            const pid_t *line = start_line(2);
            gjc_process *process = opened(line[0]);
            const gjc_status status =
                FAULTED(&sweep, gjc_process_stop(&process, 1, GJC_STOP_TREE, 1, PATIENT, NULL, &err));
            CHECK(status != GJC_OK || others_running() == 0);
            gjc_process_free(process);
            kill_child(line[0]);
            kill_child(line[1]);
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_second_stop_finishes_what_a_killed_one_froze)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
            const pid_t *line = start_line(2);
            gjc_process *process = opened(line[0]);
            IN_KILLED_CHILD (&sweep) {
                kill_sweep_arm(&sweep);
                OK(gjc_process_stop(&process, 1, GJC_STOP_TREE, -1, -1, NULL, &err));
            }
            OK(gjc_process_stop(&process, 1, GJC_STOP_TREE, -1, -1, NULL, &err));
            CHECK_INT(finish_child(line[0]), 128 + SIGTERM);
            CHECK_INT(finish_child(line[1]), 128 + SIGTERM);
            gjc_process_free(process);
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST_EACH(a_signal_that_ends_the_caller_leaves_nothing_frozen, 2)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        int status = 128 + SIGUSR1;
        for (long step = 1; status != 0; step += 3) {
            const pid_t pid = start_stubborn();
            pid_t caller;
            IN_CHILD (caller) {
                gjc_process *process = opened(pid);
                fault_signal_at(NULL, step, SIGUSR1);
                OK(gjc_process_stop(&process, 1, GJC_STOP_TREE, each, -1, NULL, &err));
                CHECK(!fault_fired());
                fault_clear();
            }
            status = finish_child(caller);
            CHECK(status == 0 || status == 128 + SIGUSR1);
            /* It takes this signal only if it is not suspended. */
            CHECK(kill(pid, SIGUSR2) == 0);
            EVENTUALLY(!is_running(pid));
            finish_child(pid);
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_freeze_without_end_does_not_keep_signals_from_the_caller)
{
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t pid = start_sleeper();
        const pid_t restless = start_headless();
        pid_t caller;
        IN_CHILD (caller) {
            gjc_process *processes[] = {opened(pid), opened(restless)};
            fault_deny("open", "/task", EIO);
            fault_signal_at("poll", 3, SIGUSR1);
            gjc_process_stop(processes, 2, GJC_STOP_TREE, -1, -1, NULL, NULL);
        }
        EVENTUALLY(!is_running(caller));
        CHECK_INT(finish_child(caller), 128 + SIGUSR1);
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(no_grace_is_spent_on_what_may_not_be_signalled)
{
    const pid_t pid = start_sleeper();
    fault_deny("pidfd_signal", NULL, EPERM);
    fault_deny("signal", NULL, EPERM);
    CHECK_STR(json_at(stop(GJC_ERR_INCOMPLETE, pid, 0, -1), "reasons.0.reason"), "permission_denied");
}
