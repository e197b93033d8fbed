/* Tree snapshots for the layers above; gjc_tree_compare() and gjc_tree_remove() take them. With
 * GJC_FILE_ANY_TYPE a snapshot may be of a single file or symlink, so one code path can serve for both. A
 * record that must outlive a reboot, which may renumber devices, is compared with GJC_FILE_BY_CONTENT. */
#ifndef GJC_FILE_TREE_H
#define GJC_FILE_TREE_H

#include "file/facts.h"

#define GJC_TREE_ENTRIES_MAX 1000000
#define GJC_TREE_DEPTH_MAX 128

/* No file's mode has this bit. An entry with it counts as changed, so a removal keeps it. A file that an
 * interrupted removal has already moved to a private name is still removed. */
#define GJC_TREE_SPARED UINT32_C(0x80000000)

/* The outcomes of the two reports, for gjc_report_count_of(). */
enum {
    GJC_TREE_INTACT,
    GJC_TREE_CHANGED,
    GJC_TREE_ADDED,
    GJC_TREE_ABSENT,
    GJC_TREE_UNKNOWN
};
enum {
    GJC_TREE_REMOVED,
    GJC_TREE_KEPT,
    GJC_TREE_MISSING
};

typedef struct gjc_tree_entry {
    char *path; /* relative, and empty for the root */
    size_t end; /* the index after the last entry beneath it */
    gjc_file_facts facts;
} gjc_tree_entry;

GJC_DEFINE_AUTO(gjc_tree);

/* The root is first, each directory precedes its content, and names are sorted by bytes. */
const gjc_tree_entry *gjc_tree_entries(const gjc_tree *tree);
size_t gjc_tree_size(const gjc_tree *tree); /* 0 for NULL */

/* An empty tree, and a copy whose facts may be changed. Each gives NULL when memory runs out. */
gjc_tree *gjc_tree_new(void);
gjc_tree *gjc_tree_copy(const gjc_tree *tree);
gjc_file_facts *gjc_tree_facts(gjc_tree *tree, size_t index);

void gjc_tree_write(const gjc_tree *tree, gjc_json_writer *writer, const char *key);

/* `path` is the file that the value came from (a fault is GJC_ERR_CORRUPT), or NULL (GJC_ERR_INVALID). */
gjc_status gjc_tree_read(const json_t *value, const char *path, gjc_tree **tree, gjc_error **error);

/* As gjc_tree_remove(), for a caller that will not have the snapshot after a crash: the tree is not renamed
 * first. */
gjc_status gjc_tree_remove_in_place(const char *path, const gjc_tree *tree, gjc_report **report,
                                    gjc_error **error);

/* Appends an entry with the first `length` bytes of `path`. */
gjc_status gjc_tree_add(gjc_tree *tree, const char *path, size_t length, const gjc_file_facts *facts,
                        gjc_error **error);

/* Ends the entry at `index`: all that were added since lie beneath it. If there are none, it stays only if it
 * `is_wanted`. */
void gjc_tree_end_entry(gjc_tree *tree, size_t index, bool is_wanted);

/* Whether the entry is on another mount than the directory that it was found in. */
bool gjc_tree_is_mount(const gjc_file_facts *entry, const gjc_file_facts *directory);

#endif
