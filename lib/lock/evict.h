/* Putting our file in the place of another, with no moment at which the lock's name is vacant. */
#ifndef GJC_LOCK_EVICT_H
#define GJC_LOCK_EVICT_H

#include "lock/own_file.h"
#include "lock/verdict.h"

enum gjc_eviction {
    GJC_EVICTED,           /* our file is published */
    GJC_EVICT_CHANGED,     /* the name has passed to another file */
    GJC_EVICT_BUSY,        /* another evictor is at work */
    GJC_EVICT_NO_GUARD,    /* evictors cannot be serialised here */
    GJC_EVICT_NO_EXCHANGE, /* what is replaced cannot be verified here */
};

enum gjc_guard_flag {
    GJC_GUARD_REQUIRED = 1 << 0, /* without it, the guard is skipped where there are no kernel locks */
    GJC_GUARD_OWN_FILE = 1 << 1, /* the caller holds the file */
};

/* Keeps other evictors out until the view is closed, and confirms that the name still refers to the viewed
 * file. Gives 0 to go on, a gjc_eviction that says why not, or a failure. */
gjc_os_result gjc_lock_guard(const gjc_lock_place *place, gjc_lock_view *old, unsigned flags);

/* After that, replaces the file. It is deleted, or with `aside` given that name, which must be vacant. Gives
 * a gjc_eviction or a failure. */
gjc_os_result gjc_lock_replace(gjc_own_file *own, const gjc_lock_place *place, const gjc_lock_view *old,
                               const char *aside);

#endif
