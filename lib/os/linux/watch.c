#include "os/fd.h"
#include "os/posix/seam.h"
#include "os/process.h"
#include "os/waiting.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/inotify.h>

/* By default a user has 128 inotify instances for all programs together. Closing one soon after its last
 * watch can take milliseconds, so a few are kept. */
#define MOST_IDLE_WATCHERS 8

/* Unlinking a file that is still open shows only as a change of its link count, which is IN_ATTRIB. */
#define FILE_EVENTS (IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF | IN_CLOSE_WRITE | IN_MODIFY)
#define DIRECTORY_EVENTS (IN_CREATE | IN_DELETE | IN_MOVE)

static atomic_int watchers;

static int new_watcher(void)
{
    GJC_OS_RETURN("watcher_new", NULL, inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
}

static bool open_watcher(gjc_os_watch *watch)
{
    if (!watch->watcher.is_open && gjc_os_private_make(&watch->watcher, new_watcher) >= 0) {
        watch->is_counted = true;
        watchers++;
    }
    return watch->watcher.is_open;
}

/* Gives whether there was an event other than the end of an earlier watch. */
static bool read_events(const gjc_os_watch *watch)
{
    char events[1024];
    const ptrdiff_t filled = gjc_os_read(watch->watcher.fd, events, sizeof events);
    struct inotify_event event;
    for (ptrdiff_t at = 0; at < filled; at += (ptrdiff_t)(sizeof event + event.len)) {
        memcpy(&event, events + at, sizeof event);
        if (!(event.mask & IN_IGNORED))
            return true;
    }
    return false;
}

static void close_process(gjc_os_watch *watch)
{
    if (watch->process > 0)
        gjc_os_close(watch->process);
    watch->process = 0;
}

/* inotify gives the same id again for the same file. */
static void replace_file(gjc_os_watch *watch, int file_id)
{
    int ignored;
    if (watch->file_id > 0 && watch->file_id != file_id && watch->watcher.is_open)
        GJC_OS_CALL(ignored, "unwatch", NULL, inotify_rm_watch(watch->watcher.fd, watch->file_id));
    watch->file_id = file_id > 0 ? file_id : 0;
}

void gjc_os_watch_set(gjc_os_watch *watch, const char *path, int32_t pid)
{
    if (open_watcher(watch)) {
        int file_id;
        GJC_OS_CALL(
            file_id, "watch", path,
            inotify_add_watch(watch->watcher.fd, path, FILE_EVENTS | DIRECTORY_EVENTS | IN_DONT_FOLLOW));
        replace_file(watch, file_id);
        read_events(watch);
    }
    close_process(watch);
    if (pid != 0)
        watch->process = gjc_os_pin_open(pid);
}

void gjc_os_watch_handles(const gjc_os_watch *watch, gjc_os_handle handles[GJC_OS_WATCH_HANDLES])
{
    handles[0] = watch->file_id > 0 ? watch->watcher.fd : -1;
    handles[1] = watch->process > 0 ? watch->process : -1;
}

unsigned gjc_os_watch_take_changes(gjc_os_watch *watch)
{
    unsigned changes = 0;
    if (watch->process > 0 && gjc_os_pin_has_exited(watch->process) != 0) {
        close_process(watch);
        changes = GJC_OS_PROCESS_EXITED;
    }
    return watch->file_id > 0 && read_events(watch) ? changes | GJC_OS_FILE_CHANGED : changes;
}

void gjc_os_watch_stop(gjc_os_watch *watch)
{
    replace_file(watch, 0);
    close_process(watch);
}

void gjc_os_watch_trim(gjc_os_watch *watch)
{
    if (watch->is_counted && watchers > MOST_IDLE_WATCHERS)
        gjc_os_watch_close(watch);
}

void gjc_os_watch_close(gjc_os_watch *watch)
{
    /* Close before stopping: in a forked child, stopping would remove the parent's watch. */
    gjc_os_private_close(&watch->watcher);
    if (watch->is_counted)
        watchers--;
    watch->is_counted = false;
    gjc_os_watch_stop(watch);
}
