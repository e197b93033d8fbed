#include "os/locking.h"

#include "os/fs.h"
#include "os/seam.h"

#include <fcntl.h>
#include <sys/file.h>

static int lock_result(int result)
{
    if (result == -EACCES)
        return -EAGAIN;
    return result == -ENOLCK || result == -ENOSYS || result == -EINVAL ? -ENOTSUP : result;
}

static int control(const char *call, int fd, int command, struct flock *range)
{
    int result;
    GJC_OS_CALL(result, call, NULL, fcntl(fd, command, range));
    return lock_result(result);
}

gjc_os_result gjc_os_lock_file(gjc_os_handle fd)
{
    return control("lock_file", fd, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
}

gjc_os_result gjc_os_file_is_locked(gjc_os_handle fd)
{
    /* Asking as a reader ignores read locks, which anyone who may open the file could leave on it. */
    struct flock range = {.l_type = F_RDLCK};
    const int result = control("file_is_locked", fd, F_OFD_GETLK, &range);
    return result < 0 ? gjc_os_never_absent(result) : range.l_type != F_UNLCK;
}

gjc_os_result gjc_os_guard_file(gjc_os_handle fd)
{
    int result;
    GJC_OS_CALL(result, "guard_file", NULL, flock(fd, LOCK_EX | LOCK_NB));
    /* NFS makes it a write lock, and so refuses a reader's descriptor. */
    return result == -EBADF ? -ENOTSUP : lock_result(result);
}

void gjc_os_unguard_file(int fd)
{
    (void)gjc_os_injected("unguard_file", NULL);
    (void)flock(fd, LOCK_UN);
}

gjc_os_result gjc_os_hold_offset(gjc_os_handle fd, int64_t offset)
{
    return control("hold_offset", fd, F_OFD_SETLK,
                   &(struct flock){.l_type = F_RDLCK, .l_start = offset, .l_len = 1});
}

gjc_os_result gjc_os_drop_offset(gjc_os_handle fd, int64_t offset)
{
    return control("drop_offset", fd, F_OFD_SETLK,
                   &(struct flock){.l_type = F_UNLCK, .l_start = offset, .l_len = 1});
}

gjc_os_result gjc_os_find_offset(gjc_os_handle fd, int64_t low, int64_t high, int64_t *offset)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = low, .l_len = high - low};
    const int result = control("find_offset", fd, F_OFD_GETLK, &range);
    if (result < 0 || range.l_type == F_UNLCK)
        return result;
    *offset = range.l_start;
    return range.l_len == 1 ? 1 : -EBUSY;
}

gjc_os_result gjc_os_is_local(gjc_os_handle fd)
{
    static const uint32_t local_types[] = {
        0x0000EF53, /* ext2, ext3 and ext4 */
        0x01021994, /* tmpfs */
        0x794C7630, /* overlayfs */
        0x58465342, /* xfs */
        0x9123683E, /* btrfs */
        0xF2F52010, /* f2fs */
        0x2FC12FC1, /* zfs */
        0xCA451A4E, /* bcachefs */
        0x858458F6, /* ramfs */
        0x3153464A, /* jfs */
        0x24051905, /* ubifs */
    };
    uint32_t kind;
    int result = gjc_os_file_system_kind("is_local", fd, &kind);
    for (size_t i = 0; result == 0 && i < sizeof local_types / sizeof local_types[0]; i++)
        result = kind == local_types[i];
    return result;
}
