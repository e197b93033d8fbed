#include "lock/watch.h"

#include "os/process.h"
#include "os/wake.h"

#include <stdatomic.h>

/* A user has 128 watchers by default, for all of their programs together. */
#define MOST_IDLE_WATCHERS 8

static atomic_int watchers;

static bool has_watcher(gjc_lock_watch *watch)
{
    if (!watch->watcher.is_open && gjc_os_private_make(&watch->watcher, gjc_os_watcher_new) >= 0) {
        watch->is_counted = true;
        watchers++;
    }
    return watch->watcher.is_open;
}

static void forget_holder(gjc_lock_watch *watch)
{
    if (watch->holder > 0)
        gjc_os_close(watch->holder);
    watch->holder = 0;
}

static void change_watch(gjc_lock_watch *watch, int next)
{
    if (watch->watch > 0 && watch->watch != next && watch->watcher.is_open)
        gjc_os_unwatch(watch->watcher.fd, watch->watch);
    watch->watch = next > 0 ? next : 0;
}

bool gjc_watch_set(gjc_lock_watch *watch, const char *path, const gjc_lock_sight *sight)
{
    if (watch->is_set && gjc_os_same_file(&watch->file, &sight->status))
        return false;
    watch->is_set = true;
    watch->file = sight->status;
    if (has_watcher(watch)) {
        change_watch(watch, gjc_os_watch(watch->watcher.fd, path));
        gjc_os_watcher_drain(watch->watcher.fd);
    }
    forget_holder(watch);
    if (sight->keeper != 0)
        watch->holder = gjc_os_pidfd_open(sight->keeper);
    return true;
}

bool gjc_watch_fired(gjc_lock_watch *watch)
{
    const bool died = watch->holder > 0 && gjc_os_pidfd_has_exited(watch->holder) != 0;
    if (died)
        forget_holder(watch);
    const bool changed = watch->watch > 0 && gjc_os_watcher_drain(watch->watcher.fd);
    /* The file may be gone, and its inode number given to the next. */
    if (changed)
        watch->is_set = false;
    return died || changed;
}

void gjc_watch_stop(gjc_lock_watch *watch)
{
    change_watch(watch, 0);
    forget_holder(watch);
    watch->is_set = false;
}

void gjc_watch_trim(gjc_lock_watch *watch)
{
    if (watch->is_counted && watchers > MOST_IDLE_WATCHERS)
        gjc_watch_close(watch);
}

void gjc_watch_close(gjc_lock_watch *watch)
{
    /* Closing first leaves the watch alone, which in a forked child is the parent's. */
    gjc_os_private_close(&watch->watcher);
    if (watch->is_counted)
        watchers--;
    watch->is_counted = false;
    gjc_watch_stop(watch);
}
