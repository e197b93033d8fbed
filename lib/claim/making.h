/* The unconfirmed claims whose resources this process is still making. Its tasks share one owner identity, so
 * only the object that a take gave shows whether the task that took a name is still at work. */
#ifndef GJC_CLAIM_MAKING_H
#define GJC_CLAIM_MAKING_H

#include "claim/claim.h"

/* Counts the claim as being made until gjc_making_end(). `scope` is the stat of the directory with its
 * record, which is the same by any path. The caller holds the name's lock. */
void gjc_making_begin(gjc_claim *claim, const gjc_os_stat *scope);

/* Does nothing for a claim that was never begun. */
void gjc_making_end(const gjc_claim *claim);

/* Whether an object for the same take as `claim` was begun and is not ended. */
bool gjc_making_is_under_way(const gjc_claim *claim, const gjc_os_stat *scope);

#endif
