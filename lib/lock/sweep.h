/* Removing the private files that dead processes left beside a lock. Only the lock's holder may sweep;
 * otherwise a live file could take a fixed name between the verdict and the unlink. Leftovers block nobody,
 * so what cannot be removed stays for the next holder. */
#ifndef GJC_LOCK_SWEEP_H
#define GJC_LOCK_SWEEP_H

#include "lock/own_file.h"

/* Costs one lookup. Gives whether the spare name is vacant now. */
bool gjc_lock_sweep_spare(const gjc_lock_place *place);

/* Lists the directory. A large one is listed only if an evictor may have died, or if files cannot be made
 * without a name here. */
void gjc_lock_sweep_staged(const gjc_lock_place *place, const gjc_own_file *own);

#endif
