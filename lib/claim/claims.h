/* The state of a gjc_claims, and a name under its lock. */
#ifndef GJC_CLAIM_CLAIMS_H
#define GJC_CLAIM_CLAIMS_H

#include "base/text.h"
#include "claim/claim.h"
#include "store/transaction.h"

#define GJC_CLAIM_SCOPE "names"

struct gjc_claims {
    gjc_store *store;
    gjc_buffer scope_path;
    char *witnesses; /* their directory */
};

GJC_DEFINE_AUTO(gjc_claims);

/* The store would refuse the same, but speak of a key. */
static inline gjc_status gjc_claim_check_name(const char *name, gjc_error **error)
{
    return gjc_text_check(name, "name", GJC_STORE_KEY_MAX, error);
}

gjc_status gjc_claims_judge(const gjc_claims *claims, gjc_claim *claim, gjc_error **error);

/* Reads and judges without the lock. *claim stays NULL if there is none. */
gjc_status gjc_claims_peek(const gjc_claims *claims, const char *stem, gjc_claim **claim, gjc_error **error);

/* All zeros is empty. */
typedef struct gjc_claim_visit {
    gjc_store_transaction *transaction;
    gjc_claim *claim; /* judged, or NULL if the name has none */
} gjc_claim_visit;

#define GJC_AUTO_VISIT __attribute__((cleanup(gjc_claim_leave))) gjc_claim_visit

gjc_status gjc_claim_enter(gjc_claims *claims, const char *name, int64_t timeout_ms, gjc_claim_visit *visit,
                           gjc_error **error);
void gjc_claim_leave(gjc_claim_visit *visit);

/* Writes a claim, which is of the next generation unless it is the visit's own. */
gjc_status gjc_claim_save(const gjc_claims *claims, const gjc_claim_visit *visit, const gjc_claim *claim,
                          gjc_error **error);

/* Records the visit's claim as released. */
gjc_status gjc_claim_end(const gjc_claims *claims, const gjc_claim_visit *visit, const char *reason,
                         uint32_t flags, gjc_error **error);

#endif
