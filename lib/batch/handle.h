/* The inside of a batch, for this area only. */
#ifndef GJC_BATCH_HANDLE_H
#define GJC_BATCH_HANDLE_H

#include "base/deadline.h"
#include "batch/marker.h"
#include "lock/held.h"

#include <gjc/batch.h>

/* Staged files that are written out together share a commit of the file system's journal. */
#define GJC_BATCH_UNSYNCED_MAX 16

struct gjc_batch {
    int32_t pid;
    bool is_over; /* it failed or was committed */

    char *file_path; /* set for a batch of one file, which uses none of the fields after the next */
    gjc_file_stage stage;

    gjc_batch_directory directory;
    gjc_lock *lock;
    gjc_cancel *cancel;
    gjc_deadline deadline;
    gjc_batch_plan plan;
    gjc_batch_marker marker;
    gjc_map names;
    gjc_map inodes;  /* of the old files that have one link */
    bool is_decided; /* the commit point was passed, or may have been */

    bool is_writing; /* to the last of the unsynced files, for the last change */
    gjc_sha256 hash;
    gjc_os_handle unsynced[GJC_BATCH_UNSYNCED_MAX];
    size_t unsynced_count;
};

GJC_DEFINE_AUTO(gjc_batch);

/* NULL when memory runs out. */
gjc_batch *gjc_batch_new(void);

/* Starts a public call. The batch counts as failed until gjc_batch_leave() is given GJC_OK. */
gjc_status gjc_batch_enter(gjc_batch *batch, gjc_error **error);

static inline gjc_status gjc_batch_leave(gjc_batch *batch, gjc_status status)
{
    batch->is_over = status != GJC_OK;
    return status;
}

/* Discards what was not decided, and releases the lock. It may be repeated. */
void gjc_batch_end(gjc_batch *batch);

/* Completes the last put, and syncs and closes the staged files that are open. */
gjc_status gjc_batch_sync_staged(gjc_batch *batch, gjc_error **error);

/* Gives the new, empty file `fd`, whose mode is GJC_FILE_PRIVATE_MODE, the metadata of the file `name` that
 * it will replace. */
gjc_status gjc_batch_inherit(gjc_os_handle directory, const char *name, const char *path,
                             const gjc_os_stat *old, gjc_os_handle fd, const gjc_os_stat *status,
                             uint32_t mode, gjc_error **error);

#endif
