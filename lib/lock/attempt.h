/* A wait for a lock, as a series of attempts. Each puts together exclusion.h, fairness.h and waking.h. */
#ifndef GJC_LOCK_ATTEMPT_H
#define GJC_LOCK_ATTEMPT_H

#include "lock/handle.h"

gjc_status gjc_lock_begin_wait(gjc_lock *lock, int64_t timeout_ms, bool blocks, gjc_error **error);

/* Attempts until the wait is decided, and the handle is held or idle. Without `blocks`, it arms the poller
 * and gives GJC_ERR_PENDING instead of sleeping. */
gjc_status gjc_lock_continue_wait(gjc_lock *lock, bool blocks, gjc_error **error);

/* Makes a waiting handle held if its file is published, else idle. */
void gjc_lock_end_wait(gjc_lock *lock);

#endif
