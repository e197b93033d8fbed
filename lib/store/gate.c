#include "store/gate.h"

#include "base/ownership.h"
#include "base/text.h"
#include "store/handle.h"

#define DIRECTORY_MODE 0700

/* Locks have a small directory of their own, so that finding them does not cost the size of the scope. */
#define LOCKS "/.locks"
#define KEY_LOCK ".lock"
#define SCOPE_LOCK "scope.closing"
#define SIGN "scope.closed"

static char *in_locks(const char *scope_path, const char *name, const char *suffix)
{
    return gjc_text_format("%s" LOCKS "/%s%s", scope_path, name, suffix);
}

static gjc_status sync_above(const char *scope_path, gjc_error **error)
{
    GJC_AUTO_FREE char *store = gjc_path_parent(scope_path);
    GJC_AUTO_FREE char *parent = store ? gjc_path_parent(store) : NULL;
    gjc_os_result result =
        parent ? gjc_path_sync_directory(GJC_OS_CWD, store) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    /* A parent that we may not read cannot be synced, and the store is then not of our making. */
    if (result == 0 && gjc_os_is((result = gjc_path_sync_directory(GJC_OS_CWD, parent)), GJC_OS_DENIED))
        result = 0;
    return result < 0
               ? gjc_fail_os(error, result, scope_path, "cannot sync the directories above %s", scope_path)
               : GJC_OK;
}

/* The directory of locks comes last, so it shows that the others are on disk, whoever made them. */
static gjc_status make_scope(const char *scope_path, gjc_error **error)
{
    GJC_AUTO_FREE char *locks = gjc_text_format("%s" LOCKS, scope_path);
    if (!locks)
        return gjc_fail_memory(error);
    gjc_os_stat found;
    if (gjc_os_stat_path(GJC_OS_CWD, locks, &found) == 0)
        return GJC_OK;
    GJC_TRY(gjc_path_make_directories(scope_path, DIRECTORY_MODE, true, error));
    GJC_TRY(sync_above(scope_path, error));
    return gjc_path_make_directories(locks, DIRECTORY_MODE, false, error);
}

static gjc_status open_lock(const char *scope_path, const char *name, const char *suffix, gjc_cancel *cancel,
                            gjc_lock **lock, gjc_error **error)
{
    GJC_AUTO_FREE char *path = in_locks(scope_path, name, suffix);
    if (!path)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_lock_open(path, lock, error));
    gjc_lock_set_cancel(*lock, cancel);
    return GJC_OK;
}

/* Clears `install_conflict`, which does not apply to the store. */
static gjc_status without_code(gjc_status status, gjc_error **error)
{
    if (status != GJC_OK)
        gjc_error_set_code(error, NULL);
    return status;
}

/* A dead holder may not have synced its change. Only the first to follow it is told, whatever that came for.
 */
static gjc_status sync_after_recovery(const char *scope_path, const gjc_lock *lock, gjc_error **error)
{
    const gjc_os_result result =
        gjc_lock_recovered(lock) ? gjc_path_sync_directory(GJC_OS_CWD, scope_path) : 0;
    return result < 0 ? gjc_fail_os(error, result, scope_path, "cannot sync %s", scope_path) : GJC_OK;
}

static gjc_status acquire(const char *scope_path, const char *name, const char *suffix,
                          const gjc_deadline *deadline, gjc_cancel *cancel, gjc_lock **lock,
                          gjc_error **error)
{
    GJC_TRY(open_lock(scope_path, name, suffix, cancel, lock, error));
    GJC_TRY(without_code(gjc_lock_acquire(*lock, gjc_deadline_remaining_ms(deadline), error), error));
    return sync_after_recovery(scope_path, *lock, error);
}

/* A sign that is there while we have the scope's lock was left by a closer that died. */
static gjc_status await_opening(const char *scope_path, const char *sign, const gjc_deadline *deadline,
                                gjc_cancel *cancel, gjc_error **error)
{
    GJC_AUTO(gjc_lock) lock = NULL;
    GJC_TRY(acquire(scope_path, SCOPE_LOCK, "", deadline, cancel, &lock, error));
    const gjc_os_result result = gjc_os_unlink(GJC_OS_CWD, sign);
    return result < 0 && !gjc_os_is(result, GJC_OS_ABSENT)
               ? gjc_fail_os(error, result, sign, "cannot remove %s", sign)
               : GJC_OK;
}

gjc_status gjc_store_lock_key(const char *scope_path, const char *stem, int64_t timeout_ms,
                              gjc_cancel *cancel, gjc_lock **lock, gjc_error **error)
{
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, cancel, error));
    GJC_TRY(make_scope(scope_path, error));
    GJC_AUTO_FREE char *sign = in_locks(scope_path, SIGN, "");
    if (!sign)
        return gjc_fail_memory(error);
    for (bool has_waited = false;; has_waited = true) {
        GJC_AUTO(gjc_lock) held = NULL;
        GJC_TRY(acquire(scope_path, stem, KEY_LOCK, &deadline, cancel, &held, error));
        gjc_os_stat found;
        const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, sign, &found);
        if (gjc_os_is(result, GJC_OS_ABSENT)) {
            *lock = GJC_TAKE(held);
            return GJC_OK;
        }
        if (result < 0)
            return gjc_fail_os(error, result, sign, "cannot look for %s", sign);
        gjc_lock_free(GJC_TAKE(held));
        if (has_waited && gjc_deadline_check(&deadline) == GJC_ERR_TIMEOUT)
            return gjc_fail(error, GJC_ERR_TIMEOUT, scope_path, "timed out: %s is being moved or erased",
                            scope_path);
        GJC_TRY(await_opening(scope_path, sign, &deadline, cancel, error));
    }
}

static gjc_status await_writers(const char *scope_path, const gjc_deadline *deadline, gjc_cancel *cancel,
                                gjc_error **error)
{
    GJC_AUTO_FREE char *locks = in_locks(scope_path, "", "");
    if (!locks)
        return gjc_fail_memory(error);
    GJC_AUTO_NAMES names = {0};
    GJC_TRY(gjc_store_list_names(locks, &names, error));
    for (size_t i = 0; i < names.count; i++) {
        GJC_AUTO(gjc_lock) lock = NULL;
        if (gjc_text_ends_with(names.entries[i].name, KEY_LOCK))
            GJC_TRY(acquire(scope_path, names.entries[i].name, "", deadline, cancel, &lock, error));
    }
    return GJC_OK;
}

static gjc_status put_up_sign(const char *scope_path, char **sign, gjc_error **error)
{
    if (!(*sign = in_locks(scope_path, SIGN, "")))
        return gjc_fail_memory(error);
    GJC_AUTO_FD const gjc_os_handle fd = gjc_ownership_create_file(GJC_OS_CWD, *sign, GJC_STORE_FILE_MODE);
    return fd < 0 && !gjc_os_is(fd, GJC_OS_EXISTS) ? gjc_fail_os(error, fd, *sign, "cannot create %s", *sign)
                                                   : GJC_OK;
}

gjc_status gjc_store_close(gjc_store_closure *closure, const char *const *scope_paths, size_t count,
                           int64_t timeout_ms, gjc_cancel *cancel, gjc_error **error)
{
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, cancel, error));
    for (size_t i = 0; i < count; i++) {
        GJC_TRY(make_scope(scope_paths[i], error));
        GJC_TRY(open_lock(scope_paths[i], SCOPE_LOCK, "", cancel, &closure->locks[i], error));
    }
    GJC_TRY(without_code(
        gjc_lock_acquire_all(closure->locks, count, gjc_deadline_remaining_ms(&deadline), error), error));
    for (size_t i = 0; i < count; i++) {
        GJC_TRY(sync_after_recovery(scope_paths[i], closure->locks[i], error));
        GJC_TRY(put_up_sign(scope_paths[i], &closure->signs[i], error));
    }
    for (size_t i = 0; i < count; i++)
        GJC_TRY(await_writers(scope_paths[i], &deadline, cancel, error));
    return GJC_OK;
}

gjc_status gjc_store_verify_closed(const gjc_store_closure *closure, gjc_error **error)
{
    for (size_t i = 0; i < GJC_STORE_GATE_MAX && closure->locks[i]; i++)
        GJC_TRY(gjc_lock_verify(closure->locks[i], error));
    return GJC_OK;
}

void gjc_store_reopen(gjc_store_closure *closure)
{
    for (size_t i = 0; i < GJC_STORE_GATE_MAX; i++) {
        if (closure->signs[i] && gjc_lock_verify(closure->locks[i], NULL) == GJC_OK)
            (void)gjc_os_unlink(GJC_OS_CWD, closure->signs[i]);
        gjc_os_free(closure->signs[i]);
        gjc_lock_free(closure->locks[i]);
    }
}
