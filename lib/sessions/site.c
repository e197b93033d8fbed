#include "sessions/site.h"

#include "base/error.h"
#include "paths/paths.h"

static bool is_absent(int result)
{
    return result == -ENOENT || result == -ENOTDIR;
}

gjc_status gjc_site_locate(gjc_site *site, const char *path, gjc_error **error)
{
    GJC_TRY(gjc_paths_resolve(path, &site->spelling, error));
    int result = gjc_os_stat_path(GJC_OS_CWD, path, &site->status);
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
    const int result = gjc_os_stat_path(GJC_OS_CWD, spelling, &status);
    *matches = result == 0 && gjc_os_same_file(&status, &site->status);
    /* A recorded path that leads us nowhere is not the one that we have reached. */
    if (result == 0 || is_absent(result) || result == -EACCES || result == -ELOOP || result == -ENAMETOOLONG)
        return GJC_OK;
    return gjc_fail_os(error, result, path, "cannot examine %s", path);
}

void gjc_site_clear(gjc_site *site)
{
    gjc_os_free(site->spelling);
}
