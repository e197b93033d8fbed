#include "file/follow.h"

#include "base/path.h"
#include "base/symlinks.h"
#include "base/text.h"
#include "file/lookup.h"
#include "file/place.h"
#include "os/system.h"

/* Pins the last name of the path, and examines it and its directory. */
static gjc_os_result pin_entry(const char *path, gjc_os_stat *entry, gjc_os_stat *directory)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    GJC_AUTO_FD const gjc_os_handle fd = gjc_file_with_stat(
        parent ? gjc_os_open(GJC_OS_CWD, parent, GJC_OS_DIRECTORY | GJC_OS_PIN | GJC_OS_TO_CHANGE, 0)
               : GJC_OS_FAILURE(GJC_OS_NO_MEMORY),
        directory);
    return fd < 0 ? fd
                  : gjc_file_with_stat(gjc_os_open(fd, gjc_path_name(path), GJC_OS_PIN | GJC_OS_NOFOLLOW, 0),
                                       entry);
}

/* For root, the author and the text come from one handle, so they are those of one symlink. */
static gjc_os_result follow_one(char **path, uint32_t *author)
{
    *author = GJC_ROOT_USER;
    if (gjc_os_user() != GJC_ROOT_USER)
        return gjc_symlink_follow(GJC_OS_CWD, *path, path);
    gjc_os_stat link;
    gjc_os_stat directory;
    GJC_AUTO_FD const gjc_os_handle pin = pin_entry(*path, &link, &directory);
    if (pin < 0 || link.type != GJC_OS_TYPE_SYMLINK)
        return pin < 0 ? pin : 0;
    *author = gjc_os_symlink_author(&link, &directory);
    return gjc_symlink_follow(pin, "", path);
}

/* Requires that the file or its directory is the user's. The path is resolved first, since the user could
 * later change where a ".." in it leads. */
static gjc_os_result require_owner(char **path, uint32_t user)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(*path);
    GJC_AUTO_FREE char *real = gjc_os_alloc(GJC_OS_PATH_MAX);
    const gjc_os_result result =
        parent && real ? gjc_real_path_to_change(parent, real) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    char *resolved = result < 0 ? NULL : gjc_path_join(real, gjc_path_name(*path));
    if (!resolved)
        return result < 0 ? result : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    gjc_os_free(*path);
    *path = resolved;
    gjc_os_stat file = {.owner = GJC_ROOT_USER};
    gjc_os_stat directory = {.owner = GJC_ROOT_USER};
    GJC_AUTO_FD const gjc_os_handle pin = pin_entry(*path, &file, &directory);
    if (pin < 0 && !gjc_os_is(pin, GJC_OS_ABSENT))
        return pin;
    return file.owner == user || directory.owner == user ? 0 : GJC_OS_FAILURE(GJC_OS_UNTRUSTED);
}

gjc_status gjc_file_follow(const char *path, char **target, gjc_error **error)
{
    GJC_AUTO_FREE char *current = gjc_text_copy(path);
    uint32_t authors[GJC_OS_SYMLINKS_MAX];
    size_t links = 0;
    gjc_os_stat status;
    gjc_os_result result = current ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    while (result == 0 && (result = gjc_os_stat_link(GJC_OS_CWD, current, &status)) == 0 &&
           status.type == GJC_OS_TYPE_SYMLINK)
        result = links == GJC_OS_SYMLINKS_MAX ? GJC_OS_FAILURE(GJC_OS_SYMLINK)
                                              : follow_one(&current, &authors[links++]);
    /* Let the kernel apply its own rules too, such as refusing another user's symlink in /tmp. */
    if (links > 0 && (result == 0 || gjc_os_is(result, GJC_OS_ABSENT)))
        result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        result = 0;
    for (size_t i = 0; result == 0 && i < links; i++)
        if (authors[i] != GJC_ROOT_USER)
            result = require_owner(&current, authors[i]);
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot follow %s", path);
    *target = GJC_TAKE(current);
    return GJC_OK;
}
