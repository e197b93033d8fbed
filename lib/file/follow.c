#include "file/follow.h"

#include "base/ownership.h"
#include "base/path.h"
#include "base/symlinks.h"
#include "base/text.h"
#include "file/place.h"
#include "os/system.h"

/* Gives 1 if the file or its directory is the user's, 0 if not, or a failure. */
static gjc_os_result belongs_to(const char *path, uint32_t user)
{
    gjc_os_stat status;
    if (gjc_os_stat_link(GJC_OS_CWD, path, &status) == 0 && status.owner == user)
        return 1;
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    const gjc_os_result result =
        parent ? gjc_os_stat_path(GJC_OS_CWD, parent, &status) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    return result < 0 ? result : status.owner == user;
}

gjc_status gjc_file_follow(const char *path, char **target, gjc_error **error)
{
    GJC_AUTO_FREE char *current = gjc_text_copy(path);
    uint32_t link_owners[GJC_SYMLINKS_MAX];
    size_t links = 0;
    gjc_os_stat status;
    gjc_os_result result = current ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    while (result == 0 && (result = gjc_os_stat_link(GJC_OS_CWD, current, &status)) == 0 &&
           status.type == GJC_OS_TYPE_SYMLINK) {
        if (links == GJC_SYMLINKS_MAX)
            return gjc_fail_os(error, GJC_OS_FAILURE(GJC_OS_SYMLINK), path, "cannot follow %s", path);
        link_owners[links++] = status.owner;
        result = gjc_symlink_follow(GJC_OS_CWD, &current);
    }
    /* Let the kernel apply its own rules too, such as refusing another user's symlink in /tmp. */
    if (links > 0 && (result == 0 || gjc_os_is(result, GJC_OS_ABSENT)))
        result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        result = 0;
    for (size_t i = 0; result >= 0 && i < links && gjc_os_user() == GJC_ROOT_USER; i++)
        if (link_owners[i] != GJC_ROOT_USER && (result = belongs_to(current, link_owners[i])) == 0)
            return gjc_fail(error, GJC_ERR_REFUSED, path,
                            "%s is another user's symlink to %s, which is not that user's", path, current);
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot follow %s", path);
    GJC_TRY(gjc_symlinks_check(path, error));
    *target = GJC_TAKE(current);
    return GJC_OK;
}
