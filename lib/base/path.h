/* Paths as text, and making the directories along one. */
#ifndef GJC_BASE_PATH_H
#define GJC_BASE_PATH_H

#include "base/buffer.h"
#include "os/path.h"

/* Each gives a new string, or NULL when memory runs out. */
char *gjc_path_join(const char *directory, const char *name);
char *gjc_path_parent(const char *path); /* "." if it names none; trailing separators do not count */

/* The path of `name` in the directory that holds `path`, or NULL when memory runs out. */
char *gjc_path_sibling(const char *path, const char *name);

/* Respells each separator. It does nothing on a system that has only one. */
void gjc_path_set_separators(char *path, size_t length, char separator);

/* Appends a separator, unless the path is empty or ends with one, and then `name`, which may be "". A name of
 * several parts gets the system's own separators. */
void gjc_path_add(gjc_buffer *path, const char *name);

/* What follows the last separator. */
const char *gjc_path_name(const char *path);

/* In the first `length` bytes of a path: where the last name starts, and where its parent ends. A root is its
 * own parent, and a single relative name has a parent of length 0. */
size_t gjc_path_name_start(const char *path, size_t length);
size_t gjc_path_parent_length(const char *path, size_t length);

/* The length without trailing separators. A root keeps its own. */
size_t gjc_path_trimmed_length(const char *path);

bool gjc_path_is_root(const char *path);

static inline bool gjc_path_has_separator(const char *path)
{
    return strpbrk(path, gjc_os_separators) != NULL;
}

/* Cuts the last name off, in place. Gives false, and changes nothing, for a root or a single relative name.
 */
bool gjc_path_ascend(char *path);

/* Moves *rest past any separators and gives the length of the name there, or 0 at the end. To visit each
 * name, start after the path's root, and add the length to *rest before the next call. */
size_t gjc_path_next_name(const char **rest);

/* Joins a relative path to the working directory. It keeps "..", which after a symlink is not lexical. An
 * empty path is GJC_ERR_INVALID. Every call that keeps a path for later passes it through here first. */
gjc_status gjc_path_absolute(const char *path, char **absolute, gjc_error **error);

/* Drops ".", ".." and repeated separators from an absolute path, in place and lexically, as gjc does. */
void gjc_path_normalize(char *path);

/* `path` as seen from the absolute `base`, normalised. Gives a new string, or NULL when memory runs out. */
char *gjc_path_resolve(const char *base, const char *path);

/* Orders by bytes, but with all that is beneath a directory directly after it. */
int gjc_path_compare(const char *a, const char *b);

/* Whether `path` is `root` or lies beneath it. Both are normalised. */
bool gjc_path_is_within(const char *path, const char *root);

/* Creates a directory and its missing ancestors. With `durable`, each new one is synced into its parent.
 * Each gets its owner as base/ownership.h says. */
gjc_status gjc_path_make_directories(const char *path, uint32_t mode, bool durable, gjc_error **error);

/* Syncs a directory that is given by path, or by any descriptor and ".". Gives 0 or a failure. */
gjc_os_result gjc_path_sync_directory(gjc_os_handle directory, const char *path);
gjc_os_result gjc_path_sync_parent(const char *path);

/* Syncs a directory, and turns a failure into an error. It is never GJC_ERR_MAYBE_COMMITTED. */
gjc_status gjc_path_sync_or_fail(const char *directory, gjc_error **error);

/* Makes a directory's name durable, whoever created it: its creator may have died before syncing. Syncs up to
 * `levels` directories above the absolute `path` (SIZE_MAX for all). Skips those that we may neither read nor
 * write, since they cannot be synced. */
gjc_status gjc_path_sync_ancestors(const char *path, size_t levels, gjc_error **error);

/* Adds the file name that stands for a key, at most GJC_KEY_NAME_MAX bytes with no dot. Different keys get
 * different names, also where the file system ignores case. docs/internals/locks.md has the mapping. */
#define GJC_KEY_NAME_MAX 128
gjc_status gjc_path_add_key(gjc_buffer *path, const char *key, gjc_error **error);

/* Whether this system takes the key for a device, as Windows takes "nul". Its first letter is then escaped.
 */
bool gjc_key_is_device_name(const char *key);

#endif
