/* The state of a gjc_lock, for the files of this area. */
#ifndef GJC_LOCK_HANDLE_H
#define GJC_LOCK_HANDLE_H

#include "base/deadline.h"
#include "lock/info.h"
#include "lock/kernel.h"
#include "lock/line.h"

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
    int64_t due_ns;           /* when to look again if nothing wakes us */
    int64_t interval_ns;      /* doubles while nothing happens */
    int64_t back_interval_ns; /* used instead at the back of the queue */
    int64_t first_since_ns;   /* when we came to the head of the queue, or 0 */
    int64_t stalled_waiter;   /* the waiter ahead that has not taken the free lock */
    int64_t stalled_since_ns;

    bool is_following;
    bool has_slept;
    bool is_watching;
    gjc_os_stat watched_file;
    gjc_lock_scan scan;
} gjc_lock_wait;

/* How the handle has been used, which decides what is worth keeping between uses. */
typedef struct gjc_lock_usage {
    int64_t slice_end_ns;
    int64_t acquired_ns;
    int64_t released_ns; /* 0 before the first release */
    int64_t no_parking_until_ns;
    bool had_to_wait;
    bool is_in_tight_loop;
    bool is_inherited; /* the loop makes a new handle for each acquire */
} gjc_lock_usage;

struct gjc_lock {
    enum gjc_lock_phase phase;
    uint64_t fork_epoch;
    gjc_lock_place place;
    gjc_own_file own;
    gjc_kernel_lock kernel;
    gjc_line_member member;
    gjc_os_ticket ticket;
    gjc_os_watch watch;
    gjc_os_poller poller;
    gjc_lock_wait wait;
    gjc_lock_usage usage;
    gjc_cancel *cancel;
    gjc_lock_info *recovered;
    bool is_shared; /* with a child or a parent */
};

static inline bool gjc_lock_is_kernel(const gjc_lock *lock)
{
    return lock->kernel.kind != GJC_KIND_FILE;
}

/* Every public call that changes a handle begins here. In a forked child it makes the handle idle. */
void gjc_lock_notice_fork(gjc_lock *lock);

/* Drops only the ticket, watch and poller that a forked child inherited. */
void gjc_lock_drop_parents_wait(gjc_lock *lock);

gjc_status gjc_lock_require_idle(gjc_lock *lock, gjc_error **error);
gjc_status gjc_lock_require_held(const gjc_lock *lock, gjc_error **error);

/* For a held lock: gives 1 if it is still ours, 0 if it is not, or a failure. */
gjc_os_result gjc_lock_is_ours(const gjc_lock *lock);

/* Turns the result of gjc_lock_is_ours() into a status: 0 becomes GJC_ERR_LOCK_LOST. */
gjc_status gjc_lock_require_ours(const gjc_lock *lock, gjc_os_result is_ours, gjc_error **error);

/* Makes the handle idle. A published lock file is closed but not removed. */
void gjc_lock_close_files(gjc_lock *lock);

static inline void gjc_lock_look_by(gjc_lock_wait *wait, int64_t due_ns)
{
    if (due_ns < wait->due_ns)
        wait->due_ns = due_ns;
}

#endif
