/* Waiting for a lock, by blocking or from an event loop. */
#include "lock/handle.h"

#include "base/cancel.h"
#include "base/error.h"

/* A handle that is back this soon after its release is in a tight loop. */
#define AT_ONCE_NS (GJC_MILLISECOND / 20)

gjc_status gjc_lock_require_idle(gjc_lock *lock, gjc_error **error)
{
    gjc_lock_notice_fork(lock);
    if (lock->phase != GJC_PHASE_IDLE)
        return gjc_fail(error, GJC_ERR_STATE, lock->place.path, "this handle %s the lock %s already",
                        lock->phase == GJC_PHASE_HELD ? "holds" : "is waiting for", lock->place.path);
    return GJC_OK;
}

gjc_status gjc_lock_begin_wait(gjc_lock *lock, int64_t timeout_ms, gjc_error **error)
{
    GJC_TRY(gjc_lock_require_idle(lock, error));
    lock->wait = (gjc_lock_wait){.timeout_ms = timeout_ms, .interval_ns = GJC_LOCK_SLICE_NS};
    GJC_TRY(gjc_deadline_start(&lock->wait.deadline, timeout_ms, lock->cancel, error));
    gjc_lock_info_free(GJC_TAKE(lock->recovered));
    lock->habits.returns_at_once = gjc_os_monotonic_ns() - lock->habits.released_ns < AT_ONCE_NS;
    lock->phase = GJC_PHASE_WAITING;
    return GJC_OK;
}

void gjc_lock_end_wait(gjc_lock *lock)
{
    const bool held = lock->own.stage == GJC_OWN_PUBLISHED;
    gjc_poller_disarm(&lock->poller);
    gjc_watch_stop(&lock->watch);
    gjc_queue_leave(&lock->queue, &lock->place, held ? GJC_BELL_SOON : GJC_BELL_NOW);
    if (held) {
        lock->phase = GJC_PHASE_HELD;
    } else {
        gjc_lock_close_files(lock);
        gjc_watch_trim(&lock->watch);
    }
}

static void list_wakers(const gjc_lock *lock, gjc_os_handle fds[GJC_LOCK_WAKERS])
{
    fds[0] = lock->queue.bell.is_open ? lock->queue.bell.fd : -1;
    fds[1] = lock->watch.watch > 0 ? lock->watch.watcher.fd : -1;
    fds[2] = lock->watch.holder > 0 ? lock->watch.holder : -1;
    fds[3] = -1;
}

static gjc_status fail_to_wait(gjc_lock *lock, gjc_os_result result, gjc_error **error)
{
    gjc_lock_end_wait(lock);
    return gjc_fail_os(error, result, lock->place.path, "cannot wait for the lock %s", lock->place.path);
}

gjc_status gjc_lock_await(gjc_lock *lock, gjc_error **error)
{
    gjc_status status;
    while ((status = gjc_lock_attempt(lock, error)) == GJC_ERR_PENDING) {
        gjc_os_handle fds[GJC_LOCK_WAKERS];
        list_wakers(lock, fds);
        const gjc_os_result result = gjc_deadline_wait(&lock->wait.deadline, fds, GJC_LOCK_WAKERS,
                                                       lock->wait.due_ns - gjc_os_monotonic_ns());
        if (result < 0)
            return fail_to_wait(lock, result, error);
    }
    return status;
}

gjc_status gjc_lock_acquire(gjc_lock *lock, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_TRY(gjc_lock_begin_wait(lock, timeout_ms, error));
    return gjc_lock_await(lock, error);
}

static gjc_os_result arm_poller(gjc_lock *lock, int64_t delay_ns)
{
    gjc_os_handle fds[GJC_LOCK_WAKERS];
    list_wakers(lock, fds);
    fds[GJC_LOCK_WAKERS - 1] = gjc_cancel_fd(lock->cancel);
    return gjc_poller_arm(&lock->poller, fds, delay_ns);
}

static gjc_status step(gjc_lock *lock, gjc_error **error)
{
    gjc_poller_disarm(&lock->poller);
    const gjc_status status = gjc_lock_attempt(lock, error);
    const gjc_os_result result =
        status == GJC_ERR_PENDING ? arm_poller(lock, lock->wait.due_ns - gjc_os_monotonic_ns()) : 0;
    return result < 0 ? fail_to_wait(lock, result, error) : status;
}

gjc_status gjc_lock_start(gjc_lock *lock, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_TRY(gjc_lock_begin_wait(lock, timeout_ms, error));
    return step(lock, error);
}

gjc_status gjc_lock_step(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    gjc_lock_notice_fork(lock);
    if (lock->phase != GJC_PHASE_WAITING)
        return gjc_fail(error, GJC_ERR_STATE, lock->place.path, "this handle is not waiting for the lock %s",
                        lock->place.path);
    return step(lock, error);
}

gjc_status gjc_lock_fd(gjc_lock *lock, int32_t *fd, gjc_error **error)
{
    GJC_REQUIRE(lock && fd, error);
    gjc_lock_notice_fork(lock);
    const gjc_os_result result = gjc_poller_open(&lock->poller);
    if (result < 0)
        return gjc_fail_os(error, result, lock->place.path, "cannot make a descriptor for the lock %s",
                           lock->place.path);
    *fd = lock->poller.poller.fd;
    return GJC_OK;
}

void gjc_lock_set_cancel(gjc_lock *lock, gjc_cancel *cancel)
{
    if (!lock)
        return;
    if (lock->phase == GJC_PHASE_WAITING)
        gjc_lock_notice_fork(lock);
    gjc_poller_disarm(&lock->poller);
    gjc_cancel_attach(&lock->cancel, cancel);
    lock->wait.deadline.cancel = cancel;
    if (lock->phase == GJC_PHASE_WAITING)
        (void)arm_poller(lock, 0);
}
