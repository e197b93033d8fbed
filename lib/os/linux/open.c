#include "os/posix/open.h"

#include "os/beneath.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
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

#define ALWAYS (O_CLOEXEC | O_NOCTTY | O_NONBLOCK)
#define KERNEL_PROCFS 0x9fa0

/* Headers older than the call lack its number. -1 is no call's, and gives ENOSYS. */
#ifndef SYS_openat2
#define SYS_openat2 (-1)
#endif

static int open_resolving(const char *call, const char *path, int directory, const char *name, int flags,
                          uint64_t resolve)
{
    /* Unlike openat(), this rejects the flags that O_PATH makes pointless. */
    const struct kernel_open_how how = {
        .flags = (unsigned)(flags & O_PATH ? flags & ~(O_NOCTTY | O_NONBLOCK) : flags | O_LARGEFILE),
        .resolve = resolve,
    };
    int fd;
    GJC_OS_CALL(fd, call, path, (int)syscall(SYS_openat2, directory, name, &how, sizeof how));
    /* EPERM is a seccomp filter's answer. EAGAIN means that a rename anywhere raced with a "..". */
    return fd == -ENOSYS || fd == -EPERM || fd == -EAGAIN ? -ENOTSUP : fd;
}

int gjc_posix_open(const char *call, const char *path, int directory, const char *name, unsigned flags,
                   uint32_t mode)
{
    int native = ALWAYS;
    native |= flags & (GJC_OS_WRITE | GJC_OS_CREATE | GJC_OS_UNNAMED) ? O_RDWR : O_RDONLY;
    native |= flags & GJC_OS_CREATE ? O_CREAT | O_EXCL : 0;
    native |= flags & GJC_OS_UNNAMED ? O_TMPFILE : 0;
    native |= flags & GJC_OS_DIRECTORY ? O_DIRECTORY : 0;
    native |= flags & GJC_OS_NOFOLLOW ? O_NOFOLLOW : 0;
    native |= flags & GJC_OS_PIN ? O_PATH : 0;
    if (flags & GJC_POSIX_NO_SYMLINKS)
        return open_resolving(call, path, directory, name, native, KERNEL_RESOLVE_NO_SYMLINKS);

    int fd;
    const int optional = flags & GJC_OS_NO_ACCESS_TIME ? O_NOATIME : 0;
    GJC_OS_CALL(fd, call, path, openat(directory, name, native | optional, (mode_t)mode));
    if (fd == -EPERM && optional)
        GJC_OS_CALL(fd, call, path, openat(directory, name, native, (mode_t)mode));
    return fd;
}

gjc_os_result gjc_os_open_beneath(gjc_os_handle directory, const char *path, bool follows_symlinks)
{
    const int fd = open_resolving("open_beneath", path, directory, path, ALWAYS | O_RDONLY,
                                  KERNEL_RESOLVE_BENEATH | (follows_symlinks ? KERNEL_RESOLVE_NO_MAGICLINKS
                                                                             : KERNEL_RESOLVE_NO_SYMLINKS));
    return fd == -EXDEV ? GJC_OS_FAILURE(GJC_OS_OUTSIDE) : gjc_os_above_stdio(fd);
}

/* Links such as /proc/PID/root lead to an open file, whatever their text. */
int gjc_posix_read_plain_link(int link, char text[GJC_OS_PATH_MAX])
{
    struct statfs volume = {0};
    int result;
    GJC_OS_CALL(result, "walk_stat", NULL, fstatfs(link, &volume));
    if (result == 0 && volume.f_type == KERNEL_PROCFS)
        return -ENOTSUP;
    if (result < 0 && !gjc_os_is_unavailable(result))
        return result;
    GJC_OS_RETURN("walk_link", NULL, readlinkat(link, "", text, GJC_OS_PATH_MAX));
}
