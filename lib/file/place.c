#include "file/place.h"

#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"
#include "file/lookup.h"
#include "os/caches.h"
#include "os/mount.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    RANDOM_DIGITS = 16,
    LONGEST_STEM = 200,
    STEM_DIGITS = 32,
};

const char *gjc_file_type_text(enum gjc_os_type type)
{
    return type == GJC_OS_TYPE_FILE        ? "a regular file"
           : type == GJC_OS_TYPE_DIRECTORY ? "a directory"
           : type == GJC_OS_TYPE_SYMLINK   ? "a symlink"
                                           : "a special file";
}

bool gjc_file_is_name(const char *name, size_t length)
{
    const bool is_dots = length <= 2 && memcmp(name, "..", length) == 0;
    for (size_t i = 0; i < length; i++)
        if (gjc_os_is_separator(name[i]))
            return false;
    return !is_dots && length <= GJC_OS_NAME_MAX;
}

static gjc_status open_parent(gjc_os_handle directory, const char *relative, const char *path,
                              unsigned access, gjc_os_handle *parent, char name[GJC_FILE_NAME_SIZE],
                              gjc_error **error)
{
    GJC_REQUIRE_THAT(relative[0], error, "the path is empty");
    const size_t end = gjc_path_trimmed_length(relative);
    const size_t start = gjc_path_name_start(relative, end);
    if (end - start > GJC_OS_NAME_MAX)
        return gjc_fail_os_as(error, GJC_ERR_INVALID, GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG), path,
                              "cannot use %s", path);
    if (!gjc_file_is_name(relative + start, end - start))
        return gjc_fail(error, GJC_ERR_INVALID, path, "the path '%s' must end in a file's own name", path);
    memcpy(name, relative + start, end - start);
    name[end - start] = '\0';

    GJC_AUTO_FREE char *leading = start > 0 ? gjc_text_copy_n(relative, start) : NULL;
    if (start > 0 && !leading)
        return gjc_fail_memory(error);
    const gjc_os_handle fd =
        leading ? gjc_file_open_current(directory, leading, GJC_OS_DIRECTORY | access, 0, &(gjc_os_stat){0})
                : gjc_os_open(directory, ".", GJC_OS_DIRECTORY | (access & GJC_OS_PIN), 0);
    if (fd < 0)
        return gjc_file_fail_os(error, fd, path, "cannot open the directory of %s", path);
    *parent = fd;
    return GJC_OK;
}

gjc_status gjc_file_open_parent(gjc_os_handle directory, const char *relative, const char *path,
                                unsigned access, gjc_os_handle *parent, char name[GJC_FILE_NAME_SIZE],
                                gjc_error **error)
{
    return open_parent(directory, relative, path, access | GJC_OS_TO_CHANGE, parent, name, error);
}

gjc_status gjc_file_open_parent_to_read(const char *path, gjc_os_handle *parent,
                                        char name[GJC_FILE_NAME_SIZE], gjc_error **error)
{
    return open_parent(GJC_OS_CWD, path, path, GJC_OS_PIN, parent, name, error);
}

gjc_status gjc_file_open_parent_or_self(const char *path, gjc_os_handle *parent,
                                        char name[GJC_FILE_NAME_SIZE], gjc_error **error)
{
    const size_t end = gjc_path_trimmed_length(path);
    const size_t start = gjc_path_name_start(path, end);
    if (!*path || end - start > 2 || gjc_file_is_name(path + start, end - start))
        return gjc_file_open_parent_to_read(path, parent, name, error);
    memcpy(name, ".", sizeof ".");
    *parent = gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
    return *parent < 0 ? gjc_file_fail_os(error, *parent, path, "cannot open %s", path) : GJC_OK;
}

void gjc_file_private_name(const char *name, const char *kind, char private_name[GJC_FILE_NAME_SIZE])
{
    /* A long name is cut between characters, and its hash keeps it apart from others with that start. */
    char hash[GJC_SHA256_HEX_SIZE] = "";
    size_t kept = strlen(name);
    if (kept > LONGEST_STEM) {
        gjc_sha256_hex(name, kept, hash);
        kept = gjc_utf8_prefix(name, LONGEST_STEM - STEM_DIGITS);
    }
    snprintf(private_name, GJC_FILE_NAME_SIZE, ".%.*s%.*s%s", (int)kept, name, STEM_DIGITS, hash, kind);
}

gjc_status gjc_file_random_name(const char *name, const char *kind, char private_name[GJC_FILE_NAME_SIZE],
                                gjc_error **error)
{
    gjc_file_private_name(name, kind, private_name);
    char *end = private_name + strlen(private_name);
    *end = '-';
    const gjc_os_result result = gjc_hex_random(end + 1, RANDOM_DIGITS);
    return result < 0 ? gjc_fail_os(error, result, NULL, "cannot get random bytes for a private name")
                      : GJC_OK;
}

size_t gjc_file_private_prefix(const char *name, const char *kind)
{
    const size_t length = strlen(name);
    if (name[0] != '.' || length < 2 + strlen(kind) + 1 + RANDOM_DIGITS)
        return 0;
    const size_t prefix = length - RANDOM_DIGITS - 1;
    const bool matches = name[prefix] == '-' &&
                         strspn(name + prefix + 1, "0123456789abcdef") == RANDOM_DIGITS &&
                         memcmp(name + prefix - strlen(kind), kind, strlen(kind)) == 0;
    return matches ? prefix : 0;
}

bool gjc_file_is_at(gjc_os_handle directory, const char *name, const gjc_os_stat *status)
{
    gjc_os_stat found;
    return gjc_file_stat_name(directory, name, &found) == 0 && gjc_os_same_file(&found, status);
}

bool gjc_file_is_held_by_mount(gjc_os_result result, gjc_os_handle directory, const char *name)
{
    if (!gjc_os_is(result, GJC_OS_IN_USE))
        return false;
    gjc_os_stat status;
    gjc_os_origin origin;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(directory, name, GJC_OS_PIN | GJC_OS_NOFOLLOW, 0);
    if (fd < 0 || gjc_os_stat_origin(fd, &status, &origin) < 0)
        return false;
    /* A local file system has no other reason for that answer. */
    return origin.tells_mount_root ? origin.is_mount_root : gjc_os_is_local(directory) > 0;
}

bool gjc_file_is_refusal(gjc_os_result result)
{
    static const enum gjc_os_outcome refusals[] = {
        GJC_OS_DENIED,       GJC_OS_IN_USE,        GJC_OS_EXISTS,         GJC_OS_INVALID,
        GJC_OS_IS_DIRECTORY, GJC_OS_SYMLINK,       GJC_OS_TOO_MANY_LINKS, GJC_OS_NAME_TOO_LONG,
        GJC_OS_ABSENT,       GJC_OS_NO_SPACE,      GJC_OS_NOT_DIRECTORY,  GJC_OS_NOT_EMPTY,
        GJC_OS_UNSUPPORTED,  GJC_OS_NOT_PERMITTED, GJC_OS_READ_ONLY,      GJC_OS_OTHER_MOUNT,
        GJC_OS_UNTRUSTED};
    for (size_t i = 0; i < GJC_COUNT(refusals); i++)
        if (gjc_os_is(result, refusals[i]))
            return true;
    return false;
}

static gjc_os_result rename_directory_if_vacant(gjc_os_handle from_directory, const char *from,
                                                gjc_os_handle to_directory, const char *to)
{
    gjc_os_stat existing;
    gjc_os_result result = gjc_file_stat_name(to_directory, to, &existing);
    if (!gjc_os_is(result, GJC_OS_ABSENT))
        return result == 0 ? GJC_OS_FAILURE(GJC_OS_EXISTS) : result;
    result = gjc_os_rename(from_directory, from, to_directory, to, GJC_OS_REPLACE);
    return gjc_os_is(result, GJC_OS_NOT_EMPTY) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY)
               ? GJC_OS_FAILURE(GJC_OS_EXISTS)
               : result;
}

/* The system refuses a name that it has cached without asking the server. Looking again drops that name. */
static bool was_only_cached(gjc_os_result result, gjc_os_handle directory, const char *name)
{
    return gjc_os_is(result, GJC_OS_EXISTS) &&
           gjc_os_is(gjc_file_stat_name(directory, name, &(gjc_os_stat){0}), GJC_OS_ABSENT);
}

gjc_os_result gjc_file_link(gjc_os_handle from_directory, const char *from, const gjc_os_stat *source,
                            gjc_os_handle to_directory, const char *to)
{
    gjc_os_result result = gjc_os_link(from_directory, from, to_directory, to);
    if (was_only_cached(result, to_directory, to))
        result = gjc_os_link(from_directory, from, to_directory, to);
    /* link(2): on NFS a failure may be false, and only a stat tells. */
    gjc_os_stat found;
    const bool was_made = result < 0 && !gjc_os_is(result, GJC_OS_UNSUPPORTED) &&
                          gjc_file_stat_name(to_directory, to, &found) == 0 &&
                          gjc_os_same_file(&found, source) && found.links > source->links;
    return was_made ? 0 : result;
}

gjc_os_result gjc_file_rename_by_flag(gjc_os_handle from_directory, const char *from,
                                      gjc_os_handle to_directory, const char *to)
{
    if (gjc_os_checks_renames_on_client(to_directory))
        return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    const gjc_os_result result = gjc_os_rename(from_directory, from, to_directory, to, GJC_OS_NO_REPLACE);
    if (was_only_cached(result, to_directory, to))
        return gjc_os_rename(from_directory, from, to_directory, to, GJC_OS_NO_REPLACE);
    return result;
}

gjc_os_result gjc_file_rename_new(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                                  const char *to)
{
    gjc_os_result result = gjc_file_rename_by_flag(from_directory, from, to_directory, to);
    if (!gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return result;
    gjc_os_stat source;
    result = gjc_os_stat_link(from_directory, from, &source);
    if (result < 0)
        return result;
    if (source.type == GJC_OS_TYPE_DIRECTORY)
        return rename_directory_if_vacant(from_directory, from, to_directory, to);
    result = gjc_file_link(from_directory, from, &source, to_directory, to);
    /* The link is the commit. If the old name cannot be removed, no data is lost. */
    if (result == 0 && gjc_os_unlink(from_directory, from) < 0)
        (void)gjc_os_unlink(from_directory, from);
    return result;
}

static int compare_entries(const void *a, const void *b)
{
    return strcmp(((const gjc_os_entry *)a)->name, ((const gjc_os_entry *)b)->name);
}

static gjc_os_result collect(gjc_os_handle directory, const char *prefix, size_t limit, gjc_file_names *names)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(directory, ".", 0, &listing);
    const size_t prefix_length = strlen(prefix);
    for (gjc_os_entry entry; result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;) {
        if (strncmp(entry.name, prefix, prefix_length) != 0)
            continue;
        if (names->count == limit)
            return GJC_FILE_TOO_MANY_NAMES;
        gjc_buffer_add(&names->text, entry.name, strlen(entry.name) + 1);
        if (names->text.failed || !GJC_GROW(names->entries, names->capacity, names->count + 1))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        names->entries[names->count++] = entry;
    }
    return result;
}

gjc_os_result gjc_file_list(gjc_os_handle directory, const char *prefix, size_t limit, gjc_file_names *names)
{
    const gjc_os_result result = collect(directory, prefix, limit, names);
    if (result != 0)
        gjc_file_names_clear(names);
    if (names->count == 0)
        return result;
    const char *name = names->text.data;
    for (size_t i = 0; i < names->count; i++, name += strlen(name) + 1)
        names->entries[i].name = name;
    qsort(names->entries, names->count, sizeof *names->entries, compare_entries);
    return 0;
}

gjc_os_result gjc_file_list_to_examine(gjc_os_handle directory, size_t limit, gjc_file_names *names)
{
    const bool is_current = gjc_os_lookups_are_current(directory) > 0;
    if (!is_current)
        gjc_os_drop_pages(directory);
    const gjc_os_result result = gjc_file_list(directory, "", limit, names);
    for (size_t i = 0; !is_current && i < names->count; i++)
        names->entries[i].type = GJC_OS_TYPE_UNKNOWN;
    return result;
}

gjc_os_result gjc_file_list_asides(gjc_os_handle directory, const char *name, gjc_file_names *names)
{
    char prefix[GJC_FILE_NAME_SIZE];
    gjc_file_private_name(name, GJC_FILE_ASIDE, prefix);
    const gjc_os_result result = gjc_file_list(directory, prefix, SIZE_MAX, names);
    size_t kept = 0;
    for (size_t i = 0; i < names->count; i++)
        if (gjc_file_private_prefix(names->entries[i].name, GJC_FILE_ASIDE) == strlen(prefix))
            names->entries[kept++] = names->entries[i];
    names->count = kept;
    return result;
}

void gjc_file_names_clear(gjc_file_names *names)
{
    gjc_os_free(names->entries);
    gjc_buffer_clear(&names->text);
    *names = (gjc_file_names){0};
}
