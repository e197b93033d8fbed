#include "base/symlinks.h"

#include "base/ownership.h"
#include "base/path.h"
#include "base/text.h"
#include "os/system.h"

gjc_os_result gjc_symlink_follow(gjc_os_handle directory, char **path)
{
    GJC_AUTO_FREE char *text = gjc_os_realloc(NULL, GJC_OS_PATH_MAX);
    const gjc_os_result length =
        text ? gjc_os_read_link(directory, *path, text) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (length < 0)
        return length;
    char *next = gjc_os_is_absolute(text) ? gjc_text_copy(text) : gjc_path_sibling(*path, text);
    if (!next)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    gjc_os_free(*path);
    *path = next;
    return 0;
}

/* Cuts the absolute path at its first symlink, or before its first missing name. Gives 1 for a symlink, with
 * the names after it in *rest; 0 if there is none; or a failure. */
static gjc_os_result cut_at_symlink(char *path, const char **rest, gjc_os_stat *link)
{
    size_t reached = gjc_os_root_length(path);
    const char *name = path + reached;
    for (size_t length; (length = gjc_path_next_name(&name)) > 0; name += length) {
        const size_t end = (size_t)(name - path) + length;
        const char separator = path[end];
        path[end] = '\0';
        const gjc_os_result result = gjc_os_identify(GJC_OS_CWD, path, link);
        if (result < 0) {
            path[reached] = '\0';
            return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY) ? 0 : result;
        }
        if (link->type == GJC_OS_TYPE_SYMLINK) {
            *rest = separator ? path + end + 1 : "";
            return 1;
        }
        path[end] = separator;
        reached = end;
    }
    return 0;
}

/* Replaces the symlink that *path was cut at by its target, and puts the rest back on. */
static gjc_os_result expand(char **path, const char *rest)
{
    GJC_AUTO_FREE char *target = gjc_text_copy(*path);
    const gjc_os_result result =
        target ? gjc_symlink_follow(GJC_OS_CWD, &target) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    char *whole = result == 0 ? gjc_path_join(target, rest) : NULL;
    if (!whole)
        return result < 0 ? result : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    gjc_os_free(*path);
    *path = whole;
    return 0;
}

/* Gives 1 if the place, whose path has no symlink, or a directory above it is the user's; 0; or a failure. */
static gjc_os_result is_in_reach_of(const char *place, uint32_t user)
{
    GJC_AUTO_FREE char *path = gjc_text_copy(place);
    if (!path)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    do {
        gjc_os_stat status;
        const gjc_os_result result = gjc_os_identify(GJC_OS_CWD, path, &status);
        if (result < 0 || status.owner == user)
            return result < 0 ? result : 1;
    } while (gjc_path_ascend(path));
    return 0;
}

gjc_status gjc_symlinks_check(const char *path, gjc_error **error)
{
    if (gjc_os_user() != GJC_ROOT_USER)
        return GJC_OK;
    GJC_AUTO_FREE char *place = NULL;
    GJC_TRY(gjc_path_absolute(path, &place, error));
    uint32_t owners[GJC_SYMLINKS_MAX];
    size_t links = 0;
    gjc_os_stat link;
    const char *rest = "";
    gjc_os_result result;
    while ((result = cut_at_symlink(place, &rest, &link)) > 0) {
        if (links == GJC_SYMLINKS_MAX)
            return gjc_fail_os(error, GJC_OS_FAILURE(GJC_OS_SYMLINK), path, "cannot follow %s", path);
        owners[links++] = link.owner;
        if ((result = expand(&place, rest)) < 0)
            break;
    }
    gjc_path_normalize(place);
    for (size_t i = 0; result >= 0 && i < links; i++)
        if (owners[i] != GJC_ROOT_USER && (result = is_in_reach_of(place, owners[i])) == 0)
            return gjc_fail(error, GJC_ERR_REFUSED, path,
                            "%s leads through another user's symlink into %s, which is not that user's", path,
                            place);
    return result < 0 ? gjc_fail_os(error, result, path, "cannot examine %s", path) : GJC_OK;
}

gjc_status gjc_symlinks_check_in(const char *directory, const char *name, gjc_error **error)
{
    if (gjc_os_user() != GJC_ROOT_USER)
        return GJC_OK;
    GJC_AUTO_FREE char *path = gjc_path_join(directory, name);
    if (!path)
        return gjc_fail_memory(error);
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_identify(GJC_OS_CWD, path, &status);
    const bool is_plain = result == 0 ? status.type != GJC_OS_TYPE_SYMLINK : gjc_os_is(result, GJC_OS_ABSENT);
    return is_plain ? GJC_OK : gjc_symlinks_check(path, error);
}
