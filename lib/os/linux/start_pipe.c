#include "os/posix/launch.h"

#include <errno.h>
#include <poll.h>
#include <sys/syscall.h>
#include <unistd.h>

bool gjc_launch_read_start_pipe(const gjc_os_launch *launch, int32_t writer, void *data, size_t size)
{
    (void)writer;
    long count;
    do
        count = syscall(SYS_read, launch->start_reader, data, size);
    while (count < 0 && errno == EINTR);
    return count == (long)size;
}

/* While the start pipe has a writer, the child holds it, so neither pid has been reused. */
bool gjc_launch_has_lost_child(const gjc_os_launch *launch)
{
    return poll(&(struct pollfd){.fd = launch->start_reader}, 1, 0) != 0;
}
