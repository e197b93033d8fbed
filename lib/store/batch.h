/* Writing many files of a closed scope, a few at a time, so that they wait for the disk together. A file's
 * content is on disk before it has its name; the caller syncs the directory. */
#ifndef GJC_STORE_BATCH_H
#define GJC_STORE_BATCH_H

#include "store/slot.h"

/* All zeros is empty. */
typedef struct gjc_store_batch {
    struct gjc_store_pending *files;
    size_t count;
} gjc_store_batch;

/* Writes at once, so that the caller's check of its locks is fresh, and may then finish the batch. With
 * `in_place`, the content goes over a mark that exists. After a failure the batch can only be cleared. */
gjc_status gjc_store_batch_add(gjc_store_batch *batch, const char *path, const gjc_buffer *content,
                               bool in_place, gjc_error **error);
gjc_status gjc_store_batch_finish(gjc_store_batch *batch, gjc_error **error);

/* Drops the files that have no name yet. */
void gjc_store_batch_clear(gjc_store_batch *batch);

#endif
