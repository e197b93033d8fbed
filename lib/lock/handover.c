/* Sharing a held lock with a forked child. */
#include "base/error.h"
#include "lock/handle.h"
#include "lock/held.h"
#include "os/traits.h"

/* The one that carries the kernel lock. The holder of a slot has that slot's file open too. */
static gjc_os_private_fd *locked_file(gjc_lock *lock)
{
    return gjc_lock_is_kernel(lock) ? &lock->kernel.main.file : &lock->own.file;
}

static gjc_status fail_to_pass(const gjc_lock *lock, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_UNSUPPORTED, lock->place.path,
                    "cannot hand over the lock %s: on this system a child inherits no lock",
                    lock->place.path);
}

gjc_status gjc_lock_offer(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_TRY(gjc_lock_require_held(lock, error));
    if (!GJC_OS_PASSES_LOCKS)
        return fail_to_pass(lock, error);
    if (!locked_file(lock)->is_open)
        return gjc_fail(error, GJC_ERR_IO, lock->place.path,
                        "the lock %s could not be kept open, so it cannot be handed over", lock->place.path);
    gjc_os_private_pass_to_child(locked_file(lock));
    if (lock->kernel.slot.file.is_open)
        gjc_os_private_pass_to_child(&lock->kernel.slot.file);
    lock->is_shared = true;
    return GJC_OK;
}

static gjc_status name_this_process(gjc_lock *lock, gjc_error **error)
{
    GJC_TRY(gjc_lock_place_open(&lock->place, false, error));
    gjc_os_result result = gjc_lock_is_kernel(lock)
                               ? gjc_kernel_file_set_pid(gjc_kernel_record_file(&lock->kernel), gjc_os_pid())
                               : gjc_own_set_pid(&lock->own, gjc_os_pid());
    if (result == 0 && lock->kernel.slot.file.is_open)
        result = gjc_os_private_keep_across_exec(&lock->kernel.slot.file);
    if (result < 0 || (result = gjc_os_private_keep_across_exec(locked_file(lock))) < 0)
        return gjc_fail_os(error, result, lock->place.path, "cannot take over the lock %s", lock->place.path);
    /* If the parent died before the token changed, gjc may have evicted the lock. */
    return gjc_lock_verify(lock, error);
}

gjc_status gjc_lock_accept(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    if (!GJC_OS_PASSES_LOCKS)
        return fail_to_pass(lock, error);
    if (lock->fork_epoch == gjc_os_fork_epoch() || !lock->is_shared || !locked_file(lock)->is_open)
        return gjc_fail(error, GJC_ERR_STATE, lock->place.path, "the lock %s was not offered to this process",
                        lock->place.path);
    gjc_lock_drop_parents_wait(lock);
    const gjc_status status = name_this_process(lock, error);
    if (status != GJC_OK)
        gjc_lock_close_files(lock);
    return status;
}

gjc_status gjc_lock_pass_to_programs(gjc_lock *lock, gjc_error **error)
{
    GJC_TRY(gjc_lock_offer(lock, error));
    const gjc_os_result result = gjc_os_private_keep_across_exec(locked_file(lock));
    if (result < 0)
        return gjc_fail_os(error, result, lock->place.path, "cannot pass on the lock %s", lock->place.path);
    return GJC_OK;
}
