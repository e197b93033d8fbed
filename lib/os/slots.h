/* Many kernel locks on one file. They are numbered from 0 to 2^62, and do not cover the file's content.
 *
 * A slot belongs to the open file through which it was taken, and is free once that is closed. No call waits.
 * Use them only where gjc_os_locks_reach_everyone(). */
#ifndef GJC_OS_SLOTS_H
#define GJC_OS_SLOTS_H

#include "os/result.h"

/* `file` is open for writing, and does not have the slot. Gives 1, or 0 if another open file is in the way.
 */
gjc_os_result gjc_os_slot_take(gjc_os_handle file, uint64_t slot, bool is_shared);
void gjc_os_slot_release(gjc_os_handle file, uint64_t slot);

/* Gives 1 if another open file has the slot, else 0. With 1, all the slots from this one to before *end are
 * taken; a system may always give the next slot as the end. */
gjc_os_result gjc_os_slot_is_taken(gjc_os_handle file, uint64_t slot, uint64_t *end);

#endif
