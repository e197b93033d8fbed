/* A batch's directory: reaching the files beneath it without following a symlink, and comparing them. */
#ifndef GJC_BATCH_DIRECTORY_H
#define GJC_BATCH_DIRECTORY_H

#include "batch/intent.h"
#include "batch/plan.h"
#include "file/exact.h"
#include "file/place.h"

#define GJC_BATCH_INTENT GJC_BATCH_PREFIX ".intent-" /* and the batch's id */

/* Kinds of private name. Staged files in a subdirectory have a kind of their own, so that they are not taken
 * for the leftovers of a batch that began in that subdirectory. */
#define GJC_BATCH_STAGED GJC_BATCH_PREFIX
#define GJC_BATCH_STAGED_BELOW GJC_BATCH_PREFIX "-below"
#define GJC_BATCH_COPY ".gjc-unapplied"

typedef struct gjc_batch_directory {
    char *path; /* absolute */
    gjc_os_handle fd;
    bool is_local;
    uint32_t own_mode; /* for the batch's own files: whoever may write the directory may have to read them */
    gjc_file_hasher hasher;
    gjc_buffer parent_name; /* the subdirectory that was opened last, which most often comes next too */
    gjc_os_handle parent;
    bool is_parent_local;
    gjc_buffer entry_path;
} gjc_batch_directory;

/* Where one change happens. It is valid until the next is located. */
typedef struct gjc_batch_entry {
    gjc_batch_directory *directory;
    gjc_os_handle parent;
    const char *name;
    const char *path;
    char staged[GJC_FILE_NAME_SIZE]; /* has the new content, or the old file while that is being removed */
} gjc_batch_entry;

/* Close it after a failure too. */
gjc_status gjc_batch_directory_open(gjc_batch_directory *directory, const char *path, gjc_error **error);
void gjc_batch_directory_close(gjc_batch_directory *directory);

/* Opens for reading the subdirectory that the first `length` bytes of a normal name lead to. On failure
 * *reached is the length up to the end of the component at fault. */
gjc_os_result gjc_batch_open_subdirectory(const gjc_batch_directory *directory, const char *name,
                                          size_t length, size_t *reached);

/* The length of a normal name's directory part, which is 0 if it has none. */
size_t gjc_batch_parent_length(const char *name);

/* Sets entry->parent to a failure if gjc_os_is_unresolved() holds for it, and still succeeds. */
gjc_status gjc_batch_locate(gjc_batch_directory *directory, const char *id, const char *name,
                            gjc_batch_entry *entry, gjc_error **error);

/* Makes the next call look its subdirectory up again. */
void gjc_batch_forget_parent(gjc_batch_directory *directory);

void gjc_batch_private_name(const char *name, const char *kind, const char *id,
                            char private_name[GJC_FILE_NAME_SIZE]);

/* gjc_file_check() of the file `name` beside the entry. */
gjc_status gjc_batch_check(const gjc_batch_entry *entry, const char *name, const gjc_file_facts *facts,
                           bool thorough, gjc_os_handle *fd, gjc_file_facts *found, gjc_error **error);

enum gjc_batch_likeness {
    GJC_BATCH_NONE,
    GJC_BATCH_SAME,
    GJC_BATCH_OTHER,
};

/* The same as an answer. It also accepts an entry that has no directory. */
gjc_status gjc_batch_compare(const gjc_batch_entry *entry, const char *name, const gjc_file_facts *facts,
                             bool thorough, enum gjc_batch_likeness *likeness, gjc_error **error);

static inline bool gjc_batch_agrees(enum gjc_batch_likeness likeness, const gjc_file_facts *facts)
{
    return likeness == (facts->known ? GJC_BATCH_SAME : GJC_BATCH_NONE);
}

gjc_status gjc_batch_sync_top(const gjc_batch_directory *directory, gjc_error **error);

/* Syncs each directory in which the sorted plan has a change. */
gjc_status gjc_batch_sync_parents(gjc_batch_directory *directory, const gjc_batch_plan *plan,
                                  gjc_error **error);

/* Describes a file of the batch's own in the directory. *path must be freed, and `name` is borrowed. */
gjc_status gjc_batch_own_file(const gjc_batch_directory *directory, const char *name, char **path,
                              gjc_intent *file, gjc_error **error);

#endif
