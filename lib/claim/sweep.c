/* Releasing claims whose owners have exited. Each name is read without its lock first, and again under the
 * lock before it is changed. */
#include "claim/claims.h"

#include "base/deadline.h"
#include "base/report.h"
#include "claim/liveness_lock.h"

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

static gjc_status sweep_locked(const struct sweep *sweep, const char *name, gjc_error **error)
{
    GJC_AUTO_LOCKED_CLAIM locked = {0};
    GJC_TRY(gjc_claim_lock(sweep->claims, name, gjc_deadline_remaining_ms(&sweep->deadline), &locked, error));
    if (is_dead(locked.claim)) {
        GJC_TRY(gjc_claim_end(sweep->claims, &locked, "owner_exited", 0, error));
        GJC_TRY(gjc_report_add(sweep->report, RELEASED, name, locked.claim->judgement.reason, error));
    }
    if (!is_forgettable(sweep, locked.claim))
        return GJC_OK;
    GJC_TRY(gjc_store_erase_now(locked.transaction, error));
    return gjc_report_add(sweep->report, FORGOTTEN, name, NULL, error);
}

/* The sweep reports these failures and goes on with the next name. */
static bool affects_only_one_name(gjc_status status)
{
    return status == GJC_ERR_CORRUPT || status == GJC_ERR_UNSUPPORTED || status == GJC_ERR_TIMEOUT;
}

static gjc_status sweep_name(const char *stem, void *context, gjc_error **error)
{
    const struct sweep *sweep = context;
    GJC_AUTO(gjc_claim) claim = NULL;
    GJC_AUTO(gjc_error) problem = NULL;
    gjc_status status = gjc_claims_peek(sweep->claims, stem, &claim, &problem);
    /* Unlike a read, a change that is not permitted would fail for every name. */
    const bool is_unreadable = status == GJC_ERR_PERMISSION;
    if (status == GJC_OK && (is_dead(claim) || is_forgettable(sweep, claim)))
        status = sweep_locked(sweep, claim->name, &problem);
    const char *subject = claim ? claim->name : gjc_error_path(problem);
    if ((is_unreadable || affects_only_one_name(status)) && subject)
        return gjc_report_add(sweep->report, KEPT, subject, gjc_error_message(problem), error);
    if (status != GJC_OK)
        return gjc_error_forward(error, &problem);
    if (claim && !(claim->flags & GJC_CLAIM_RELEASED) && claim->judgement.verdict == GJC_PROCESS_UNCERTAIN)
        return gjc_report_add(sweep->report, KEPT, claim->name, claim->judgement.reason, error);
    return GJC_OK;
}

static bool needs_no_liveness_lock(const gjc_claims *claims, const char *stem)
{
    GJC_AUTO(gjc_claim) claim = NULL;
    return gjc_claims_peek(claims, stem, &claim, NULL) == GJC_OK &&
           !(gjc_claim_flags(claim) & GJC_CLAIM_KERNEL_LOCK);
}

/* Cleans up after names that nobody enters again. A take in progress holds the name's lock, and is skipped.
 */
static void sweep_liveness_locks(const gjc_claims *claims, const char *stem)
{
    GJC_AUTO(gjc_lock) lock = NULL;
    if (!strchr(stem, '.') && needs_no_liveness_lock(claims, stem) &&
        gjc_store_lock_key(claims->scope_path.data, stem, 0, NULL, &lock, NULL) == GJC_OK &&
        needs_no_liveness_lock(claims, stem))
        gjc_liveness_lock_prune(claims->liveness_directory, stem, NULL);
}

gjc_status gjc_claims_sweep(gjc_claims *claims, uint32_t flags, int64_t timeout_ms, gjc_report **report,
                            gjc_error **error)
{
    static const char *const outcomes[] = {
        [RELEASED] = "released", [FORGOTTEN] = "forgotten", [KEPT] = "kept", NULL};
    GJC_REQUIRE(claims, error);
    GJC_REQUIRE_FLAGS(flags, GJC_CLAIM_RELEASED, error);
    GJC_LIMIT_RETRIES(timeout_ms, claims->cancel);
    GJC_AUTO(gjc_report) made = NULL;
    GJC_TRY(gjc_report_new(outcomes, &made, error));
    struct sweep sweep = {.claims = claims, .forgets = flags != 0, .report = made};
    GJC_TRY(gjc_deadline_start(&sweep.deadline, timeout_ms, NULL, error));
    GJC_TRY(gjc_store_each_stem(claims->scope_path.data, sweep_name, &sweep, error));

    GJC_AUTO_NAMES stems = {0};
    GJC_TRY(gjc_file_list_directory(claims->liveness_directory, &stems, error));
    for (size_t i = 0; i < stems.count; i++)
        sweep_liveness_locks(claims, stems.entries[i].name);
    if (report)
        *report = GJC_TAKE(made);
    return GJC_OK;
}
