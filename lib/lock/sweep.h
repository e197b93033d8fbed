/* Removing the private files that dead processes left beside a lock. Only the lock's holder may sweep: that
 * is what keeps the spare name from passing to a live file between the verdict and the unlink. Debris blocks
 * nobody, so what cannot be removed is left for the next holder. */
#ifndef GJC_LOCK_SWEEP_H
#define GJC_LOCK_SWEEP_H

#include "lock/place.h"

/* Costs one lookup. Gives whether the spare name is vacant now. */
bool gjc_lock_sweep_spare(const gjc_lock_place *place);

/* Lists the directory. */
void gjc_lock_sweep_staged(const gjc_lock_place *place);

#endif
