/* Taking a name. */
#include "claim/claims.h"

#include "claim/liveness_lock.h"
#include "claim/unconfirmed.h"
#include "os/system.h"

#include <inttypes.h>

#define NO_PAYLOAD "null"

struct request {
    const char *name;
    gjc_process_id owner;
    gjc_judgement judgement;
    const char *payload;
    size_t size;
    uint32_t flags;
    /* These are set only if this claim or the holder's is unconfirmed. */
    gjc_os_stat scope;
    gjc_process_id taker;
};

static gjc_status fail_exited(const struct request *request, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_NOT_FOUND, NULL, "cannot take '%s' for pid %" PRId32 ", which has exited",
                    request->name, request->owner.pid);
}

static gjc_status identify_owner(const char *identity, struct request *request, gjc_error **error)
{
    GJC_TRY(identity ? gjc_process_id_parse(identity, &request->owner, error)
                     : gjc_process_id_self(&request->owner, error));
    if (identity && (request->flags & GJC_CLAIM_KERNEL_LOCK)) {
        gjc_process_id self;
        GJC_TRY(gjc_process_id_self(&self, error));
        if (!gjc_process_id_same(&self, &request->owner))
            return gjc_fail(error, GJC_ERR_INVALID, NULL,
                            "only a process that takes '%s' for itself can keep a kernel lock",
                            request->name);
    }
    request->judgement = gjc_process_id_judge(&request->owner);
    return request->judgement.verdict == GJC_PROCESS_EXITED ? fail_exited(request, error) : GJC_OK;
}

/* A process that cannot identify itself can still take a name for another. */
static gjc_status identify_taker(struct request *request, gjc_error **error)
{
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_process_id self;
    const gjc_status status = gjc_process_id_self(&self, &caught);
    if (status == GJC_OK)
        request->taker = self;
    return status == GJC_OK || status == GJC_ERR_UNCERTAIN ? GJC_OK : gjc_error_forward(error, &caught);
}

/* Only the taker can see whether it has freed its object. Any other process must see the taker gone. */
static gjc_status require_abandoned(const gjc_claim *holder, const struct request *request, gjc_error **error)
{
    if (gjc_unconfirmed_is_listed(holder, &request->scope))
        return gjc_claim_refuse(error, GJC_ERR_CONFLICT, holder,
                                "another task of this process took the claim and has not confirmed it yet");
    if (holder->taker.pid == 0 || gjc_process_id_same(&holder->taker, &request->taker))
        return GJC_OK;
    const int32_t verdict = gjc_process_id_judge(&holder->taker).verdict;
    if (verdict == GJC_PROCESS_EXITED)
        return GJC_OK;
    return gjc_claim_refuse(error, verdict == GJC_PROCESS_ALIVE ? GJC_ERR_CONFLICT : GJC_ERR_UNCERTAIN,
                            holder, "another process took the claim for this owner and may still confirm it");
}

static gjc_status decide(const gjc_claim *holder, const struct request *request, int32_t *outcome,
                         gjc_error **error)
{
    *outcome = GJC_CLAIM_NEW;
    if (!holder || (holder->flags & GJC_CLAIM_RELEASED))
        return GJC_OK;
    const int32_t verdict = holder->judgement.verdict;
    if (gjc_process_id_same(&holder->owner, &request->owner)) {
        *outcome = holder->flags & GJC_CLAIM_UNCONFIRMED ? GJC_CLAIM_RECOVERED : GJC_CLAIM_RESUMED;
        if (verdict == GJC_PROCESS_EXITED)
            return fail_exited(request, error);
        return *outcome == GJC_CLAIM_RECOVERED ? require_abandoned(holder, request, error) : GJC_OK;
    }
    *outcome = GJC_CLAIM_RECOVERED;
    if (verdict == GJC_PROCESS_EXITED)
        return GJC_OK;
    return gjc_claim_refuse(error, verdict == GJC_PROCESS_ALIVE ? GJC_ERR_CONFLICT : GJC_ERR_UNCERTAIN,
                            holder, "cannot take the claim");
}

/* The liveness lock is taken before the record that names it is written, and is kept if the write may have
 * succeeded. */
static gjc_status write_claim(const gjc_claims *claims, const gjc_locked_claim *locked, gjc_claim *claim,
                              const struct request *request, gjc_error **error)
{
    if (request->payload)
        GJC_TRY(gjc_claim_set_payload(claim, request->payload, request->size, error));
    gjc_judgement by_lock = {0};
    if (claim->flags & GJC_CLAIM_KERNEL_LOCK)
        GJC_TRY(gjc_liveness_lock_judge(claims->liveness_directory, claim, &by_lock, error));
    /* The owner is alive, so an exec dropped its lock. The record must stop relying on that lock. */
    if (by_lock.verdict == GJC_PROCESS_EXITED)
        claim->flags &= ~(uint32_t)GJC_CLAIM_KERNEL_LOCK;
    GJC_AUTO(gjc_liveness_lock) liveness = NULL;
    if ((request->flags & GJC_CLAIM_KERNEL_LOCK) && by_lock.verdict != GJC_PROCESS_ALIVE) {
        GJC_TRY(gjc_liveness_lock_acquire(claims->liveness_directory, claim, &liveness, error));
        claim->flags |= GJC_CLAIM_KERNEL_LOCK;
    }
    claim->heartbeat_ms = gjc_os_wall_clock_ms();
    const gjc_status status = gjc_claim_save(claims, locked, claim, error);
    if (liveness && (status == GJC_OK || status == GJC_ERR_MAYBE_COMMITTED))
        gjc_liveness_lock_keep(GJC_TAKE(liveness));
    return status;
}

/* Replaces `locked->claim` by a claim of the next generation. */
static gjc_status start_generation(const gjc_claims *claims, gjc_locked_claim *locked,
                                   const struct request *request, gjc_error **error)
{
    GJC_AUTO(gjc_claim) made = NULL;
    GJC_TRY(gjc_claim_new(request->name, gjc_store_highest_lineage(locked->transaction) + 1, &request->owner,
                          &made, error));
    GJC_TRY(gjc_claim_set_payload(made, NO_PAYLOAD, strlen(NO_PAYLOAD), error));
    made->judgement = request->judgement;
    made->flags = request->flags & GJC_CLAIM_UNCONFIRMED;
    made->taker = request->taker;
    made->taken_ms = gjc_os_wall_clock_ms();
    if (made->flags & GJC_CLAIM_UNCONFIRMED)
        GJC_TRY(gjc_unconfirmed_add(made, &request->scope, error));
    GJC_TRY(write_claim(claims, locked, made, request, error));
    made->previous = locked->claim;
    locked->claim = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_claims_take(gjc_claims *claims, const char *name, const char *owner, const char *payload,
                           size_t size, uint32_t flags, int64_t timeout_ms, gjc_claim **claim,
                           gjc_error **error)
{
    GJC_REQUIRE(claims && name && claim, error);
    GJC_REQUIRE_FLAGS(flags, GJC_CLAIM_UNCONFIRMED | GJC_CLAIM_KERNEL_LOCK, error);
    GJC_TRY(gjc_claim_check_name(name, error));
    if (payload)
        GJC_TRY(gjc_store_check_value(&payload, &size, error));
    struct request request = {.name = name, .payload = payload, .size = size, .flags = flags};
    GJC_TRY(identify_owner(owner, &request, error));

    GJC_AUTO_LOCKED_CLAIM locked = {0};
    GJC_TRY(gjc_claim_lock(claims, name, timeout_ms, &locked, error));
    if ((flags | gjc_claim_flags(locked.claim)) & GJC_CLAIM_UNCONFIRMED) {
        const char *path = claims->scope_path.data;
        const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &request.scope);
        if (result < 0)
            return gjc_fail_os(error, result, path, "cannot look at %s", path);
        GJC_TRY(identify_taker(&request, error));
    }
    int32_t outcome;
    GJC_TRY(decide(locked.claim, &request, &outcome, error));
    GJC_TRY(outcome == GJC_CLAIM_RESUMED ? write_claim(claims, &locked, locked.claim, &request, error)
                                         : start_generation(claims, &locked, &request, error));
    locked.claim->outcome = outcome;
    *claim = GJC_TAKE(locked.claim);
    return GJC_OK;
}
