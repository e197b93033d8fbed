/* Making the changes of a decided batch, for its writer and for whoever finds it. */
#ifndef GJC_BATCH_APPLY_H
#define GJC_BATCH_APPLY_H

#include "base/value.h"
#include "batch/directory.h"

/* Makes and syncs every change whose file is still as it was, and sets each one's outcome. It can be repeated
 * after a failure or a crash at any point. */
gjc_status gjc_batch_apply(gjc_batch_directory *directory, gjc_batch_plan *plan, gjc_error **error);

/* GJC_ERR_INCOMPLETE, with the outcomes as the details. */
gjc_status gjc_batch_fail_incomplete(const gjc_batch_directory *directory, const gjc_batch_plan *plan,
                                     const char *cause, gjc_error **error);

/* Finishes or discards an interrupted batch, under the lock. *recovered stays NULL if there is none. */
gjc_status gjc_batch_recover(gjc_batch_directory *directory, gjc_value **recovered, gjc_error **error);

#endif
