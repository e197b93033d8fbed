#include "support/test.h"

#include "base/cancel.h"
#include "base/deadline.h"
#include "os/fork.h"

#include <sys/time.h>

static gjc_cancel *cancel;

static void on_alarm(int number)
{
    (void)number;
    gjc_cancel_trigger(cancel); /* NOLINT(bugprone-signal-handler,cert-sig30-c): that is its promise */
}

static gjc_status wait_out(int64_t timeout_ms)
{
    gjc_deadline deadline;
    OK(gjc_deadline_start(&deadline, timeout_ms, cancel, &err));
    while (gjc_deadline_check(&deadline) == GJC_OK)
        CHECK_INT(gjc_deadline_wait(&deadline, NULL, 0, GJC_FOREVER), 0);
    return gjc_deadline_check(&deadline);
}

TEST(a_deadline_never_ends_early)
{
    const int64_t start = now_ms();
    CHECK_INT(wait_out(30), GJC_ERR_TIMEOUT);
    CHECK(now_ms() - start >= 30);
    gjc_deadline deadline;
    FAILS(GJC_ERR_INVALID, gjc_deadline_start(&deadline, -2, NULL, &err));
    OK(gjc_deadline_start(&deadline, INT64_MAX, NULL, &err));
    CHECK_INT(gjc_deadline_remaining_ms(&deadline), -1);
}

TEST(a_signal_handler_can_cancel)
{
    OK(gjc_cancel_new(&cancel, &err));
    signal(SIGALRM, on_alarm);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 10000}, NULL);
    CHECK_INT(wait_out(-1), GJC_ERR_CANCELLED);
}

TEST(a_child_cancels_only_itself)
{
    OK(gjc_cancel_new(&cancel, &err));
    pid_t child;
    IN_CHILD (child) {
        gjc_cancel_trigger(cancel);
        CHECK_INT(wait_out(-1), GJC_ERR_CANCELLED);
    }
    CHECK_INT(finish_child(child), 0);
    CHECK_INT(gjc_os_poll((const int[]){gjc_cancel_fd(cancel)}, 1, 0), 0);
}

TEST(a_private_descriptor_reaches_only_its_heir)
{
    gjc_os_private_fd file = {0};
    const int fd = gjc_os_private_open(&file, GJC_OS_CWD, "file", GJC_OS_CREATE, 0600);
    CHECK(fd > 2);
    for (int round = 0; round < 3; round++) {
        if (round == 1)
            gjc_os_private_pass_to_child(&file);
        pid_t child;
        IN_CHILD (child) {
            CHECK_INT(fcntl(fd, F_GETFD) >= 0, round == 1);
            CHECK_INT(file.is_open, round == 1);
        }
        CHECK_INT(finish_child(child), 0);
    }
    gjc_os_private_close(&file);
}

TEST(files_never_land_on_the_standard_streams)
{
    close(STDIN_FILENO);
    CHECK(gjc_os_open(GJC_OS_CWD, "file", GJC_OS_CREATE, 0600) > 2);
    CHECK_INT(fcntl(STDIN_FILENO, F_GETFD), -1);
}

TEST(failing_each_call_of_making_a_cancel_object_gives_an_error)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_cancel *cancel = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_cancel_new(&cancel, &err));
        CHECK((status == GJC_OK) == (cancel != NULL) && (status == GJC_OK) != sweep.fired);
        gjc_cancel_free(cancel);
    }
}
