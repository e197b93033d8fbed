#include "file/directory.h"

#include "base/path.h"
#include "base/text.h"
#include "file/lookup.h"

gjc_status gjc_file_find_directory(const char *path, bool *may_exist, gjc_error **error)
{
    /* With a final separator, a dangling symlink would look absent. */
    GJC_AUTO_FREE char *ancestor = gjc_text_copy_n(path, gjc_path_trimmed_length(path));
    if (!(path = ancestor))
        return gjc_fail_memory(error);
    gjc_os_stat found;
    gjc_os_result result = gjc_file_stat_current(GJC_OS_CWD, path, GJC_FILE_NO_SYMLINKS, &found);
    if (may_exist)
        *may_exist = !gjc_os_is(result, GJC_OS_ABSENT);
    while (gjc_os_is(result, GJC_OS_ABSENT) && !gjc_path_is_root(path) && strcmp(path, ".") != 0) {
        char *parent = gjc_path_parent(path);
        if (!parent)
            return gjc_fail_memory(error);
        gjc_os_free(ancestor);
        path = ancestor = parent;
        result = gjc_os_stat_link(GJC_OS_CWD, path, &found);
    }
    if (result == 0 && found.type == GJC_OS_TYPE_SYMLINK)
        result = gjc_os_stat_path(GJC_OS_CWD, path, &found);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail(error, GJC_ERR_IO, path, "%s is a symlink to something that is missing", path);
    return result < 0 ? gjc_file_fail_os(error, result, path, "cannot look for %s", path) : GJC_OK;
}

gjc_status gjc_file_list_directory(const char *path, gjc_file_names *names, gjc_error **error)
{
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_file_open_current(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_PIN, 0, &(gjc_os_stat){0});
    if (gjc_os_is(fd, GJC_OS_ABSENT))
        return gjc_file_find_directory(path, NULL, error);
    const gjc_os_result result = fd < 0 ? fd : gjc_file_list(fd, "", SIZE_MAX, names);
    return result < 0 ? gjc_file_fail_os(error, result, path, "cannot list %s", path) : GJC_OK;
}
