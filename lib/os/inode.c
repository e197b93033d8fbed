#include "os/inode.h"

#include "os/memory.h"
#include "os/seam.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The layout of statx(2), which musl before 1.2.5 does not declare. */
struct kernel_time {
    int64_t seconds;
    uint32_t nanoseconds;
    uint32_t reserved;
};

struct kernel_statx {
    uint32_t mask;
    uint32_t block_size;
    uint64_t attributes;
    uint32_t links;
    uint32_t owner;
    uint32_t group;
    uint16_t mode;
    uint16_t padding;
    uint64_t inode;
    uint64_t size;
    uint64_t blocks;
    uint64_t known_attributes;
    struct kernel_time accessed, born, changed, modified;
    uint32_t special_major, special_minor, device_major, device_minor;
    uint64_t later_fields[14];
};
_Static_assert(sizeof(struct kernel_statx) == 256, "the kernel writes this much");

struct kernel_handle {
    uint32_t size;
    int32_t type;
    uint8_t bytes[128];
};

enum {
    KERNEL_OVERLAYFS = 0x794c7630,
    KERNEL_OVERLAYFS_HANDLE = 0xf8,
    KERNEL_HANDLE_TO_IDENTIFY = 0x200,
    KERNEL_STATX_BASIC = 0x7ff,
    KERNEL_STATX_BIRTH = 0x800,
    KERNEL_STATX_MOUNT_ROOT = 0x2000,
};

#define KERNEL_GET_GENERATION _IOR('v', 1, long)
#define ACCESS_LIST "system.posix_acl_access"
#define ATTRIBUTE_MAX 65536

/* A seccomp filter or a security module may answer in the kernel's place. */
static bool is_unavailable(int result)
{
    return result == -ENOSYS || result == -EPERM || result == -EACCES || result == -ENOTSUP ||
           result == -EINVAL || result == -ENOTTY;
}

static int64_t nanoseconds(struct kernel_time time)
{
    if (time.seconds >= INT64_MAX / 1000000000)
        return INT64_MAX;
    if (time.seconds <= INT64_MIN / 1000000000)
        return INT64_MIN;
    return time.seconds * 1000000000 + time.nanoseconds;
}

int gjc_os_stat_origin(int fd, gjc_os_stat *status, gjc_os_origin *origin)
{
    struct kernel_statx native = {0};
    int result;
    GJC_OS_CALL(
        result, "stat_origin", NULL,
        (int)syscall(SYS_statx, fd, "", AT_EMPTY_PATH, KERNEL_STATX_BASIC | KERNEL_STATX_BIRTH, &native));
    *origin = (gjc_os_origin){0};
    if (result < 0)
        return is_unavailable(result) ? gjc_os_stat_fd(fd, status) : result;
    *origin = (gjc_os_origin){
        .has_birth = native.mask & KERNEL_STATX_BIRTH,
        .is_mount_root = native.attributes & KERNEL_STATX_MOUNT_ROOT,
        .born_ns = nanoseconds(native.born),
    };
    *status = (gjc_os_stat){
        .device = makedev(native.device_major, native.device_minor),
        .inode = native.inode,
        .links = native.links,
        .size = native.size,
        .modified_ns = nanoseconds(native.modified),
        .changed_ns = nanoseconds(native.changed),
        .mode = native.mode & 07777U,
        .owner = native.owner,
        .group = native.group,
        .type = S_ISREG(native.mode)   ? GJC_OS_TYPE_FILE
                : S_ISDIR(native.mode) ? GJC_OS_TYPE_DIRECTORY
                : S_ISLNK(native.mode) ? GJC_OS_TYPE_SYMLINK
                                       : GJC_OS_TYPE_SPECIAL,
    };
    return 0;
}

int gjc_os_generation(int fd, uint32_t *generation)
{
    /* The request names a long, which FUSE may fill, but file systems write an int. */
    uint32_t answer[2] = {0};
    int result;
    GJC_OS_CALL(result, "generation", NULL, (int)syscall(SYS_ioctl, fd, KERNEL_GET_GENERATION, answer));
    *generation = answer[0];
    return is_unavailable(result) || result == -EBADF ? -ENOTSUP : result;
}

int gjc_os_overlay_generation(int fd, uint64_t *generation)
{
    struct statfs system = {0};
    struct kernel_handle handle = {.size = sizeof handle.bytes};
    int mount;
    int result;
    GJC_OS_CALL(result, "generation", NULL, fstatfs(fd, &system));
    if (result == 0 && system.f_type != KERNEL_OVERLAYFS)
        return -ENOTSUP;
    if (result == 0)
        GJC_OS_CALL(result, "generation", NULL,
                    (int)syscall(SYS_name_to_handle_at, fd, "", &handle, &mount,
                                 AT_EMPTY_PATH | KERNEL_HANDLE_TO_IDENTIFY));
    if (result < 0)
        return is_unavailable(result) || result == -EOVERFLOW ? -ENOTSUP : result;
    /* Where a layer has no handles, the kernel makes one up from the inode number alone. */
    if (handle.type != KERNEL_OVERLAYFS_HANDLE)
        return -ENOTSUP;
    *generation = UINT64_C(14695981039346656037); /* FNV-1a */
    for (size_t i = 0; i < handle.size; i++)
        *generation = (*generation ^ handle.bytes[i]) * UINT64_C(1099511628211);
    return 0;
}

void gjc_os_unguard_file(int fd)
{
    (void)gjc_os_injected("unguard_file", NULL);
    (void)flock(fd, LOCK_UN);
}

int gjc_os_set_owner(int fd, uint32_t owner, uint32_t group)
{
    GJC_OS_RETURN("set_owner", NULL, fchown(fd, owner, group));
}

int gjc_os_copy_access_list(const char *path, int to)
{
    char *list = gjc_os_realloc(NULL, ATTRIBUTE_MAX);
    if (!list)
        return -ENOMEM;
    int size;
    int result;
    GJC_OS_CALL(size, "get_access_list", path, (int)lgetxattr(path, ACCESS_LIST, NULL, 0));
    if (size > 0)
        GJC_OS_CALL(size, "get_access_list", path, (int)lgetxattr(path, ACCESS_LIST, list, ATTRIBUTE_MAX));
    if (size > 0)
        GJC_OS_CALL(result, "set_access_list", NULL, fsetxattr(to, ACCESS_LIST, list, (size_t)size, 0));
    else if (size == 0 || size == -ENODATA) /* the new file may have got one from its directory */
        GJC_OS_CALL(result, "set_access_list", NULL, fremovexattr(to, ACCESS_LIST));
    else
        result = size;
    gjc_os_free(list);
    return size <= 0 && (result == -ENODATA || result == -ENOTSUP) ? 0 : result;
}
