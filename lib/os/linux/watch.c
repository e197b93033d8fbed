#include "os/fd.h"
#include "os/linux/inotify.h"
#include "os/process.h"
#include "os/waiting.h"

#include <stdatomic.h>

/* By default a user has 128 inotify instances for all programs together. Closing one soon after its last
 * watch can take milliseconds, so a few are kept. */
#define MOST_IDLE_WATCHERS 8

#define EVENTS (GJC_INOTIFY_SELF | GJC_INOTIFY_ENTRIES | GJC_INOTIFY_WRITES | IN_CLOSE_WRITE)

static atomic_int watchers;

static bool open_watcher(gjc_os_watch *watch)
{
    if (!watch->watcher.is_open && gjc_inotify_open(&watch->watcher) >= 0) {
        watch->is_counted = true;
        watchers++;
    }
    return watch->watcher.is_open;
}

static void note_event(void *has_changed, int id, uint32_t mask, const char *name)
{
    (void)id;
    (void)name;
    *(bool *)has_changed |= !(mask & IN_IGNORED);
}

/* Gives whether there was an event other than the end of an earlier watch. */
static bool read_events(const gjc_os_watch *watch)
{
    bool has_changed = false;
    (void)gjc_inotify_read(&watch->watcher, note_event, &has_changed);
    return has_changed;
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
    if (watch->file_id > 0 && watch->file_id != file_id)
        gjc_inotify_remove(&watch->watcher, watch->file_id);
    watch->file_id = file_id > 0 ? file_id : 0;
}

static void set(gjc_os_watch *watch, const char *path, uint32_t events, int32_t pid)
{
    if (open_watcher(watch)) {
        replace_file(watch, gjc_inotify_add(&watch->watcher, path, events));
        read_events(watch);
    }
    close_process(watch);
    if (pid != 0)
        watch->process = gjc_os_pin_open(pid);
}

void gjc_os_watch_set(gjc_os_watch *watch, const char *path, int32_t pid)
{
    set(watch, path, EVENTS | IN_DONT_FOLLOW, pid);
}

void gjc_os_watch_set_locked_file(gjc_os_watch *watch, const char *path)
{
    set(watch, path, GJC_INOTIFY_SELF | IN_ATTRIB | IN_CLOSE, 0);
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
