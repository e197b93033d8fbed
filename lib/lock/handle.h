/* The state of a gjc_lock, for the files of this area. */
#ifndef GJC_LOCK_HANDLE_H
#define GJC_LOCK_HANDLE_H

#include "base/deadline.h"
#include "lock/held.h"
#include "lock/info.h"
#include "lock/own_file.h"
#include "lock/poller.h"
#include "lock/queue.h"
#include "lock/watch.h"

/* How long a handle may take the lock again and again without going to the end of the queue. */
#define GJC_LOCK_SLICE_NS (2 * GJC_MILLISECOND)

enum gjc_lock_phase {
    GJC_PHASE_IDLE,
    GJC_PHASE_WAITING,
    GJC_PHASE_HELD,
};

typedef struct gjc_lock_wait {
    gjc_deadline deadline;
    int64_t timeout_ms;
    int64_t due_ns;         /* when to look again if nothing wakes us */
    int64_t interval_ns;    /* doubles while nothing happens */
    int64_t first_since_ns; /* when we came to the head of the queue, or 0 */
    int64_t dawdler;        /* the waiter ahead that left the lock lying free, and since when */
    int64_t dawdling_since_ns;
    gjc_lock_scan scan;
} gjc_lock_wait;

/* How the handle is being used, which decides what is worth keeping between uses. */
typedef struct gjc_lock_habits {
    int64_t slice_end_ns;
    int64_t acquired_ns;
    int64_t released_ns; /* 0 before the first release */
    int64_t no_parking_until_ns;
    bool returns_at_once;
} gjc_lock_habits;

struct gjc_lock {
    enum gjc_lock_phase phase;
    uint64_t fork_epoch;
    gjc_lock_place place;
    gjc_own_file own;
    gjc_lock_queue queue;
    gjc_lock_watch watch;
    gjc_lock_poller poller;
    gjc_lock_wait wait;
    gjc_lock_habits habits;
    gjc_cancel *cancel;
    gjc_lock_info *recovered;
    bool is_shared; /* with a child or a parent */
};

/* Every public call that changes a handle begins here. In a forked child it lets go of the parent's state. */
void gjc_lock_notice_fork(gjc_lock *lock);

gjc_status gjc_lock_require_idle(gjc_lock *lock, gjc_error **error);

/* Begins a wait, which gjc_lock_attempt() carries on. */
gjc_status gjc_lock_begin_wait(gjc_lock *lock, int64_t timeout_ms, gjc_error **error);

/* Does all that can be done without sleeping. After GJC_ERR_PENDING, call again by wait.due_ns, or when its
 * bell, watch or holder is readable; after anything else the handle is held or idle. */
gjc_status gjc_lock_attempt(gjc_lock *lock, gjc_error **error);

/* Sleeps and attempts until the wait is decided. */
gjc_status gjc_lock_await(gjc_lock *lock, gjc_error **error);

/* Makes a waiting handle held if its file is published, else idle. */
void gjc_lock_end_wait(gjc_lock *lock);

/* Makes the handle idle. A published lock file is closed but not removed. */
void gjc_lock_close_files(gjc_lock *lock);

#endif
