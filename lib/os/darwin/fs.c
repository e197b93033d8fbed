#include "os/fs.h"

#include "os/darwin/notes.h"
#include "os/darwin/parent.h"
#include "os/darwin/volume.h"
#include "os/posix/lookup.h"
#include "os/posix/seam.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/attr.h>
#include <unistd.h>

/* A driver that does not know a flag may ignore it and replace the target, so the volume must claim the flag.
 */
static int check_flag(int directory, const char *path, uint32_t capability)
{
    const int parent = gjc_darwin_open_parent(directory, path);
    const int result = parent < 0 ? parent : gjc_volume_can(parent, capability);
    gjc_os_close(parent);
    return result == 0 ? -ENOTSUP : result;
}

gjc_os_result gjc_os_rename(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                            const char *to, enum gjc_os_rename how)
{
    GJC_POSIX_PLACE source = gjc_posix_reach(from_directory, from);
    GJC_POSIX_PLACE target = gjc_posix_reach(to_directory, to);
    if (source.failure < 0 || target.failure < 0)
        return source.failure < 0 ? source.failure : target.failure;
    if (how == GJC_OS_REPLACE)
        GJC_OS_RETURN("rename", to, renameat(source.directory, source.name, target.directory, target.name));
    const bool swaps = how == GJC_OS_EXCHANGE;
    int result = check_flag(to_directory, to, swaps ? VOL_CAP_INT_RENAME_SWAP : VOL_CAP_INT_RENAME_EXCL);
    if (result < 0)
        return result;
    /* RENAME_EXCL lets a file take a name that it has already, so that its case can change. */
    if (!swaps && gjc_os_stat_link(to_directory, to, &(gjc_os_stat){0}) == 0)
        return (result = gjc_os_stat_link(from_directory, from, &(gjc_os_stat){0})) < 0 ? result : -EEXIST;
    GJC_OS_CALL(result, swaps ? "rename_exchange" : "rename_no_replace", to,
                renameatx_np(source.directory, source.name, target.directory, target.name,
                             swaps ? RENAME_SWAP : RENAME_EXCL));
    /* EINVAL also answers a directory moved into itself, which every fallback refuses again. */
    return result == -EINVAL || result == -ENOSYS ? -ENOTSUP : result;
}

/* No file is without a name here. */
gjc_os_result gjc_os_link_unnamed(gjc_os_handle fd, gjc_os_handle directory, const char *path)
{
    (void)fd;
    (void)directory;
    (void)path;
    return -ENOTSUP;
}

/* Darwin's sandbox refuses a move with EPERM, and never as if it crossed mounts. */
bool gjc_os_forbids_moves_across(const char *directory)
{
    (void)directory;
    return false;
}

gjc_os_result gjc_os_read_link(gjc_os_handle directory, const char *path, char target[GJC_OS_PATH_MAX])
{
    if (!*path && gjc_note_of(directory, GJC_NOTE_STAND_IN))
        return -EACCES;
    int length;
    GJC_OS_CALL(length, "read_link", path,
                (int)(*path ? readlinkat(directory, path, target, GJC_OS_PATH_MAX)
                            : freadlink(directory, target, GJC_OS_PATH_MAX)));
    if (length >= GJC_OS_PATH_MAX)
        return -ENAMETOOLONG;
    if (length >= 0)
        target[length] = '\0';
    return *path ? length : gjc_os_never_absent(length);
}

gjc_os_result gjc_os_real_path(const char *path, char resolved[GJC_OS_PATH_MAX])
{
    GJC_OS_RETURN("real_path", path, realpath(path, resolved) ? (int)strlen(resolved) : -1);
}
