/* A shelf is one directory as it was read, with a record for each child. Catalogs share the shelves that did
 * not change. */
#ifndef GJC_SKILLS_SHELF_H
#define GJC_SKILLS_SHELF_H

#include "base/arena.h"
#include "skills/record.h"

#include <stdatomic.h>

#define GJC_DEPOTS_MAX 16 /* for one shelf; links into others are resolved one by one */

/* One version of one file. All zeros is none. */
typedef struct gjc_stamp {
    uint64_t device;
    uint64_t inode;
    uint64_t size;
    int64_t modified_ns;
    int64_t changed_ns;
} gjc_stamp;

typedef struct gjc_child {
    gjc_stamp stamp;         /* of the record's file or folder */
    const gjc_skill *record; /* NULL if the child is of no interest */
    uint32_t name;           /* in the shelf's names */
    uint32_t previous;       /* while it is scanned: 1 more than its index on the old shelf, or 0 */
    uint32_t target;         /* in the shelf's names: what a link with a depot is called there */
    uint8_t depot;           /* 1 more than an index of the shelf's depots, or 0 */
    uint8_t type;            /* as listed */
    uint8_t route;
    /* Whether the stamp was old enough for any later change to alter it. Only then does it stand for the
     * content. A refresh may set this, and nothing else, on a shelf that others are reading. */
    atomic_bool is_settled;
} gjc_child;

typedef struct gjc_shelf {
    atomic_size_t references;
    char *key;                /* its origin and path, which decide what its records hold */
    const char *path;         /* in the key; resolved if the directory exists */
    const gjc_skill *problem; /* why it could not be read, or NULL */
    bool is_missing;
    gjc_stamp stamp;
    atomic_bool is_settled; /* that stamp, and those of the depots */
    gjc_child *children;
    size_t count;
    gjc_buffer names;
    uint32_t depots[GJC_DEPOTS_MAX]; /* in the names, as the links spell them */
    uint8_t depot_count;
    gjc_buffer depot_states; /* the resolved path and the stamp of each */
    gjc_arena records;
} gjc_shelf;

/* What the reading of all shelves in one scan shares. */
typedef struct gjc_scanner gjc_scanner;

gjc_status gjc_scanner_new(size_t threads, size_t most_children, const gjc_cancel *cancel,
                           gjc_scanner **scanner);
void gjc_scanner_free(gjc_scanner *scanner);

/* The key of a shelf, or NULL when memory runs out. */
char *gjc_shelf_key(const gjc_origin *origin, const char *path);

/* Reads the directory `path`, unless `resolution` is the a failure that resolving it gave. `old` is the shelf
 * that had its key in an earlier scan, or NULL, and is given again if nothing changed. It fails only with
 * GJC_ERR_NO_MEMORY and GJC_ERR_CANCELLED. */
gjc_status gjc_shelf_read(gjc_scanner *scanner, const gjc_origin *origin, const char *path, int resolution,
                          gjc_shelf *old, gjc_shelf **shelf);

gjc_shelf *gjc_shelf_share(gjc_shelf *shelf);
void gjc_shelf_free(gjc_shelf *shelf);
GJC_DEFINE_AUTO(gjc_shelf);

static inline bool gjc_is_same_bytes(const gjc_buffer *a, const gjc_buffer *b)
{
    return a->length == b->length && (a->length == 0 || memcmp(a->data, b->data, a->length) == 0);
}

#endif
