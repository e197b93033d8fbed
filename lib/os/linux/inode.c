#include "os/inode.h"

#include "os/fnv.h"
#include "os/linux/mount.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

struct kernel_handle {
    uint32_t size;
    int32_t type;
    uint8_t bytes[128];
};

enum {
    KERNEL_OVERLAYFS_HANDLE = 0xf8,
    KERNEL_HANDLE_TO_IDENTIFY = 0x200,
};

#define KERNEL_GET_GENERATION _IOR('v', 1, long)
#define KERNEL_GET_FLAGS _IOR('f', 1, long)
#define KERNEL_SET_FLAGS _IOW('f', 2, long)

/* The flags s, u, c, S, d, A, m and C of chattr(1). They forbid nothing, and any owner may set them. */
#define PREFERENCES 0x008004cfU

/* These requests name a long, which FUSE may use in full, but file systems read and write an int. */
static int exchange_int(const char *call, int fd, unsigned long request, uint32_t *value)
{
    uint32_t room[2] = {*value, 0};
    int result;
    GJC_OS_CALL(result, call, NULL, (int)syscall(SYS_ioctl, fd, request, room));
    *value = room[0];
    return result;
}

void gjc_os_copy_inode_flags(gjc_os_handle directory, const char *old_name, gjc_os_handle fd)
{
    uint32_t wanted = 0;
    uint32_t flags = 0;
    const int old = gjc_os_open(directory, old_name, GJC_OS_NOFOLLOW, 0);
    if (old >= 0 && exchange_int("inode_flags", old, KERNEL_GET_FLAGS, &wanted) == 0 &&
        (wanted & PREFERENCES) && exchange_int("inode_flags", fd, KERNEL_GET_FLAGS, &flags) == 0) {
        flags |= wanted & PREFERENCES;
        (void)exchange_int("set_inode_flags", fd, KERNEL_SET_FLAGS, &flags);
    }
    gjc_os_close(old);
}

/* overlayfs hides the generation. From Linux 6.6 it gives a file handle that contains it and survives a
 * copy-up. */
static int overlay_generation(int fd, uint64_t *generation)
{
    struct kernel_handle handle = {.size = sizeof handle.bytes};
    int mount;
    uint32_t kind;
    int result = gjc_os_file_system_kind("generation", fd, &kind);
    if (result == 0 && kind != GJC_OS_OVERLAYFS)
        return 0;
    if (result == 0)
        GJC_OS_CALL(result, "generation", NULL,
                    (int)syscall(SYS_name_to_handle_at, fd, "", &handle, &mount,
                                 AT_EMPTY_PATH | KERNEL_HANDLE_TO_IDENTIFY));
    if (result < 0)
        return gjc_os_is_unavailable(result) || result == -EOVERFLOW ? 0 : result;
    /* Where a layer has no handles, the kernel makes one up from the inode number alone. */
    if (handle.type != KERNEL_OVERLAYFS_HANDLE)
        return 0;
    *generation = gjc_fnv(GJC_FNV_START, handle.bytes, handle.size);
    return 1;
}

gjc_os_result gjc_os_get_generation(gjc_os_handle fd, enum gjc_os_type type, gjc_os_generation *generation)
{
    *generation = (gjc_os_generation){0};
    if (type == GJC_OS_TYPE_FILE || type == GJC_OS_TYPE_DIRECTORY) {
        uint32_t number = 0;
        const int result = exchange_int("generation", fd, KERNEL_GET_GENERATION, &number);
        generation->number = number;
        /* EBADF means that the file is only pinned. */
        if (!gjc_os_is_unavailable(result) && result != -EBADF)
            return result < 0 ? gjc_os_never_absent(result) : 1;
    }
    const int found = type == GJC_OS_TYPE_DIRECTORY ? 0 : overlay_generation(fd, &generation->number);
    generation->replaces_birth = found > 0;
    return found;
}
