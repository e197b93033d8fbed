#include "os/beneath.h"

#include "os/posix/seam.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* From openat2(2), which came with Linux 5.6. */
struct kernel_open_how {
    uint64_t flags;
    uint64_t mode;
    uint64_t resolve;
};

enum {
    KERNEL_RESOLVE_NO_MAGICLINKS = 0x02,
    KERNEL_RESOLVE_NO_SYMLINKS = 0x04,
    KERNEL_RESOLVE_BENEATH = 0x08,
};

/* Headers older than the call lack its number. -1 is no call's, and gives ENOSYS. */
#ifndef SYS_openat2
#define SYS_openat2 (-1)
#endif

gjc_os_result gjc_os_open_beneath(gjc_os_handle directory, const char *path, bool follows_symlinks)
{
    const struct kernel_open_how how = {
        .flags = O_CLOEXEC | O_NOCTTY | O_NONBLOCK | O_LARGEFILE, /* and O_RDONLY, which is 0 */
        .resolve = KERNEL_RESOLVE_BENEATH |
                   (follows_symlinks ? KERNEL_RESOLVE_NO_MAGICLINKS : KERNEL_RESOLVE_NO_SYMLINKS),
    };
    int fd;
    GJC_OS_CALL(fd, "open_beneath", path, (int)syscall(SYS_openat2, directory, path, &how, sizeof how));
    if (fd == -EXDEV)
        return GJC_OS_FAILURE(GJC_OS_OUTSIDE);
    /* EPERM is a seccomp filter's answer. EAGAIN means that a rename anywhere raced with a "..". */
    return fd == -ENOSYS || fd == -EPERM || fd == -EAGAIN ? -ENOTSUP : gjc_os_above_stdio(fd);
}
