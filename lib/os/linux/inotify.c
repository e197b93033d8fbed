#include "os/linux/inotify.h"

#include "os/fs.h"
#include "os/posix/seam.h"

#include <string.h>

#define LONGEST_EVENT (sizeof(struct inotify_event) + GJC_OS_NAME_MAX + 1)

static int new_instance(void)
{
    GJC_OS_RETURN("watcher_new", NULL, inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
}

gjc_os_result gjc_inotify_open(gjc_os_private_fd *instance)
{
    return gjc_os_private_make(instance, new_instance);
}

gjc_os_result gjc_inotify_add(const gjc_os_private_fd *instance, const char *path, uint32_t mask)
{
    GJC_OS_RETURN("watch", path, inotify_add_watch(instance->fd, path, mask));
}

void gjc_inotify_remove(const gjc_os_private_fd *instance, int id)
{
    int ignored;
    if (instance->is_open)
        GJC_OS_CALL(ignored, "unwatch", NULL, inotify_rm_watch(instance->fd, id));
}

gjc_os_result gjc_inotify_read(const gjc_os_private_fd *instance, gjc_inotify_visit *visit, void *context)
{
    char events[4096];
    const ptrdiff_t filled = gjc_os_read(instance->fd, events, sizeof events);
    if (filled < 0)
        return filled == -EAGAIN ? 0 : (gjc_os_result)filled;
    struct inotify_event event;
    for (ptrdiff_t at = 0; at < filled; at += (ptrdiff_t)(sizeof event + event.len)) {
        memcpy(&event, events + at, sizeof event);
        visit(context, event.wd, event.mask, event.len > 0 ? events + at + sizeof event : "");
    }
    return (size_t)filled + LONGEST_EVENT > sizeof events;
}
