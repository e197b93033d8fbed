/* Opening and examining files.
 *
 * Darwin cannot refer to a file without opening it. So a socket, a device, a FIFO or a file that we may not
 * read is pinned by a stand-in, which tells what the file was at that moment. APFS never gives its inode
 * number to another file. */
#include "os/posix/open.h"
#include "os/beneath.h"
#include "os/darwin/notes.h"
#include "os/darwin/parent.h"
#include "os/posix/seam.h"
#include "os/posix/stat.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#if GJC_OS_CWD != AT_FDCWD || GJC_OS_PATH_MAX != PATH_MAX
#error "these constants are passed to the system as they are"
#endif

struct opening {
    const char *call; /* this and the next are for the seam */
    const char *path;
    int directory;
    const char *name;
};

static int open_as(struct opening file, int flags, uint32_t mode)
{
    int fd;
    GJC_OS_CALL(fd, file.call, file.path,
                openat(file.directory, file.name, flags | O_CLOEXEC | O_NOCTTY | O_NONBLOCK, (mode_t)mode));
    /* That is the answer for a socket. */
    return fd == -EOPNOTSUPP ? -ENXIO : fd;
}

static bool is_forbidden(int result)
{
    return result == -EACCES || result == -EPERM;
}

static int pin_directory(struct opening file, int flags)
{
    const int fd = open_as(file, flags | O_SEARCH, 0);
    return is_forbidden(fd) ? open_as(file, flags | O_EVTONLY | O_DIRECTORY, 0) : fd;
}

gjc_os_result gjc_darwin_open_parent(gjc_os_handle directory, const char *path)
{
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    while (length > 0 && path[length - 1] != '/')
        length--;
    char parent[GJC_OS_PATH_MAX] = ".";
    if (length >= sizeof parent)
        return -ENAMETOOLONG;
    memcpy(parent, path, length);
    return gjc_os_above_stdio(pin_directory((struct opening){"open", parent, directory, parent}, 0));
}

static gjc_os_origin origin_of(const struct stat *native)
{
    const int64_t born_ns =
        gjc_posix_nanoseconds(native->st_birthtimespec.tv_sec, native->st_birthtimespec.tv_nsec);
    return (gjc_os_origin){.has_birth = born_ns > 0, .born_ns = born_ns};
}

static int pin_file(struct opening file, bool follows)
{
    struct stat native = {0};
    gjc_note note = {.kind = GJC_NOTE_STAND_IN};
    int fd;
    GJC_OS_CALL(fd, "stat", file.path,
                fstatat(file.directory, file.name, &native, follows ? 0 : AT_SYMLINK_NOFOLLOW));
    if (gjc_posix_convert_stat(fd, &native, &note.file.status) < 0)
        return fd;
    note.file.origin = origin_of(&native);
    if (note.file.status.type != GJC_OS_TYPE_SPECIAL) {
        fd = open_as(file, O_EVTONLY | (follows ? 0 : O_SYMLINK), 0);
        if (is_forbidden(fd) && note.file.status.type == GJC_OS_TYPE_DIRECTORY)
            fd = open_as(file, O_SEARCH | (follows ? 0 : O_NOFOLLOW), 0);
        if (!is_forbidden(fd))
            return fd;
    }
    return gjc_note_attach(gjc_darwin_open_parent(file.directory, file.name), note);
}

int gjc_posix_open(const char *call, const char *path, int directory, const char *name, unsigned flags,
                   uint32_t mode)
{
    if (flags & GJC_OS_UNNAMED)
        return -ENOTSUP;
    const struct opening file = {call, path, directory, name};
    int native = flags & GJC_POSIX_NO_SYMLINKS ? O_NOFOLLOW_ANY : flags & GJC_OS_NOFOLLOW ? O_NOFOLLOW : 0;
    if (flags & GJC_OS_PIN)
        return flags & GJC_OS_DIRECTORY ? pin_directory(file, native) : pin_file(file, !native);
    native |= flags & (GJC_OS_WRITE | GJC_OS_CREATE) ? O_RDWR : O_RDONLY;
    native |= flags & GJC_OS_CREATE ? O_CREAT | O_EXCL : 0;
    native |= flags & GJC_OS_DIRECTORY ? O_DIRECTORY : 0;
    return open_as(file, native, mode);
}

int gjc_posix_read_plain_link(int link, char text[GJC_OS_PATH_MAX])
{
    GJC_OS_RETURN("walk_link", NULL, freadlink(link, text, GJC_OS_PATH_MAX));
}

/* Without a symlink or a "..", a relative path cannot leave. The caller walks any other. */
gjc_os_result gjc_os_open_beneath(gjc_os_handle directory, const char *path, bool follows_symlinks)
{
    if (path[0] == '/')
        return GJC_OS_FAILURE(GJC_OS_OUTSIDE);
    for (const char *dots = path; (dots = strstr(dots, "..")) != NULL; dots++)
        if ((dots == path || dots[-1] == '/') && (dots[2] == '\0' || dots[2] == '/'))
            return -ENOTSUP;
    const int fd =
        open_as((struct opening){"open_beneath", path, directory, path}, O_RDONLY | O_NOFOLLOW_ANY, 0);
    return fd == -ELOOP && follows_symlinks ? -ENOTSUP : gjc_os_above_stdio(fd);
}

static int stat_open(const char *call, int fd, gjc_os_stat *status, gjc_os_origin *origin)
{
    const gjc_note *note = gjc_note_of(fd, GJC_NOTE_STAND_IN);
    if (note) {
        *status = note->file.status;
        *origin = note->file.origin;
        return 0;
    }
    struct stat native = {0};
    int result;
    GJC_OS_CALL(result, call, NULL, fstat(fd, &native));
    *origin = origin_of(&native);
    return gjc_posix_convert_stat(gjc_os_never_absent(result), &native, status);
}

gjc_os_result gjc_os_stat_fd(gjc_os_handle fd, gjc_os_stat *status)
{
    return stat_open("stat_fd", fd, status, &(gjc_os_origin){0});
}

gjc_os_result gjc_os_stat_origin(gjc_os_handle fd, gjc_os_stat *status, gjc_os_origin *origin)
{
    return stat_open("stat_origin", fd, status, origin);
}

gjc_os_result gjc_os_identify(gjc_os_handle directory, const char *path, gjc_os_stat *status)
{
    return *path ? gjc_os_stat_link(directory, path, status) : gjc_os_stat_fd(directory, status);
}
