/* Giving up a held lock. The handle is idle afterwards, whatever is returned. */
#ifndef GJC_LOCK_RELEASE_H
#define GJC_LOCK_RELEASE_H

#include "lock/handle.h"

/* GJC_ERR_LOCK_LOST unless the path still leads to our file. It leaves the handle as it is. */
gjc_status gjc_lock_check_name(const gjc_lock *lock, gjc_error **error);

/* With `may_return`, the file may be kept for the handle's next use. */
gjc_status gjc_lock_vacate(gjc_lock *lock, bool may_return, gjc_error **error);

/* For a lock that was handed over. Without `for_both`, it stays unless the other process is proven to have
 * let go. */
gjc_status gjc_lock_vacate_shared(gjc_lock *lock, bool for_both, gjc_error **error);

/* Leaves the file in place, for the next holder to recover. */
gjc_status gjc_lock_leave_stale(gjc_lock *lock, gjc_error **error);

#endif
