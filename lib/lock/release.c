/* Giving up a lock or a wait. The handle is idle afterwards, whatever is returned. */
#include "base/error.h"
#include "lock/attempt.h"
#include "lock/evict.h"
#include "lock/fairness.h"
#include "lock/sweep.h"

/* How long we wait for the process that shares our lock, which needs microseconds unless it is stopped. */
#define GUARD_TIMEOUT_MS 500

/* How often we try to remove our file from a file system whose server can fail for a moment. */
#define REMOTE_TRIES 3

static gjc_status fail_to_release(const gjc_lock *lock, gjc_os_result result, gjc_error **error)
{
    if (gjc_lock_is_gone(result))
        return gjc_lock_require_ours(lock, false, error);
    return gjc_fail_os(error, result, lock->place.path, "cannot remove the lock %s", lock->place.path);
}

/* Making an inode costs as much as all the rest, so a handle that is used again keeps its file. */
static bool park(gjc_lock *lock, int64_t now_ns)
{
    gjc_lock_usage *usage = &lock->usage;
    if (usage->released_ns == 0 || !lock->own.is_marked || now_ns < usage->no_parking_until_ns)
        return false;
    gjc_os_result result = gjc_own_park(&lock->own, &lock->place);
    if (gjc_os_is(result, GJC_OS_EXISTS) && gjc_lock_sweep_spare(&lock->place))
        result = gjc_own_park(&lock->own, &lock->place);
    if (result < 0)
        usage->no_parking_until_ns = now_ns + GJC_LOCK_SLICE_NS / 8;
    return result == 0;
}

/* An evictor that dies leaves a staged file and a stale lock. Where files cannot be made without a name, any
 * acquirer that dies can leave a staged file. */
static bool may_have_leftovers(const gjc_lock *lock)
{
    return lock->recovered || (lock->own.lacks_unnamed && lock->usage.released_ns == 0);
}

static gjc_status vacate_name(gjc_lock *lock, bool may_park, int64_t now_ns, gjc_error **error)
{
    const gjc_lock_place *place = &lock->place;
    gjc_os_result is_ours = gjc_own_is_at_path(&lock->own, place);
    /* On a remote file system the check needs a handle. Our file is unmarked there, so we can close it to
     * free one: the pid in the token keeps the lock held. */
    if (!place->is_local && gjc_os_is(is_ours, GJC_OS_NO_HANDLES)) {
        gjc_os_private_close(&lock->own.file);
        is_ours = gjc_own_is_at_path(&lock->own, place);
    }
    if (is_ours != 1) {
        /* The directory may have been moved with our file in it. */
        (void)gjc_own_unlink(&lock->own, place, place->name);
        return gjc_lock_require_ours(lock, is_ours, error);
    }
    if (may_have_leftovers(lock))
        gjc_lock_sweep_staged(place, &lock->own);
    if (may_park && park(lock, now_ns))
        return GJC_OK;
    if (place->is_local)
        gjc_lock_sweep_spare(place);
    const gjc_os_result result = gjc_lock_place_unlink(place);
    return result < 0 ? fail_to_release(lock, result, error) : GJC_OK;
}

/* Each try checks again that the name is ours, because a removal that reported a failure may have happened.
 */
static gjc_status vacate_or_abandon(gjc_lock *lock, bool may_park, int64_t now_ns, gjc_error **error)
{
    GJC_AUTO(gjc_error) first = NULL;
    const gjc_status status = vacate_name(lock, may_park, now_ns, error ? &first : NULL);
    gjc_status last = status;
    for (int tries = 1; last != GJC_OK && last != GJC_ERR_LOCK_LOST; tries++) {
        if (lock->place.is_local || tries == REMOTE_TRIES) {
            gjc_own_disown(&lock->own);
            break;
        }
        last = vacate_name(lock, false, now_ns, NULL);
    }
    return last == GJC_OK ? GJC_OK : first ? gjc_error_forward(error, &first) : status;
}

static gjc_status vacate(gjc_lock *lock, bool may_park, gjc_error **error)
{
    const int64_t now_ns = gjc_os_monotonic_ns();
    const gjc_status status = vacate_or_abandon(lock, may_park, now_ns, error);
    const bool is_parked = lock->own.state == GJC_OWN_PARKED;
    /* If we do not return after all, the first waiter's timer finds the lock free. */
    if (!(is_parked || (lock->usage.is_inherited && status == GJC_OK)) ||
        !gjc_lock_expects_to_return(lock, now_ns))
        gjc_os_queue_wake(gjc_lock_queue(&lock->place), &lock->ticket);
    if (is_parked)
        lock->phase = GJC_PHASE_IDLE;
    else
        gjc_lock_close_files(lock);
    lock->usage.released_ns = gjc_os_monotonic_ns();
    return status;
}

/* Parent and child may release at once. Under the guard only one of them finds the file at the name, so the
 * other cannot unlink the next holder's. */
static gjc_status guard_shared_file(const gjc_lock *lock, gjc_lock_view *view, gjc_error **error)
{
    gjc_deadline deadline;
    (void)gjc_deadline_start(&deadline, GUARD_TIMEOUT_MS, NULL, NULL);
    gjc_os_result result;
    while ((result = gjc_lock_view_open(view, lock->place.directory.fd, lock->place.name)) >= 0) {
        GJC_TRY(gjc_lock_require_ours(lock, strcmp(view->snapshot.token.nonce, lock->own.nonce) == 0, error));
        if ((result = gjc_lock_guard(&lock->place, view, GJC_GUARD_OWN_FILE)) <= 0)
            break;
        /* Try again: the other process may only be giving up its share, or putting its pid in the token. */
        gjc_lock_view_close(view);
        if (gjc_deadline_check(&deadline) != GJC_OK)
            return gjc_fail(
                error, GJC_ERR_TIMEOUT, lock->place.path,
                "the lock %s is left to another process, which is in the middle of letting go of it",
                lock->place.path);
        if ((result = gjc_deadline_wait(&deadline, NULL, 0, GJC_MILLISECOND)) < 0)
            break;
    }
    return result < 0 ? fail_to_release(lock, result, error) : GJC_OK;
}

/* Without `for_both`, the lock stays unless the other process is proven to have let go. */
static gjc_status vacate_shared(gjc_lock *lock, bool for_both, gjc_error **error)
{
    GJC_AUTO_VIEW view = {0};
    const gjc_status status = guard_shared_file(lock, &view, error);
    bool removes = status == GJC_OK;
    if (removes && !for_both) {
        gjc_os_private_close(&lock->own.file);
        removes = lock->own.is_locked && gjc_os_file_is_held(view.file.fd) == 0;
    }
    if (removes)
        return vacate(lock, false, error);
    gjc_lock_close_files(lock);
    return status;
}

/* The record is cleared first, so that only a holder that never released leaves one. */
static gjc_status unlock(gjc_lock *lock, bool may_return, gjc_error **error)
{
    const gjc_os_result is_ours = gjc_lock_is_ours(lock);
    const gjc_os_result flagged = lock->is_shared ? gjc_os_flag_as_released(lock->kernel.main.file.fd) : 0;
    const gjc_os_result cleared = gjc_kernel_file_clear(gjc_kernel_record_file(&lock->kernel));
    const gjc_os_result recorded = flagged < 0 ? flagged : cleared;
    gjc_kernel_unlock(&lock->kernel);
    const int64_t now_ns = gjc_os_monotonic_ns();
    if (!may_return || !gjc_lock_expects_to_return(lock, now_ns))
        gjc_os_queue_wake(gjc_lock_queue(&lock->place), &lock->ticket);
    lock->phase = GJC_PHASE_IDLE;
    /* Only a handle that is used again and again keeps its descriptors. */
    const bool is_reused =
        lock->usage.released_ns != 0 && (!lock->usage.had_to_wait || lock->usage.is_in_tight_loop);
    lock->usage.released_ns = now_ns;
    if (!is_reused || lock->is_shared || is_ours != 1)
        gjc_lock_close_files(lock);
    GJC_TRY(gjc_lock_require_ours(lock, is_ours, error));
    return recorded < 0 ? gjc_fail_os(error, recorded, lock->place.path,
                                      "cannot record the release of the lock %s", lock->place.path)
                        : GJC_OK;
}

/* `is_final` if the handle is being freed, which gives up only our share of a lock that was handed over. */
static gjc_status let_go(gjc_lock *lock, bool is_final, gjc_error **error)
{
    if (!gjc_lock_is_kernel(lock))
        return lock->is_shared ? vacate_shared(lock, !is_final, error) : vacate(lock, !is_final, error);
    if (!lock->is_shared || !is_final)
        return unlock(lock, (!is_final || lock->usage.is_inherited) && !lock->is_shared, error);
    gjc_kernel_leave_share(&lock->kernel, &lock->place);
    return GJC_OK;
}

gjc_status gjc_lock_release(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    gjc_lock_notice_fork(lock);
    if (lock->phase == GJC_PHASE_IDLE)
        return gjc_lock_require_held(lock, error);
    if (lock->phase == GJC_PHASE_WAITING) {
        gjc_lock_end_wait(lock);
        return GJC_OK;
    }
    const gjc_status status = let_go(lock, false, error);
    gjc_os_watch_trim(&lock->watch);
    return status;
}

void gjc_lock_free(gjc_lock *lock)
{
    if (!lock)
        return;
    gjc_lock_notice_fork(lock);
    if (lock->phase == GJC_PHASE_WAITING)
        gjc_lock_end_wait(lock);
    else if (lock->phase == GJC_PHASE_HELD)
        (void)let_go(lock, true, NULL);
    else if (lock->usage.is_in_tight_loop && !lock->usage.is_inherited &&
             lock->place.directory.is_open) /* the last release may have woken nobody */
        gjc_os_queue_wake(gjc_lock_queue(&lock->place), &lock->ticket);
    gjc_lock_close_files(lock);
    gjc_lock_keep_slice(lock);
    gjc_lock_place_clear(&lock->place);
    gjc_os_poller_close(&lock->poller);
    gjc_os_watch_close(&lock->watch);
    gjc_cancel_free(lock->cancel);
    gjc_lock_info_free(lock->recovered);
    gjc_os_free(lock->kernel.slot_path);
    gjc_os_free(lock);
}
