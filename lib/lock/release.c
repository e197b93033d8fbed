#include "lock/release.h"

#include "base/error.h"
#include "lock/evict.h"
#include "lock/sweep.h"
#include "os/locking.h"

/* After a hold this short, waking another process would cost more than the hold did. */
#define BRIEF_HOLD_NS (GJC_MILLISECOND / 10)

/* How long we wait for the process that shares our lock, which needs microseconds unless it is stopped. */
#define GUARD_PATIENCE_MS 500

static gjc_status fail_lost(const gjc_lock *lock, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_LOCK_LOST, lock->place.path,
                    "the lock %s was removed or replaced while we held it, so others may have entered",
                    lock->place.path);
}

static gjc_status fail_to_release(const gjc_lock *lock, gjc_os_result result, gjc_error **error)
{
    if (gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_STALE))
        return fail_lost(lock, error);
    return gjc_fail_os(error, result, lock->place.path, "cannot remove the lock %s", lock->place.path);
}

static gjc_os_result is_at_name(const gjc_lock *lock)
{
    return gjc_own_is_at(&lock->own, &lock->place, GJC_OS_CWD, lock->place.path);
}

static gjc_status require_name(const gjc_lock *lock, gjc_os_result is_ours, gjc_error **error)
{
    if (is_ours < 0)
        return gjc_fail_os(error, is_ours, lock->place.path, "cannot check the lock %s", lock->place.path);
    return is_ours ? GJC_OK : fail_lost(lock, error);
}

gjc_status gjc_lock_check_name(const gjc_lock *lock, gjc_error **error)
{
    return require_name(lock, is_at_name(lock), error);
}

/* Making an inode costs as much as all the rest, so a handle that is used again keeps its file. */
static bool park(gjc_lock *lock, int64_t now_ns)
{
    gjc_lock_habits *habits = &lock->habits;
    if (habits->released_ns == 0 || !lock->own.is_marked || now_ns < habits->no_parking_until_ns)
        return false;
    gjc_os_result result = gjc_own_park(&lock->own, &lock->place);
    if (gjc_os_is(result, GJC_OS_EXISTS) && gjc_lock_sweep_spare(&lock->place))
        result = gjc_own_park(&lock->own, &lock->place);
    if (result < 0)
        habits->no_parking_until_ns = now_ns + GJC_LOCK_SLICE_NS / 8;
    return result == 0;
}

/* A death can leave an evictor's staged file, with the lock stale, or any acquirer's where files cannot be
 * made without a name. */
static bool may_have_debris(const gjc_lock *lock)
{
    return lock->recovered || (lock->own.lacks_unnamed && lock->habits.released_ns == 0);
}

static gjc_status vacate_name(gjc_lock *lock, bool may_return, int64_t now_ns, gjc_error **error)
{
    const gjc_lock_place *place = &lock->place;
    gjc_os_result is_ours = is_at_name(lock);
    /* Off a local file system the check opens the name. There our file has no mark, so it stays held without
     * its kernel lock, and its descriptor can make room. */
    if (!place->is_local &&
        (gjc_os_is(is_ours, GJC_OS_NO_HANDLES) || gjc_os_is(is_ours, GJC_OS_NO_SYSTEM_HANDLES))) {
        gjc_os_private_close(&lock->own.file);
        is_ours = is_at_name(lock);
    }
    const gjc_status status = require_name(lock, is_ours, error);
    if (status != GJC_OK) {
        /* The directory may have been moved with our file in it. */
        if (gjc_own_is_at(&lock->own, place, place->directory.fd, place->name) == 1)
            (void)gjc_os_unlink(place->directory.fd, place->name);
        return status;
    }
    if (may_have_debris(lock))
        gjc_lock_sweep_staged(place, &lock->own);
    if (may_return && park(lock, now_ns))
        return GJC_OK;
    if (place->is_local)
        gjc_lock_sweep_spare(place);
    const gjc_os_result result = gjc_os_unlink(place->directory.fd, place->name);
    return result < 0 ? fail_to_release(lock, result, error) : GJC_OK;
}

gjc_status gjc_lock_vacate(gjc_lock *lock, bool may_return, gjc_error **error)
{
    gjc_lock_habits *habits = &lock->habits;
    const int64_t now_ns = gjc_os_monotonic_ns();
    const gjc_status status = vacate_name(lock, may_return, now_ns, error);
    const bool parked = lock->own.stage == GJC_OWN_PARKED;

    /* If a handle in a tight loop does not come back after all, the first waiter's timer finds out. */
    const bool is_looping = habits->returns_at_once && now_ns < habits->slice_end_ns &&
                            now_ns - habits->acquired_ns < BRIEF_HOLD_NS;
    if (!parked || !is_looping)
        gjc_queue_announce(&lock->queue, &lock->place);
    if (parked)
        lock->phase = GJC_PHASE_IDLE;
    else
        gjc_lock_close_files(lock);
    habits->released_ns = gjc_os_monotonic_ns();
    return status;
}

/* Parent and child may release at once. Under the guard only one of them sees the name as theirs, so the
 * other cannot unlink a successor. Gives 0, GJC_EVICT_BUSY or a failure, which is GJC_OS_ABSENT if it is not
 * ours. */
static gjc_os_result guard_own_file(const gjc_lock *lock, gjc_lock_view *view)
{
    gjc_deadline deadline;
    (void)gjc_deadline_start(&deadline, GUARD_PATIENCE_MS, NULL, NULL);
    for (;;) {
        gjc_os_result outcome = gjc_lock_view_open(view, lock->place.directory.fd, lock->place.name);
        if (outcome < 0 || strcmp(view->sight.token.nonce, lock->own.nonce) != 0)
            return outcome < 0 ? outcome : GJC_OS_FAILURE(GJC_OS_ABSENT);
        /* The other may only be giving up its share, or putting its pid in the token. */
        if ((outcome = gjc_lock_guard(&lock->place, view, false)) <= 0)
            return outcome;
        gjc_lock_view_close(view);
        if (gjc_deadline_check(&deadline) != GJC_OK)
            return GJC_EVICT_BUSY;
        if ((outcome = gjc_deadline_wait(&deadline, NULL, 0, GJC_MILLISECOND)) < 0)
            return outcome;
    }
}

gjc_status gjc_lock_vacate_shared(gjc_lock *lock, bool for_both, gjc_error **error)
{
    GJC_AUTO_VIEW view = {0};
    const gjc_os_result outcome = guard_own_file(lock, &view);
    bool goes = outcome == 0;
    if (goes && !for_both) {
        gjc_os_private_close(&lock->own.file);
        goes = lock->own.is_locked && gjc_os_file_is_held(view.file.fd) == 0;
    }
    if (goes)
        return gjc_lock_vacate(lock, false, error);
    gjc_lock_close_files(lock);
    if (outcome == GJC_EVICT_BUSY)
        return gjc_fail(error, GJC_ERR_TIMEOUT, lock->place.path,
                        "the lock %s is left to another process, which is in the middle of letting go of it",
                        lock->place.path);
    return outcome < 0 ? fail_to_release(lock, outcome, error) : GJC_OK;
}
