#include "sessions/site.h"

#include "base/error.h"
#include "base/path.h"
#include "paths/ancestors.h"
#include "paths/paths.h"

static bool is_absent(gjc_os_result result)
{
    return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY);
}

gjc_status gjc_site_locate(gjc_site *site, const char *path, gjc_error **error)
{
    GJC_TRY(gjc_paths_resolve(path, &site->spelling, error));
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &site->status);
    if (is_absent(result))
        result = gjc_os_stat_path(GJC_OS_CWD, site->spelling, &site->status);
    site->exists = result == 0;
    return result == 0 || is_absent(result) ? GJC_OK
                                            : gjc_fail_os(error, result, path, "cannot examine %s", path);
}

gjc_status gjc_site_matches(const gjc_site *site, const char *path, bool *matches, gjc_error **error)
{
    GJC_AUTO_FREE char *spelling = NULL;
    GJC_TRY(gjc_paths_resolve(path, &spelling, error));
    *matches = strcmp(spelling, site->spelling) == 0;
    if (*matches || !site->exists)
        return GJC_OK;
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, spelling, &status);
    *matches = result == 0 && gjc_os_same_file(&status, &site->status);
    /* A recorded path that leads us nowhere is not the one that we have reached. */
    if (result == 0 || gjc_paths_is_unreachable(result))
        return GJC_OK;
    return gjc_fail_os(error, result, path, "cannot examine %s", path);
}

gjc_status gjc_site_find_worktree(const char *path, char **root, gjc_error **error)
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
    } while (gjc_paths_is_unreachable(result) && gjc_paths_ascend(directory));
    if (result < 0 && !gjc_paths_is_unreachable(result))
        return gjc_fail_os(error, result, directory, "cannot look for .git in %s", directory);
    *root = result == 0 ? GJC_TAKE(directory) : NULL;
    return GJC_OK;
}

void gjc_site_clear(gjc_site *site)
{
    gjc_os_free(site->spelling);
}
