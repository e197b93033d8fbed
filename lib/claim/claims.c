/* The handle, and reading and writing one name. */
#include "claim/claims.h"

#include "base/text.h"
#include "claim/liveness_lock.h"
#include "os/system.h"

/* No scope's name has a dot, so the directory may also be a store of the caller's. */
#define STORE "claims.store"
#define LIVENESS_LOCKS "owners.locks"

gjc_status gjc_claims_open(const char *directory, gjc_claims **claims, gjc_error **error)
{
    GJC_REQUIRE(directory && claims, error);
    GJC_REQUIRE_THAT(directory[0], error, "the name of the claims' directory is empty");
    GJC_AUTO(gjc_claims) made = gjc_os_alloc(sizeof *made);
    GJC_AUTO_FREE char *store = gjc_path_join(directory, STORE);
    if (!made || !store)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_store_open(store, &made->store, error));
    GJC_TRY(gjc_store_scope_path(made->store, GJC_CLAIM_SCOPE, &made->scope_path, error));
    if (!(made->liveness_directory = gjc_path_join(gjc_store_directory(made->store), LIVENESS_LOCKS)))
        return gjc_fail_memory(error);
    *claims = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_claims_set_cancel(gjc_claims *claims, gjc_cancel *cancel)
{
    if (!claims)
        return;
    gjc_store_set_cancel(claims->store, cancel);
    claims->cancel = cancel;
}

void gjc_claims_free(gjc_claims *claims)
{
    if (!claims)
        return;
    gjc_watch_free(claims->watch);
    gjc_store_free(claims->store);
    gjc_buffer_clear(&claims->scope_path);
    gjc_os_free(claims->liveness_directory);
    gjc_os_free(claims);
}

gjc_status gjc_claims_repair(gjc_claims *claims, const char *name, int64_t timeout_ms, gjc_report **report,
                             gjc_error **error)
{
    GJC_REQUIRE(claims, error);
    if (name)
        GJC_TRY(gjc_claim_check_name(name, error));
    return gjc_store_repair(claims->store, GJC_CLAIM_SCOPE, name, 0, timeout_ms, report, error);
}

/* The owner has exited, but its children may still have its kernel lock. If that file is gone, is a copy or
 * was locked through another mount, nothing shows whether they do. */
static gjc_status judge_children(const gjc_claims *claims, gjc_claim *claim, gjc_error **error)
{
    gjc_judgement by_lock;
    GJC_TRY(gjc_liveness_lock_judge(claims->liveness_directory, claim, true, &by_lock, error));
    if (by_lock.verdict == GJC_PROCESS_ALIVE)
        claim->judgement = (gjc_judgement){.verdict = GJC_PROCESS_ALIVE, .reason = GJC_LOCK_PASSED_ON};
    else if (by_lock.verdict == GJC_PROCESS_UNCERTAIN)
        claim->judgement = (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = "kernel_lock_lost"};
    return GJC_OK;
}

gjc_status gjc_claims_judge(const gjc_claims *claims, gjc_claim *claim, gjc_error **error)
{
    claim->judgement = gjc_process_id_judge(&claim->owner);
    if (claim->judgement.verdict == GJC_PROCESS_EXITED && (claim->flags & GJC_CLAIM_PASS_LOCK) &&
        strcmp(claim->judgement.reason, "other_boot") != 0)
        return judge_children(claims, claim, error);
    if (claim->judgement.verdict != GJC_PROCESS_UNCERTAIN || !(claim->flags & GJC_CLAIM_KERNEL_LOCK))
        return GJC_OK;
    gjc_judgement by_lock;
    GJC_TRY(gjc_liveness_lock_judge(claims->liveness_directory, claim, false, &by_lock, error));
    if (by_lock.verdict != GJC_PROCESS_UNCERTAIN)
        claim->judgement = by_lock;
    return GJC_OK;
}

static gjc_status read_record(const gjc_claims *claims, const gjc_record *record, gjc_claim **claim,
                              gjc_error **error)
{
    if (!record)
        return GJC_OK;
    GJC_AUTO(gjc_claim) found = NULL;
    GJC_TRY(gjc_claim_decode(record, claims->scope_path.data, &found, error));
    GJC_TRY(gjc_claims_judge(claims, found, error));
    *claim = GJC_TAKE(found);
    return GJC_OK;
}

gjc_status gjc_claims_peek(const gjc_claims *claims, const char *stem, gjc_claim **claim, gjc_error **error)
{
    GJC_AUTO(gjc_record) record = NULL;
    GJC_TRY(gjc_store_peek(claims->scope_path.data, stem, &record, error));
    return read_record(claims, record, claim, error);
}

gjc_status gjc_claim_lock(gjc_claims *claims, const char *name, int64_t timeout_ms, gjc_locked_claim *locked,
                          gjc_error **error)
{
    GJC_TRY(gjc_store_stem(name, "name", &locked->stem, error));
    GJC_TRY(gjc_store_enter(claims->store, GJC_CLAIM_SCOPE, name, timeout_ms, &locked->transaction, error));
    GJC_TRY(read_record(claims, gjc_store_transaction_record(locked->transaction), &locked->claim, error));
    /* A process that died while changing the claim may have left a liveness lock that no record names. */
    gjc_liveness_lock_prune(claims->liveness_directory, locked->stem.data, locked->claim);
    return GJC_OK;
}

void gjc_claim_unlock(gjc_locked_claim *locked)
{
    gjc_claim_free(locked->claim);
    gjc_buffer_clear(&locked->stem);
    gjc_store_transaction_free(locked->transaction);
}

gjc_status gjc_claim_save(const gjc_claims *claims, const gjc_locked_claim *locked, const gjc_claim *claim,
                          gjc_error **error)
{
    GJC_AUTO_BUFFER value = {0};
    gjc_claim_encode(claim, &value);
    if (value.failed)
        return gjc_fail_memory(error);
    GJC_TRY(
        gjc_store_write_now(locked->transaction, value.data, value.length, claim != locked->claim, error));
    gjc_liveness_lock_prune(claims->liveness_directory, locked->stem.data, claim);
    return GJC_OK;
}

gjc_status gjc_claim_end(const gjc_claims *claims, const gjc_locked_claim *locked, const char *reason,
                         uint32_t flags, gjc_error **error)
{
    gjc_claim *claim = locked->claim;
    GJC_TRY(gjc_text_set(&claim->release_reason, reason, error));
    claim->flags &= ~(uint32_t)(GJC_CLAIM_KERNEL_LOCK | GJC_CLAIM_PASS_LOCK);
    claim->flags |= GJC_CLAIM_RELEASED | flags;
    claim->released_ms = gjc_os_wall_clock_ms();
    return gjc_claim_save(claims, locked, claim, error);
}
