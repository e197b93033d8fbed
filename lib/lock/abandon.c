/* Giving up a held lock so that it is left stale. Closing the file is enough for a waiter that goes by the
 * kernel lock. gjc goes by the pid in the token, and so does libgjc where there is no mark, so the token is
 * brought up to date first. */
#include "base/error.h"
#include "lock/evict.h"
#include "lock/handle.h"
#include "os/pid_lookup.h"

/* A search can miss a process that shares the lock. The only proof that we were the last is that the kernel
 * lock ends when we close the file. The guard keeps evictors away until the token is written. */
static gjc_os_result declare_if_last(gjc_lock *lock, gjc_lock_view *view)
{
    gjc_os_result result = lock->own.is_locked
                               ? gjc_lock_guard(&lock->place, view, GJC_GUARD_REQUIRED | GJC_GUARD_OWN_FILE)
                               : GJC_EVICT_NO_GUARD;
    if (result != 0)
        return result < 0 ? result : 0;
    gjc_os_private_close(&lock->own.file);
    if ((result = gjc_os_file_is_held(view->file.fd)) != 0)
        return result < 0 ? result : 0;
    gjc_os_stat opened;
    const gjc_os_handle fd = gjc_os_private_open(&lock->own.file, lock->place.directory.fd, lock->place.name,
                                                 GJC_OS_WRITE | GJC_OS_NOFOLLOW, 0);
    if ((result = fd < 0 ? fd : gjc_os_stat_fd(fd, &opened)) < 0)
        return result;
    return gjc_os_same_file(&opened, &view->snapshot.status) ? gjc_own_abandon(&lock->own) : 0;
}

/* Names a process that still shares the lock, so that gjc does not evict it. */
static gjc_os_result leave_to_sharers(gjc_lock *lock)
{
    GJC_AUTO_VIEW view = {0};
    const gjc_os_result result = gjc_lock_view_open(&view, lock->place.directory.fd, lock->place.name);
    if (result < 0)
        return result;
    const gjc_token *token = &view.snapshot.token;
    const bool names_us = token->pid == gjc_os_pid();
    if (strcmp(token->nonce, lock->own.nonce) != 0 || (!names_us && !gjc_token_names_exited_process(token)))
        return 0;
    lock->own.length = view.snapshot.length; /* the other process may have rewritten it */
    const int32_t sharer = gjc_os_find_lock_holder(&lock->own.identity, gjc_os_pid());
    return sharer ? gjc_own_set_pid(&lock->own, sharer) : names_us ? declare_if_last(lock, &view) : 0;
}

static gjc_os_result leave_stale(gjc_lock *lock)
{
    if (!gjc_lock_is_kernel(lock))
        return lock->is_shared ? leave_to_sharers(lock) : gjc_own_abandon(&lock->own);
    if (lock->is_shared)
        return 0;
    const gjc_os_result result =
        gjc_kernel_file_set_pid(gjc_kernel_record_file(&lock->kernel), GJC_TOKEN_ABANDONED + gjc_os_pid());
    gjc_kernel_unlock(&lock->kernel);
    gjc_os_queue_wake(gjc_lock_queue(&lock->place), &lock->ticket);
    return result;
}

gjc_status gjc_lock_abandon(gjc_lock *lock, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    gjc_lock_notice_fork(lock);
    GJC_TRY(gjc_lock_require_held(lock, error));
    const gjc_status status = gjc_lock_verify(lock, error);
    const gjc_os_result result = status == GJC_OK ? leave_stale(lock) : 0;
    gjc_lock_close_files(lock);
    gjc_os_watch_trim(&lock->watch);
    return result < 0 ? gjc_fail_os(error, result, lock->place.path,
                                    "cannot record that the lock %s was abandoned", lock->place.path)
                      : status;
}
