/* How an area adds its thing to a watch.
 *
 * The area gives a function that plans what to watch, by the gjc_watch_plan_*() calls below. Each takes
 * effect at once, so a plan that first names a directory and then reads it misses nothing. The watch itself
 * deals with paths that are missing, replaced or reached through symlinks, with lost notices, with forks, and
 * with polling. */
#ifndef GJC_BASE_WATCH_H
#define GJC_BASE_WATCH_H

#include "base/scope.h"

#include <gjc/watch.h>

typedef struct gjc_watch_plan gjc_watch_plan;

typedef struct gjc_watch_source {
    /* Names all that is to be watched now. It must not wait, or change what it watches. */
    gjc_status (*plan)(void *context, gjc_watch_plan *plan, gjc_error **error);

    /* Frees the context, also in a forked child. May be NULL. */
    void (*free)(void *context);

    /* Without this, `plan` runs once, inside gjc_watch_add(), so the context may be on the stack.
     *
     * With it, `plan` runs again before each report, and whenever its last run named something new. What it
     * names again costs no system call, and what it leaves out is dropped. If a later run fails, the tag is
     * reported, the earlier plan stays, and the run is repeated until it succeeds. The context should not
     * borrow the caller's handle, which may be freed before the watch. */
    bool replans;
} gjc_watch_source;

/* Takes over the context, also when it fails, and then adds nothing. Refuses a NULL watch. */
gjc_status gjc_watch_add(gjc_watch *watch, int64_t tag, const gjc_watch_source *source, void *context,
                         gjc_error **error);

/* An entry that is created, removed or renamed always counts as a change. Reading never does. */
enum gjc_watch_flag {
    GJC_WATCH_WRITES = 1 << 0, /* also a change of a file's content or metadata, except through a mapping */

    /* Also the close of a file that was open for writing, as when the holder of its kernel lock dies. That
     * lock ends a moment after the notice, and polling cannot see a close at all. So use a source that
     * replans, and give gjc_watch_plan_state() the verdict: the plan is run again several times after a
     * close, and regularly where the watch polls. */
    GJC_WATCH_CLOSES = 1 << 1,

    GJC_WATCH_PREFIX = 1 << 2, /* for a directory: every name that starts with `name` */
    GJC_WATCH_FOLLOW = 1 << 3, /* for a tree: also what the symlinks in it lead to */
};

/* These cannot fail: a lack of memory fails the plan as a whole. Paths are absolute, need not exist, and may
 * lead through symlinks. */

/* A directory's entry `name`, or all of its entries for NULL. An entry that is a symlink is not followed. */
void gjc_watch_plan_directory(gjc_watch_plan *plan, const char *path, const char *name, unsigned flags);

/* Whatever is at `path`: a file, under any of its names, or a directory's entries and those of `depth` levels
 * of directories beneath it. A new or removed entry above the last level makes the watch list the tree again.
 */
void gjc_watch_plan_tree(gjc_watch_plan *plan, const char *path, unsigned depth, unsigned flags);

/* The exit of a process of our pid namespace. One that has already exited is reported once. */
void gjc_watch_plan_process(gjc_watch_plan *plan, int32_t pid);

/* Reports the tag at this time of gjc_os_monotonic_ns(); 0 means now. The earliest of a plan counts. */
void gjc_watch_plan_time(gjc_watch_plan *plan, int64_t at_ns);

/* For what no notice tells of, in a source that replans. The first runs the plan again at that time, without
 * a report. The second adds bytes to the plan's state: the tag is reported when that differs from the last
 * run's. */
void gjc_watch_plan_recheck(gjc_watch_plan *plan, int64_t at_ns);
void gjc_watch_plan_state(gjc_watch_plan *plan, const void *data, size_t size);

GJC_DEFINE_AUTO(gjc_watch);

#endif
