#include "store/lock_files.h"

#include "base/path.h"
#include "base/text.h"

void gjc_store_add_lock_path(gjc_buffer *path, const char *scope_path, const char *name)
{
    gjc_buffer_add_text(path, scope_path);
    gjc_path_add(path, GJC_STORE_LOCKS);
    gjc_path_add(path, name);
}

char *gjc_store_lock_path(const char *scope_path, const char *name, const char *suffix)
{
    gjc_buffer path = {0};
    gjc_store_add_lock_path(&path, scope_path, name);
    gjc_buffer_add_text(&path, suffix);
    return gjc_buffer_take(&path);
}

char *gjc_store_key_lock_path(const char *scope_path, const char *stem)
{
    return gjc_store_lock_path(scope_path, stem, GJC_STORE_KEY_LOCK);
}

gjc_status gjc_store_open_lock(const char *scope_path, const char *name, const char *suffix,
                               gjc_cancel *cancel, gjc_lock **lock, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_store_lock_path(scope_path, name, suffix);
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

gjc_status gjc_store_sync_after_recovery(const char *scope_path, const gjc_lock *lock, gjc_error **error)
{
    return gjc_lock_recovered(lock) ? gjc_path_sync_or_fail(scope_path, error) : GJC_OK;
}

gjc_status gjc_store_acquire_all(gjc_lock *const *locks, size_t count, const gjc_deadline *deadline,
                                 gjc_error **error)
{
    const int64_t timeout_ms = gjc_deadline_remaining_ms(deadline);
    return without_code(count == 1 ? gjc_lock_acquire(locks[0], timeout_ms, error)
                                   : gjc_lock_acquire_all(locks, count, timeout_ms, error),
                        error);
}

gjc_status gjc_store_acquire(const char *scope_path, const char *name, const gjc_deadline *deadline,
                             gjc_cancel *cancel, gjc_lock **lock, gjc_error **error)
{
    GJC_TRY(gjc_store_open_lock(scope_path, name, "", cancel, lock, error));
    GJC_TRY(gjc_store_acquire_all(lock, 1, deadline, error));
    return gjc_store_sync_after_recovery(scope_path, *lock, error);
}

gjc_status gjc_store_acquire_key(const char *scope_path, const char *stem, const gjc_deadline *deadline,
                                 gjc_cancel *cancel, gjc_lock **lock, gjc_error **error)
{
    GJC_AUTO_FREE char *name = gjc_text_format("%s" GJC_STORE_KEY_LOCK, stem);
    return name ? gjc_store_acquire(scope_path, name, deadline, cancel, lock, error) : gjc_fail_memory(error);
}
