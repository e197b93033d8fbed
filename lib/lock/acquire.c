/* The public calls that wait for one lock, by blocking or from an event loop. */
#include "base/cancel.h"
#include "base/error.h"
#include "lock/attempt.h"
#include "lock/waking.h"

gjc_status gjc_lock_acquire(gjc_lock *lock, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_LIMIT_RETRIES(timeout_ms, lock->cancel);
    GJC_TRY(gjc_lock_begin_wait(lock, timeout_ms, true, error));
    return gjc_lock_continue_wait(lock, true, error);
}

gjc_status gjc_lock_start(gjc_lock *lock, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_TRY(gjc_lock_begin_wait(lock, timeout_ms, false, error));
    return gjc_lock_continue_wait(lock, false, error);
}

gjc_status gjc_lock_step(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    gjc_lock_notice_fork(lock);
    if (lock->phase != GJC_PHASE_WAITING)
        return gjc_fail(error, GJC_ERR_STATE, lock->place.path, "this handle is not waiting for the lock %s",
                        lock->place.path);
    return gjc_lock_continue_wait(lock, false, error);
}

gjc_status gjc_lock_fd(gjc_lock *lock, int32_t *fd, gjc_error **error)
{
    GJC_REQUIRE(lock && fd, error);
    gjc_lock_notice_fork(lock);
    const bool needs_arming = lock->phase == GJC_PHASE_WAITING && !gjc_os_poller_is_open(&lock->poller);
    gjc_os_handle handle = gjc_os_poller_open(&lock->poller);
    const gjc_os_result armed = handle >= 0 && needs_arming ? gjc_lock_arm_poller(lock) : 0;
    if (armed < 0) {
        gjc_line_disarm(&lock->member);
        gjc_os_poller_close(&lock->poller);
        handle = armed;
    }
    if (handle < 0)
        return gjc_fail_os(error, handle, lock->place.path, "cannot make a descriptor for the lock %s",
                           lock->place.path);
    *fd = (int32_t)handle;
    return GJC_OK;
}

void gjc_lock_set_cancel(gjc_lock *lock, gjc_cancel *cancel)
{
    if (!lock)
        return;
    if (lock->phase == GJC_PHASE_WAITING)
        gjc_lock_notice_fork(lock);
    gjc_line_disarm(&lock->member);
    gjc_os_poller_disarm(&lock->poller);
    gjc_cancel_attach(&lock->cancel, cancel);
    lock->wait.deadline.cancel = cancel;
    if (lock->phase == GJC_PHASE_WAITING) {
        lock->wait.due_ns = 0;
        (void)gjc_lock_arm_poller(lock);
    }
}
