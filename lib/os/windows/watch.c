/* A waiter watches only a process. The system tells of no close and no unlock, so the queue and the waiter's
 * timer do the rest. */
#include "os/fd.h"
#include "os/process.h"
#include "os/waiting.h"

void gjc_os_watch_stop(gjc_os_watch *watch)
{
    if (watch->process > 0)
        gjc_os_close(watch->process);
    watch->process = 0;
}

void gjc_os_watch_set(gjc_os_watch *watch, const char *path, int32_t pid)
{
    (void)path;
    gjc_os_watch_stop(watch);
    if (pid != 0)
        watch->process = gjc_os_pin_open(pid);
}

void gjc_os_watch_set_locked_file(gjc_os_watch *watch, const char *path)
{
    gjc_os_watch_set(watch, path, 0);
}

void gjc_os_watch_handles(const gjc_os_watch *watch, gjc_os_handle handles[GJC_OS_WATCH_HANDLES])
{
    handles[0] = watch->process > 0 ? watch->process : -1;
    handles[1] = -1;
}

unsigned gjc_os_watch_take_changes(gjc_os_watch *watch)
{
    if (watch->process <= 0 || gjc_os_pin_has_exited(watch->process) == 0)
        return 0;
    gjc_os_watch_stop(watch);
    return GJC_OS_PROCESS_EXITED;
}

void gjc_os_watch_trim(gjc_os_watch *watch)
{
    (void)watch;
}

void gjc_os_watch_close(gjc_os_watch *watch)
{
    gjc_os_watch_stop(watch);
}
