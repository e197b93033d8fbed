#include "os/fs.h"

#include "os/posix/seam.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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
    GJC_OS_RETURN("make_directory", path, mkdirat(directory, path, (mode_t)mode));
}

gjc_os_result gjc_os_remove_directory(gjc_os_handle directory, const char *path)
{
    GJC_OS_RETURN("remove_directory", path, unlinkat(directory, path, AT_REMOVEDIR));
}

gjc_os_result gjc_os_unlink(gjc_os_handle directory, const char *path)
{
    GJC_OS_RETURN("unlink", path, unlinkat(directory, path, 0));
}

gjc_os_result gjc_os_working_directory(char path[GJC_OS_PATH_MAX])
{
    int length;
    GJC_OS_CALL(length, "working_directory", NULL, getcwd(path, GJC_OS_PATH_MAX) ? (int)strlen(path) : -1);
    return length == -ERANGE ? -ENAMETOOLONG : length;
}
