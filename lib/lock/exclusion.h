/* The only place where a waiter becomes the holder of a lock file. It knows nothing of queues, timers or
 * waking, so no fault in those can give two holders. There are two ways in:
 *
 * - gjc_own_publish() gives our file the lock's name, by a call that fails if the name exists.
 * - If the verdict proves the holder dead, evict.h replaces that very file, under the evictors' guard. Where
 *   that cannot be verified, takeover.h writes our token into it. */
#ifndef GJC_LOCK_EXCLUSION_H
#define GJC_LOCK_EXCLUSION_H

#include "lock/info.h"
#include "lock/own_file.h"

enum gjc_lock_look_outcome {
    GJC_LOOK_BLOCKED,   /* the snapshot's reason says why */
    GJC_LOOK_AVAILABLE, /* it is free or stale, but we were not to take it */
    GJC_LOOK_CHANGED,   /* during the look, so look again */
    GJC_LOOK_ACQUIRED,
};

/* What one look found. The next look starts from it. */
typedef struct gjc_lock_look {
    enum gjc_lock_look_outcome outcome;
    bool seems_vacant;
    gjc_os_result obstacle; /* why we could not publish, other than the name being taken; or 0 */
    gjc_lock_view view;
    gjc_lock_info *recovered; /* the dead holder that was evicted; the caller frees it */
} gjc_lock_look;

/* Looks at the lock once and, with `may_take`, takes it if it is free or stale. */
gjc_status gjc_lock_look_once(gjc_lock_look *look, gjc_own_file *own, const gjc_lock_place *place,
                              bool may_take, gjc_error **error);

gjc_status gjc_lock_fail_with_obstacle(const gjc_lock_look *look, const gjc_lock_place *place,
                                       gjc_error **error);

#endif
