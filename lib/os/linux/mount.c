/* Every answer comes from the type of the file system. */
#include "os/linux/mount.h"

#include "os/posix/seam.h"

#include <sys/statfs.h>

gjc_os_result gjc_os_file_system_kind(const char *call, gjc_os_handle fd, uint32_t *kind)
{
    struct statfs system = {0};
    int result;
    GJC_OS_CALL(result, call, NULL, fstatfs(fd, &system));
    *kind = result == 0 ? (uint32_t)system.f_type : 0;
    /* A FUSE server may look the name up to answer this, and follow a symlink. No kind that we know does. */
    const bool went_by_name =
        result == -ENOENT || result == -ELOOP || result == -ENOTDIR || result == -ENAMETOOLONG;
    return went_by_name || result == -ENOSYS ? 0 : result;
}

gjc_os_result gjc_os_is_local(gjc_os_handle fd)
{
    static const uint32_t local_types[] = {
        0x0000EF53,                   /* ext2, ext3 and ext4 */
        0x01021994,                   /* tmpfs */
        GJC_OS_OVERLAYFS, 0x58465342, /* xfs */
        0x9123683E,                   /* btrfs */
        0xF2F52010,                   /* f2fs */
        0x2FC12FC1,                   /* zfs */
        0xCA451A4E,                   /* bcachefs */
        0x858458F6,                   /* ramfs */
        0x3153464A,                   /* jfs */
        0x24051905,                   /* ubifs */
    };
    uint32_t kind;
    int result = gjc_os_file_system_kind("is_local", fd, &kind);
    for (size_t i = 0; result == 0 && i < sizeof local_types / sizeof local_types[0]; i++)
        result = kind == local_types[i];
    return result;
}

gjc_os_result gjc_os_locks_reach_everyone(gjc_os_handle fd)
{
    return gjc_os_is_local(fd);
}

gjc_os_result gjc_os_lookups_are_current(gjc_os_handle fd)
{
    return gjc_os_is_local(fd);
}

gjc_os_result gjc_os_modes_stick(gjc_os_handle fd)
{
    return gjc_os_is_local(fd);
}
