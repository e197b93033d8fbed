#include "store/locking.h"

#include "base/text.h"
#include "file/lookup.h"
#include "store/handle.h"
#include "store/upgrade.h"

#define SCOPE_LOCK "scope.owner"
#define FLAG_FILE "scope.busy"

/* A flag file that exists while we hold the scope's lock was left by a process that died. */
static gjc_status wait_until_open(const char *scope_path, const gjc_deadline *deadline, gjc_cancel *cancel,
                                  gjc_error **error)
{
    GJC_AUTO_FREE char *flag_file = gjc_store_lock_path(scope_path, FLAG_FILE, "");
    if (!flag_file)
        return gjc_fail_memory(error);
    GJC_AUTO(gjc_lock) lock = NULL;
    GJC_TRY(gjc_store_acquire(scope_path, SCOPE_LOCK, deadline, cancel, &lock, error));
    const gjc_os_result result = gjc_os_unlink(GJC_OS_CWD, flag_file);
    return result < 0 && !gjc_os_is(result, GJC_OS_ABSENT)
               ? gjc_fail_os(error, result, flag_file, "cannot remove %s", flag_file)
               : GJC_OK;
}

static bool starts_scope(const gjc_store_place *keys, size_t index)
{
    return index == 0 || strcmp(keys[index].scope_path, keys[index - 1].scope_path) != 0;
}

/* *closed becomes the path of a scope that has its flag file, if there is one. */
static gjc_status find_closed(const gjc_store_place *keys, size_t count, bool is_on_disk, const char **closed,
                              gjc_error **error)
{
    for (size_t i = 0; i < count && !*closed; i++) {
        if (!starts_scope(keys, i))
            continue;
        GJC_AUTO_FREE char *flag_file = gjc_store_lock_path(keys[i].scope_path, FLAG_FILE, "");
        if (!flag_file)
            return gjc_fail_memory(error);
        const gjc_os_result result = gjc_file_stat_current(
            GJC_OS_CWD, flag_file, GJC_FILE_NO_SYMLINKS | (is_on_disk ? GJC_FILE_LOCAL : 0U),
            &(gjc_os_stat){0});
        if (result == 0)
            *closed = keys[i].scope_path;
        else if (!gjc_os_is(result, GJC_OS_ABSENT))
            return gjc_fail_os(error, result, flag_file, "cannot look for %s", flag_file);
    }
    return GJC_OK;
}

gjc_status gjc_store_lock_keys(const gjc_store_place *keys, size_t count, int64_t timeout_ms,
                               gjc_cancel *cancel, gjc_lock **locks, gjc_error **error)
{
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, cancel, error));
    bool is_on_disk = true;
    for (size_t i = 0; i < count; i++)
        if (starts_scope(keys, i))
            GJC_TRY(gjc_store_prepare_scope(keys[i].scope_path, &deadline, cancel, &is_on_disk, error));
    for (bool has_waited = false;; has_waited = true) {
        for (size_t i = 0; i < count; i++)
            GJC_TRY(gjc_store_open_lock(keys[i].scope_path, keys[i].stem, GJC_STORE_KEY_LOCK, cancel,
                                        &locks[i], error));
        GJC_TRY(gjc_store_acquire_all(locks, count, &deadline, error));
        for (size_t i = 0; i < count; i++)
            GJC_TRY(gjc_store_sync_after_recovery(keys[i].scope_path, locks[i], error));
        const char *closed = NULL;
        GJC_TRY(find_closed(keys, count, is_on_disk, &closed, error));
        if (!closed)
            return GJC_OK;
        for (size_t i = 0; i < count; i++)
            gjc_lock_free(GJC_TAKE(locks[i]));
        if (has_waited && gjc_deadline_check(&deadline) == GJC_ERR_TIMEOUT)
            return gjc_fail(error, GJC_ERR_TIMEOUT, closed, "timed out: %s is being moved or erased", closed);
        GJC_TRY(wait_until_open(closed, &deadline, cancel, error));
    }
}

gjc_status gjc_store_lock_key(const char *scope_path, const char *stem, int64_t timeout_ms,
                              gjc_cancel *cancel, gjc_lock **lock, gjc_error **error)
{
    return gjc_store_lock_keys(&(gjc_store_place){scope_path, stem}, 1, timeout_ms, cancel, lock, error);
}

static gjc_status wait_for_writers(const char *scope_path, const gjc_deadline *deadline, gjc_cancel *cancel,
                                   gjc_error **error)
{
    GJC_AUTO_FREE char *locks = gjc_store_lock_path(scope_path, "", "");
    if (!locks)
        return gjc_fail_memory(error);
    GJC_AUTO_NAMES names = {0};
    GJC_TRY(gjc_file_list_directory(locks, &names, error));
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        GJC_AUTO(gjc_lock) lock = NULL;
        if (gjc_text_ends_with(name, GJC_STORE_KEY_LOCK) && strcmp(name, GJC_STORE_BARRIER) != 0)
            GJC_TRY(gjc_store_acquire(scope_path, name, deadline, cancel, &lock, error));
    }
    return GJC_OK;
}

static gjc_status create_flag_file(const char *scope_path, char **flag_file, gjc_error **error)
{
    GJC_AUTO_FREE char *locks = gjc_path_join(scope_path, GJC_STORE_LOCKS);
    if (!locks || !(*flag_file = gjc_path_join(locks, FLAG_FILE)))
        return gjc_fail_memory(error);
    return gjc_store_create_empty(locks, FLAG_FILE, error);
}

gjc_status gjc_store_close(gjc_closed_scopes *closed, const char *const *scope_paths, size_t count,
                           int64_t timeout_ms, gjc_cancel *cancel, gjc_error **error)
{
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, cancel, error));
    for (size_t i = 0; i < count; i++) {
        GJC_TRY(gjc_store_prepare_scope(scope_paths[i], &deadline, cancel, &(bool){false}, error));
        GJC_TRY(gjc_store_open_lock(scope_paths[i], SCOPE_LOCK, "", cancel, &closed->locks[i], error));
    }
    GJC_TRY(gjc_store_acquire_all(closed->locks, count, &deadline, error));
    for (size_t i = 0; i < count; i++) {
        GJC_TRY(gjc_store_sync_after_recovery(scope_paths[i], closed->locks[i], error));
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
        gjc_os_free(GJC_TAKE(closed->flag_files[i]));
        gjc_lock_free(GJC_TAKE(closed->locks[i]));
    }
}
