#include "os/fd.h"

#include "os/posix/poll.h"
#include "os/posix/seam.h"
#include "os/sync_data.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <time.h>
#include <unistd.h>

gjc_os_result gjc_os_sync(gjc_os_handle fd)
{
    GJC_OS_RETURN("sync", NULL, fsync(fd));
}

gjc_os_result gjc_os_sync_data(gjc_os_handle fd)
{
    GJC_OS_RETURN("sync_data", NULL, fdatasync(fd));
}

void gjc_os_start_sync(int fd)
{
    GJC_POSIX_DEFER_CANCELLATION();
    if (gjc_os_injected("start_sync", NULL) == 0)
        (void)sync_file_range(fd, 0, 0, SYNC_FILE_RANGE_WRITE);
}

gjc_os_result gjc_os_try_sync_volume(gjc_os_handle directory)
{
    int result;
    GJC_OS_CALL(result, "sync_file_system", NULL, syncfs(directory));
    return result == 0 ? 1 : gjc_os_is_unavailable(result) ? 0 : result;
}

gjc_os_result gjc_os_sync_directory(gjc_os_handle fd)
{
    const int result = gjc_os_sync(fd);
    return result == -EINVAL ? 0 : result;
}

gjc_os_result gjc_os_event_new(void)
{
    int fd;
    GJC_OS_CALL(fd, "event_new", NULL, eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
    return gjc_os_above_stdio(fd);
}

void gjc_os_event_set(int fd)
{
    GJC_POSIX_DEFER_CANCELLATION();
    const int saved = errno;
    /* It fails only when the counter is full, and then the event is set. */
    (void)eventfd_write(fd, 1);
    errno = saved;
}

int gjc_posix_poll(struct pollfd *polled, size_t count, int64_t timeout_ns)
{
    const int64_t seconds = timeout_ns / 1000000000;
    const struct timespec timeout = {.tv_sec = (time_t)(seconds < INT32_MAX ? seconds : INT32_MAX),
                                     .tv_nsec = (long)(timeout_ns % 1000000000)};

    return ppoll(polled, (nfds_t)count, timeout_ns < 0 ? NULL : &timeout, NULL);
}
