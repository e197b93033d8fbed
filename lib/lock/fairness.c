#include "lock/fairness.h"

/* How long a free lock is left for the waiter whose turn it is, which may be stopped. */
#define STALL_LIMIT_NS (10 * GJC_MILLISECOND)

/* After a hold this short, waking another process would cost more than the hold did. */
#define BRIEF_HOLD_NS (GJC_MILLISECOND / 10)

bool gjc_lock_is_in_slice(const gjc_lock *lock, int64_t now_ns)
{
    return !gjc_os_ticket_is_queued(&lock->ticket) && now_ns < lock->usage.slice_end_ns;
}

bool gjc_lock_skip_stalled_waiter(gjc_lock *lock, int64_t ahead, int64_t now_ns)
{
    gjc_lock_wait *wait = &lock->wait;
    if (wait->stalled_waiter != ahead) {
        wait->stalled_waiter = ahead;
        wait->stalled_since_ns = now_ns;
    }
    const int64_t limit_ns = wait->stalled_since_ns + STALL_LIMIT_NS;
    if (now_ns < limit_ns)
        gjc_lock_look_by(wait, limit_ns);
    else
        gjc_os_ticket_skip(&lock->ticket, ahead);
    return now_ns >= limit_ns;
}

bool gjc_lock_expects_to_return(const gjc_lock *lock, int64_t now_ns)
{
    return lock->usage.is_in_tight_loop && gjc_lock_is_in_slice(lock, now_ns) &&
           now_ns - lock->usage.acquired_ns < BRIEF_HOLD_NS;
}
