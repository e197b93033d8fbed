#include "os/inode.h"

#include "os/fnv.h"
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
#define KERNEL_GET_FLAGS _IOR('f', 1, long)
#define KERNEL_SET_FLAGS _IOW('f', 2, long)

/* These requests name a long, which FUSE may use in full, but file systems read and write an int. */
static int exchange_int(const char *call, int fd, unsigned long request, uint32_t *value)
{
    uint32_t room[2] = {*value, 0};
    int result;
    GJC_OS_CALL(result, call, NULL, (int)syscall(SYS_ioctl, fd, request, room));
    *value = room[0];
    return result;
}

gjc_os_result gjc_os_inode_flags(gjc_os_handle fd, uint32_t *flags)
{
    *flags = 0;
    return exchange_int("inode_flags", fd, KERNEL_GET_FLAGS, flags);
}

gjc_os_result gjc_os_set_inode_flags(gjc_os_handle fd, uint32_t flags)
{
    return exchange_int("set_inode_flags", fd, KERNEL_SET_FLAGS, &flags);
}

gjc_os_result gjc_os_generation(gjc_os_handle fd, uint32_t *generation)
{
    *generation = 0;
    const int result = exchange_int("generation", fd, KERNEL_GET_GENERATION, generation);
    return gjc_os_is_unavailable(result) || result == -EBADF ? -ENOTSUP : gjc_os_never_absent(result);
}

gjc_os_result gjc_os_overlay_generation(gjc_os_handle fd, uint64_t *generation)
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

gjc_os_result gjc_os_set_owner(gjc_os_handle fd, uint32_t owner, uint32_t group)
{
    GJC_OS_RETURN("set_owner", NULL, fchown(fd, owner, group));
}

gjc_os_result gjc_os_list_attributes(const char *path, char *names)
{
    GJC_OS_RETURN("list_attributes", path, llistxattr(path, names, names ? GJC_OS_ATTRIBUTE_MAX : 0));
}

gjc_os_result gjc_os_get_attribute(const char *path, const char *name, char value[GJC_OS_ATTRIBUTE_MAX])
{
    GJC_OS_RETURN("get_attribute", path, lgetxattr(path, name, value, GJC_OS_ATTRIBUTE_MAX));
}

gjc_os_result gjc_os_set_attribute(gjc_os_handle fd, const char *name, const char *value, size_t size)
{
    GJC_OS_RETURN("set_attribute", NULL, fsetxattr(fd, name, value, size, 0));
}

gjc_os_result gjc_os_remove_attribute(gjc_os_handle fd, const char *name)
{
    GJC_OS_RETURN("remove_attribute", NULL, fremovexattr(fd, name));
}
