/* One directory as it was read, with a record for each child. Catalogs share those that did not change. */
#ifndef GJC_SKILLS_SCANNED_DIRECTORY_H
#define GJC_SKILLS_SCANNED_DIRECTORY_H

#include "base/arena.h"
#include "os/fs.h"
#include "skills/record.h"

#include <stdatomic.h>

#define GJC_TARGET_DIRECTORIES_MAX 16 /* for one scanned directory; further links are resolved one by one */

/* One version of one file. All zeros is none. */
typedef struct gjc_stamp {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t modified_ns;
    int64_t changed_ns;
} gjc_stamp;

gjc_stamp gjc_stamp_of(const gjc_os_stat *status);
bool gjc_stamp_is_settled(const gjc_stamp *stamp, int64_t started_ns);

static inline bool gjc_stamp_equals(const gjc_stamp *a, const gjc_stamp *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

typedef struct gjc_child {
    gjc_stamp stamp;          /* of the record's file or folder */
    const gjc_skill *record;  /* NULL if the child is of no interest */
    uint32_t name;            /* offset in `names` */
    uint32_t previous;        /* while it is scanned: 1 more than its index in the earlier scan, or 0 */
    uint32_t target;          /* offset in `names` of the last name in a link's target */
    uint8_t target_directory; /* 1 more than an index in `target_directories`, or 0 */
    uint8_t type;             /* as listed */
    uint8_t route;
    bool is_loose; /* the record is of a file in the directory itself */
    /* Whether the stamp was so old that any later change must alter it. Only then does an equal stamp prove
     * equal content. This is the only field that a refresh may write while other threads read. */
    atomic_bool is_settled;
} gjc_child;

typedef struct gjc_scanned_directory {
    atomic_size_t references;
    char *key;                /* its origin and path, which decide what its records hold */
    const char *path;         /* in the key; resolved if the directory exists */
    const gjc_skill *problem; /* why it could not be read, or NULL */
    bool is_missing;
    gjc_stamp stamp;
    atomic_bool is_settled; /* that stamp, and those of the target directories */
    gjc_child *children;
    size_t count;
    gjc_buffer names;
    uint32_t target_directories[GJC_TARGET_DIRECTORIES_MAX]; /* offsets in `names`; as links spell them */
    uint8_t target_count;
    gjc_buffer target_states; /* the resolved path and the stamp of each */
    gjc_arena records;
} gjc_scanned_directory;

/* The key of a scanned directory, or NULL when memory runs out. */
char *gjc_scanned_directory_key(const gjc_origin *origin, const char *path);

gjc_scanned_directory *gjc_scanned_directory_share(gjc_scanned_directory *scanned);
void gjc_scanned_directory_free(gjc_scanned_directory *scanned);
GJC_DEFINE_AUTO(gjc_scanned_directory);

static inline bool gjc_is_same_bytes(const gjc_buffer *a, const gjc_buffer *b)
{
    return a->length == b->length && (a->length == 0 || memcmp(a->data, b->data, a->length) == 0);
}

#endif
