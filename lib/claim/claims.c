/* The handle, and reading and writing one name. */
#include "claim/claims.h"

#include "base/text.h"
#include "claim/witness.h"
#include "os/system.h"

/* No scope's name has a dot, so the directory may also be a store of the caller's. */
#define STORE "claims.store"
#define WITNESSES "owners.locks"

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
    if (!(made->witnesses = gjc_path_join(made->store->directory, WITNESSES)))
        return gjc_fail_memory(error);
    *claims = GJC_TAKE(made);
    return GJC_OK;
}

void gjc_claims_set_cancel(gjc_claims *claims, gjc_cancel *cancel)
{
    if (claims)
        gjc_store_set_cancel(claims->store, cancel);
}

void gjc_claims_free(gjc_claims *claims)
{
    if (!claims)
        return;
    gjc_store_free(claims->store);
    gjc_buffer_clear(&claims->scope_path);
    gjc_os_free(claims->witnesses);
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

gjc_status gjc_claims_judge(const gjc_claims *claims, gjc_claim *claim, gjc_error **error)
{
    claim->judgement = gjc_process_id_judge(&claim->owner);
    if (claim->judgement.verdict != GJC_PROCESS_UNCERTAIN || !(claim->flags & GJC_CLAIM_KERNEL_LOCK))
        return GJC_OK;
    gjc_judgement testimony;
    GJC_TRY(gjc_witness_ask(claims->witnesses, claim, &testimony, error));
    if (testimony.verdict != GJC_PROCESS_UNCERTAIN)
        claim->judgement = testimony;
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
    GJC_TRY(gjc_slot_peek(claims->scope_path.data, stem, &record, error));
    return read_record(claims, record, claim, error);
}

gjc_status gjc_claim_enter(gjc_claims *claims, const char *name, int64_t timeout_ms, gjc_claim_visit *visit,
                           gjc_error **error)
{
    GJC_TRY(gjc_store_enter(claims->store, GJC_CLAIM_SCOPE, name, timeout_ms, &visit->transaction, error));
    GJC_TRY(read_record(claims, visit->transaction->slot.record, &visit->claim, error));
    /* A death between a record and its witness leaves the latter. */
    gjc_witness_prune(claims->witnesses, visit->transaction->slot.stem, visit->claim);
    return GJC_OK;
}

void gjc_claim_leave(gjc_claim_visit *visit)
{
    gjc_claim_free(visit->claim);
    gjc_store_transaction_free(visit->transaction);
}

gjc_status gjc_claim_save(const gjc_claims *claims, const gjc_claim_visit *visit, const gjc_claim *claim,
                          gjc_error **error)
{
    GJC_AUTO_BUFFER value = {0};
    gjc_claim_encode(claim, &value);
    if (value.failed)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_store_write_now(visit->transaction, value.data, value.length, claim != visit->claim, error));
    gjc_witness_prune(claims->witnesses, visit->transaction->slot.stem, claim);
    return GJC_OK;
}

gjc_status gjc_claim_end(const gjc_claims *claims, const gjc_claim_visit *visit, const char *reason,
                         uint32_t flags, gjc_error **error)
{
    gjc_claim *claim = visit->claim;
    GJC_TRY(gjc_text_set(&claim->release_reason, reason, error));
    claim->flags = (claim->flags & ~(uint32_t)GJC_CLAIM_KERNEL_LOCK) | GJC_CLAIM_RELEASED | flags;
    claim->released_ms = gjc_os_wall_clock_ms();
    return gjc_claim_save(claims, visit, claim, error);
}
