/* When a waiter looks at the lock again: after a notice from the queue, a change to what it watches, or a
 * timer. */
#ifndef GJC_LOCK_WAKING_H
#define GJC_LOCK_WAKING_H

#include "lock/handle.h"

/* Takes the notices and changes that woke us. Gives false if we only learnt that we are next, and can sleep
 * on. */
bool gjc_lock_should_look(gjc_lock *lock, int64_t now_ns);

/* For a queued waiter: watches the holder if we are first in line. Gives true if a new watch was set, since
 * the caller must then look again. */
bool gjc_lock_update_watch(gjc_lock *lock, const gjc_lock_snapshot *holder, bool is_first, int64_t now_ns);
void gjc_lock_stop_watch(gjc_lock *lock);

/* Sets the timer for the next look, and lengthens the interval after that. */
void gjc_lock_back_off(gjc_lock_wait *wait, bool is_at_back, int64_t now_ns);

/* The first sleeps until the next look is due. The second makes the poller readable then. */
gjc_os_result gjc_lock_sleep(gjc_lock *lock);
gjc_os_result gjc_lock_arm_poller(gjc_lock *lock);

#endif
