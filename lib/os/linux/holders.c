/* A hold is an OFD write lock on one byte, and a guard is flock. The two ignore each other, except on a
 * network file system, where a remover's guard is a lock on another byte. */
#include "os/posix/holders.h"
#include "os/caches.h"
#include "os/linux/mount.h"

#include <errno.h>

#define FUSE 0x65735546

/* NFS, SMB and 9p turn flock into a lock on the whole file. That conflicts with a hold, needs write
 * access on NFS 4, and makes the file unreadable on SMB. So flock is used only where it is known to be
 * separate. */
static int guard_open_file(const gjc_os_removal *removal, gjc_os_private_fd *extra)
{
    const int file = removal->file;
    gjc_os_stat status;
    uint32_t kind;
    int result = gjc_os_is_local(file);
    if (result == 0 && (result = gjc_os_file_system_kind("is_local", file, &kind)) == 0 &&
        (result = gjc_os_stat_fd(file, &status)) == 0)
        result = kind == FUSE || gjc_os_is_on_disk(&status);
    return result < 0 ? result : result ? gjc_os_guard_file(file) : gjc_posix_guard_by_bytes(removal, extra);
}

gjc_os_result gjc_os_file_is_held(gjc_os_handle file)
{
    struct flock range;
    const int result = gjc_posix_find_hold(file, &range);
    return result < 0 ? result : range.l_type != F_UNLCK;
}

gjc_os_result gjc_os_guard_removal(const gjc_os_removal *removal, gjc_os_private_fd *extra)
{
    /* Other programs use flock on directories, but not such offsets. */
    const int result =
        gjc_posix_all_can_open(removal)
            ? 0
            : gjc_posix_guard_name(gjc_os_private_open(extra, removal->directory, ".", GJC_OS_DIRECTORY, 0),
                                   removal->name_hash);
    return result < 0 ? result : removal->file < 0 ? -ENOTSUP : guard_open_file(removal, extra);
}
