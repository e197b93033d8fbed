#include "lock/fairness.h"

/* How long a free lock is left for the waiter whose turn it is, which may be stopped. */
#define STALL_LIMIT_NS (10 * GJC_MILLISECOND)

/* After a hold this short, waking another process would cost more than the hold did. */
#define BRIEF_HOLD_NS (GJC_MILLISECOND / 10)

/* A handle that is back this soon after its release is in a tight loop. */
#define TIGHT_LOOP_NS (GJC_MILLISECOND / 20)

static struct kept_slice {
    uint64_t path_hash;
    int64_t end_ns;
    int64_t released_ns;
} kept_slices[16];

static struct kept_slice *kept_slice_of(const gjc_lock *lock)
{
    return &kept_slices[lock->place.path_hash % GJC_COUNT(kept_slices)];
}

void gjc_lock_keep_slice(const gjc_lock *lock)
{
    if (lock->usage.released_ns == 0)
        return;
    const struct kept_slice slice = {lock->place.path_hash, lock->usage.slice_end_ns, gjc_os_monotonic_ns()};
    gjc_os_global_lock();
    *kept_slice_of(lock) = slice;
    gjc_os_global_unlock();
}

void gjc_lock_note_return(gjc_lock *lock, bool may_inherit, int64_t now_ns)
{
    gjc_lock_usage *usage = &lock->usage;
    usage->is_in_tight_loop = now_ns - usage->released_ns < TIGHT_LOOP_NS;
    usage->is_inherited = false;
    if (usage->released_ns != 0 || !may_inherit)
        return;
    gjc_os_global_lock();
    struct kept_slice *slice = kept_slice_of(lock);
    if (slice->path_hash == lock->place.path_hash && now_ns - slice->released_ns < TIGHT_LOOP_NS) {
        usage->slice_end_ns = slice->end_ns;
        usage->is_in_tight_loop = usage->is_inherited = true;
        *slice = (struct kept_slice){0};
    }
    gjc_os_global_unlock();
}

bool gjc_lock_is_in_slice(const gjc_lock *lock, int64_t now_ns)
{
    return !gjc_os_ticket_is_queued(&lock->ticket) && !lock->wait.has_slept &&
           now_ns < lock->usage.slice_end_ns;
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
