#include "os/fs.h"
#include "os/posix/lookup.h"
#include "os/posix/seam.h"

#include <unistd.h>

gjc_os_result gjc_os_unlink(gjc_os_handle directory, const char *path)
{
    GJC_POSIX_PLACE place = gjc_posix_reach(directory, path);
    if (place.failure < 0)
        return place.failure;
    int result;
    GJC_OS_CALL(result, "unlink", path, unlinkat(place.directory, place.name, 0));
    /* Darwin refuses a directory as it does a protected file. */
    gjc_os_stat status;
    const bool is_directory = result == -EPERM && gjc_os_stat_link(directory, path, &status) == 0 &&
                              status.type == GJC_OS_TYPE_DIRECTORY;
    return is_directory ? -EISDIR : result;
}
