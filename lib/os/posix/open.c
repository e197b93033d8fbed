#include "os/posix/open.h"

#include "os/posix/lookup.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A user may have given someone else's file a second name in that user's directory, for root to write. */
static int check_hard_links(const gjc_posix_place *place, int fd)
{
    struct stat directory = {0};
    struct stat opened = {0};
    struct stat named = {0};
    int result;
    GJC_OS_CALL(result, "check_links", NULL, fstatat(place->directory, ".", &directory, 0));
    if (result < 0 || directory.st_uid == GJC_ROOT_USER)
        return result;
    GJC_OS_CALL(result, "check_links", NULL, fstat(fd, &opened));
    if (result < 0 || opened.st_uid == directory.st_uid)
        return gjc_os_never_absent(result);
    /* The second name may have been removed since the open, so the only one must be ours. */
    GJC_OS_CALL(result, "check_links", NULL,
                fstatat(place->directory, place->name, &named, AT_SYMLINK_NOFOLLOW));
    if (result == 0 && (named.st_dev != opened.st_dev || named.st_ino != opened.st_ino))
        return -ESTALE;
    const bool has_other_name = result == 0 && (opened.st_nlink > 1 || named.st_nlink > 1);
    return has_other_name ? GJC_OS_FAILURE(GJC_OS_DENIED) - EMLINK : result;
}

static int open_at(const char *call, const gjc_posix_place *place, unsigned flags, uint32_t mode)
{
    const int fd = gjc_posix_open(call, place->path, place->directory, place->name, flags, mode);
    const int moved = gjc_os_above_stdio(fd);
    if (fd >= 0 && moved < 0 && (flags & GJC_OS_CREATE)) {
        int ignored;
        GJC_OS_CALL(ignored, "unlink", place->path, unlinkat(place->directory, place->name, 0));
    }
    return moved;
}

static int open_as_root(const char *call, int directory, const char *path, unsigned flags, uint32_t mode)
{
    if (!(flags & (GJC_OS_CREATE | GJC_OS_NOFOLLOW)))
        return gjc_posix_open_directory_as_root(call, directory, path, flags);
    GJC_POSIX_PLACE place = gjc_posix_reach_as_root(directory, path);
    const int fd = place.failure < 0 ? place.failure : open_at(call, &place, flags, mode);
    if (fd < 0 || (flags & (GJC_OS_WRITE | GJC_OS_CREATE)) != GJC_OS_WRITE)
        return fd;
    const int result = check_hard_links(&place, fd);
    if (result < 0)
        gjc_os_close(fd);
    return result < 0 ? result : fd;
}

/* Whether root and other users open it differently. It saves the call that asks who we are. */
static bool depends_on_user(const char *path, unsigned flags)
{
    if (flags & GJC_OS_CREATE)
        return strchr(path, '/') != NULL;
    return flags & GJC_OS_WRITE ? flags & GJC_OS_NOFOLLOW : flags & GJC_OS_TO_CHANGE;
}

gjc_os_result gjc_os_open(gjc_os_handle directory, const char *path, unsigned flags, uint32_t mode)
{
    const char *call = flags & GJC_OS_UNNAMED ? "create_unnamed" : flags & GJC_OS_CREATE ? "create" : "open";
    if (depends_on_user(path, flags) && geteuid() == GJC_ROOT_USER)
        return open_as_root(call, directory, path, flags, mode);
    return open_at(call, &(gjc_posix_place){.directory = directory, .name = path, .path = path}, flags, mode);
}
