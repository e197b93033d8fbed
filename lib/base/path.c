#include "base/path.h"

#include "base/error.h"
#include "base/sha256.h"
#include "base/text.h"
#include "os/traits.h"

char *gjc_path_sibling(const char *path, const char *name)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    return parent ? gjc_path_join(strcmp(parent, ".") == 0 ? "" : parent, name) : NULL;
}

void gjc_path_set_separators(char *path, size_t length, char separator)
{
    for (size_t i = 0; GJC_OS_SEPARATOR != GJC_FORMAT_SLASH && i < length; i++)
        if (gjc_os_is_separator(path[i]))
            path[i] = separator;
}

void gjc_path_add(gjc_buffer *path, const char *name)
{
    if (path->length > 0 && !gjc_os_is_separator(path->data[path->length - 1]))
        gjc_buffer_add_char(path, GJC_OS_SEPARATOR);
    const size_t start = path->length;
    gjc_buffer_add_text(path, name);
    if (path->length > start)
        gjc_path_set_separators(path->data + start, path->length - start, GJC_OS_SEPARATOR);
}

char *gjc_path_join(const char *directory, const char *name)
{
    gjc_buffer path = {0};
    gjc_buffer_add_text(&path, directory);
    gjc_path_add(&path, name);
    return gjc_buffer_take(&path);
}

static size_t trim_separators(const char *path, size_t length)
{
    const size_t root = gjc_os_root_length(path);
    while (length > root && gjc_os_is_separator(path[length - 1]))
        length--;
    return length;
}

size_t gjc_path_trimmed_length(const char *path)
{
    return trim_separators(path, strlen(path));
}

bool gjc_path_is_root(const char *path)
{
    return gjc_os_is_absolute(path) && gjc_path_trimmed_length(path) == gjc_os_root_length(path);
}

size_t gjc_path_name_start(const char *path, size_t length)
{
    const size_t root = gjc_os_root_length(path);
    while (length > root && !gjc_os_is_separator(path[length - 1]))
        length--;
    return length;
}

const char *gjc_path_name(const char *path)
{
    return path + gjc_path_name_start(path, strlen(path));
}

size_t gjc_path_parent_length(const char *path, size_t length)
{
    return trim_separators(path, gjc_path_name_start(path, trim_separators(path, length)));
}

char *gjc_path_parent(const char *path)
{
    const size_t length = gjc_path_parent_length(path, strlen(path));
    return length == 0 ? gjc_text_copy(".") : gjc_text_copy_n(path, length);
}

bool gjc_path_ascend(char *path)
{
    const size_t length = gjc_path_parent_length(path, strlen(path));
    if (length == 0 || gjc_path_is_root(path))
        return false;
    path[length] = '\0';
    return true;
}

size_t gjc_path_next_name(const char **rest)
{
    *rest += strspn(*rest, gjc_os_separators);
    return strcspn(*rest, gjc_os_separators);
}

gjc_status gjc_path_absolute(const char *path, char **absolute, gjc_error **error)
{
    GJC_REQUIRE_THAT(path[0], error, "the path is empty");
    char base[GJC_OS_PATH_MAX];
    base[0] = '\0';
    const gjc_os_result result = gjc_os_is_absolute(path) ? 0 : gjc_os_working_directory(base);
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
    const size_t root = gjc_os_root_length(path);
    size_t kept = root;
    gjc_path_set_separators(path, root, GJC_OS_SEPARATOR);
    const char *name = path + root;
    for (size_t length; (length = gjc_path_next_name(&name)) > 0; name += length) {
        if (length == 2 && name[0] == '.' && name[1] == '.') {
            kept = gjc_path_parent_length(path, kept);
        } else if (length != 1 || name[0] != '.') {
            if (kept > root)
                path[kept++] = GJC_OS_SEPARATOR;
            memmove(path + kept, name, length);
            kept += length;
        }
    }
    path[kept] = '\0';
}

char *gjc_path_resolve(const char *base, const char *path)
{
    char *resolved = gjc_path_join(gjc_os_is_absolute(path) ? "" : base, path);
    if (resolved)
        gjc_path_normalize(resolved);
    return resolved;
}

static int rank(char byte)
{
    return gjc_os_is_separator(byte) ? 1 : 2 * (unsigned char)byte;
}

int gjc_path_compare(const char *a, const char *b)
{
    for (; *a && (*a == *b || (gjc_os_is_separator(*a) && gjc_os_is_separator(*b))); a++, b++)
        continue;
    return rank(*a) - rank(*b);
}

bool gjc_path_is_within(const char *path, const char *root)
{
    const size_t length = strlen(root);
    return strncmp(path, root, length) == 0 &&
           (path[length] == '\0' || gjc_os_is_separator(path[length]) || gjc_path_is_root(root));
}

bool gjc_key_is_device_name(const char *key)
{
    if (!GJC_OS_HAS_DEVICE_NAMES)
        return false;
    if (strncmp(key, "com", 3) == 0 || strncmp(key, "lpt", 3) == 0)
        return key[3] >= '0' && key[3] <= '9' && !key[4];
    return strcmp(key, "con") == 0 || strcmp(key, "prn") == 0 || strcmp(key, "aux") == 0 ||
           strcmp(key, "nul") == 0;
}

gjc_status gjc_path_add_key(gjc_buffer *path, const char *key, gjc_error **error)
{
    char name[GJC_KEY_NAME_MAX + sizeof "%00"];
    size_t length = 0;
    for (const char *next = key; *next && length <= GJC_KEY_NAME_MAX; next++) {
        const bool begins_device_name = GJC_OS_HAS_DEVICE_NAMES && length == 0 && gjc_key_is_device_name(key);
        if ((strchr("abcdefghijklmnopqrstuvwxyz0123456789_", *next) && !begins_device_name) ||
            (*next == '-' && length > 0)) {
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
