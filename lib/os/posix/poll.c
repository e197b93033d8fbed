#include "os/posix/poll.h"

#include "os/fd.h"
#include "os/posix/seam.h"

gjc_os_result gjc_os_poll(const gjc_os_handle *fds, size_t count, int64_t timeout_ns)
{
    GJC_POSIX_DEFER_CANCELLATION();
    if (count > GJC_OS_POLL_MAX)
        return -EINVAL;
    struct pollfd polled[GJC_OS_POLL_MAX];
    for (size_t i = 0; i < count; i++)
        polled[i] = (struct pollfd){.fd = fds[i], .events = POLLIN};
    int failure = gjc_os_injected("poll", NULL);
    if (!failure && gjc_posix_poll(polled, count, timeout_ns) < 0)
        failure = errno;
    if (failure)
        return failure == EINTR ? 0 : -failure;

    int ready = 0;
    for (size_t i = 0; i < count; i++) {
        if (polled[i].revents & POLLNVAL)
            return -EBADF;
        if (polled[i].revents)
            ready |= 1 << i;
    }
    return ready;
}
