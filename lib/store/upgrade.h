/* Making a scope ready for writers of format 2, whether it is new or of format 1.
 *
 * No row is converted here: one of format 1 stays readable, and its next write replaces it. What changes is
 * that release 1.0.0 can no longer write in the scope, since it does not know the floor. Both releases take
 * the same lock for a key, so one of its writes that is under way needs no waiting for. Every step can be
 * repeated, and several processes may take them at once. */
#ifndef GJC_STORE_UPGRADE_H
#define GJC_STORE_UPGRADE_H

#include "base/deadline.h"
#include "store/internal.h"

/* Release 1.0.0 takes this for a key's lock that is never released, so it cannot move or erase the scope. */
#define GJC_STORE_BARRIER "format.2.lock"

/* Costs one stat if the scope is ready. It clears *is_on_disk unless that stat proves the scope to be local.
 */
gjc_status gjc_store_prepare_scope(const char *scope_path, const gjc_deadline *deadline, gjc_cancel *cancel,
                                   bool *is_on_disk, gjc_error **error);

bool gjc_store_is_prepared(const char *scope_path, gjc_os_stat *found);

#endif
