#include "os/posix/lookup.h"

#include "os/posix/open.h"
#include "os/posix/seam.h"
#include "os/posix/stat.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* A lookup by descriptors, one name at a time. */
struct walk {
    int start;
    int directory; /* where it has got to; ours to close unless it is `start` */
    char *rest;    /* what is left of the path, at the end of `text` */
    size_t links;
    uint32_t authors[GJC_OS_SYMLINKS_MAX]; /* of the symlinks so far */
    char text[2 * GJC_OS_PATH_MAX];
};

static int pin(int directory, const char *name, unsigned flags)
{
    return gjc_os_above_stdio(gjc_posix_open("walk", name, directory, name, GJC_OS_PIN | flags, 0));
}

static int examine(int fd, gjc_os_stat *status)
{
    struct stat native = {0};
    int result;
    GJC_OS_CALL(result, "walk_stat", NULL,
                fd == AT_FDCWD ? fstatat(fd, ".", &native, 0) : fstat(fd, &native));
    return gjc_posix_convert_stat(result, &native, status);
}

/* Takes a descriptor or a failure. */
static int enter(struct walk *walk, int next)
{
    if (next < 0)
        return next;
    if (walk->directory != walk->start)
        gjc_os_close(walk->directory);
    walk->directory = next;
    return 0;
}

/* The owner and the text come from one descriptor, so they are those of one symlink. */
static int follow(struct walk *walk, const char *name, int link)
{
    gjc_os_stat status;
    gjc_os_stat directory;
    int result = link < 0 ? link : examine(link, &status);
    if (result < 0 || (result = examine(walk->directory, &directory)) < 0)
        return result;
    if (status.type == GJC_OS_TYPE_DIRECTORY) /* it has just become one */
        return enter(walk, pin(link, ".", GJC_OS_DIRECTORY));
    if (status.type != GJC_OS_TYPE_SYMLINK)
        return -ENOTDIR;
    if (walk->links == GJC_OS_SYMLINKS_MAX)
        return -ELOOP;
    walk->authors[walk->links++] = gjc_os_symlink_author(&status, &directory);

    /* The kernel has rules of its own, such as against another user's symlink in /tmp. */
    struct stat native = {0};
    gjc_os_stat target;
    GJC_OS_CALL(result, "walk_stat", name, fstatat(walk->directory, name, &native, 0));
    if ((result = gjc_posix_convert_stat(result, &native, &target)) < 0)
        return result;
    if (name - walk->text < GJC_OS_PATH_MAX)
        return -ENAMETOOLONG;
    const int length = gjc_posix_read_plain_link(link, walk->text);
    /* The kernel's links to the caller's own process are no other user's, whoever seems to own them. */
    if (length == -ENOTSUP && (strcmp(name, "self") == 0 || strcmp(name, "thread-self") == 0))
        walk->authors[walk->links - 1] = GJC_ROOT_USER;
    if (length == -ENOTSUP)
        return enter(walk, pin(walk->directory, name, GJC_OS_DIRECTORY));
    if (length <= 0 || length == GJC_OS_PATH_MAX)
        return length < 0 ? length : length == 0 ? -ENOENT : -ENAMETOOLONG;
    *--walk->rest = '/';
    walk->rest = memmove(walk->rest - length, walk->text, (size_t)length);
    return 0;
}

static int step(struct walk *walk)
{
    char *name = walk->rest;
    const size_t length = strcspn(name, "/");
    walk->rest += length + strspn(name + length, "/");
    if (length == 0)
        return enter(walk, pin(AT_FDCWD, "/", GJC_OS_DIRECTORY));
    name[length] = '\0';
    const int next = pin(walk->directory, name, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW);
    if (next != -ENOTDIR && next != -ELOOP)
        return enter(walk, next);
    const int link = pin(walk->directory, name, GJC_OS_NOFOLLOW);
    const int result = follow(walk, name, link);
    gjc_os_close(link);
    return result;
}

/* Gives 0 if the directory or one above it is the user's, or else a failure. */
static int require_reach(int directory, uint32_t user)
{
    gjc_os_stat status;
    int above = -1;
    int result = examine(directory, &status);
    while (result == 0 && status.owner != user) {
        const gjc_os_stat below = status;
        const int next = pin(above < 0 ? directory : above, "..", GJC_OS_DIRECTORY);
        gjc_os_close(above);
        above = next;
        result = next < 0 ? next : examine(next, &status);
        if (result == 0 && gjc_os_same_file(&status, &below))
            result = GJC_OS_FAILURE(GJC_OS_UNTRUSTED);
    }
    gjc_os_close(above);
    return result;
}

/* Not inlined, so that only a path with a symlink needs this much stack. */
__attribute__((noinline)) static int open_by_walking(const char *call, int directory, const char *path,
                                                     unsigned flags)
{
    const size_t size = strlen(path) + 1;
    if (size == 1 || size > GJC_OS_PATH_MAX)
        return size == 1 ? -ENOENT : -ENAMETOOLONG;
    struct walk walk;
    walk.start = walk.directory = directory;
    walk.links = 0;
    walk.rest = memcpy(walk.text + sizeof walk.text - size, path, size);
    int result = 0;
    while (result == 0 && *walk.rest)
        result = step(&walk);
    for (size_t i = 0; result == 0 && i < walk.links; i++)
        if (walk.authors[i] != GJC_ROOT_USER)
            result = require_reach(walk.directory, walk.authors[i]);
    if (result == 0 && (flags & GJC_OS_PIN) && walk.directory != directory)
        return walk.directory;
    if (result == 0)
        result = gjc_posix_open(call, path, walk.directory, ".", flags, 0);
    if (walk.directory != directory)
        gjc_os_close(walk.directory);
    return gjc_os_above_stdio(result);
}

int gjc_posix_open_directory_as_root(const char *call, int directory, const char *path, unsigned flags)
{
    flags |= GJC_OS_DIRECTORY;
    const int fd = gjc_posix_open(call, path, directory, path, flags | GJC_POSIX_NO_SYMLINKS, 0);
    return fd == -ELOOP || fd == -ENOTSUP ? open_by_walking(call, directory, path, flags)
                                          : gjc_os_above_stdio(fd);
}

/* The length of what comes before the last name. */
static size_t parent_length(const char *path)
{
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    while (length > 0 && path[length - 1] != '/')
        length--;
    return length;
}

gjc_posix_place gjc_posix_reach_as_root(int directory, const char *path)
{
    const size_t length = parent_length(path);
    /* The kernel refuses a path that is too long, and could not tell from its halves. */
    if (length == 0 || strlen(path) >= GJC_OS_PATH_MAX)
        return (gjc_posix_place){.directory = directory, .name = path, .path = path};
    char parent[GJC_OS_PATH_MAX];
    memcpy(parent, path, length);
    parent[length] = '\0';
    const int fd = gjc_posix_open_directory_as_root("open_parent", directory, parent, GJC_OS_PIN);
    return (gjc_posix_place){fd < 0 ? fd : 0, fd, path + length, path, true};
}

gjc_posix_place gjc_posix_reach(int directory, const char *path)
{
    return strchr(path, '/') && geteuid() == GJC_ROOT_USER
               ? gjc_posix_reach_as_root(directory, path)
               : (gjc_posix_place){.directory = directory, .name = path, .path = path};
}

void gjc_posix_place_close(const gjc_posix_place *place)
{
    if (place->owns_directory)
        gjc_os_close(place->directory);
}
