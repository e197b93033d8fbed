/* A liveness lock is a kernel lock that an owner holds for as long as it lives. It proves the owner's death
 * to processes that cannot see its pid. Each generation has its own, so a failed take never disturbs the
 * previous one. Only the holder of the name's lock makes or removes one. */
#ifndef GJC_CLAIM_LIVENESS_LOCK_H
#define GJC_CLAIM_LIVENESS_LOCK_H

#include "base/watch.h"
#include "claim/claim.h"

typedef struct gjc_liveness_lock gjc_liveness_lock;

/* Notes in the claim which file it locked. */
gjc_status gjc_liveness_lock_acquire(const char *directory, gjc_claim *claim, gjc_liveness_lock **liveness,
                                     gjc_error **error);

/* Gives the liveness lock to the process, which keeps it until gjc_liveness_lock_prune(). */
void gjc_liveness_lock_keep(gjc_liveness_lock *liveness);

void gjc_liveness_lock_free(gjc_liveness_lock *liveness);
GJC_DEFINE_AUTO(gjc_liveness_lock);

/* What the liveness lock proves of its owner. The verdict is uncertain if it proves nothing. With
 * `has_owner_exited`, the verdict is on the children that inherited the lock. */
gjc_status gjc_liveness_lock_judge(const char *directory, const gjc_claim *claim, bool has_owner_exited,
                                   gjc_judgement *judgement, gjc_error **error);

/* Makes a watch's plan run again when the claim's liveness lock may have been dropped. */
gjc_status gjc_liveness_lock_plan_watch(const char *directory, const gjc_claim *claim, gjc_watch_plan *plan,
                                        gjc_error **error);

/* Removes a name's liveness locks, whoever holds them, except the one that `claim` relies on. `claim` is the
 * name's current record, or NULL. After a failure, the next call removes the rest. */
void gjc_liveness_lock_prune(const char *directory, const char *stem, const gjc_claim *claim);

#endif
