#include "helpers.h"

#include <poll.h>

static bool is_readable(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) == 1;
}

TEST_EACH(signal_wait_and_signal_again, KERNELS)
{
    act_as_kernel(each);
    const pid_t pid = start_sleeper();
    gjc_process *process = opened_identity(identity_of(pid));
    CHECK_INT(gjc_process_pid(process), pid);
    CHECK_STR(gjc_process_identity(process), identity_of(pid));
    CHECK_INT(gjc_process_verdict(process, NULL), GJC_PROCESS_ALIVE);
    FAILS(GJC_ERR_TIMEOUT, gjc_process_wait(process, 0, &err));
    const int64_t start = now_ms();
    FAILS(GJC_ERR_TIMEOUT, gjc_process_wait(process, 30, &err));
    CHECK(now_ms() - start >= 29);

    int32_t delivery;
    OK(gjc_process_signal(process, SIGUSR1, &delivery, &err));
    CHECK_INT(delivery, has_pidfds() ? GJC_SIGNAL_SENT : GJC_SIGNAL_SENT_BY_PID);
    OK(gjc_process_wait(process, -1, &err));
    CHECK_INT(gjc_process_verdict(process, NULL), GJC_PROCESS_EXITED);
    forbid_signals();
    OK(gjc_process_signal(process, SIGKILL, &delivery, &err));
    CHECK_INT(delivery, GJC_SIGNAL_GONE);
    FAILS(GJC_ERR_STATE, gjc_process_exit_status(process, &(int32_t){0}, &(int32_t){0}, &err));
    gjc_process_free(process);
    CHECK_INT(finish_child(pid), 128 + SIGUSR1);
}

TEST_EACH(only_a_process_can_be_opened, KERNELS)
{
    act_as_kernel(each);
    forbid_signals();
    gjc_process *process = NULL;
    const int64_t numbers[] = {0, -1, -getpgrp(), (INT64_C(1) << 32) + getpid(), start_thread()};
    for (size_t i = 0; i < COUNT(numbers); i++)
        FAILS(GJC_ERR_INVALID, gjc_process_open(numbers[i], &process, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_process_open(INT32_MAX, &process, &err));
    CHECK(!process);

    process = opened(getpid());
    FAILS(GJC_ERR_INVALID, gjc_process_signal(process, -1, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_process_signal(process, 1000, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_process_wait(process, -2, &err));
    gjc_process_free(process);
}

TEST_EACH(nothing_is_sent_without_proof, KERNELS)
{
    act_as_kernel(each);
    forbid_signals();
    const char *identity = identity_of(start_sleeper());
    gjc_process *process = opened_identity(with_field(identity, ID_TICKS, "1"));
    int32_t value;
    OK(gjc_process_signal(process, SIGKILL, &value, &err));
    CHECK_INT(value, GJC_SIGNAL_GONE);
    gjc_process_free(process);

    process = opened_identity(with_field(identity, ID_PID_NAMESPACE, "7"));
    FAILS(GJC_ERR_UNCERTAIN, gjc_process_signal(process, SIGKILL, NULL, &err));
    CHECK_STR(gjc_error_details(err), "{\"reason\":\"other_pid_namespace\"}");
    FAILS(GJC_ERR_UNCERTAIN, gjc_process_wait(process, -1, &err));
    FAILS(GJC_ERR_UNCERTAIN, gjc_process_fd(process, &value, &err));
    gjc_process_free(process);

    const pid_t thread = start_thread();
    identity = with_field(with_field(identity, ID_PID, text("%d", thread)), ID_TICKS, stat_field(thread, 22));
    process = opened_identity(identity);
    FAILS(GJC_ERR_UNCERTAIN, gjc_process_signal(process, SIGKILL, NULL, &err));
    gjc_process_free(process);
}

TEST_EACH(the_next_owner_of_a_pid_is_left_alone, KERNELS)
{
    need_pid_steering();
    act_as_kernel(each);
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t pid = start_sleeper();
        const char *identity = identity_of(pid);
        const char *incarnation = json_at(observed(pid), "incarnation");
        gjc_process *before = opened(pid);
        reuse_pid(pid);
        CHECK_STR(checked(identity), "exited pid_reused");
        CHECK_STR(checked_pid(pid, incarnation), "exited pid_reused");
        gjc_process *const handles[] = {before, opened_identity(identity)};
        forbid_signals();
        for (size_t i = 0; i < COUNT(handles); i++) {
            int32_t delivery;
            OK(gjc_process_signal(handles[i], SIGKILL, &delivery, &err));
            CHECK_INT(delivery, GJC_SIGNAL_GONE);
            OK(gjc_process_wait(handles[i], 0, &err));
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_pid_that_is_reused_at_any_step_takes_no_signal)
{
    need_pid_steering();
    if (!has_pidfds())
        SKIP("it needs pidfds");
    pid_t container;
    IN_CONTAINER (container, NULL) {
        for (long step = 1;; step++) {
            pid_t pid = start_stubborn();
            const char *identity = identity_of(pid);
            fault_run_at(NULL, step, reuse_pid_at, &pid);
            gjc_process *process = opened_identity(identity);
            OK(gjc_process_signal(process, SIGTERM, NULL, &err));
            const bool was_reused = fault_fired();
            fault_clear();
            gjc_process_free(process);
            CHECK(kill(pid, SIGKILL) == 0);
            CHECK_INT(finish_child(pid), 128 + SIGKILL);
            if (!was_reused) {
                CHECK(step > 5);
                break;
            }
        }
    }
    CHECK_INT(finish_child(container), 0);
}

TEST(a_sandbox_may_refuse_only_the_pidfd_signal)
{
    const pid_t pid = start_sleeper();
    gjc_process *process = opened(pid);
    fault_deny("pidfd_signal", NULL, EPERM);
    int32_t delivery;
    OK(gjc_process_signal(process, SIGTERM, &delivery, &err));
    CHECK_INT(delivery, GJC_SIGNAL_SENT_BY_PID);
    CHECK_INT(finish_child(pid), 128 + SIGTERM);
    gjc_process_free(process);
}

TEST(the_descriptor_is_readable_after_the_exit)
{
    if (!has_pidfds())
        SKIP("it needs pidfds");
    const pid_t pid = start_headless();
    gjc_process *process = opened(pid);
    int32_t fd;
    OK(gjc_process_fd(process, &fd, &err));
    CHECK(!is_readable(fd) && (fcntl(fd, F_GETFD) & FD_CLOEXEC));
    kill_child(pid);
    CHECK(is_readable(fd));

    gjc_process *late = opened_identity(gjc_process_identity(process));
    OK(gjc_process_fd(late, &fd, &err));
    CHECK(is_readable(fd));
    gjc_process_free(late);
    gjc_process_free(process);

    act_as_kernel(NO_PIDFDS);
    process = opened(getpid());
    FAILS(GJC_ERR_UNSUPPORTED, gjc_process_fd(process, &fd, &err));
    gjc_process_free(process);
}

TEST_EACH(a_wait_can_be_cancelled, KERNELS)
{
    act_as_kernel(each);
    gjc_cancel *cancel;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_process *process = opened(start_sleeper());
    gjc_process_set_cancel(process, cancel);
    gjc_cancel_free(cancel);
    fault_run_at("poll", 1, trigger_at, cancel);
    FAILS(GJC_ERR_CANCELLED, gjc_process_wait(process, -1, &err));
    gjc_process_free(process);
}

static gjc_status open_signal_and_wait(pid_t pid, gjc_process *handles[2])
{
    int32_t fd;
    return gjc_process_open(pid, &handles[0], &err)
               ?: gjc_process_open_identity(gjc_process_identity(handles[0]), &handles[1], &err)
               ?: gjc_process_signal(handles[1], SIGKILL, NULL, &err)
               ?: gjc_process_wait(handles[0], -1, &err)
               ?: gjc_process_fd(handles[0], &fd, &err);
}

TEST_EACH(faults_leak_nothing_and_fake_no_exit, KERNELS)
{
    act_as_kernel(each);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const pid_t pid = start_sleeper();
        gjc_process *handles[2] = {NULL, NULL};
        if (FAULTED(&sweep, open_signal_and_wait(pid, handles)) == GJC_OK)
            CHECK(!is_running(pid));
        gjc_process_free(handles[0]);
        gjc_process_free(handles[1]);
        kill_child(pid);
    }
}

TEST(null_handles_have_answers)
{
    CHECK_INT(gjc_process_verdict(NULL, NULL), GJC_PROCESS_UNCERTAIN);
    CHECK(!gjc_process_pid(NULL) && !gjc_process_identity(NULL) && !gjc_process_incarnation(NULL));
    gjc_process_set_cancel(NULL, NULL);
    gjc_process_free(NULL);
    FAILS(GJC_ERR_INVALID, gjc_process_signal(NULL, 0, NULL, &err));
}
