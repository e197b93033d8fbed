/* Making a handle, checking its state, and what a fork does to it. */
#include "lock/handle.h"

#include "base/error.h"
#include "base/path.h"

gjc_status gjc_lock_open(const char *path, gjc_lock **lock, gjc_error **error)
{
    GJC_REQUIRE(path && lock, error);
    GJC_AUTO_FREE gjc_lock *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->fork_epoch = gjc_os_fork_epoch();
    const gjc_status status = gjc_lock_place_init(&made->place, path, error);
    if (status == GJC_OK)
        *lock = GJC_TAKE(made);
    else
        gjc_lock_place_clear(&made->place);
    return status;
}

gjc_status gjc_lock_open_key(const char *directory, const char *key, gjc_lock **lock, gjc_error **error)
{
    GJC_REQUIRE(directory && key && lock, error);
    GJC_REQUIRE_THAT(directory[0], error, "the path of the lock's directory is empty");
    GJC_AUTO_BUFFER path = {0};
    gjc_buffer_add_text(&path, directory);
    gjc_path_add(&path, "");
    GJC_TRY(gjc_path_add_key(&path, key, error));
    gjc_buffer_add_text(&path, ".lock");
    return path.failed ? gjc_fail_memory(error) : gjc_lock_open(path.data, lock, error);
}

static gjc_status set_kind(gjc_lock *lock, enum gjc_lock_kind kind, uint32_t slots, gjc_error **error)
{
    GJC_TRY(gjc_lock_require_idle(lock, error));
    if (kind != lock->kernel.kind)
        gjc_lock_close_files(lock);
    lock->kernel.kind = kind;
    lock->kernel.slots = slots;
    lock->own.is_record = kind != GJC_KIND_FILE;
    return GJC_OK;
}

gjc_status gjc_lock_set_mode(gjc_lock *lock, uint32_t mode, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_REQUIRE_FLAGS(mode, GJC_LOCK_MODE_KERNEL | GJC_LOCK_MODE_SHARED, error);
    return set_kind(lock,
                    mode & GJC_LOCK_MODE_SHARED ? GJC_KIND_READER
                    : mode                      ? GJC_KIND_WRITER
                                                : GJC_KIND_FILE,
                    0, error);
}

gjc_status gjc_lock_set_slots(gjc_lock *lock, uint32_t slots, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_REQUIRE_THAT(slots >= 1 && slots <= GJC_LOCK_MAX_SLOTS, error,
                     "the number of slots must be from 1 to %d", GJC_LOCK_MAX_SLOTS);
    return set_kind(lock, GJC_KIND_SLOT, slots, error);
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
    gjc_kernel_close(&lock->kernel);
    gjc_os_private_close(&lock->place.directory);
    lock->phase = GJC_PHASE_IDLE;
    lock->is_shared = false;
}

void gjc_lock_drop_parents_wait(gjc_lock *lock)
{
    lock->fork_epoch = gjc_os_fork_epoch();
    lock->usage = (gjc_lock_usage){0};
    gjc_line_leave(&lock->member);
    gjc_os_ticket_forget(&lock->ticket);
    gjc_os_poller_close(&lock->poller);
    gjc_os_watch_close(&lock->watch);
}

void gjc_lock_notice_fork(gjc_lock *lock)
{
    if (lock->fork_epoch == gjc_os_fork_epoch())
        return;
    gjc_lock_drop_parents_wait(lock);
    lock->own.state = GJC_OWN_NONE;
    gjc_lock_close_files(lock);
}

gjc_status gjc_lock_require_idle(gjc_lock *lock, gjc_error **error)
{
    gjc_lock_notice_fork(lock);
    if (lock->phase != GJC_PHASE_IDLE)
        return gjc_fail(error, GJC_ERR_STATE, lock->place.path, "this handle %s the lock %s already",
                        lock->phase == GJC_PHASE_HELD ? "holds" : "is waiting for", lock->place.path);
    return GJC_OK;
}

gjc_status gjc_lock_require_held(const gjc_lock *lock, gjc_error **error)
{
    if (lock->phase != GJC_PHASE_HELD || lock->fork_epoch != gjc_os_fork_epoch())
        return gjc_fail(error, GJC_ERR_STATE, lock->place.path, "this handle does not hold the lock %s",
                        lock->place.path);
    return GJC_OK;
}

gjc_status gjc_lock_require_ours(const gjc_lock *lock, gjc_os_result is_ours, gjc_error **error)
{
    const char *path = lock->place.path;
    if (is_ours < 0)
        return gjc_fail_os(error, is_ours, path, "cannot check the lock %s", path);
    if (!is_ours)
        return gjc_fail(error, GJC_ERR_LOCK_LOST, path,
                        "the lock %s was removed or replaced while we held it, so others may have entered",
                        path);
    return GJC_OK;
}

gjc_os_result gjc_lock_is_ours(const gjc_lock *lock)
{
    if (!gjc_lock_is_kernel(lock))
        return gjc_own_is_at_path(&lock->own, &lock->place);
    /* The process that shares the lock may have released it. */
    const gjc_os_result released =
        lock->is_shared ? gjc_os_is_flagged_as_released(lock->kernel.main.file.fd) : 0;
    if (released != 0)
        return released < 0 ? released : 0;
    return gjc_kernel_is_at_path(&lock->kernel, &lock->place);
}

gjc_status gjc_lock_verify(const gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_TRY(gjc_lock_require_held(lock, error));
    return gjc_lock_require_ours(lock, gjc_lock_is_ours(lock), error);
}
