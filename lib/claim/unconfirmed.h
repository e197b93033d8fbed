/* The unconfirmed claims that this process is still working on. All its threads share one owner identity, so
 * only the gjc_claim object from a take shows whether the taker is still at work. */
#ifndef GJC_CLAIM_UNCONFIRMED_H
#define GJC_CLAIM_UNCONFIRMED_H

#include "claim/claim.h"

/* Lists the claim until gjc_unconfirmed_remove(). `scope` is the stat of the directory with its
 * record, which is the same by any path. The caller holds the name's lock. */
gjc_status gjc_unconfirmed_add(gjc_claim *claim, const gjc_os_stat *scope, gjc_error **error);

/* Does nothing for a claim that was never listed. */
void gjc_unconfirmed_remove(const gjc_claim *claim);

/* Whether an object for the same take as `claim` is listed. */
bool gjc_unconfirmed_is_listed(const gjc_claim *claim, const gjc_os_stat *scope);

#endif
