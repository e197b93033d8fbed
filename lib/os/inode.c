#include "os/inode.h"

#include "os/fnv.h"
#include "os/memory.h"
#include "os/seam.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/xattr.h>
#include <unistd.h>

struct kernel_handle {
    uint32_t size;
    int32_t type;
    uint8_t bytes[128];
};

enum {
    KERNEL_OVERLAYFS = 0x794c7630,
    KERNEL_OVERLAYFS_HANDLE = 0xf8,
    KERNEL_HANDLE_TO_IDENTIFY = 0x200,
};

#define KERNEL_GET_GENERATION _IOR('v', 1, long)
#define ACCESS_LIST "system.posix_acl_access"
#define ATTRIBUTE_MAX 65536

int gjc_os_generation(int fd, uint32_t *generation)
{
    /* The request names a long, which FUSE may fill, but file systems write an int. */
    uint32_t answer[2] = {0};
    int result;
    GJC_OS_CALL(result, "generation", NULL, (int)syscall(SYS_ioctl, fd, KERNEL_GET_GENERATION, answer));
    *generation = answer[0];
    return gjc_os_is_unavailable(result) || result == -EBADF ? -ENOTSUP : gjc_os_never_absent(result);
}

int gjc_os_overlay_generation(int fd, uint64_t *generation)
{
    struct kernel_handle handle = {.size = sizeof handle.bytes};
    int mount;
    uint32_t kind;
    int result = gjc_os_file_system_kind("generation", fd, &kind);
    if (result == 0 && kind != KERNEL_OVERLAYFS)
        return -ENOTSUP;
    if (result == 0)
        GJC_OS_CALL(result, "generation", NULL,
                    (int)syscall(SYS_name_to_handle_at, fd, "", &handle, &mount,
                                 AT_EMPTY_PATH | KERNEL_HANDLE_TO_IDENTIFY));
    if (result < 0)
        return gjc_os_is_unavailable(result) || result == -EOVERFLOW ? -ENOTSUP : result;
    /* Where a layer has no handles, the kernel makes one up from the inode number alone. */
    if (handle.type != KERNEL_OVERLAYFS_HANDLE)
        return -ENOTSUP;
    *generation = gjc_fnv(GJC_FNV_START, handle.bytes, handle.size);
    return 0;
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
