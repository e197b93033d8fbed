/* What the POSIX code asks for, but for the parts that have to do with notes. */
#include "os/posix/descriptors.h"

#include "os/posix/poll.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

/* A program that another thread starts between these calls inherits the pipe, so its end may come late. */
int gjc_posix_pipe(int ends[2])
{
    int result;
    GJC_OS_CALL(result, "pipe", NULL, pipe(ends));
    for (int i = 0; result == 0 && i < 2; i++)
        (void)fcntl(ends[i], F_SETFD, FD_CLOEXEC);
    return result;
}

/* An open file has no setting that programs leave alone. */
bool gjc_posix_tag(int fd)
{
    (void)fd;
    return false;
}

bool gjc_posix_is_tagged(int fd)
{
    (void)fd;
    return false;
}

/* The C library keeps the pid itself, so nothing would be gained. */
_Atomic uint32_t *gjc_posix_new_uninherited_word(void)
{
    return NULL;
}

int gjc_posix_poll(struct pollfd *polled, size_t count, int64_t timeout_ns)
{
    const int64_t ms = timeout_ns / 1000000 + (timeout_ns % 1000000 != 0);
    return poll(polled, (nfds_t)count, timeout_ns < 0 ? -1 : ms < INT_MAX ? (int)ms : INT_MAX);
}
