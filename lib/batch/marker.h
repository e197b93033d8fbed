/* The marker is a file in a batch's directory that exists from the first change until all is cleared away, so
 * one lookup shows whether a batch was interrupted. It lists the subdirectories that the batch staged files
 * in or made, each before that happens, so that a batch which was never decided leaves nothing behind. */
#ifndef GJC_BATCH_MARKER_H
#define GJC_BATCH_MARKER_H

#include "base/map.h"
#include "batch/directory.h"

#define GJC_BATCH_MARKER GJC_BATCH_PREFIX ".pending"

/* All zeros is a marker that has not been made. */
typedef struct gjc_batch_marker {
    bool is_made;
    gjc_os_handle fd;
    uint64_t size;
    gjc_map listed;
} gjc_batch_marker;

/* Allows staging beside the normal name `name`. With `makes_parents`, it also makes missing directories. */
gjc_status gjc_batch_marker_prepare(gjc_batch_marker *marker, const gjc_batch_directory *directory,
                                    const char *id, const char *name, bool makes_parents, gjc_error **error);

void gjc_batch_marker_close(gjc_batch_marker *marker);

/* Removes staged files, the listed new directories that are empty, and then the marker. No intent may be
 * left, nor be able to come back. Sets *has_removed if there was a staged file. */
gjc_status gjc_batch_clear_leftovers(const gjc_batch_directory *directory, bool *has_removed,
                                     gjc_error **error);

#endif
