#include "os/fs.h"

#include "os/linux/statx.h"
#include "os/posix/lookup.h"
#include "os/posix/seam.h"
#include "os/posix/stat.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#if GJC_OS_CWD != AT_FDCWD || GJC_OS_PATH_MAX != PATH_MAX
#error "these constants are passed to the system as they are"
#endif

/* musl before 1.2.6 has neither renameat2() nor its flags. */
enum {
    KERNEL_RENAME_NOREPLACE = 1,
    KERNEL_RENAME_EXCHANGE = 2,
};

#define FALSE_COLLISIONS_MAX 4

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

enum {
    KERNEL_STATX_FORCE_SYNC = 0x2000,
    KERNEL_STATX_BASIC = 0x7ff,
    KERNEL_STATX_TIMES = 0xe0,
    KERNEL_STATX_BIRTH = 0x800,
    KERNEL_STATX_MOUNT_ROOT = 0x2000,
};

gjc_os_result gjc_os_stat_fd(gjc_os_handle fd, gjc_os_stat *status)
{
    struct stat native = {0};
    int result;
    GJC_OS_CALL(result, "stat_fd", NULL, fstat(fd, &native));
    return gjc_posix_convert_stat(gjc_os_never_absent(result), &native, status);
}

static int stat_fields(const char *call, int directory, const char *path, int flags, unsigned fields,
                       gjc_os_stat *status, gjc_os_origin *origin)
{
    struct kernel_statx native = {0};
    int result;
    GJC_OS_CALL(result, call, *path ? path : NULL,
                (int)syscall(SYS_statx, directory, path, flags, fields, &native));
    *origin = (gjc_os_origin){0};
    if (result < 0)
        return result;
    *origin = (gjc_os_origin){
        .has_birth = native.mask & KERNEL_STATX_BIRTH,
        .tells_mount_root = native.known_attributes & KERNEL_STATX_MOUNT_ROOT,
        .is_mount_root = native.attributes & KERNEL_STATX_MOUNT_ROOT,
        .born_ns = gjc_posix_nanoseconds(native.born.seconds, native.born.nanoseconds),
    };
    *status = (gjc_os_stat){
        .device = makedev(native.device_major, native.device_minor),
        .inode = native.inode,
        .links = native.links,
        .size = native.size,
        .modified_ns = gjc_posix_nanoseconds(native.modified.seconds, native.modified.nanoseconds),
        .changed_ns = gjc_posix_nanoseconds(native.changed.seconds, native.changed.nanoseconds),
        .mode = native.mode & 07777U,
        .owner = native.owner,
        .group = native.group,
        .type = gjc_posix_type_of(native.mode),
    };
    return 0;
}

static int stat_extended(const char *call, int directory, const char *path, int flags, gjc_os_stat *status,
                         gjc_os_origin *origin)
{
    return stat_fields(call, directory, path, flags | KERNEL_STATX_FORCE_SYNC,
                       KERNEL_STATX_BASIC | KERNEL_STATX_BIRTH, status, origin);
}

gjc_os_result gjc_os_stat_origin(gjc_os_handle fd, gjc_os_stat *status, gjc_os_origin *origin)
{
    const int result = stat_extended("stat_origin", fd, "", AT_EMPTY_PATH, status, origin);
    return gjc_os_is_unavailable(result) ? gjc_os_stat_fd(fd, status) : gjc_os_never_absent(result);
}

gjc_os_result gjc_os_stat_at_server(const char *call, gjc_os_handle directory, const char *path, int flags,
                                    gjc_os_stat *status)
{
    const int result = stat_extended(call, directory, path, flags, status, &(gjc_os_origin){0});
    if (!gjc_os_is_unavailable(result))
        return result;
    return flags & AT_SYMLINK_NOFOLLOW ? gjc_os_stat_link(directory, path, status)
                                       : gjc_os_stat_path(directory, path, status);
}

/* Since Linux 6.13, a change after the times were read gets a finer time, and so must be journalled. */
gjc_os_result gjc_os_identify(gjc_os_handle directory, const char *path, gjc_os_stat *status)
{
    const int flags = *path ? AT_SYMLINK_NOFOLLOW : AT_EMPTY_PATH;
    const int result = stat_fields(*path ? "stat" : "stat_fd", directory, path, flags,
                                   KERNEL_STATX_BASIC & ~KERNEL_STATX_TIMES, status, &(gjc_os_origin){0});
    if (gjc_os_is_unavailable(result))
        return *path ? gjc_os_stat_link(directory, path, status) : gjc_os_stat_fd(directory, status);
    return *path ? result : gjc_os_never_absent(result);
}

bool gjc_os_are_on_different_mounts(gjc_os_handle first, gjc_os_handle second)
{
    /* Linux never renames ".", but first it refuses a rename between mounts. */
    int result;
    GJC_OS_CALL(result, "compare_mounts", NULL, renameat(first, ".", second, "."));
    return result == -EXDEV;
}

bool gjc_os_forbids_moves_across(const char *directory)
{
    /* Linux never links a directory, but first Landlock refuses a link into another directory. */
    const int fd = gjc_os_open(GJC_OS_CWD, directory, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
    int result = fd;
    if (fd >= 0)
        GJC_OS_CALL(result, "probe_move", directory, linkat(fd, ".", fd, ".gjc-probe", 0));
    gjc_os_close(fd);
    return result == -EXDEV;
}

gjc_os_result gjc_os_sync_unreadable_directory(gjc_os_handle directory, const char *path)
{
    /* Any open file will do to name the file system, and this one leaves nothing behind. */
    const int fd = gjc_os_open(directory, path, GJC_OS_UNNAMED, 0600);
    if (fd < 0 && fd != -ENOTSUP)
        return fd;
    int result;
    GJC_OS_CALL(result, "sync_file_system", NULL, fd < 0 ? (sync(), 0) : syncfs(fd));
    gjc_os_close(fd);
    return result;
}

gjc_os_result gjc_os_unlink(gjc_os_handle directory, const char *path)
{
    GJC_POSIX_PLACE place = gjc_posix_reach(directory, path);
    if (place.failure < 0)
        return place.failure;
    GJC_OS_RETURN("unlink", path, unlinkat(place.directory, place.name, 0));
}

static int rename_with_flags(const char *call, const gjc_posix_place *from, const gjc_posix_place *to,
                             unsigned flags)
{
    GJC_OS_RETURN(call, to->path,
                  syscall(SYS_renameat2, from->directory, from->name, to->directory, to->name, flags));
}

/* The kernel rejects these flags with EINVAL before it looks at anything else. */
static bool is_renameat2_filtered(void)
{
    const unsigned both = KERNEL_RENAME_NOREPLACE | KERNEL_RENAME_EXCHANGE;
    const gjc_posix_place nowhere = {.directory = -1, .name = "", .path = ""};
    return rename_with_flags("probe_rename", &nowhere, &nowhere, both) == -EPERM;
}

/* gVisor's overlay takes a deleted name for an existing one, every time. Elsewhere a name that is absent
 * after EEXIST has just been removed, and another try succeeds. */
static int rename_no_replace(const gjc_posix_place *from, const gjc_posix_place *to)
{
    for (int attempt = 0; attempt < FALSE_COLLISIONS_MAX; attempt++) {
        int result = rename_with_flags("rename_no_replace", from, to, KERNEL_RENAME_NOREPLACE);
        if (result != -EEXIST)
            return result;
        GJC_OS_CALL(result, "confirm_name", to->path,
                    fstatat(to->directory, to->name, &(struct stat){0}, AT_SYMLINK_NOFOLLOW));
        if (result != -ENOENT)
            return -EEXIST;
    }
    return -ENOTSUP;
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

    const int result = how == GJC_OS_EXCHANGE
                           ? rename_with_flags("rename_exchange", &source, &target, KERNEL_RENAME_EXCHANGE)
                           : rename_no_replace(&source, &target);
    /* EINVAL also answers a directory moved into itself, which every fallback refuses again. */
    const bool is_missing =
        result == -EINVAL || result == -ENOSYS || (result == -EPERM && is_renameat2_filtered());
    return is_missing ? -ENOTSUP : result;
}

gjc_os_result gjc_os_link_unnamed(gjc_os_handle fd, gjc_os_handle directory, const char *path)
{
    GJC_POSIX_PLACE place = gjc_posix_reach(directory, path);
    if (place.failure < 0)
        return place.failure;
    int result;
    GJC_OS_CALL(result, "link_unnamed", path, linkat(fd, "", place.directory, place.name, AT_EMPTY_PATH));
    if (result == -ENOENT) {
        /* Before Linux 6.10 the direct way needs a capability. */
        char through_proc[48];
        snprintf(through_proc, sizeof through_proc, "/proc/thread-self/fd/%d", fd);
        GJC_OS_CALL(result, "link_unnamed_by_proc", path,
                    linkat(AT_FDCWD, through_proc, place.directory, place.name, AT_SYMLINK_FOLLOW));
    }
    return gjc_posix_link_result(result);
}

gjc_os_result gjc_os_read_link(gjc_os_handle directory, const char *path, char target[GJC_OS_PATH_MAX])
{
    int length;
    GJC_OS_CALL(length, "read_link", path, (int)readlinkat(directory, path, target, GJC_OS_PATH_MAX));
    if (length >= GJC_OS_PATH_MAX)
        return -ENAMETOOLONG;
    if (length >= 0)
        target[length] = '\0';
    return *path ? length : gjc_os_never_absent(length);
}

static gjc_os_result real_path_through_proc(const char *path, char resolved[GJC_OS_PATH_MAX])
{
    const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN, 0);
    if (fd < 0)
        return fd;
    char link[64];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", fd);
    gjc_os_stat opened;
    gjc_os_stat named;
    const int length = gjc_os_read_link(GJC_OS_CWD, link, resolved);
    /* The text is no path if the file has been deleted, or is outside our root. */
    const bool leads_there = length > 0 && gjc_os_stat_fd(fd, &opened) == 0 &&
                             gjc_os_stat_link(GJC_OS_CWD, resolved, &named) == 0 &&
                             gjc_os_same_file(&opened, &named);
    gjc_os_close(fd);
    return leads_there ? length : -EPERM;
}

gjc_os_result gjc_os_real_path(const char *path, char resolved[GJC_OS_PATH_MAX])
{
    int length;
    GJC_OS_CALL(length, "real_path", path, realpath(path, resolved) ? (int)strlen(resolved) : -1);
    /* For a final slash or a "..", glibc calls faccessat2(2), which old seccomp profiles refuse. */
    if (length == -EPERM)
        return real_path_through_proc(path, resolved);
    /* musl keeps a leading "//", which means "/". */
    if (length > 1 && resolved[1] == '/')
        memmove(resolved, resolved + 1, (size_t)length--);
    return length;
}
