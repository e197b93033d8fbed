#include "receipt/durability.h"

#include "base/error.h"
#include "base/path.h"
#include "os/mount.h"
#include "os/sync_data.h"

/* Syncing a whole volume also waits for other programs' writes, so it pays only for more entries than this.
 */
#define MOST_SYNCED_SINGLY 64

/* What is gone, busy or not ours to write cannot be synced, and must not keep an install from ending. */
static gjc_status check_sync(gjc_os_result result, const char *path, gjc_error **error)
{
    static const enum gjc_os_outcome passed_over[] = {
        GJC_OS_ABSENT,    GJC_OS_NOT_DIRECTORY, GJC_OS_SYMLINK, GJC_OS_NAME_TOO_LONG,
        GJC_OS_DENIED,    GJC_OS_NOT_PERMITTED, GJC_OS_IN_USE,  GJC_OS_WOULD_WAIT,
        GJC_OS_READ_ONLY, GJC_OS_UNSUPPORTED,   GJC_OS_INVALID};
    for (size_t i = 0; result < 0 && i < GJC_COUNT(passed_over); i++)
        if (gjc_os_is(result, passed_over[i]))
            return GJC_OK;
    return result < 0 ? gjc_fail_os(error, result, path, "cannot sync %s", path) : GJC_OK;
}

/* Gives 1 if the directory's whole volume has been synced, 0 if that cannot be done, or a failure. */
static gjc_os_result sync_volume_once(gjc_map *devices, const char *directory)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, directory, GJC_OS_DIRECTORY, 0);
    gjc_os_stat status;
    if (fd < 0 || gjc_os_stat_fd(fd, &status) < 0)
        return 0;
    if (gjc_map_find(devices, &status.device))
        return 1;
    const gjc_os_result result = gjc_os_is_local(fd) == 1 ? gjc_os_try_sync_volume(fd) : 0;
    return result > 0 && !gjc_map_put(devices, &status.device) ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : result;
}

static bool has_many_entries(const gjc_receipt_record *record)
{
    size_t count = 0;
    for (size_t i = 0; i < record->count; i++)
        count += record->artifacts[i].needs_sync ? gjc_tree_size(record->artifacts[i].installed) : 0;
    return count > MOST_SYNCED_SINGLY;
}

/* Clears `needs_sync` where a volume was synced. A parent's number tells whether its volume was. */
static gjc_status find_parents(gjc_receipt_record *record, gjc_map *parents, gjc_error **error)
{
    const bool has_many = has_many_entries(record);
    GJC_AUTO_MAP devices = {.key_size = sizeof(uint64_t), .copies_keys = true};
    for (gjc_artifact *artifact = record->artifacts; artifact < record->artifacts + record->count;
         artifact++) {
        if (!artifact->needs_sync)
            continue;
        GJC_AUTO_FREE char *path = gjc_path_parent(artifact->path);
        gjc_map_entry *parent = path ? gjc_map_put(parents, path) : NULL;
        if (!parent)
            return gjc_fail_memory(error);
        if (has_many && !parent->number) {
            const gjc_os_result result = sync_volume_once(&devices, path);
            GJC_TRY(check_sync(result, path, error));
            parent->number = result > 0;
        }
        artifact->needs_sync = !parent->number;
    }
    return GJC_OK;
}

static gjc_status sync_entry(const char *root, const gjc_tree_entry *entry, bool only_starts,
                             gjc_error **error)
{
    const bool is_file = entry->facts.status.type == GJC_OS_TYPE_FILE;
    if (!is_file && (only_starts || entry->facts.status.type != GJC_OS_TYPE_DIRECTORY))
        return GJC_OK;
    GJC_AUTO_FREE char *path = gjc_receipt_entry_path(root, entry);
    if (!path)
        return gjc_fail_memory(error);
    if (!is_file)
        return check_sync(gjc_path_sync_directory(GJC_OS_CWD, path), path, error);
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_NOFOLLOW | GJC_OS_AT_ONCE, 0);
    if (fd >= 0 && only_starts)
        gjc_os_start_sync(fd);
    return only_starts ? GJC_OK : check_sync(fd < 0 ? fd : gjc_os_sync(fd), path, error);
}

static gjc_status sync_entries(const gjc_receipt_record *record, bool only_starts, gjc_error **error)
{
    for (const gjc_artifact *artifact = record->artifacts; artifact < record->artifacts + record->count;
         artifact++)
        for (size_t i = 0; artifact->needs_sync && i < gjc_tree_size(artifact->installed); i++)
            GJC_TRY(
                sync_entry(artifact->path, &gjc_tree_entries(artifact->installed)[i], only_starts, error));
    return GJC_OK;
}

gjc_status gjc_receipt_sync_added(gjc_receipt_record *record, gjc_error **error)
{
    GJC_AUTO_MAP parents = {.copies_keys = true};
    GJC_TRY(find_parents(record, &parents, error));
    GJC_TRY(sync_entries(record, true, error));
    GJC_TRY(sync_entries(record, false, error));
    for (const gjc_map_entry *parent = NULL; (parent = gjc_map_next(&parents, parent)) != NULL;)
        if (!parent->number)
            GJC_TRY(check_sync(gjc_path_sync_directory(GJC_OS_CWD, parent->key), parent->key, error));
    return GJC_OK;
}
