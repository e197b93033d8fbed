/* gjc's lock on the index: the directory index.jsonl.lock, whose file `info` names the holder. */
#ifndef GJC_SESSIONS_INDEX_LOCK_H
#define GJC_SESSIONS_INDEX_LOCK_H

#include "base/deadline.h"
#include "sessions/capture.h"

#define GJC_INDEX_LOCK GJC_INDEX_LOG ".lock"

/* All zeros is not held. */
typedef struct gjc_index_lock {
    bool is_open;
    bool is_held;
    int32_t pid;             /* of the holder; a forked child must not release the lock */
    char *path;              /* of the index's directory */
    gjc_os_handle directory; /* that directory */
    gjc_os_handle own;       /* ours, under the lock's name or the pending one; or -1 */
    gjc_os_stat own_status;
    char pending_name[96];
} gjc_index_lock;

/* Creates the index's directory if need be. Removes a lock whose holder is proven gone; with `sees_all`, a
 * missing pid is such proof. Call gjc_index_lock_release() after a failure too. */
gjc_status gjc_index_lock_acquire(gjc_index_lock *lock, const char *agent_directory, bool sees_all,
                                  const gjc_deadline *deadline, gjc_error **error);

/* Returns GJC_ERR_LOCK_LOST if the lock's name no longer leads to our directory. */
gjc_status gjc_index_lock_verify(const gjc_index_lock *lock, gjc_error **error);

/* Gives 0, or a failure after which the lock is still held. */
gjc_os_result gjc_index_lock_release(gjc_index_lock *lock);

/* Releases the lock if it can, and forgets it. */
void gjc_index_lock_clear(gjc_index_lock *lock);

#endif
