/* Releasing the claims of the dead. A look without the lock picks the names, and one under it decides. */
#include "claim/claims.h"

#include "base/report.h"
#include "claim/witness.h"

enum outcome {
    RELEASED,
    FORGOTTEN,
    KEPT,
};

struct sweep {
    gjc_claims *claims;
    bool forgets;
    gjc_deadline deadline;
    gjc_report *report;
};

static bool is_dead(const gjc_claim *claim)
{
    return claim && !(claim->flags & GJC_CLAIM_RELEASED) && claim->judgement.verdict == GJC_PROCESS_EXITED;
}

static bool is_forgettable(const struct sweep *sweep, const gjc_claim *claim)
{
    return claim && sweep->forgets && (claim->flags & GJC_CLAIM_RELEASED);
}

static gjc_status settle(const struct sweep *sweep, const char *name, gjc_error **error)
{
    GJC_AUTO_VISIT visit = {0};
    GJC_TRY(gjc_claim_enter(sweep->claims, name, gjc_deadline_remaining_ms(&sweep->deadline), &visit, error));
    if (is_dead(visit.claim)) {
        GJC_TRY(gjc_claim_end(sweep->claims, &visit, "owner_exited", 0, error));
        GJC_TRY(gjc_report_add(sweep->report, RELEASED, name, visit.claim->judgement.reason, error));
    }
    if (!is_forgettable(sweep, visit.claim))
        return GJC_OK;
    GJC_TRY(gjc_store_erase_now(visit.transaction, error));
    return gjc_report_add(sweep->report, FORGOTTEN, name, NULL, error);
}

/* One name's trouble does not keep the others from being swept. */
static bool is_local_trouble(gjc_status status)
{
    return status == GJC_ERR_CORRUPT || status == GJC_ERR_UNSUPPORTED || status == GJC_ERR_TIMEOUT;
}

static gjc_status sweep_name(const struct sweep *sweep, const char *stem, gjc_error **error)
{
    GJC_AUTO(gjc_claim) claim = NULL;
    GJC_AUTO(gjc_error) problem = NULL;
    gjc_status status = gjc_claims_peek(sweep->claims, stem, &claim, &problem);
    /* Unlike a read, a change that is not permitted would fail for every name. */
    const bool is_unreadable = status == GJC_ERR_PERMISSION;
    if (status == GJC_OK && (is_dead(claim) || is_forgettable(sweep, claim)))
        status = settle(sweep, claim->name, &problem);
    const char *subject = claim ? claim->name : gjc_error_path(problem);
    if ((is_unreadable || is_local_trouble(status)) && subject)
        return gjc_report_add(sweep->report, KEPT, subject, gjc_error_message(problem), error);
    if (status != GJC_OK)
        return gjc_error_forward(error, &problem);
    if (claim && !(claim->flags & GJC_CLAIM_RELEASED) && claim->judgement.verdict == GJC_PROCESS_UNCERTAIN)
        return gjc_report_add(sweep->report, KEPT, claim->name, claim->judgement.reason, error);
    return GJC_OK;
}

static bool needs_no_witness(const gjc_claims *claims, const char *stem)
{
    GJC_AUTO(gjc_claim) claim = NULL;
    return gjc_claims_peek(claims, stem, &claim, NULL) == GJC_OK &&
           !(gjc_claim_flags(claim) & GJC_CLAIM_KERNEL_LOCK);
}

/* For names that are not used again. A take that is under way has the name's lock. */
static void sweep_witnesses(const gjc_claims *claims, const char *stem)
{
    GJC_AUTO(gjc_lock) lock = NULL;
    if (!strchr(stem, '.') && needs_no_witness(claims, stem) &&
        gjc_store_lock_key(claims->scope_path.data, stem, 0, NULL, &lock, NULL) == GJC_OK &&
        needs_no_witness(claims, stem))
        gjc_witness_prune(claims->witnesses, stem, NULL);
}

gjc_status gjc_claims_sweep(gjc_claims *claims, uint32_t flags, int64_t timeout_ms, gjc_report **report,
                            gjc_error **error)
{
    static const char *const outcomes[] = {
        [RELEASED] = "released", [FORGOTTEN] = "forgotten", [KEPT] = "kept", NULL};
    GJC_REQUIRE(claims, error);
    GJC_REQUIRE_FLAGS(flags, GJC_CLAIM_RELEASED, error);
    GJC_AUTO(gjc_report) made = NULL;
    GJC_TRY(gjc_report_new(outcomes, &made, error));
    struct sweep sweep = {.claims = claims, .forgets = flags != 0, .report = made};
    GJC_TRY(gjc_deadline_start(&sweep.deadline, timeout_ms, NULL, error));
    GJC_AUTO_STEMS stems = {0};
    GJC_TRY(gjc_store_list_stems(claims->scope_path.data, &stems, error));
    for (size_t i = 0; i < stems.count; i++)
        GJC_TRY(sweep_name(&sweep, stems.items[i].text, error));

    GJC_AUTO_NAMES witnesses = {0};
    GJC_TRY(gjc_store_list_names(claims->witnesses, &witnesses, error));
    for (size_t i = 0; i < witnesses.count; i++)
        sweep_witnesses(claims, witnesses.entries[i].name);
    if (report)
        *report = GJC_TAKE(made);
    return GJC_OK;
}
