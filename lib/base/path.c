#include "base/path.h"

#include "base/error.h"
#include "base/ownership.h"
#include "base/sha256.h"
#include "base/text.h"

char *gjc_path_join(const char *directory, const char *name)
{
    gjc_buffer path = {0};
    gjc_buffer_add_text(&path, directory);
    if (*directory && !gjc_text_ends_with(directory, "/"))
        gjc_buffer_add_char(&path, '/');
    gjc_buffer_add_text(&path, name);
    return gjc_buffer_take(&path);
}

static size_t without_slashes(const char *path, size_t length)
{
    while (length > 1 && path[length - 1] == '/')
        length--;
    return length;
}

char *gjc_path_parent(const char *path)
{
    size_t length = without_slashes(path, strlen(path));
    length = gjc_path_name_start(path, length);
    return length == 0 ? gjc_text_copy(".") : gjc_text_copy_n(path, without_slashes(path, length));
}

size_t gjc_path_name_start(const char *path, size_t length)
{
    while (length > 0 && path[length - 1] != '/')
        length--;
    return length;
}

const char *gjc_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

gjc_status gjc_path_absolute(const char *path, char **absolute, gjc_error **error)
{
    GJC_REQUIRE_THAT(path[0], error, "the path is empty");
    char base[GJC_OS_PATH_MAX];
    base[0] = '\0';
    const gjc_os_result result = path[0] == '/' ? 0 : gjc_os_working_directory(base);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot find the working directory, to locate %s", path);
    char *joined = gjc_path_join(base, path);
    if (!joined)
        return gjc_fail_memory(error);
    *absolute = joined;
    return GJC_OK;
}

void gjc_path_normalize(char *path)
{
    size_t kept = 0;
    for (const char *rest = path; *(rest += strspn(rest, "/"));) {
        const size_t length = strcspn(rest, "/");
        if (length == 2 && rest[0] == '.' && rest[1] == '.') {
            while (kept > 0 && path[--kept] != '/')
                continue;
        } else if (length != 1 || rest[0] != '.') {
            path[kept++] = '/';
            memmove(path + kept, rest, length);
            kept += length;
        }
        rest += length;
    }
    path[kept > 0 ? kept : 1] = '\0';
}

char *gjc_path_resolve(const char *base, const char *path)
{
    char *resolved = gjc_path_join(path[0] == '/' ? "" : base, path);
    if (resolved)
        gjc_path_normalize(resolved);
    return resolved;
}

static int rank(char byte)
{
    return byte == '/' ? 1 : 2 * (unsigned char)byte;
}

int gjc_path_compare(const char *a, const char *b)
{
    for (; *a && *a == *b; a++, b++)
        continue;
    return rank(*a) - rank(*b);
}

bool gjc_path_is_within(const char *path, const char *root)
{
    const size_t length = strlen(root);
    return strncmp(path, root, length) == 0 &&
           (path[length] == '\0' || path[length] == '/' || strcmp(root, "/") == 0);
}

gjc_os_result gjc_path_sync_directory(gjc_os_handle directory, const char *path)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(directory, path, GJC_OS_DIRECTORY, 0);
    const gjc_os_result result = fd < 0 ? fd : gjc_os_sync(fd);
    /* fsync(2): EINVAL means that this file system has nothing to sync for a directory. */
    return gjc_os_is(result, GJC_OS_INVALID) ? 0 : result;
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
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    return parent ? gjc_path_sync_directory(GJC_OS_CWD, parent) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

gjc_status gjc_path_make_directories(const char *path, uint32_t mode, bool durable, gjc_error **error)
{
    GJC_AUTO_FREE char *part = gjc_text_copy(path);
    if (!part)
        return gjc_fail_memory(error);
    /* `part` is cut back to the deepest directory that exists, and then grows by one name at a time. */
    const size_t whole = without_slashes(path, strlen(path));
    size_t length = whole;
    gjc_os_result result = check_directory(part);
    while (gjc_os_is(result, GJC_OS_ABSENT) && length > 0) {
        length = without_slashes(path, gjc_path_name_start(path, length));
        part[length] = '\0';
        result = length > 0 ? check_directory(part) : 0;
        if (length == 1 && path[0] == '/')
            break;
    }
    while (result == 0 && length < whole) {
        const size_t start = length;
        length += strspn(path + length, "/");
        length += strcspn(path + length, "/");
        memcpy(part + start, path + start, length - start);
        part[length] = '\0';
        result = make_one_directory(part, mode, durable);
    }
    return result < 0 ? gjc_fail_os(error, result, part, "cannot create the directory %s", part) : GJC_OK;
}

gjc_status gjc_path_add_key(gjc_buffer *path, const char *key, gjc_error **error)
{
    char name[GJC_KEY_NAME_MAX + sizeof "%00"];
    size_t length = 0;
    for (const char *next = key; *next && length <= GJC_KEY_NAME_MAX; next++) {
        if (strchr("abcdefghijklmnopqrstuvwxyz0123456789_", *next) || (*next == '-' && length > 0)) {
            name[length++] = *next;
        } else {
            name[length] = '%';
            gjc_hex_encode(next, 1, name + length + 1);
            length += 3;
        }
    }
    if (length == 0)
        name[length++] = '%';
    if (length > GJC_KEY_NAME_MAX) {
        name[0] = '=';
        gjc_sha256_hex(key, strlen(key), name + 1);
        length = strlen(name);
    }
    gjc_buffer_add(path, name, length);
    return path->failed ? gjc_fail_memory(error) : GJC_OK;
}
