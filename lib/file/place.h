/* A name in an open directory, the private names beside it, and renaming without replacing. */
#ifndef GJC_FILE_PLACE_H
#define GJC_FILE_PLACE_H

#include "base/error.h"

#define GJC_FILE_NAME_SIZE (GJC_OS_NAME_MAX + 1)

/* Private names are ".NAME" and one of these, then "-" and 16 hex digits unless a lock guards NAME. */
#define GJC_FILE_STAGED ".gjc-staged" /* new content that is not committed */
#define GJC_FILE_ASIDE ".gjc-aside"   /* what was at NAME, while it is being removed */

/* As gjc_fail_os(), with GJC_ERR_WRONG_TYPE where a file stands in a directory's place. */
#define gjc_file_fail_os(error, result, path, ...) \
    gjc_fail_os_as(error, gjc_file_status_of(result), result, path, __VA_ARGS__)

static inline gjc_status gjc_file_status_of(gjc_os_result result)
{
    if (gjc_os_is(result, GJC_OS_NOT_DIRECTORY) || gjc_os_is(result, GJC_OS_IS_DIRECTORY))
        return GJC_ERR_WRONG_TYPE;
    return gjc_os_is(result, GJC_OS_UNSUPPORTED) || gjc_os_is(result, GJC_OS_OTHER_MOUNT)
               ? GJC_ERR_UNSUPPORTED
               : gjc_status_of(result);
}

/* "a directory", "a symlink" and so on. */
const char *gjc_file_type_text(enum gjc_os_type type);

#define gjc_file_fail_type(error, path, found, wanted)                                             \
    gjc_fail(error, GJC_ERR_WRONG_TYPE, path, "%s is %s, not %s", path, gjc_file_type_text(found), \
             gjc_file_type_text(wanted))

/* Whether the text can be one entry's name. */
bool gjc_file_is_name(const char *name, size_t length);

/* Opens the directory that holds `relative` to change something in it, with GJC_OS_READ or GJC_OS_PIN, and
 * copies the last component. Trailing separators do not count. */
gjc_status gjc_file_open_parent(gjc_os_handle directory, const char *relative, const char *path,
                                unsigned access, gjc_os_handle *parent, char name[GJC_FILE_NAME_SIZE],
                                gjc_error **error);

/* The same with GJC_OS_PIN, for a caller that changes nothing. */
gjc_status gjc_file_open_parent_to_read(const char *path, gjc_os_handle *parent,
                                        char name[GJC_FILE_NAME_SIZE], gjc_error **error);

/* As gjc_file_open_parent_to_read(), but a root, or a path that ends in "." or "..", gives that directory
 * itself and the name ".". */
gjc_status gjc_file_open_parent_or_self(const char *path, gjc_os_handle *parent,
                                        char name[GJC_FILE_NAME_SIZE], gjc_error **error);

/* Writes ".NAME<kind>". The second adds a dash and random digits. */
void gjc_file_private_name(const char *name, const char *kind, char private_name[GJC_FILE_NAME_SIZE]);
gjc_status gjc_file_random_name(const char *name, const char *kind, char private_name[GJC_FILE_NAME_SIZE],
                                gjc_error **error);

/* If `name` is a numbered private name of that kind, the length of the fixed one that it starts with. Else 0.
 */
size_t gjc_file_private_prefix(const char *name, const char *kind);

/* gjc_os_link() that succeeds if the link was made but the server's reply was lost. `source` is the stat of
 * `from`, taken before. */
gjc_os_result gjc_file_link(gjc_os_handle from_directory, const char *from, const gjc_os_stat *source,
                            gjc_os_handle to_directory, const char *to);

/* gjc_os_rename() with GJC_OS_NO_REPLACE, past stale caches. Gives GJC_OS_UNSUPPORTED where that flag is
 * missing or does not bind other clients. */
gjc_os_result gjc_file_rename_by_flag(gjc_os_handle from_directory, const char *from,
                                      gjc_os_handle to_directory, const char *to);

/* Renames unless `to` exists, and gives 0 or a failure. Without the kernel's flag a file is linked and then
 * unlinked, so `from` must be a name that nobody else writes; with no links either it gives
 * GJC_OS_UNSUPPORTED. A directory is then renamed after checking that `to` is absent, and can replace only an
 * empty one that was made since. */
gjc_os_result gjc_file_rename_new(gjc_os_handle from_directory, const char *from, gjc_os_handle to_directory,
                                  const char *to);

/* Whether the name refers to that inode now. */
bool gjc_file_is_at(gjc_os_handle directory, const char *name, const gjc_os_stat *status);

/* Whether a rename failed with this result because `name` is a mount point, and the error for that. */
bool gjc_file_is_held_by_mount(gjc_os_result result, gjc_os_handle directory, const char *name);
#define gjc_file_fail_mount(error, path)                    \
    gjc_fail_os(error, GJC_OS_FAILURE(GJC_OS_IN_USE), path, \
                "%s is a mount point, which cannot be replaced, moved or removed", path)

/* Whether a rename, link or unlink that failed with this result is sure to have changed nothing. A network or
 * FUSE file system can lose the answer to one that was carried out. */
bool gjc_file_is_refusal(gjc_os_result result);

/* A directory's names, sorted by bytes. All zeros is empty. */
typedef struct gjc_file_names {
    gjc_os_entry *entries;
    size_t count;
    size_t capacity;
    gjc_buffer text;
} gjc_file_names;

#define GJC_AUTO_NAMES __attribute__((cleanup(gjc_file_names_clear))) gjc_file_names

/* Lists the names that start with `prefix`. Gives 0, or else no names and either a failure or, past `limit`
 * of them, GJC_FILE_TOO_MANY_NAMES. A directory that has been removed gives GJC_OS_ABSENT. */
#define GJC_FILE_TOO_MANY_NAMES 1
gjc_os_result gjc_file_list(gjc_os_handle directory, const char *prefix, size_t limit, gjc_file_names *names);

/* The same for all names, to pass to gjc_file_examine(). Where lookups may be stale it leaves the types out,
 * so that each name is looked up at the server. */
gjc_os_result gjc_file_list_to_examine(gjc_os_handle directory, size_t limit, gjc_file_names *names);

/* The same for the private names at which interrupted calls may have left `name`. */
gjc_os_result gjc_file_list_asides(gjc_os_handle directory, const char *name, gjc_file_names *names);
void gjc_file_names_clear(gjc_file_names *names);

#endif
