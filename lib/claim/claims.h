/* The state of a gjc_claims, and a name under its lock. */
#ifndef GJC_CLAIM_CLAIMS_H
#define GJC_CLAIM_CLAIMS_H

#include "base/path.h"
#include "base/text.h"
#include "claim/claim.h"

#define GJC_CLAIM_SCOPE "names"

struct gjc_claims {
    gjc_store *store;
    gjc_buffer scope_path;
    char *liveness_directory;
    gjc_cancel *cancel; /* the store keeps it alive */
    gjc_watch *watch;   /* of the last wait, or NULL; closing one takes longer than the rest of a take */
};

GJC_DEFINE_AUTO(gjc_claims);

/* The store has the same check, but its message says "key". */
static inline gjc_status gjc_claim_check_name(const char *name, gjc_error **error)
{
    return gjc_text_check(name, "name", GJC_STORE_KEY_MAX, error);
}

gjc_status gjc_claims_judge(const gjc_claims *claims, gjc_claim *claim, gjc_error **error);

/* Reads and judges without the lock. *claim stays NULL if there is none. */
gjc_status gjc_claims_peek(const gjc_claims *claims, const char *stem, gjc_claim **claim, gjc_error **error);

/* All zeros is empty. */
typedef struct gjc_locked_claim {
    gjc_store_transaction *transaction;
    gjc_buffer stem;
    gjc_claim *claim; /* judged, or NULL if the name has none */
} gjc_locked_claim;

#define GJC_AUTO_LOCKED_CLAIM __attribute__((cleanup(gjc_claim_unlock))) gjc_locked_claim

gjc_status gjc_claim_lock(gjc_claims *claims, const char *name, int64_t timeout_ms, gjc_locked_claim *locked,
                          gjc_error **error);

/* As gjc_claim_lock(), but creates no directory, and fails unless this generation is in force. */
gjc_status gjc_claim_lock_in_force(gjc_claims *claims, const char *name, int64_t generation,
                                   int64_t timeout_ms, gjc_locked_claim *locked, gjc_error **error);

void gjc_claim_unlock(gjc_locked_claim *locked);

/* Writes a claim. Any other than `locked->claim` starts the next generation. */
gjc_status gjc_claim_save(const gjc_claims *claims, const gjc_locked_claim *locked, const gjc_claim *claim,
                          gjc_error **error);

/* Records `locked->claim` as released. */
gjc_status gjc_claim_end(const gjc_claims *claims, const gjc_locked_claim *locked, const char *reason,
                         uint32_t flags, gjc_error **error);

#endif
