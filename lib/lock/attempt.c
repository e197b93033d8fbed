#include "lock/attempt.h"

#include "base/cancel.h"
#include "base/error.h"
#include "lock/exclusion.h"
#include "lock/fairness.h"
#include "lock/waking.h"
#include "lock/watch.h"
#include "os/caches.h"

#include <inttypes.h>
#include <stdio.h>

/* Each look that finds the lock changed leads to another, up to this many. */
#define MOST_LOOKS 8

static gjc_status time_out(const gjc_lock *lock, const gjc_lock_snapshot *snapshot, gjc_error **error)
{
    gjc_lock_count_refusal(&lock->place);
    char what[64];
    snprintf(what, sizeof what, "timed out after %" PRId64 " ms", lock->wait.timeout_ms);
    gjc_lock_fail_with_verdict(error, GJC_ERR_TIMEOUT, what, lock->place.path, snapshot);
    gjc_error_set_code(error, "install_conflict");
    return GJC_ERR_TIMEOUT;
}

/* Each look uses the directory that the path leads to now, in case it was replaced. */
static gjc_status follow_path(gjc_lock *lock, gjc_error **error)
{
    /* The kernel mode checks the whole path of an open file at each look. */
    if (lock->kernel.main.file.is_open || gjc_own_confirm_place(&lock->own, &lock->place))
        return GJC_OK;
    if (gjc_os_ticket_is_queued(&lock->ticket))
        gjc_os_queue_leave(gjc_lock_queue(&lock->place), &lock->ticket, GJC_OS_YOUR_TURN);
    return gjc_lock_is_kernel(lock) ? gjc_lock_place_open_directory(&lock->place, true, error)
                                    : gjc_lock_place_open(&lock->place, true, error);
}

static gjc_status look_once(gjc_lock *lock, gjc_lock_look *look, bool may_take, gjc_error **error)
{
    return gjc_lock_is_kernel(lock)
               ? gjc_kernel_look_once(look, &lock->kernel, &lock->own, &lock->place, may_take, error)
               : gjc_lock_look_once(look, &lock->own, &lock->place, may_take, error);
}

/* Gives false if a release may have gone unnoticed meanwhile, so that the caller must look again first. */
static bool prepare_to_sleep(gjc_lock *lock, const gjc_lock_snapshot *holder, bool is_first, int64_t now_ns)
{
    const bool was_queued = gjc_os_ticket_is_queued(&lock->ticket);
    /* The next holder cannot use its slice until the spare name is free, so this comes first. */
    if (lock->own.state == GJC_OWN_PARKED)
        gjc_own_discard(&lock->own, &lock->place);
    gjc_os_queue_join(gjc_lock_queue(&lock->place), &lock->ticket);
    if (gjc_os_ticket_is_at_back(&lock->ticket))
        return true;
    /* Give the remover time to finish: gjc's evictor could undo a second try that came at once. */
    if (holder->reason == GJC_REASON_BEING_REMOVED) {
        gjc_lock_stop_watch(lock);
        return true;
    }
    /* A failure will show again when our turn comes. */
    if (!gjc_lock_is_kernel(lock))
        (void)gjc_own_prepare(&lock->own, &lock->place);
    return was_queued && !gjc_lock_update_watch(lock, holder, is_first, now_ns);
}

static gjc_status look_until_decided(gjc_lock *lock, gjc_lock_look *look, int64_t now_ns, gjc_error **error)
{
    const gjc_lock_place *place = &lock->place;
    gjc_lock_snapshot *snapshot = &look->view.snapshot;
    const bool is_last = now_ns >= lock->wait.deadline.end_ns;
    /* At the deadline, taking a free lock out of turn is better than timing out. But readers who did so could
     * keep a writer out for ever. */
    bool skips_queue =
        (is_last && !gjc_kernel_admits_several(&lock->kernel)) || gjc_lock_is_in_slice(lock, now_ns);
    look->view.last_scan = is_last ? NULL : &lock->wait.scan;

    for (int looks = 0; looks < MOST_LOOKS; looks++) {
        GJC_TRY(follow_path(lock, error));
        const int64_t ahead =
            skips_queue ? 0 : gjc_os_queue_first_ahead(gjc_lock_queue(place), &lock->ticket);
        GJC_TRY(look_once(lock, look, !ahead, error));
        if (look->outcome == GJC_LOOK_ACQUIRED)
            return GJC_OK;
        if (look->outcome == GJC_LOOK_CHANGED ||
            (look->outcome == GJC_LOOK_AVAILABLE && gjc_lock_skip_stalled_waiter(lock, ahead, now_ns)))
            continue;
        if (is_last)
            return time_out(lock, snapshot, error);
        if (prepare_to_sleep(lock, snapshot, !ahead, now_ns))
            return GJC_ERR_PENDING;
        skips_queue = false;
    }

    if (look->obstacle && look->seems_vacant)
        return gjc_lock_fail_with_obstacle(look, place, error);
    snapshot->reason = GJC_REASON_CHANGING;
    if (is_last)
        return time_out(lock, snapshot, error);
    gjc_os_queue_join(gjc_lock_queue(place), &lock->ticket);
    gjc_lock_look_by(&lock->wait, now_ns + GJC_LOCK_SLICE_NS);
    return GJC_ERR_PENDING;
}

static gjc_line_key line_key(const gjc_lock *lock)
{
    return (gjc_line_key){&lock->place, gjc_lock_is_kernel(lock)};
}

/* A follower keeps nothing open. Its ticket will count from now. */
static void start_following(gjc_lock *lock)
{
    gjc_os_queue_leave(gjc_lock_queue(&lock->place), &lock->ticket, GJC_OS_YOUR_TURN);
    gjc_os_ticket_reserve(&lock->ticket);
    gjc_lock_stop_watch(lock);
    gjc_os_watch_trim(&lock->watch);
    gjc_lock_close_files(lock);
    lock->phase = GJC_PHASE_WAITING;
    lock->wait.is_following = true;
}

/* Whether so many are ahead, in this process or in all, that a look would be wasted. */
static bool is_far_from_turn(gjc_lock *lock, int64_t now_ns)
{
    if (now_ns >= lock->wait.deadline.end_ns || gjc_lock_is_in_slice(lock, now_ns))
        return false;
    if (gjc_line_follows(&lock->member, line_key(lock))) {
        if (!lock->wait.is_following)
            start_following(lock);
        return true;
    }
    lock->wait.is_following = false;
    if (!gjc_os_ticket_is_at_back(&lock->ticket) || !gjc_lock_place_is_current(&lock->place))
        return false;
    gjc_os_queue_join(gjc_lock_queue(&lock->place), &lock->ticket);
    return gjc_os_ticket_is_at_back(&lock->ticket);
}

/* Decides when to look again. */
static gjc_status go_on_waiting(gjc_lock *lock, int64_t now_ns)
{
    lock->wait.has_slept = true;
    if (lock->wait.is_following)
        return GJC_ERR_PENDING;
    gjc_lock_back_off(&lock->wait, gjc_os_ticket_is_at_back(&lock->ticket), now_ns);
    if (gjc_line_enter(&lock->member, line_key(lock), lock->wait.due_ns))
        start_following(lock);
    return GJC_ERR_PENDING;
}

/* Does all that can be done without sleeping. */
static gjc_status attempt(gjc_lock *lock, gjc_error **error)
{
    if (gjc_cancel_is_triggered(lock->cancel))
        return gjc_fail(error, GJC_ERR_CANCELLED, lock->place.path, "the wait for the lock %s was cancelled",
                        lock->place.path);
    const int64_t now_ns = gjc_os_monotonic_ns();
    if (!gjc_lock_should_look(lock, now_ns))
        return GJC_ERR_PENDING;

    lock->wait.due_ns = lock->wait.deadline.end_ns;
    if (is_far_from_turn(lock, now_ns))
        return go_on_waiting(lock, now_ns);

    const bool was_in_slice = gjc_lock_is_in_slice(lock, now_ns);
    gjc_lock_look look = {.seems_vacant = !gjc_os_ticket_is_queued(&lock->ticket)};
    const gjc_status status = look_until_decided(lock, &look, now_ns, error);
    gjc_lock_view_close(&look.view);
    if (status != GJC_OK)
        return status == GJC_ERR_PENDING ? go_on_waiting(lock, now_ns) : status;
    /* The caller must find the names that the last holder made beside the lock. */
    if (!lock->place.is_local && !gjc_lock_is_kernel(lock))
        (void)gjc_os_refresh_directory(lock->place.directory.fd, ".");
    lock->recovered = look.recovered;
    lock->usage.acquired_ns = now_ns;
    if (!was_in_slice)
        lock->usage.slice_end_ns = now_ns + GJC_LOCK_SLICE_NS;
    return GJC_OK;
}

gjc_status gjc_lock_begin_wait(gjc_lock *lock, int64_t timeout_ms, bool blocks, gjc_error **error)
{
    GJC_TRY(gjc_lock_require_idle(lock, error));
    lock->wait = (gjc_lock_wait){.timeout_ms = timeout_ms, .interval_ns = GJC_LOCK_SLICE_NS};
    GJC_TRY(gjc_deadline_start(&lock->wait.deadline, timeout_ms, lock->cancel, error));
    gjc_lock_info_free(GJC_TAKE(lock->recovered));
    gjc_lock_note_return(lock, blocks, gjc_os_monotonic_ns());
    lock->phase = GJC_PHASE_WAITING;
    return GJC_OK;
}

gjc_status gjc_lock_continue_wait(gjc_lock *lock, bool blocks, gjc_error **error)
{
    gjc_os_poller_disarm(&lock->poller);
    gjc_status status;
    while ((status = attempt(lock, error)) == GJC_ERR_PENDING) {
        const gjc_os_result result = blocks ? gjc_lock_sleep(lock) : gjc_lock_arm_poller(lock);
        if (result < 0) {
            status =
                gjc_fail_os(error, result, lock->place.path, "cannot wait for the lock %s", lock->place.path);
            break;
        }
        if (!blocks)
            return GJC_ERR_PENDING;
    }
    gjc_lock_end_wait(lock);
    return status;
}

void gjc_lock_end_wait(gjc_lock *lock)
{
    const bool is_held = lock->own.state == GJC_OWN_PUBLISHED || lock->kernel.main.is_locked;
    gjc_line_leave(&lock->member);
    gjc_os_poller_trim(&lock->poller);
    gjc_lock_stop_watch(lock);
    gjc_os_queue_leave(gjc_lock_queue(&lock->place), &lock->ticket,
                       is_held && !gjc_kernel_admits_several(&lock->kernel) ? GJC_OS_YOU_ARE_NEXT
                                                                            : GJC_OS_YOUR_TURN);
    if (is_held) {
        lock->phase = GJC_PHASE_HELD;
        lock->usage.had_to_wait = lock->wait.has_slept;
        lock->wait.has_slept = false;
    } else {
        gjc_lock_close_files(lock);
        gjc_os_watch_trim(&lock->watch);
    }
}
