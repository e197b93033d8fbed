/* What other areas can do with a lock that they hold, beyond <gjc/lock.h>. */
#ifndef GJC_LOCK_HELD_H
#define GJC_LOCK_HELD_H

#include "file/stage.h"

#include <gjc/lock.h>

GJC_DEFINE_AUTO(gjc_lock);

/* Stages and syncs a file, and makes any other check that must come just before its commit. */
typedef gjc_status gjc_lock_stager(void *context, gjc_file_stage *stage, gjc_error **error);

/* Verifies the lock, stages, verifies again and commits. The first check is needed because staging with
 * GJC_FILE_LOCKED clears a name that belongs to the lock's holder, and the second because a sync can take any
 * time. */
gjc_status gjc_lock_stage_and_commit(const gjc_lock *lock, gjc_lock_stager *stager, void *context,
                                     gjc_error **error);

/* The same for content that is in memory. GJC_FILE_LOCKED is added to the flags of file/stage.h. */
gjc_status gjc_lock_write_file(const gjc_lock *lock, const char *path, const void *data, size_t size,
                               uint32_t mode, uint32_t flags, gjc_error **error);

/* Whether the lock's file has no name left, or is not open in this process, as after a fork. */
bool gjc_lock_file_is_gone(const gjc_lock *lock);

/* Whether the lock's path leads to the file that this handle made. Unlike gjc_lock_verify(), it gives the
 * same answer in a forked child. */
bool gjc_lock_file_is_at_path(const gjc_lock *lock);

/* As gjc_lock_offer() for a lock file, but the child needs no gjc_lock_accept() to keep it across exec. */
gjc_status gjc_lock_pass_to_programs(gjc_lock *lock, gjc_error **error);

#endif
