#include "os/fs.h"

#include "os/posix/lookup.h"
#include "os/posix/seam.h"
#include "os/posix/stat.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int stat_at(int directory, const char *path, int flags, gjc_os_stat *status)
{
    struct stat native = {0};
    int result;
    GJC_OS_CALL(result, "stat", path, fstatat(directory, path, &native, flags));
    return gjc_posix_convert_stat(result, &native, status);
}

gjc_os_result gjc_os_stat_path(gjc_os_handle directory, const char *path, gjc_os_stat *status)
{
    return stat_at(directory, path, 0, status);
}

gjc_os_result gjc_os_stat_link(gjc_os_handle directory, const char *path, gjc_os_stat *status)
{
    return stat_at(directory, path, AT_SYMLINK_NOFOLLOW, status);
}

gjc_os_result gjc_os_try_set_owner(gjc_os_handle fd, uint32_t owner, uint32_t group)
{
    int result;
    GJC_OS_CALL(result, "set_owner", NULL, fchown(fd, owner, group));
    /* This includes EINVAL, for an id that the user namespace does not map. */
    if (gjc_os_is_unavailable(result))
        return 0;
    return result < 0 ? result : 1;
}

gjc_os_result gjc_os_set_mode(gjc_os_handle fd, uint32_t mode)
{
    GJC_OS_RETURN("set_mode", NULL, fchmod(fd, (mode_t)mode));
}

gjc_os_result gjc_os_make_directory(gjc_os_handle directory, const char *path, uint32_t mode)
{
    GJC_POSIX_PLACE place = gjc_posix_reach(directory, path);
    if (place.failure < 0)
        return place.failure;
    GJC_OS_RETURN("make_directory", path, mkdirat(place.directory, place.name, (mode_t)mode));
}

gjc_os_result gjc_os_remove_directory(gjc_os_handle directory, const char *path)
{
    GJC_POSIX_PLACE place = gjc_posix_reach(directory, path);
    if (place.failure < 0)
        return place.failure;
    GJC_OS_RETURN("remove_directory", path, unlinkat(place.directory, place.name, AT_REMOVEDIR));
}

gjc_os_result gjc_os_link(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                          const char *to)
{
    GJC_POSIX_PLACE source = gjc_posix_reach(from_directory, from);
    GJC_POSIX_PLACE target = gjc_posix_reach(to_directory, to);
    if (source.failure < 0 || target.failure < 0)
        return source.failure < 0 ? source.failure : target.failure;
    int result;
    GJC_OS_CALL(result, "link", to, linkat(source.directory, source.name, target.directory, target.name, 0));
    return gjc_posix_link_result(result);
}

gjc_os_result gjc_os_working_directory(char path[GJC_OS_PATH_MAX])
{
    int length;
    GJC_OS_CALL(length, "working_directory", NULL, getcwd(path, GJC_OS_PATH_MAX) ? (int)strlen(path) : -1);
    return length == -ERANGE ? -ENAMETOOLONG : length;
}
