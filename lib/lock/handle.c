/* A handle's life: making it, freeing it, and what a fork does to it. */
#include "lock/handle.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "lock/release.h"

gjc_status gjc_lock_open(const char *path, gjc_lock **lock, gjc_error **error)
{
    GJC_REQUIRE(path && lock, error);
    GJC_AUTO(gjc_lock) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->fork_epoch = gjc_os_fork_epoch();
    GJC_TRY(gjc_lock_place_init(&made->place, path, error));
    *lock = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_lock_open_key(const char *directory, const char *key, gjc_lock **lock, gjc_error **error)
{
    GJC_REQUIRE(directory && key && lock, error);
    GJC_REQUIRE_THAT(directory[0], error, "the path of the lock's directory is empty");
    GJC_AUTO_BUFFER path = {0};
    gjc_buffer_add_text(&path, directory);
    if (!gjc_text_ends_with(directory, "/"))
        gjc_buffer_add_char(&path, '/');
    GJC_TRY(gjc_path_add_key(&path, key, error));
    gjc_buffer_add_text(&path, ".lock");
    return path.failed ? gjc_fail_memory(error) : gjc_lock_open(path.data, lock, error);
}

const char *gjc_lock_path(const gjc_lock *lock)
{
    return lock ? lock->place.path : NULL;
}

const gjc_lock_info *gjc_lock_recovered(const gjc_lock *lock)
{
    return lock ? lock->recovered : NULL;
}

void gjc_lock_close_files(gjc_lock *lock)
{
    gjc_own_discard(&lock->own, &lock->place);
    gjc_os_private_close(&lock->place.directory);
    lock->phase = GJC_PHASE_IDLE;
    lock->is_shared = false;
}

/* Only closes, since every ticket and watch is the parent's. After fork() the descriptors are closed already.
 */
static void leave_parent(gjc_lock *lock)
{
    lock->fork_epoch = gjc_os_fork_epoch();
    gjc_os_private_close(&lock->queue.bell);
    lock->queue = (gjc_lock_queue){0};
    lock->habits = (gjc_lock_habits){0};
    gjc_poller_close(&lock->poller);
    gjc_watch_close(&lock->watch);
}

void gjc_lock_notice_fork(gjc_lock *lock)
{
    if (lock->fork_epoch == gjc_os_fork_epoch())
        return;
    leave_parent(lock);
    lock->own.stage = GJC_OWN_NONE;
    gjc_lock_close_files(lock);
}

static bool holds(const gjc_lock *lock)
{
    return lock->phase == GJC_PHASE_HELD && lock->fork_epoch == gjc_os_fork_epoch();
}

static gjc_status fail_not_held(const gjc_lock *lock, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_STATE, lock->place.path, "this handle does not hold the lock %s",
                    lock->place.path);
}

gjc_status gjc_lock_verify(const gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    return holds(lock) ? gjc_lock_check_name(lock, error) : fail_not_held(lock, error);
}

gjc_status gjc_lock_release(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    gjc_lock_notice_fork(lock);
    if (lock->phase == GJC_PHASE_IDLE)
        return fail_not_held(lock, error);
    if (lock->phase == GJC_PHASE_WAITING) {
        gjc_lock_end_wait(lock);
        return GJC_OK;
    }
    const gjc_status status =
        lock->is_shared ? gjc_lock_vacate_shared(lock, true, error) : gjc_lock_vacate(lock, true, error);
    gjc_watch_trim(&lock->watch);
    return status;
}

gjc_status gjc_lock_abandon(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    gjc_lock_notice_fork(lock);
    if (lock->phase != GJC_PHASE_HELD)
        return fail_not_held(lock, error);
    const gjc_status status = gjc_lock_leave_stale(lock, error);
    gjc_watch_trim(&lock->watch);
    return status;
}

gjc_status gjc_lock_offer(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    if (!holds(lock))
        return fail_not_held(lock, error);
    if (!lock->own.file.is_open)
        return gjc_fail(error, GJC_ERR_IO, lock->place.path,
                        "the lock %s could not be kept open, so it cannot be handed over", lock->place.path);
    gjc_os_private_bequeath(&lock->own.file);
    lock->is_shared = true;
    return GJC_OK;
}

static gjc_status name_this_process(gjc_lock *lock, gjc_error **error)
{
    GJC_TRY(gjc_lock_place_open(&lock->place, false, error));
    /* The nonce stays, so that the parent still knows the file. */
    char token[GJC_TOKEN_SIZE];
    gjc_os_result result = gjc_token_format(gjc_os_pid(), lock->own.nonce, token);
    if (result >= 0 && (result = gjc_own_rewrite(&lock->own, token, (size_t)result)) == 0)
        result = gjc_os_private_keep_across_exec(&lock->own.file);
    if (result < 0)
        return gjc_fail_os(error, result, lock->place.path, "cannot take over the lock %s", lock->place.path);
    /* If the parent died before the token changed, gjc may have evicted it. */
    return gjc_lock_check_name(lock, error);
}

gjc_status gjc_lock_accept(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    if (lock->fork_epoch == gjc_os_fork_epoch() || !lock->is_shared || !lock->own.file.is_open)
        return gjc_fail(error, GJC_ERR_STATE, lock->place.path, "the lock %s was not offered to this process",
                        lock->place.path);
    leave_parent(lock);
    const gjc_status status = name_this_process(lock, error);
    if (status != GJC_OK)
        gjc_lock_close_files(lock);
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
        (void)(lock->is_shared ? gjc_lock_vacate_shared(lock, false, NULL)
                               : gjc_lock_vacate(lock, false, NULL));
    else if (lock->own.stage == GJC_OWN_PARKED)
        gjc_queue_announce(&lock->queue, &lock->place); /* the last release may have expected us back */
    gjc_lock_close_files(lock);
    gjc_lock_place_clear(&lock->place);
    gjc_poller_close(&lock->poller);
    gjc_watch_close(&lock->watch);
    gjc_cancel_free(lock->cancel);
    gjc_lock_info_free(lock->recovered);
    gjc_os_free(lock);
}
