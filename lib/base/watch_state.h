/* The inside of a watch.
 *
 * A thing is what one gjc_watch_add() added. Its plan names targets: directories, trees and processes. A
 * target has subscriptions to the events of nodes, which are the files and processes that the notifier knows.
 * A target that cannot get the subscriptions it needs is polled. */
#ifndef GJC_BASE_WATCH_STATE_H
#define GJC_BASE_WATCH_STATE_H

#include "base/deadline.h"
#include "base/map.h"
#include "base/watch.h"
#include "os/notifier.h"

#define GJC_WATCH_POLL_NS (100 * GJC_MILLISECOND)

typedef struct gjc_watch_plan gjc_watch_thing;
typedef struct gjc_watch_subscription gjc_watch_subscription;

enum gjc_watch_kind {
    GJC_WATCH_DIRECTORY,
    GJC_WATCH_TREE,
    GJC_WATCH_PROCESS,
};

enum gjc_watch_polling {
    GJC_WATCH_POLLS_NOTHING,
    GJC_WATCH_POLLS_PATH, /* only which file the path leads to */
    GJC_WATCH_POLLS_ALL,
};

/* What a poll saw, as hashes. */
typedef struct gjc_watch_snapshot {
    uint64_t metadata;
    uint64_t content;       /* of the files that changed at `recent_ns` or later */
    int64_t recent_ns;      /* by the file system's clock; GJC_FOREVER once the metadata is enough */
    int64_t settles_ns;     /* when the metadata will be enough, by the monotonic clock */
    int64_t last_change_ns; /* of any file, by the file system's clock */
    bool is_partial;        /* a recent file could not be hashed */
} gjc_watch_snapshot;

typedef struct gjc_watch_target {
    gjc_watch_thing *thing;
    enum gjc_watch_kind kind;
    unsigned flags;
    unsigned depth;
    int32_t pid;
    const char *path; /* these three lie in the target's own block */
    const char *name;
    const char *key;
    bool is_planned; /* by the latest run of the plan */
    bool is_stale;   /* it must subscribe again, since its path may lead elsewhere */
    bool has_exited;
    gjc_watch_subscription *subscriptions;
    enum gjc_watch_polling polling;
    gjc_watch_snapshot snapshot;
    struct gjc_watch_target *next; /* of its thing */
} gjc_watch_target;

struct gjc_watch_plan {
    gjc_watch *watch;
    int64_t tag;
    gjc_watch_source source;
    void *context;
    gjc_watch_thing *next_with_tag;

    gjc_watch_target *targets;
    gjc_map targets_by_key;
    bool has_stale_target;

    /* Set by a run of the plan. */
    bool has_new_target;
    bool lacks_memory;
    uint64_t state;
    int64_t report_ns;
    int64_t recheck_ns;

    bool has_failed;
    bool has_changed;
    int64_t closed_ns; /* when a writer last closed one of its files, or 0 */

    bool is_queued;
    gjc_watch_thing *previous_queued;
    gjc_watch_thing *next_queued;
    int64_t due_ns;
    size_t timer_place; /* in the heap, counting from 1; 0 if it is not there */
};

struct gjc_watch {
    gjc_os_notifier notifier;
    gjc_os_handle handle;
    uint64_t fork_epoch;
    gjc_cancel *cancel;
    bool is_in_event_loop;
    bool has_cancel_flag; /* in the notifier */
    int64_t alarm_ns;

    gjc_map things; /* the first with each tag */
    size_t thing_count;
    gjc_watch_thing *first_queued;
    gjc_watch_thing *last_queued;
    gjc_watch_thing **timers; /* a heap by due_ns, with room for every thing */
    size_t timer_count;
    size_t timer_capacity;

    gjc_map nodes;
    gjc_map topics;
    size_t pin_count;

    gjc_map polled_targets; /* sets of pointers */
    gjc_map polled_processes;
    int64_t poll_ns;
};

/* watch_queue.c: the things that need attention, now or at a time. None of these allocates. */
void gjc_watch_enqueue(gjc_watch_thing *thing);
void gjc_watch_dequeue(gjc_watch_thing *thing);
void gjc_watch_set_timer(gjc_watch_thing *thing, int64_t due_ns); /* GJC_FOREVER for none */
int64_t gjc_watch_first_timer(const gjc_watch *watch);
void gjc_watch_enqueue_due(gjc_watch *watch, int64_t now_ns);
void gjc_watch_note_change(gjc_watch_target *target, bool is_stale);

/* watch_plan.c. Updating renews the stale targets, and runs the plan if that is called for. */
gjc_status gjc_watch_update(gjc_watch_thing *thing, bool runs_plan, gjc_error **error);
void gjc_watch_drop_targets(gjc_watch_thing *thing);

/* watch_events.c. A subscription covers the entry `name`, or with `is_prefix` all that start with it. With a
 * NULL name it covers the file or directory itself. Events of `stale_kinds` also make the target stale. */
typedef struct gjc_watch_interest {
    const char *name;
    bool is_prefix;
    unsigned kinds;
    unsigned stale_kinds;
} gjc_watch_interest;

/* Gives false if no notice will come, for whatever reason. */
bool gjc_watch_subscribe(gjc_watch_target *target, const char *path, gjc_watch_interest interest);

/* Gives false only if memory ran out. Sets `has_exited`. */
bool gjc_watch_subscribe_to_exit(gjc_watch_target *target);
void gjc_watch_unsubscribe(gjc_watch *watch, gjc_watch_subscription *subscriptions);
gjc_os_result gjc_watch_take_events(gjc_watch *watch);
void gjc_watch_poll_processes(gjc_watch *watch);

/* Makes every target stale, and reports every thing. */
void gjc_watch_distrust_all(gjc_watch *watch);

/* watch_paths.c. Subscribes to all that a directory or tree needs, and says what is left to poll. */
enum gjc_watch_polling gjc_watch_subscribe_to_path(gjc_watch_target *target);

/* watch_tree.c. `follow` and `see` may be NULL. */
typedef struct gjc_watch_visitor {
    /* Before the target's path, or a symlink in its tree, is followed. */
    void (*follow)(void *context, const char *path);
    /* For what such a path leads to and for each directory of the tree, before it is listed. */
    void (*arrive)(void *context, const char *path, const gjc_os_stat *status, bool descends);
    /* For each entry that the target covers. */
    void (*see)(void *context, gjc_os_handle directory, const char *name);
} gjc_watch_visitor;

/* Continues after a failure, and gives the last one. A path that does not resolve is not a failure. */
gjc_os_result gjc_watch_visit(const gjc_watch_target *target, const gjc_watch_visitor *visitor,
                              void *context);

/* watch_polling.c. Setting gives false if memory ran out. */
bool gjc_watch_set_polling(gjc_watch_target *target, enum gjc_watch_polling polling);
uint64_t gjc_watch_hash_identity(uint64_t hash, const gjc_os_stat *status);
uint64_t gjc_watch_identify(const char *path);
int64_t gjc_watch_next_poll(const gjc_watch *watch);
void gjc_watch_poll(gjc_watch *watch);

#endif
