/* What a wait tells the watches of its process. */
#ifndef GJC_LOCK_WATCH_H
#define GJC_LOCK_WATCH_H

#include "lock/place.h"

/* After a timeout: makes the lock's watches report when they next find it free. */
void gjc_lock_count_refusal(const gjc_lock_place *place);

#endif
