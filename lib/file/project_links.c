#include "file/project_links.h"

#include "base/path.h"
#include "file/lookup.h"
#include "file/place.h"

static gjc_status find_real_path(const char *path, char **real, gjc_error **error)
{
    GJC_AUTO_FREE char *found = gjc_os_alloc(GJC_OS_PATH_MAX);
    const gjc_os_result result = found ? gjc_os_real_path(path, found) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, path, "%s is a symlink to something that does not exist",
                        path);
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot follow %s", path);
    *real = GJC_TAKE(found);
    return GJC_OK;
}

gjc_status gjc_links_find_target(const char *path, char **target, gjc_error **error)
{
    gjc_os_stat status = {0};
    const gjc_os_result result = gjc_file_stat_name(GJC_OS_CWD, path, &status);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_fail_os(error, result, path, "cannot examine %s", path);
    return result == 0 && status.type == GJC_OS_TYPE_SYMLINK ? find_real_path(path, target, error) : GJC_OK;
}

gjc_status gjc_links_check_inside(const char *project, const char *path, size_t levels, gjc_error **error)
{
    if (levels > 0) {
        GJC_AUTO_FREE char *parent = gjc_path_parent(path);
        GJC_TRY(parent ? gjc_links_check_inside(project, parent, levels - 1, error) : gjc_fail_memory(error));
    }
    GJC_AUTO_FREE char *target = NULL;
    GJC_AUTO_FREE char *real_project = NULL;
    GJC_TRY(gjc_links_find_target(path, &target, error));
    if (!target)
        return GJC_OK;
    GJC_TRY(find_real_path(project, &real_project, error));
    return gjc_path_is_within(target, real_project)
               ? GJC_OK
               : gjc_fail(error, GJC_ERR_REFUSED, path,
                          "%s is a symlink to %s, and nothing is written outside the project", path, target);
}
