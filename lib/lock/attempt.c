/* One turn of an acquire: take the name, evict a dead holder, or decide how long to sleep. */
#include "lock/handle.h"

#include "base/cancel.h"
#include "base/error.h"
#include "lock/evict.h"
#include "os/wake.h"

#include <inttypes.h>
#include <stdio.h>

/* Each look that finds the lock changed leads to another, up to this many. */
#define MOST_LOOKS 8

/* The timer covers what gives no notice: remote writers, and a kernel with no watcher to spare. */
#define LONGEST_INTERVAL_NS (100 * GJC_MILLISECOND)

/* The kernel reports a dying holder's close just before it drops the lock. */
#define SHORTEST_INTERVAL_NS (GJC_MILLISECOND / 40)

/* How long a free lock is left for the waiter whose turn it is, which may be stopped. */
#define PATIENCE_NS (10 * GJC_MILLISECOND)

/* Watchers are scarce and a busy holder would fire one all the time, so the bell and the timer come first. */
#define WATCH_AFTER_NS (2 * GJC_LOCK_SLICE_NS)

/* Not a status: the lock changed under this look. */
#define LOOK_AGAIN (-1)

struct attempt {
    int64_t now_ns;
    bool is_last;
    bool skips_queue;
    bool seems_vacant;
    gjc_os_result obstacle; /* why we could not publish, other than the name being taken */
    gjc_lock_view view;
};

static gjc_status fail_to_take(const gjc_lock *lock, gjc_os_result result, gjc_error **error)
{
    return gjc_fail_os(error, result, lock->place.path, "cannot create the lock %s", lock->place.path);
}

static gjc_status time_out(const gjc_lock *lock, const gjc_lock_sight *sight, gjc_error **error)
{
    char what[64];
    snprintf(what, sizeof what, "timed out after %" PRId64 " ms", lock->wait.timeout_ms);
    gjc_lock_fail_with_verdict(error, GJC_ERR_TIMEOUT, what, lock->place.path, sight);
    gjc_error_set_code(error, "install_conflict");
    return GJC_ERR_TIMEOUT;
}

/* Each look goes by the path as it is now, in case the directory was replaced. */
static gjc_status follow_path(gjc_lock *lock, gjc_error **error)
{
    gjc_lock_place *place = &lock->place;
    if (lock->own.stage == GJC_OWN_PARKED) {
        if (gjc_own_spare_is_intact(&lock->own, place))
            return GJC_OK;
        gjc_own_discard(&lock->own, place);
    }
    if (gjc_lock_place_is_current(place))
        return GJC_OK;
    gjc_own_discard(&lock->own, place);
    gjc_queue_leave(&lock->queue, place, GJC_BELL_NOW);
    lock->own.lacks_unnamed = false;
    return gjc_lock_place_open(place, true, error);
}

/* Gives GJC_ERR_PENDING, with the reason changed, if the dead holder's lock must stay for now. */
static gjc_status recover(gjc_lock *lock, gjc_lock_view *view, gjc_error **error)
{
    /* Made first, so that no recovery goes untold for want of memory. */
    GJC_AUTO(gjc_lock_info) predecessor = NULL;
    gjc_lock_sight stale = view->sight;
    if (stale.reason == GJC_REASON_REMOTE_FILE_SYSTEM)
        stale.reason = GJC_REASON_PID_GONE;
    if (!(predecessor = gjc_lock_info_new(lock->place.path, &stale)))
        return gjc_fail_memory(error);

    gjc_os_result outcome = gjc_lock_guard(&lock->place, view, true);
    if (outcome == 0)
        outcome = gjc_lock_replace(&lock->own, &lock->place, view, NULL);
    switch (outcome) {
    case GJC_EVICTED:
        lock->recovered = GJC_TAKE(predecessor);
        return GJC_OK;
    case GJC_EVICT_CHANGED:
        return LOOK_AGAIN;
    case GJC_EVICT_BUSY:
        view->sight.reason = GJC_REASON_BEING_REMOVED;
        return GJC_ERR_PENDING;
    case GJC_EVICT_NO_GUARD:
        view->sight.reason = GJC_REASON_NO_KERNEL_LOCKS;
        return GJC_ERR_PENDING;
    case GJC_EVICT_NO_EXCHANGE:
        return GJC_ERR_PENDING;
    default:
        return gjc_fail_os(error, outcome, lock->place.path, "cannot replace the stale lock %s",
                           lock->place.path);
    }
}

/* Whether the waiter ahead has left the lock lying free for too long. */
static bool is_dawdling(gjc_lock_wait *wait, int64_t ahead, int64_t now_ns)
{
    if (wait->dawdler != ahead) {
        wait->dawdler = ahead;
        wait->dawdling_since_ns = now_ns;
    }
    return now_ns - wait->dawdling_since_ns >= PATIENCE_NS;
}

static void look_by(gjc_lock_wait *wait, int64_t due_ns)
{
    if (due_ns < wait->due_ns)
        wait->due_ns = due_ns;
}

static gjc_status prepare_to_sleep(gjc_lock *lock, const struct attempt *attempt, int64_t ahead)
{
    gjc_lock_wait *wait = &lock->wait;
    const bool was_queued = lock->queue.arrival != 0;
    gjc_queue_attend(&lock->queue, &lock->place);
    /* This also vacates the spare name for the holder. A failure shows again when our turn comes. */
    (void)gjc_own_prepare(&lock->own, &lock->place);
    /* A release before we had a ticket rang no bell. */
    if (!was_queued)
        return LOOK_AGAIN;
    if (ahead) {
        wait->first_since_ns = 0;
        gjc_watch_stop(&lock->watch);
        return GJC_ERR_PENDING;
    }
    if (wait->first_since_ns == 0) {
        wait->first_since_ns = attempt->now_ns;
        wait->interval_ns = GJC_LOCK_SLICE_NS;
    }
    const gjc_lock_sight *sight = &attempt->view.sight;
    const bool rings_us = sight->reason == GJC_REASON_KERNEL_LOCK_HELD && lock->queue.bell.is_open;
    if (rings_us && attempt->now_ns - wait->first_since_ns < WATCH_AFTER_NS) {
        look_by(wait, wait->first_since_ns + WATCH_AFTER_NS);
        return GJC_ERR_PENDING;
    }
    return gjc_watch_set(&lock->watch, lock->place.path, sight) ? LOOK_AGAIN : GJC_ERR_PENDING;
}

static gjc_status look(gjc_lock *lock, struct attempt *attempt, gjc_error **error)
{
    gjc_lock_place *place = &lock->place;
    GJC_TRY(follow_path(lock, error));
    const int64_t ahead = attempt->skips_queue ? 0 : gjc_queue_first_ahead(&lock->queue, place);
    if (!ahead && (attempt->seems_vacant || lock->own.stage == GJC_OWN_UNNAMED)) {
        const gjc_os_result result = gjc_own_publish(&lock->own, place);
        if (result == 0)
            return GJC_OK;
        attempt->obstacle = gjc_os_is(result, GJC_OS_EXISTS) ? 0 : result;
        if (gjc_os_is(result, GJC_OS_ABSENT))
            return LOOK_AGAIN;
    }

    const gjc_os_result judged = gjc_lock_judge(&attempt->view, place->directory.fd, place->name);
    if (judged < 0)
        return gjc_fail_os(error, judged, place->path, "cannot read the lock %s", place->path);
    const enum gjc_lock_reason reason = attempt->view.sight.reason;
    const int32_t state = gjc_lock_reason_state(reason);
    attempt->seems_vacant = state == GJC_LOCK_FREE;
    if (attempt->obstacle && !gjc_os_is(attempt->obstacle, GJC_OS_ABSENT) && state != GJC_LOCK_HELD)
        return fail_to_take(lock, attempt->obstacle, error);

    /* On a remote file system the proof is completed by the exchange, which shows what really had the name.
     */
    if (state == GJC_LOCK_FREE || state == GJC_LOCK_STALE || reason == GJC_REASON_REMOTE_FILE_SYSTEM) {
        if (!ahead) {
            const gjc_status status =
                state == GJC_LOCK_FREE ? LOOK_AGAIN : recover(lock, &attempt->view, error);
            if (status != GJC_ERR_PENDING)
                return status;
        } else if (is_dawdling(&lock->wait, ahead, attempt->now_ns)) {
            gjc_queue_pass(&lock->queue, ahead);
            return LOOK_AGAIN;
        } else {
            look_by(&lock->wait, lock->wait.dawdling_since_ns + PATIENCE_NS);
        }
    }
    if (attempt->is_last)
        return time_out(lock, &attempt->view.sight, error);
    attempt->skips_queue = false;
    /* Whoever is removing it needs a moment; a second try at once could be undone by gjc's evictor. */
    if (attempt->view.sight.reason == GJC_REASON_BEING_REMOVED) {
        gjc_queue_attend(&lock->queue, place);
        gjc_watch_stop(&lock->watch);
        return GJC_ERR_PENDING;
    }
    return prepare_to_sleep(lock, attempt, ahead);
}

static gjc_status look_until_decided(gjc_lock *lock, struct attempt *attempt, gjc_error **error)
{
    for (int looks = 0; looks < MOST_LOOKS; looks++) {
        const gjc_status status = look(lock, attempt, error);
        if (status != LOOK_AGAIN)
            return status;
    }
    if (attempt->obstacle && attempt->seems_vacant)
        return fail_to_take(lock, attempt->obstacle, error);
    attempt->view.sight.reason = GJC_REASON_CHANGING;
    if (attempt->is_last)
        return time_out(lock, &attempt->view.sight, error);
    gjc_queue_attend(&lock->queue, &lock->place);
    look_by(&lock->wait, attempt->now_ns + GJC_LOCK_SLICE_NS);
    return GJC_ERR_PENDING;
}

/* Takes in what woke us. Gives true if it was only the news that our turn is near. */
static bool is_only_alerted(gjc_lock *lock, int64_t now_ns)
{
    gjc_lock_wait *wait = &lock->wait;
    const bool alerted = lock->queue.bell.is_open && gjc_os_bell_hear(lock->queue.bell.fd) == GJC_BELL_SOON;
    if (gjc_watch_fired(&lock->watch)) {
        wait->interval_ns = SHORTEST_INTERVAL_NS;
        return false;
    }
    if (!alerted)
        return false;
    wait->interval_ns = GJC_LOCK_SLICE_NS;
    look_by(wait, now_ns + GJC_LOCK_SLICE_NS);
    return now_ns < wait->due_ns;
}

static gjc_status attempt_once(gjc_lock *lock, gjc_error **error)
{
    gjc_lock_wait *wait = &lock->wait;
    if (gjc_cancel_is_triggered(lock->cancel))
        return gjc_fail(error, GJC_ERR_CANCELLED, lock->place.path, "the wait for the lock %s was cancelled",
                        lock->place.path);
    const int64_t now_ns = gjc_os_monotonic_ns();
    if (is_only_alerted(lock, now_ns))
        return GJC_ERR_PENDING;

    /* At the deadline a free lock is taken out of turn: it is better used than refused. */
    const bool is_first = lock->queue.arrival == 0;
    const bool in_slice = is_first && now_ns < lock->habits.slice_end_ns;
    struct attempt attempt = {
        .now_ns = now_ns, .is_last = now_ns >= wait->deadline.end_ns, .seems_vacant = is_first};
    attempt.skips_queue = attempt.is_last || in_slice;
    attempt.view.last_scan = attempt.is_last ? NULL : &wait->scan;
    wait->due_ns = wait->deadline.end_ns;
    const gjc_status status = look_until_decided(lock, &attempt, error);
    gjc_lock_view_close(&attempt.view);

    if (status == GJC_OK) {
        lock->habits.acquired_ns = now_ns;
        if (!in_slice)
            lock->habits.slice_end_ns = now_ns + GJC_LOCK_SLICE_NS;
    }
    look_by(wait, now_ns + wait->interval_ns);
    wait->interval_ns =
        wait->interval_ns < LONGEST_INTERVAL_NS / 2 ? wait->interval_ns * 2 : LONGEST_INTERVAL_NS;
    return status;
}

gjc_status gjc_lock_attempt(gjc_lock *lock, gjc_error **error)
{
    const gjc_status status = attempt_once(lock, error);
    if (status != GJC_ERR_PENDING)
        gjc_lock_end_wait(lock);
    return status;
}
