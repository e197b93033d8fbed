/* Finding the paths that lead to the same directory entry as another path: through a bind mount, a symlink
 * above it, or another letter case. A hard link is an entry of its own, since it outlasts the other's
 * removal.
 *
 * Where two paths cannot be told apart they count as aliases, which at worst keeps a file.
 */
#ifndef GJC_RECEIPT_ALIASES_H
#define GJC_RECEIPT_ALIASES_H

#include "receipt/multimap.h"
#include "receipt/record.h"

/* All zeros is empty. */
typedef struct gjc_alias_index {
    gjc_multimap paths; /* by each of their keys */
    gjc_map is_local;   /* by device */
    bool has_spellings;
} gjc_alias_index;

void gjc_alias_index_clear(gjc_alias_index *index);

/* Adds an absolute path as it is now, unless nothing is there. `context` is the index. */
gjc_status gjc_alias_index_add(const char *path, void *context, gjc_error **error);

/* Calls `visit` with each added path that is an alias of `path` or the same, perhaps more than once. */
gjc_status gjc_alias_index_find(const gjc_alias_index *index, const char *path, gjc_path_visitor *visit,
                                void *context, gjc_error **error);

/* The same in two steps, for a path that is looked for in several indexes. */
typedef struct gjc_examined_path {
    const char *path;
    gjc_os_result result; /* a failure if it is absent or out of reach */
    gjc_os_stat found;
    uint64_t which_link; /* 0 unless it has hard links */
} gjc_examined_path;

gjc_status gjc_alias_examine(const char *path, gjc_examined_path *examined, gjc_error **error);
gjc_status gjc_alias_index_match(const gjc_alias_index *index, const gjc_examined_path *examined,
                                 gjc_path_visitor *visit, void *context, gjc_error **error);

/* Sets *is_mount_root, and *device unless it is false. */
gjc_status gjc_alias_check_mount(const char *path, bool *is_mount_root, uint64_t *device, gjc_error **error);

#endif
