#include "base/symlinks.h"

#include "base/path.h"
#include "base/text.h"
#include "os/system.h"

gjc_os_result gjc_symlink_follow(gjc_os_handle directory, const char *name, char **path)
{
    GJC_AUTO_FREE char *text = gjc_os_realloc(NULL, GJC_OS_PATH_MAX);
    const gjc_os_result length =
        text ? gjc_os_read_link(directory, name, text) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (length < 0)
        return length;
    char *next = gjc_os_is_absolute(text) ? gjc_text_copy(text) : gjc_path_sibling(*path, text);
    if (!next)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    gjc_os_free(*path);
    *path = next;
    return 0;
}

gjc_os_result gjc_real_path_to_change(const char *path, char resolved[GJC_OS_PATH_MAX])
{
    const gjc_os_result length = gjc_os_real_path(path, resolved);
    const bool is_same = length >= 0 && (size_t)length == gjc_path_trimmed_length(path) &&
                         memcmp(path, resolved, (size_t)length) == 0;
    if (length < 0 || is_same || gjc_os_user() != GJC_ROOT_USER)
        return length;
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_PIN | GJC_OS_TO_CHANGE, 0);
    gjc_os_stat judged;
    gjc_os_stat named;
    gjc_os_result result = fd < 0 ? fd : gjc_os_stat_fd(fd, &judged);
    if (result < 0 || (result = gjc_os_stat_path(GJC_OS_CWD, resolved, &named)) < 0)
        return result;
    return gjc_os_same_file(&judged, &named) ? length : GJC_OS_FAILURE(GJC_OS_STALE);
}
