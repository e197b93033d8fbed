#include "store/upgrade.h"

#include "base/ownership.h"
#include "base/path.h"
#include "file/lookup.h"
#include "os/caches.h"
#include "store/floor.h"
#include "store/handle.h"
#include "store/lock_files.h"

/* Format 1's names for the scope's lock and its flag file. Its writers stop at a flag that they cannot
 * remove, so a directory takes that name. */
#define OLD_SCOPE_LOCK "scope.closing"
#define OLD_FLAG "scope.closed"

/* In that directory. It is made last, when everything else is durable. */
#define READY "format-2"

#define ATTEMPTS 100

bool gjc_store_is_prepared(const char *scope_path, gjc_os_stat *found)
{
    GJC_AUTO_BUFFER path = {0};
    gjc_store_add_lock_path(&path, scope_path, OLD_FLAG);
    gjc_path_add(&path, READY);
    return !path.failed && gjc_os_stat_link(GJC_OS_CWD, path.data, found) == 0;
}

static enum gjc_os_type type_of(const char *path)
{
    gjc_os_stat found;
    return gjc_file_stat_current(GJC_OS_CWD, path, GJC_FILE_NO_SYMLINKS, &found) == 0 ? found.type
                                                                                      : GJC_OS_TYPE_UNKNOWN;
}

/* A flag file belongs to a move or erase of format 1. It is left over once we hold that one's lock. */
static gjc_status block_old_writers(const char *scope_path, const char *flag, const gjc_deadline *deadline,
                                    gjc_cancel *cancel, gjc_error **error)
{
    gjc_os_result result = GJC_OS_FAILURE(GJC_OS_EXISTS);
    for (int attempt = 0; gjc_os_is(result, GJC_OS_EXISTS) && attempt < ATTEMPTS; attempt++) {
        GJC_AUTO(gjc_lock) lock = NULL;
        if (type_of(flag) == GJC_OS_TYPE_FILE) {
            GJC_TRY(gjc_store_acquire(scope_path, OLD_SCOPE_LOCK, deadline, cancel, &lock, error));
            (void)gjc_os_unlink(GJC_OS_CWD, flag);
        }
        result = gjc_ownership_make_directory(GJC_OS_CWD, flag, GJC_STORE_DIRECTORY_MODE);
        if (result < 0 && type_of(flag) == GJC_OS_TYPE_DIRECTORY)
            result = 0;
    }
    return result < 0 ? gjc_fail_os(error, result, flag, "cannot create %s", flag) : GJC_OK;
}

/* A move of format 1 goes on despite our flag, until the barrier stands. One that is past it holds its lock.
 */
static gjc_status block_old_moves(const char *scope_path, const gjc_deadline *deadline, gjc_cancel *cancel,
                                  gjc_error **error)
{
    GJC_AUTO_BUFFER barrier = {0};
    GJC_AUTO_BUFFER old_lock = {0};
    gjc_store_add_lock_path(&barrier, scope_path, GJC_STORE_BARRIER);
    gjc_store_add_lock_path(&old_lock, scope_path, OLD_SCOPE_LOCK);
    if (barrier.failed || old_lock.failed)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_make_directories(barrier.data, GJC_STORE_DIRECTORY_MODE, false, error));
    GJC_AUTO(gjc_lock) lock = NULL;
    const gjc_os_result result =
        gjc_file_stat_current(GJC_OS_CWD, old_lock.data, GJC_FILE_NO_SYMLINKS, &(gjc_os_stat){0});
    return gjc_os_is(result, GJC_OS_ABSENT)
               ? GJC_OK
               : gjc_store_acquire(scope_path, OLD_SCOPE_LOCK, deadline, cancel, &lock, error);
}

/* Gives whether the key is erased and has a sound mark. */
static bool read_lone_mark(gjc_entry *entry, const char *scope_path, const char *stem)
{
    return gjc_entry_init(entry, scope_path, stem, NULL) == GJC_OK &&
           gjc_entry_read_row(entry, GJC_OS_READ, NULL) == GJC_OK && !entry->has_row &&
           gjc_entry_read_mark(entry, NULL) == GJC_OK && entry->has_mark;
}

/* Puts the floor in the place of the marks of erased keys. One that is in use or damaged stays, and counts.
 */
static gjc_status replace_marks(const char *scope_path, gjc_error **error)
{
    GJC_AUTO_STEMS stems = {0};
    GJC_TRY(gjc_store_list_stems(scope_path, &stems, error));
    gjc_store_counts floor = {0};
    for (size_t i = 0; i < stems.count; i++) {
        GJC_AUTO_ENTRY entry = {0};
        if (!stems.items[i].has_row && read_lone_mark(&entry, scope_path, stems.items[i].text))
            floor = gjc_store_higher(floor, entry.highest);
    }
    GJC_TRY(gjc_floor_create(scope_path, floor, error));
    GJC_TRY(gjc_path_sync_or_fail(scope_path, error));
    const gjc_deadline no_wait = {0};
    for (size_t i = 0; i < stems.count; i++) {
        const char *stem = stems.items[i].text;
        GJC_AUTO(gjc_lock) lock = NULL;
        GJC_AUTO_ENTRY entry = {0};
        if (!stems.items[i].has_row &&
            gjc_store_acquire_key(scope_path, stem, &no_wait, NULL, &lock, NULL) == GJC_OK &&
            read_lone_mark(&entry, scope_path, stem) && gjc_store_covers(floor, entry.highest))
            (void)gjc_os_unlink(GJC_OS_CWD, entry.mark_path);
    }
    return GJC_OK;
}

gjc_status gjc_store_prepare_scope(const char *scope_path, const gjc_deadline *deadline, gjc_cancel *cancel,
                                   bool *is_on_disk, gjc_error **error)
{
    gjc_os_stat found;
    const bool is_prepared = gjc_store_is_prepared(scope_path, &found);
    *is_on_disk &= is_prepared && gjc_os_is_on_disk(&found);
    if (is_prepared)
        return GJC_OK;
    GJC_AUTO_FREE char *locks = gjc_path_join(scope_path, GJC_STORE_LOCKS);
    GJC_AUTO_FREE char *flag = locks ? gjc_path_join(locks, OLD_FLAG) : NULL;
    if (!flag)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_make_directories(scope_path, GJC_STORE_DIRECTORY_MODE, true, error));
    GJC_TRY(gjc_path_sync_ancestors(scope_path, 2, error));
    GJC_TRY(gjc_path_make_directories(locks, GJC_STORE_DIRECTORY_MODE, false, error));
    GJC_TRY(block_old_writers(scope_path, flag, deadline, cancel, error));
    GJC_TRY(block_old_moves(scope_path, deadline, cancel, error));
    GJC_TRY(gjc_path_sync_or_fail(locks, error));
    GJC_TRY(replace_marks(scope_path, error));
    return gjc_store_create_empty(flag, READY, error);
}
