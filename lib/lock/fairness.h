/* The exceptions to "first come, first served". Exclusion never depends on these, or on the queue. */
#ifndef GJC_LOCK_FAIRNESS_H
#define GJC_LOCK_FAIRNESS_H

#include "lock/handle.h"

/* Notes how soon after its release the handle acquires again. With `may_inherit`, a new handle takes over the
 * slice of a handle for the same path that was freed just now. */
void gjc_lock_note_return(gjc_lock *lock, bool may_inherit, int64_t now_ns);

/* Saves the slice of a handle that is being freed, so that the next handle for its path can inherit it. */
void gjc_lock_keep_slice(const gjc_lock *lock);

/* Whether the handle took the lock in its turn so recently that it may take it again without queueing. */
bool gjc_lock_is_in_slice(const gjc_lock *lock, int64_t now_ns);

/* For an available lock with a waiter ahead of us. Skips that waiter, and gives true, once it has left the
 * lock untaken for too long. */
bool gjc_lock_skip_stalled_waiter(gjc_lock *lock, int64_t ahead, int64_t now_ns);

/* Whether a handle that is releasing will probably be back within its slice, so that waking another is
 * wasted. */
bool gjc_lock_expects_to_return(const gjc_lock *lock, int64_t now_ns);

#endif
