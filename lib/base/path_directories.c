/* Creating and syncing the directories along a path. */
#include "base/error.h"
#include "base/ownership.h"
#include "base/path.h"
#include "base/text.h"

gjc_os_result gjc_path_sync_directory(gjc_os_handle directory, const char *path)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(directory, path, GJC_OS_DIRECTORY, 0);
    if (gjc_os_is(fd, GJC_OS_DENIED))
        return gjc_os_sync_unreadable_directory(directory, path);
    return fd < 0 ? fd : gjc_os_sync_directory(fd);
}

gjc_status gjc_path_sync_or_fail(const char *directory, gjc_error **error)
{
    const gjc_os_result result = gjc_path_sync_directory(GJC_OS_CWD, directory);
    return result < 0 ? gjc_fail_os(error, result, directory, "cannot sync %s", directory) : GJC_OK;
}

gjc_os_result gjc_path_sync_parent(const char *path)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    return parent ? gjc_path_sync_directory(GJC_OS_CWD, parent) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

static gjc_os_result check_directory(const char *path)
{
    gjc_os_stat existing;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &existing);
    return result == 0 && existing.type != GJC_OS_TYPE_DIRECTORY ? GJC_OS_FAILURE(GJC_OS_NOT_DIRECTORY)
                                                                 : result;
}

static gjc_os_result make_one_directory(const char *path, uint32_t mode, bool durable)
{
    const gjc_os_result result = gjc_ownership_make_directory(GJC_OS_CWD, path, mode);
    if (result < 0 || !durable)
        return gjc_os_is(result, GJC_OS_EXISTS) ? check_directory(path) : result;
    return gjc_path_sync_parent(path);
}

gjc_status gjc_path_make_directories(const char *path, uint32_t mode, bool durable, gjc_error **error)
{
    GJC_AUTO_FREE char *part = gjc_text_copy(path);
    if (!part)
        return gjc_fail_memory(error);
    /* `part` is cut back to the deepest directory that exists, and then grows by one name at a time. */
    const size_t whole = gjc_path_trimmed_length(path);
    size_t length = whole;
    gjc_os_result result = check_directory(part);
    while (gjc_os_is(result, GJC_OS_ABSENT) && length > 0) {
        length = gjc_path_parent_length(path, length);
        part[length] = '\0';
        result = length > 0 ? check_directory(part) : 0;
        if (length == gjc_os_root_length(path))
            break;
    }
    while (result == 0 && length < whole) {
        const size_t start = length;
        length += strspn(path + length, gjc_os_separators);
        length += strcspn(path + length, gjc_os_separators);
        memcpy(part + start, path + start, length - start);
        part[length] = '\0';
        result = make_one_directory(part, mode, durable);
    }
    return result < 0 ? gjc_fail_os(error, result, part, "cannot create the directory %s", part) : GJC_OK;
}

gjc_status gjc_path_sync_ancestors(const char *path, size_t levels, gjc_error **error)
{
    GJC_AUTO_FREE char *ancestor = gjc_text_copy(path);
    if (!ancestor)
        return gjc_fail_memory(error);
    for (; levels > 0 && gjc_path_ascend(ancestor); levels--) {
        const gjc_os_result result = gjc_path_sync_directory(GJC_OS_CWD, ancestor);
        if (result < 0 && gjc_status_of(result) != GJC_ERR_PERMISSION)
            return gjc_fail_os(error, result, ancestor, "cannot sync %s", ancestor);
    }
    return GJC_OK;
}
