/* Names and open files. A rule that names no source is assumed. */
#include "inside.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/openat2.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <utf8proc.h>

#define DARWIN_PATH_MAX 1024

/* A directory and a path, as Linux is to be given them. */
struct name {
    int directory;
    char path[DARWIN_PATH_MAX + NAME_MAX];
};

static bool are_one_name(const char *first, const char *second)
{
    const utf8proc_option_t options = UTF8PROC_NULLTERM | UTF8PROC_CASEFOLD | UTF8PROC_COMPOSE;
    utf8proc_uint8_t *a = NULL;
    utf8proc_uint8_t *b = NULL;
    const bool is_same = utf8proc_map((const utf8proc_uint8_t *)first, 0, &a, options) >= 0 &&
                         utf8proc_map((const utf8proc_uint8_t *)second, 0, &b, options) >= 0 &&
                         strcmp((char *)a, (char *)b) == 0;
    free(a);
    free(b);
    return is_same;
}

/* Only the last name of a path is respelled, and not in one step with the call. */
static void respell(struct name *name)
{
    char *slash = strrchr(name->path, '/');
    char *last = slash ? slash + 1 : name->path;
    char parent[sizeof name->path];
    (void)snprintf(parent, sizeof parent, "%.*s.", (int)(last - name->path), name->path);
    const int fd = openat(name->directory, parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = fd < 0 ? NULL : fdopendir(fd);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (are_one_name(entry->d_name, last))
            memcpy(last, entry->d_name, strlen(entry->d_name) + 1);
    if (listing)
        closedir(listing);
}

static bool resolve(struct name *name, int directory, const char *path)
{
    if (strlen(path) >= DARWIN_PATH_MAX)
        return !fail(ENAMETOOLONG);
    if (strncmp(path, "/proc/", strlen("/proc/")) == 0 || strncmp(path, "/sys/", strlen("/sys/")) == 0)
        return !fail(ENOENT);
    name->directory = directory == DARWIN_AT_FDCWD ? AT_FDCWD : directory;
    memcpy(name->path, path, strlen(path) + 1);
    if (is_switched("ignores-case") && faccessat(name->directory, path, F_OK, AT_SYMLINK_NOFOLLOW) < 0 &&
        errno == ENOENT)
        respell(name);
    return true;
}

static int open_for_search(const struct name *name, int flags, bool follows)
{
    const struct open_how how = {.flags = (uint64_t)(flags & ~O_NONBLOCK) | O_PATH,
                                 .resolve = RESOLVE_NO_SYMLINKS};
    const int fd = follows ? openat(name->directory, name->path, flags | O_PATH)
                           : (int)syscall(SYS_openat2, name->directory, name->path, &how, sizeof how);
    if (fd < 0 || faccessat(fd, ".", X_OK, AT_EACCESS) == 0)
        return fd;
    close(fd);
    return fail(EACCES);
}

int darwin_openat(int directory, const char *path, int flags, mode_t mode)
{
    struct name name;
    if (!resolve(&name, directory, path))
        return -1;
    int native = flags & (O_ACCMODE | O_CREAT | O_EXCL | O_NONBLOCK | O_CLOEXEC);
    native |= (flags & DARWIN_O_DIRECTORY ? O_DIRECTORY : 0) |
              (flags & (DARWIN_O_NOFOLLOW | O_SYMLINK) ? O_NOFOLLOW : 0);
    if ((flags & O_SEARCH) == O_SEARCH)
        return open_for_search(&name, native, !(flags & O_NOFOLLOW_ANY));
    /* The sticky bit is taken out of the mode, and O_EVTONLY needs the permission to read. */
    const struct open_how how = {.flags = (uint64_t)native, .resolve = RESOLVE_NO_SYMLINKS};
    int fd = flags & O_NOFOLLOW_ANY
                 ? (int)syscall(SYS_openat2, name.directory, name.path, &how, sizeof how)
                 : openat(name.directory, name.path, native | O_NOCTTY, mode & ~(mode_t)S_ISVTX);
    if (fd < 0 && errno == ELOOP && (flags & O_SYMLINK))
        fd = openat(name.directory, name.path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    /* vfs_subr.c: the answer for a socket. */
    return fd < 0 && errno == ENXIO ? fail(DARWIN_EOPNOTSUPP) : fd;
}

static struct timespec time_of(struct statx_timestamp time)
{
    return (struct timespec){time.tv_sec, time.tv_nsec};
}

static int describe(int directory, const char *path, int flags, struct darwin_stat *status)
{
    struct statx found;
    if (statx(directory, path, flags, STATX_BASIC_STATS | STATX_BTIME, &found) < 0)
        return -1;
    *status =
        (struct darwin_stat){.st_dev = (int32_t)makedev(found.stx_dev_major, found.stx_dev_minor),
                             .st_mode = found.stx_mode,
                             .st_nlink = (uint16_t)found.stx_nlink,
                             .st_ino = found.stx_ino,
                             .st_uid = found.stx_uid,
                             .st_gid = found.stx_gid,
                             .st_flags = (found.stx_attributes & STATX_ATTR_IMMUTABLE ? SF_IMMUTABLE : 0U) |
                                         (found.stx_attributes & STATX_ATTR_APPEND ? SF_APPEND : 0U) |
                                         (found.stx_attributes & STATX_ATTR_NODUMP ? UF_NODUMP : 0U),
                             .st_mtimespec = time_of(found.stx_mtime),
                             .st_ctimespec = time_of(found.stx_ctime),
                             .st_birthtimespec = time_of(found.stx_btime),
                             .st_size = (int64_t)found.stx_size};
    return 0;
}

int darwin_fstat(int fd, struct darwin_stat *status)
{
    return fd < 0 ? fail(EBADF) : describe(fd, "", AT_EMPTY_PATH, status);
}

int darwin_fstatat(int directory, const char *path, struct darwin_stat *status, int flags)
{
    struct name name;
    return resolve(&name, directory, path) ? describe(name.directory, name.path, flags, status) : -1;
}

/* chmod.2 keeps the sticky bit on files for root, though no code in the VFS does. */
int darwin_fchmod(int fd, mode_t mode)
{
    if ((mode & S_ISVTX) && is_switched("mark-refused"))
        return fail(EFTYPE);
    return fchmod(fd, is_switched("mark-dropped") ? mode & ~(mode_t)S_ISVTX : mode);
}

int darwin_mkdirat(int directory, const char *path, mode_t mode)
{
    struct name name;
    return resolve(&name, directory, path) ? mkdirat(name.directory, name.path, mode) : -1;
}

int darwin_unlinkat(int directory, const char *path, int flags)
{
    struct name name;
    const int result = resolve(&name, directory, path) ? unlinkat(name.directory, name.path, flags) : -1;
    return result < 0 && errno == EISDIR ? fail(EPERM) : result;
}

int darwin_linkat(int from_directory, const char *from, int to_directory, const char *to, int flags)
{
    struct name a;
    struct name b;
    return resolve(&a, from_directory, from) && resolve(&b, to_directory, to)
               ? linkat(a.directory, a.path, b.directory, b.path, flags)
               : -1;
}

int renameatx_np(int from_directory, const char *from, int to_directory, const char *to, unsigned flags)
{
    struct name a;
    struct name b;
    if (!resolve(&a, from_directory, from) || !resolve(&b, to_directory, to))
        return -1;
    if (flags == RENAME_SWAP && is_switched("no-swap"))
        return fail(ENOTSUP);
    if (is_switched("rename-flags-ignored"))
        flags = 0;
    return renameat2(a.directory, a.path, b.directory, b.path,
                     flags == RENAME_SWAP   ? RENAME_EXCHANGE
                     : flags == RENAME_EXCL ? RENAME_NOREPLACE
                                            : 0);
}

ssize_t darwin_readlinkat(int directory, const char *path, char *target, size_t size)
{
    struct name name;
    return !*path                            ? fail(ENOENT)
           : resolve(&name, directory, path) ? readlinkat(name.directory, name.path, target, size)
                                             : -1;
}

ssize_t freadlink(int fd, char *target, size_t size)
{
    return readlinkat(fd, "", target, size);
}

char *darwin_realpath(const char *path, char *resolved)
{
    char whole[PATH_MAX];
    if (!realpath(path, whole))
        return NULL;
    errno = ENAMETOOLONG;
    return strlen(whole) < DARWIN_PATH_MAX ? memcpy(resolved, whole, strlen(whole) + 1) : NULL;
}

/* kern_descrip.c asks for no access mode. It is assumed that the file system asks for none either. */
static int sync_fully(int fd)
{
    if (is_switched("no-full-sync"))
        return fail(ENOTSUP);
    if (fcntl(fd, F_GETFL) & O_PATH)
        sync();
    return fcntl(fd, F_GETFL) & O_PATH ? 0 : fsync(fd);
}

int darwin_fcntl(int fd, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    char link[FD_PATH_SIZE];
    switch (command) {
    case F_OFD_SETLK:
    case F_OFD_GETLK:
        return control_lock(fd, command, argument);
    case F_FULLFSYNC:
        return sync_fully(fd);
    case F_NOCACHE:
        return fcntl(fd, F_GETFD) < 0 ? -1 : 0;
    case F_GETPATH:
        return darwin_realpath(path_of_fd(fd, link), argument) ? 0 : -1;
    case F_DUPFD:
    case F_DUPFD_CLOEXEC:
        return note_copy(fd, fcntl(fd, command, argument));
    case F_GETFD:
    case F_SETFD:
    case F_GETFL:
    case F_SETFL:
        return fcntl(fd, command, argument);
    default:
        return fail(EINVAL);
    }
}
