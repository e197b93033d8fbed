#include "os/fd.h"

#include "os/posix/descriptors.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

void gjc_os_close(int fd)
{
    if (fd < 0)
        return;
    /* The descriptor is freed whatever close() answers, so there is nothing to retry or to inject. */
    (void)gjc_os_injected("close", NULL);
    gjc_posix_close(fd);
}

gjc_os_result gjc_os_close_written(gjc_os_handle fd)
{
    GJC_POSIX_DEFER_CANCELLATION();
    const int injected = gjc_os_injected("close_written", NULL);
    const int number = close(fd) == 0 ? injected : errno;
    /* The descriptor is gone after EINTR too, so that cannot be tried again. */
    return number == EINTR ? 0 : gjc_os_never_absent(-number);
}

gjc_os_result gjc_os_duplicate(gjc_os_handle fd)
{
    int copy;
    GJC_OS_CALL(copy, "duplicate", NULL, fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    return copy < 0 ? copy : gjc_posix_finish_copy(fd, copy);
}

int gjc_os_above_stdio(int fd)
{
    if (fd < 0 || fd > STDERR_FILENO)
        return fd;
    const int moved = gjc_os_duplicate(fd);
    gjc_os_close(fd);
    return moved;
}

gjc_os_result gjc_os_keep_across_exec(gjc_os_handle fd)
{
    GJC_OS_RETURN("keep_across_exec", NULL, fcntl(fd, F_SETFD, 0));
}

/* Darwin refuses a larger transfer, where Linux cuts it short. */
static size_t at_once(size_t size)
{
    return size < INT_MAX ? size : INT_MAX;
}

ptrdiff_t gjc_os_read(int fd, void *data, size_t size)
{
    ptrdiff_t count;
    GJC_OS_CALL(count, "read", NULL, read(fd, data, at_once(size)));
    return count < 0 ? gjc_os_never_absent((int)count) : count;
}

ptrdiff_t gjc_os_read_at(int fd, void *data, size_t size, uint64_t offset)
{
    ptrdiff_t count;
    GJC_OS_CALL(count, "read", NULL, pread(fd, data, at_once(size), (off_t)offset));
    return count < 0 ? gjc_os_never_absent((int)count) : count;
}

gjc_os_result gjc_os_write_at(gjc_os_handle fd, const void *data, size_t size, uint64_t offset)
{
    /* The kernel would answer with SIGXFSZ, which ends the host. */
    struct rlimit limit;
    if (size > 0 && getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
        offset + size > limit.rlim_cur)
        return -EFBIG;
    for (size_t done = 0; done < size;) {
        ptrdiff_t count;
        GJC_OS_CALL(count, "write", NULL,
                    pwrite(fd, (const char *)data + done, at_once(size - done), (off_t)(offset + done)));
        if (count <= 0)
            return count < 0 ? (int)count : -EIO;
        done += (size_t)count;
    }
    return 0;
}

gjc_os_result gjc_os_truncate(gjc_os_handle fd, uint64_t size)
{
    GJC_OS_RETURN("truncate", NULL, ftruncate(fd, (off_t)size));
}
