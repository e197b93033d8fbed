/* Removing the private files that dead processes left beside a lock. Only the lock's holder may sweep: that
 * is what keeps a fixed name from passing to a live file between the verdict and the unlink. Debris blocks
 * nobody, so what cannot be removed is left for the next holder. */
#ifndef GJC_LOCK_SWEEP_H
#define GJC_LOCK_SWEEP_H

#include "lock/own_file.h"

/* Costs one lookup. Gives whether the spare name is vacant now. */
bool gjc_lock_sweep_spare(const gjc_lock_place *place);

/* Lists the directory, but a large one only if an evictor may have died, or the holder's own file shows that
 * all take random names here. */
void gjc_lock_sweep_staged(const gjc_lock_place *place, const gjc_own_file *own);

#endif
