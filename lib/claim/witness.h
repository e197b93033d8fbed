/* A witness is a lock that an owner holds for as long as it lives, so that the kernel proves its death to
 * those who cannot see its pid. Each generation has its own, so a failed take never disturbs its
 * predecessor's. Only the holder of the name's lock makes or removes one. */
#ifndef GJC_CLAIM_WITNESS_H
#define GJC_CLAIM_WITNESS_H

#include "claim/claim.h"

typedef struct gjc_witness gjc_witness;

/* Notes in the claim which file it locked. */
gjc_status gjc_witness_acquire(const char *directory, gjc_claim *claim, gjc_witness **witness,
                               gjc_error **error);

/* Gives the witness to the process, which keeps it until gjc_witness_prune(). */
void gjc_witness_keep(gjc_witness *witness);

void gjc_witness_free(gjc_witness *witness);
GJC_DEFINE_AUTO(gjc_witness);

/* What the witness proves of its owner. The verdict is uncertain if it proves nothing. */
gjc_status gjc_witness_ask(const char *directory, const gjc_claim *claim, gjc_judgement *judgement,
                           gjc_error **error);

/* Removes a name's witnesses, whoever holds them, but for one that `claim` relies on. That is what the name's
 * record says, or NULL. What a failure leaves, the next call removes. */
void gjc_witness_prune(const char *directory, const char *stem, const gjc_claim *claim);

#endif
