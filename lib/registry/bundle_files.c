#include "registry/bundle_files.h"

#include "base/path.h"
#include "file/read.h"
#include "paths/paths.h"

void gjc_bundle_files_clear(gjc_bundle_files *files)
{
    gjc_os_close(gjc_take_fd(&files->directory));
    gjc_file_hasher_clear(&files->hasher);
}

const char *gjc_bundle_relative(const char *root, const char *path)
{
    if (!gjc_path_is_within(path, root))
        return NULL;
    const char *rest = path + strlen(root);
    return gjc_path_next_name(&rest) > 0 ? rest : ".";
}

#define refuse_missing(error, result, path, ...)                        \
    (gjc_error_make(error, GJC_ERR_REFUSED, result, path, __VA_ARGS__), \
     gjc_error_set_code(error, "missing_file"), GJC_ERR_REFUSED)

/* gjc reports any unreadable file as missing. We blame the bundle only for a failure that would recur. */
static gjc_status fail_to_read(gjc_os_result result, const char *path, gjc_error **error)
{
    if (!gjc_paths_is_unreachable(result))
        return gjc_fail_os(error, result, path, "cannot read %s", path);
    const bool has_backslash = gjc_os_is(result, GJC_OS_ABSENT) && strchr(path, '\\');
    return refuse_missing(error, result, path, "cannot read %s%s", path,
                          has_backslash ? " (write a path with / and not \\)" : "");
}

static gjc_status fail_from_file_error(gjc_error **caught, const char *path, gjc_error **error)
{
    const gjc_status status = gjc_error_status(*caught);
    if (gjc_error_errno(*caught) != 0)
        return fail_to_read(gjc_error_failure(*caught), path, error);
    /* An error has no path only if memory ran out while it was made. */
    if (!gjc_error_path(*caught) && status != GJC_ERR_UNSUPPORTED)
        return gjc_fail_memory(error);
    if (status == GJC_ERR_WRONG_TYPE || status == GJC_ERR_REFUSED || status == GJC_ERR_CONFLICT ||
        status == GJC_ERR_LIMIT)
        return gjc_refuse(error, "security_policy", path, "%s", gjc_error_message(*caught));
    return gjc_error_forward(error, caught);
}

/* gjc follows symlinks among the directories, even absolute ones, if the real file is inside the bundle. */
static gjc_status find_real(const gjc_bundle_files *files, const char *path, gjc_buffer *relative,
                            gjc_os_stat *status, gjc_error **error)
{
    GJC_AUTO_FREE char *real_root = gjc_os_alloc((size_t)2 * GJC_OS_PATH_MAX);
    if (!real_root)
        return gjc_fail_memory(error);
    char *real = real_root + GJC_OS_PATH_MAX;
    gjc_os_result result = gjc_os_real_path(files->root, real_root);
    if (result >= 0)
        result = gjc_os_real_path(path, real);
    if (result >= 0)
        result = gjc_os_stat_link(GJC_OS_CWD, path, status);
    if (result < 0)
        return fail_to_read(result, path, error);
    const char *inside = gjc_bundle_relative(real_root, real);
    if (!inside)
        return gjc_refuse(error, "missing_file", path, "%s is outside the bundle %s", path, files->root);
    if (status->type == GJC_OS_TYPE_SYMLINK)
        return gjc_refuse(error, "security_policy", path, "%s is a symlink, which a bundle may not declare",
                          path);
    gjc_buffer_add_text(relative, inside);
    return relative->failed ? gjc_fail_memory(error) : GJC_OK;
}

static gjc_status open_file(gjc_bundle_files *files, const char *path, gjc_os_handle *fd, gjc_os_stat *status,
                            gjc_error **error)
{
    if (files->directory < 0)
        files->directory = gjc_os_open(GJC_OS_CWD, files->root, GJC_OS_PIN | GJC_OS_DIRECTORY, 0);
    if (gjc_os_is(files->directory, GJC_OS_NOT_DIRECTORY))
        return refuse_missing(error, GJC_OS_FAILURE(GJC_OS_NOT_DIRECTORY), path,
                              "cannot read the bundle, as %s is no directory", files->root);
    if (files->directory < 0)
        return fail_to_read(files->directory, path, error);
    const char *relative = gjc_bundle_relative(files->root, path);
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status opened = relative ? gjc_file_open_beneath(files->directory, relative, path,
                                                               GJC_FILE_NO_SYMLINKS, fd, status, &caught)
                                       : GJC_ERR_REFUSED;
    if (opened != GJC_ERR_REFUSED)
        return opened == GJC_OK ? GJC_OK : fail_from_file_error(&caught, path, error);

    GJC_AUTO_BUFFER real = {0};
    GJC_AUTO(gjc_error) again = NULL;
    GJC_TRY(find_real(files, path, &real, status, error));
    return gjc_file_open_beneath(files->directory, real.data, path, GJC_FILE_NO_SYMLINKS, fd, status,
                                 &again) == GJC_OK
               ? GJC_OK
               : fail_from_file_error(&again, path, error);
}

static gjc_status resolve(const gjc_bundle_files *files, const char *declared, char **path, gjc_error **error)
{
    if (!declared)
        return gjc_refuse(error, "missing_file", files->root, "%s declares a path with a NUL in it",
                          files->root);
    if (!*declared)
        return gjc_refuse(error, "security_policy", files->root, "%s declares an empty path", files->root);
    *path = gjc_path_resolve(files->root, declared);
    return *path ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_bundle_files_read(gjc_bundle_files *files, const char *declared, gjc_bundle_file *file,
                                 gjc_buffer *content, gjc_error **error)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_TRY(resolve(files, declared, &path, error));
    GJC_TRY(open_file(files, path, &fd, &file->status, error));
    if (file->status.size > GJC_BUNDLE_FILE_MAX)
        return gjc_refuse(error, "security_policy", path, "%s is larger than Gajae Code's limit of 16 MiB",
                          path);
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status =
        content ? gjc_file_read_fd(fd, path, GJC_BUNDLE_FILE_MAX, GJC_FILE_STABLE, content, &file->status,
                                   &caught)
                : gjc_file_hash_fd(&files->hasher, fd, path, &file->status, file->sha256, &caught);
    if (status != GJC_OK)
        return fail_from_file_error(&caught, path, error);
    return content ? gjc_sha256_of_buffer(content, file->sha256, error) : GJC_OK;
}

gjc_status gjc_bundle_files_check_directory(const gjc_bundle_files *files, const char *declared,
                                            gjc_error **error)
{
    GJC_AUTO_FREE char *path = NULL;
    GJC_AUTO_BUFFER real = {0};
    gjc_os_stat status = {0};
    GJC_TRY(resolve(files, declared, &path, error));
    if (strcmp(path, files->root) == 0)
        return GJC_OK;
    GJC_TRY(find_real(files, path, &real, &status, error));
    return status.type == GJC_OS_TYPE_DIRECTORY
               ? GJC_OK
               : gjc_refuse(error, "security_policy", path, "%s is not a directory", path);
}
