#include "os/darwin/processes.h"
#include "os/posix/launch.h"
#include "os/posix/seam.h"

#include <poll.h>
#include <unistd.h>

#define CHECK_MS 100

/* The pipe's end may not come: another program can have inherited it, and a dead keeper's child has it. */
bool gjc_launch_read_start_pipe(const gjc_os_launch *launch, int32_t writer, void *data, size_t size)
{
    GJC_POSIX_DEFER_CANCELLATION();
    struct pollfd pipe = {.fd = launch->start_reader, .events = POLLIN};
    for (bool is_over = false; poll(&pipe, 1, is_over ? 0 : CHECK_MS) <= 0 && !is_over;) {
        struct kinfo_proc process;
        const int result = gjc_darwin_describe(writer, &process);
        is_over = result == -ESRCH ||
                  (result == 0 && (process.kp_proc.p_stat == SZOMB || (process.kp_proc.p_flag & P_EXEC)));
    }
    return pipe.revents && read(pipe.fd, data, size) == (ssize_t)size;
}

/* The start pipe has a writer while the child is held. But another program can have inherited that end, and a
 * keeper reaps a child that was killed, which frees its pid. */
bool gjc_launch_has_lost_child(const gjc_os_launch *launch)
{
    struct kinfo_proc process;
    if (poll(&(struct pollfd){.fd = launch->start_reader, .events = POLLIN}, 1, 0) != 0)
        return true;
    return launch->child_ticks && gjc_darwin_describe(launch->child, &process) == 0 &&
           gjc_darwin_start(&process) != launch->child_ticks;
}
