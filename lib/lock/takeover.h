/* Recovering a lock where names cannot be exchanged, by writing our token into the dead holder's file.
 *
 * A rename could replace a newer file that a stale cache hides from us. A write can only reach the file that
 * was judged. Only processes on the holder's own mount do this, so the file's kernel lock admits one of them.
 */
#ifndef GJC_LOCK_TAKEOVER_H
#define GJC_LOCK_TAKEOVER_H

#include "lock/evict.h"

/* Call it after gjc_lock_guard(). It closes the view, and gives a gjc_eviction or a failure. */
gjc_os_result gjc_lock_take_over(gjc_own_file *own, const gjc_lock_place *place, gjc_lock_view *old);

/* The same without kernel locks, for a token that this process failed to remove. That token names a live
 * process, so nobody else recovers it. Gives GJC_EVICT_NO_GUARD for any other token. */
gjc_os_result gjc_lock_take_back(gjc_own_file *own, const gjc_lock_place *place, const gjc_lock_view *old);

#endif
