#include "sessions/directory.h"

#include "base/error.h"
#include "base/path.h"
#include "paths/paths.h"

gjc_status gjc_directory_locate(gjc_directory *directory, const char *path, gjc_error **error)
{
    GJC_TRY(gjc_paths_resolve(path, &directory->path, error));
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &directory->status);
    if (gjc_os_is_missing(result))
        result = gjc_os_stat_path(GJC_OS_CWD, directory->path, &directory->status);
    directory->exists = result == 0;
    return result == 0 || gjc_os_is_missing(result)
               ? GJC_OK
               : gjc_fail_os(error, result, path, "cannot examine %s", path);
}

gjc_status gjc_directory_matches(const gjc_directory *directory, const char *path, bool *matches,
                                 gjc_error **error)
{
    GJC_AUTO_FREE char *resolved = NULL;
    GJC_TRY(gjc_paths_resolve(path, &resolved, error));
    *matches = strcmp(resolved, directory->path) == 0;
    if (*matches || !directory->exists)
        return GJC_OK;
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, resolved, &status);
    *matches = result == 0 && gjc_os_same_file(&status, &directory->status);
    /* We reached the directory, so a path that we cannot reach is a different one. */
    if (result == 0 || gjc_paths_is_unreachable(result))
        return GJC_OK;
    return gjc_fail_os(error, result, path, "cannot examine %s", path);
}

gjc_status gjc_find_worktree_root(const char *path, char **root, gjc_error **error)
{
    char real[GJC_OS_PATH_MAX];
    gjc_os_result result = gjc_os_real_path(path, real);
    if (result < 0 && !gjc_paths_is_unreachable(result))
        return gjc_fail_os(error, result, path, "cannot resolve %s", path);
    GJC_AUTO_FREE char *directory = NULL;
    GJC_TRY(gjc_paths_resolve(result < 0 ? path : real, &directory, error));
    do {
        GJC_AUTO_FREE char *marker = gjc_path_join(directory, ".git");
        result = marker ? gjc_os_stat_link(GJC_OS_CWD, marker, &(gjc_os_stat){0})
                        : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    } while (gjc_paths_is_unreachable(result) && gjc_path_ascend(directory));
    if (result < 0 && !gjc_paths_is_unreachable(result))
        return gjc_fail_os(error, result, directory, "cannot look for .git in %s", directory);
    *root = result == 0 ? GJC_TAKE(directory) : NULL;
    return GJC_OK;
}

void gjc_directory_clear(gjc_directory *directory)
{
    gjc_os_free(directory->path);
}
