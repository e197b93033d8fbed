#include "os/posix/seam.h"
#include "os/waiting.h"

#include <sys/syscall.h>
#include <unistd.h>

enum {
    KERNEL_FUTEX_WAIT_PRIVATE = 128,
    KERNEL_FUTEX_WAKE_PRIVATE = 129,
};

void gjc_os_flag_set(gjc_os_flag *flag)
{
    *flag = 1;
    (void)syscall(SYS_futex, flag, KERNEL_FUTEX_WAKE_PRIVATE, 1);
}

gjc_os_result gjc_os_flag_wait(gjc_os_flag *flag, int64_t timeout_ns)
{
    /* This call takes two longs, whatever the size of time_t. */
    const int64_t seconds = timeout_ns / 1000000000;
    const long timeout[] = {(long)(seconds < INT32_MAX ? seconds : INT32_MAX),
                            (long)(timeout_ns % 1000000000)};
    int failure = gjc_os_injected("poll", NULL);
    if (!failure && timeout_ns > 0 && syscall(SYS_futex, flag, KERNEL_FUTEX_WAIT_PRIVATE, 0, timeout) < 0)
        failure = errno;
    return failure == EINTR || failure == EAGAIN || failure == ETIMEDOUT ? 0 : -failure;
}
