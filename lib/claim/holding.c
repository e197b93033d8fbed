/* What can be done with a name and its generation. */
#include "claim/claims.h"

#include "base/deadline.h"
#include "base/text.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>

#define REASON_MAX 1024

static gjc_status fail_absent(const gjc_claims *claims, const char *name, gjc_error **error)
{
    GJC_TRY(gjc_file_find_directory(claims->scope_path.data, NULL, error));
    return gjc_fail(error, GJC_ERR_NOT_FOUND, claims->scope_path.data, "there is no claim '%s' in %s", name,
                    gjc_store_directory(claims->store));
}

static gjc_status fail_generation(const gjc_claim *claim, int64_t generation, gjc_error **error)
{
    char words[64];
    snprintf(words, sizeof words, "generation %" PRId64 " is not in force", generation);
    return gjc_claim_refuse(error, GJC_ERR_CONFLICT, claim, words);
}

static gjc_status require_in_force(const gjc_claim *claim, int64_t generation, gjc_error **error)
{
    const bool is_over =
        (claim->flags & GJC_CLAIM_RELEASED) || claim->judgement.verdict == GJC_PROCESS_EXITED;
    return is_over || claim->generation != generation ? fail_generation(claim, generation, error) : GJC_OK;
}

gjc_status gjc_claims_get(const gjc_claims *claims, const char *name, gjc_claim **claim, gjc_error **error)
{
    GJC_REQUIRE(claims && name && claim, error);
    GJC_AUTO_BUFFER stem = {0};
    GJC_TRY(gjc_store_stem(name, "name", &stem, error));
    gjc_claim *found = NULL;
    GJC_TRY(gjc_claims_peek(claims, stem.data, &found, error));
    if (!found)
        return fail_absent(claims, name, error);
    *claim = found;
    return GJC_OK;
}

gjc_status gjc_claims_check(const gjc_claims *claims, const char *name, int64_t generation, gjc_claim **claim,
                            gjc_error **error)
{
    GJC_AUTO(gjc_claim) found = NULL;
    GJC_TRY(gjc_claims_get(claims, name, &found, error));
    GJC_TRY(require_in_force(found, generation, error));
    if (claim)
        *claim = GJC_TAKE(found);
    return GJC_OK;
}

/* A mistyped directory is not created. */
static gjc_status lock_existing(gjc_claims *claims, const char *name, int64_t timeout_ms,
                                gjc_locked_claim *locked, gjc_error **error)
{
    GJC_REQUIRE(claims && name, error);
    GJC_TRY(gjc_claim_check_name(name, error));
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    bool may_exist;
    GJC_TRY(gjc_file_find_directory(claims->scope_path.data, &may_exist, error));
    if (!may_exist)
        return fail_absent(claims, name, error);
    return gjc_claim_lock(claims, name, timeout_ms, locked, error);
}

gjc_status gjc_claim_lock_in_force(gjc_claims *claims, const char *name, int64_t generation,
                                   int64_t timeout_ms, gjc_locked_claim *locked, gjc_error **error)
{
    GJC_TRY(lock_existing(claims, name, timeout_ms, locked, error));
    return locked->claim ? require_in_force(locked->claim, generation, error)
                         : fail_absent(claims, name, error);
}

static gjc_status renew(gjc_claims *claims, const char *name, int64_t generation, const char *payload,
                        size_t size, uint32_t cleared_flags, int64_t timeout_ms, gjc_error **error)
{
    GJC_LIMIT_RETRIES(timeout_ms, claims ? claims->cancel : NULL);
    GJC_AUTO_LOCKED_CLAIM locked = {0};
    GJC_TRY(gjc_claim_lock_in_force(claims, name, generation, timeout_ms, &locked, error));
    if (payload)
        GJC_TRY(gjc_claim_set_payload(locked.claim, payload, size, error));
    locked.claim->flags &= ~cleared_flags;
    locked.claim->heartbeat_ms = gjc_os_wall_clock_ms();
    return gjc_claim_save(claims, &locked, locked.claim, error);
}

gjc_status gjc_claims_confirm(gjc_claims *claims, const char *name, int64_t generation, int64_t timeout_ms,
                              gjc_error **error)
{
    return renew(claims, name, generation, NULL, 0, GJC_CLAIM_UNCONFIRMED, timeout_ms, error);
}

gjc_status gjc_claims_update(gjc_claims *claims, const char *name, int64_t generation, const char *payload,
                             size_t size, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(payload, error);
    GJC_TRY(gjc_store_check_value(&payload, &size, error));
    return renew(claims, name, generation, payload, size, 0, timeout_ms, error);
}

gjc_status gjc_claims_heartbeat(gjc_claims *claims, const char *name, int64_t generation, int64_t timeout_ms,
                                gjc_error **error)
{
    return renew(claims, name, generation, NULL, 0, 0, timeout_ms, error);
}

gjc_status gjc_claims_release(gjc_claims *claims, const char *name, int64_t generation, const char *reason,
                              uint32_t flags, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE_FLAGS(flags, GJC_CLAIM_FORCED, error);
    GJC_LIMIT_RETRIES(timeout_ms, claims ? claims->cancel : NULL);
    if (reason)
        GJC_TRY(gjc_text_check(reason, "reason", REASON_MAX, error));
    GJC_AUTO_LOCKED_CLAIM locked = {0};
    GJC_TRY(lock_existing(claims, name, timeout_ms, &locked, error));
    const gjc_claim *claim = locked.claim;
    if (!claim) {
        const bool was_forgotten =
            generation > 0 && generation <= gjc_store_highest_lineage(locked.transaction);
        return was_forgotten ? GJC_OK : fail_absent(claims, name, error);
    }
    if (claim->generation != generation)
        return fail_generation(claim, generation, error);
    /* This call may repeat a release whose sync failed. */
    if (claim->flags & GJC_CLAIM_RELEASED)
        return gjc_store_sync_scope(claims->scope_path.data, error);
    const int32_t verdict = claim->judgement.verdict;
    if (flags && verdict == GJC_PROCESS_ALIVE)
        return gjc_claim_refuse(error, GJC_ERR_CONFLICT, claim, "a live owner is never released by force");
    if (gjc_claim_is_unexamined(claim))
        return gjc_claim_refuse(error, GJC_ERR_IO, claim, "cannot look at the owner, so try again");
    if (!flags && verdict == GJC_PROCESS_UNCERTAIN)
        return gjc_claim_refuse(error, GJC_ERR_UNCERTAIN, claim, "cannot release the claim");
    return gjc_claim_end(claims, &locked, reason, flags, error);
}
