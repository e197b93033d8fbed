#include "receipt/mounts.h"

#include "base/error.h"
#include "base/path.h"
#include "base/text.h"

/* Gives 1 if the directory is on another device than its parent, 0 if not, or a failure. */
static gjc_os_result is_mount_point(const char *path)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    gjc_os_stat inner;
    gjc_os_stat outer;
    gjc_os_result result =
        parent ? gjc_os_stat_path(GJC_OS_CWD, path, &inner) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (result == 0)
        result = gjc_os_stat_path(GJC_OS_CWD, parent, &outer);
    if (result != 0)
        return gjc_os_is_missing(result) ? 0 : result;
    return inner.device != outer.device;
}

/* Cuts the path back to the mount point above it and gives 1; or gives 0 if it needs none; or a failure. */
static gjc_os_result cut_to_mount_point(char *path, uint64_t ledger_device)
{
    gjc_os_stat status;
    gjc_os_result result = GJC_OS_FAILURE(GJC_OS_ABSENT);
    while (gjc_os_is_missing(result) && gjc_path_ascend(path))
        result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (result < 0 || status.device == ledger_device)
        return result;
    do
        result = is_mount_point(path);
    while (result == 0 && gjc_path_ascend(path));
    return result;
}

gjc_status gjc_receipt_note_mounts(gjc_receipt_record *record, uint64_t ledger_device, gjc_error **error)
{
    for (gjc_artifact *artifact = record->artifacts; artifact < record->artifacts + record->count;
         artifact++) {
        if (artifact->mount)
            continue;
        GJC_AUTO_FREE char *mount = gjc_text_copy(artifact->path);
        const gjc_os_result result =
            mount ? cut_to_mount_point(mount, ledger_device) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        if (result < 0)
            return gjc_fail_os(error, result, artifact->path, "cannot find the mount of %s", artifact->path);
        if (result > 0)
            artifact->mount = GJC_TAKE(mount);
    }
    return GJC_OK;
}

gjc_status gjc_artifact_require_mounted(const gjc_artifact *artifact, gjc_error **error)
{
    const char *path = artifact->path;
    if (!artifact->mount)
        return GJC_OK;
    gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &(gjc_os_stat){0});
    if (result == 0 || (gjc_os_is_missing(result) && (result = is_mount_point(artifact->mount)) > 0))
        return GJC_OK;
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot examine %s", path);
    return gjc_fail(error, GJC_ERR_IO, path,
                    "%s cannot be checked, since nothing is mounted at %s; if that file system is gone for "
                    "good, uninstall with force",
                    path, artifact->mount);
}
