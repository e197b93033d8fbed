#include "store/locking.h"

#include "base/ownership.h"
#include "base/text.h"
#include "store/handle.h"

#define DIRECTORY_MODE 0700

/* Locks have a small directory of their own, so that finding them does not cost the size of the scope. */
#define LOCKS ".locks"
#define KEY_LOCK ".lock"
#define SCOPE_LOCK "scope.closing"
#define FLAG_FILE "scope.closed"

static char *in_locks(const char *scope_path, const char *name, const char *suffix)
{
    gjc_buffer path = {0};
    gjc_buffer_add_text(&path, scope_path);
    gjc_path_add(&path, LOCKS);
    gjc_path_add(&path, name);
    gjc_buffer_add_text(&path, suffix);
    return gjc_buffer_take(&path);
}

/* The locks' directory is made last. If it exists, the directories above it are already durable. */
static gjc_status make_scope(const char *scope_path, gjc_error **error)
{
    GJC_AUTO_FREE char *locks = gjc_path_join(scope_path, LOCKS);
    if (!locks)
        return gjc_fail_memory(error);
    gjc_os_stat found;
    if (gjc_os_stat_path(GJC_OS_CWD, locks, &found) == 0)
        return GJC_OK;
    GJC_TRY(gjc_path_make_directories(scope_path, DIRECTORY_MODE, true, error));
    GJC_TRY(gjc_path_sync_ancestors(scope_path, 2, error));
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

/* A dead holder may not have synced its change. Only the next holder learns of the death, so it always syncs.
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

/* A flag file that exists while we hold the scope's lock was left by a process that died. */
static gjc_status wait_until_open(const char *scope_path, const char *flag_file, const gjc_deadline *deadline,
                                  gjc_cancel *cancel, gjc_error **error)
{
    GJC_AUTO(gjc_lock) lock = NULL;
    GJC_TRY(acquire(scope_path, SCOPE_LOCK, "", deadline, cancel, &lock, error));
    const gjc_os_result result = gjc_os_unlink(GJC_OS_CWD, flag_file);
    return result < 0 && !gjc_os_is(result, GJC_OS_ABSENT)
               ? gjc_fail_os(error, result, flag_file, "cannot remove %s", flag_file)
               : GJC_OK;
}

gjc_status gjc_store_lock_key(const char *scope_path, const char *stem, int64_t timeout_ms,
                              gjc_cancel *cancel, gjc_lock **lock, gjc_error **error)
{
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, cancel, error));
    GJC_TRY(make_scope(scope_path, error));
    GJC_AUTO_FREE char *flag_file = in_locks(scope_path, FLAG_FILE, "");
    if (!flag_file)
        return gjc_fail_memory(error);
    for (bool has_waited = false;; has_waited = true) {
        GJC_AUTO(gjc_lock) held = NULL;
        GJC_TRY(acquire(scope_path, stem, KEY_LOCK, &deadline, cancel, &held, error));
        gjc_os_stat found;
        const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, flag_file, &found);
        if (gjc_os_is(result, GJC_OS_ABSENT)) {
            *lock = GJC_TAKE(held);
            return GJC_OK;
        }
        if (result < 0)
            return gjc_fail_os(error, result, flag_file, "cannot look for %s", flag_file);
        gjc_lock_free(GJC_TAKE(held));
        if (has_waited && gjc_deadline_check(&deadline) == GJC_ERR_TIMEOUT)
            return gjc_fail(error, GJC_ERR_TIMEOUT, scope_path, "timed out: %s is being moved or erased",
                            scope_path);
        GJC_TRY(wait_until_open(scope_path, flag_file, &deadline, cancel, error));
    }
}

static gjc_status wait_for_writers(const char *scope_path, const gjc_deadline *deadline, gjc_cancel *cancel,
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

static gjc_status create_flag_file(const char *scope_path, char **flag_file, gjc_error **error)
{
    if (!(*flag_file = in_locks(scope_path, FLAG_FILE, "")))
        return gjc_fail_memory(error);
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_ownership_create_file(GJC_OS_CWD, *flag_file, GJC_STORE_FILE_MODE);
    return fd < 0 && !gjc_os_is(fd, GJC_OS_EXISTS)
               ? gjc_fail_os(error, fd, *flag_file, "cannot create %s", *flag_file)
               : GJC_OK;
}

gjc_status gjc_store_close(gjc_closed_scopes *closed, const char *const *scope_paths, size_t count,
                           int64_t timeout_ms, gjc_cancel *cancel, gjc_error **error)
{
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, cancel, error));
    for (size_t i = 0; i < count; i++) {
        GJC_TRY(make_scope(scope_paths[i], error));
        GJC_TRY(open_lock(scope_paths[i], SCOPE_LOCK, "", cancel, &closed->locks[i], error));
    }
    GJC_TRY(without_code(
        gjc_lock_acquire_all(closed->locks, count, gjc_deadline_remaining_ms(&deadline), error), error));
    for (size_t i = 0; i < count; i++) {
        GJC_TRY(sync_after_recovery(scope_paths[i], closed->locks[i], error));
        GJC_TRY(create_flag_file(scope_paths[i], &closed->flag_files[i], error));
    }
    for (size_t i = 0; i < count; i++)
        GJC_TRY(wait_for_writers(scope_paths[i], &deadline, cancel, error));
    return GJC_OK;
}

gjc_status gjc_store_verify_closed(const gjc_closed_scopes *closed, gjc_error **error)
{
    for (size_t i = 0; i < GJC_STORE_CLOSED_MAX && closed->locks[i]; i++)
        GJC_TRY(gjc_lock_verify(closed->locks[i], error));
    return GJC_OK;
}

void gjc_store_reopen(gjc_closed_scopes *closed)
{
    for (size_t i = 0; i < GJC_STORE_CLOSED_MAX; i++) {
        if (closed->flag_files[i] && gjc_lock_verify(closed->locks[i], NULL) == GJC_OK)
            (void)gjc_os_unlink(GJC_OS_CWD, closed->flag_files[i]);
        gjc_os_free(closed->flag_files[i]);
        gjc_lock_free(closed->locks[i]);
    }
}
