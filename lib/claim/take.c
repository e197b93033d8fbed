/* Giving a name an owner: by a take, at once or after a wait, or by a transfer. */
#include "claim/claims.h"

#include "base/deadline.h"
#include "claim/liveness_lock.h"
#include "claim/unconfirmed.h"
#include "os/system.h"

#include <inttypes.h>

#define NO_PAYLOAD "null"
#define LASTING_FLAGS ((uint32_t)(GJC_CLAIM_UNCONFIRMED | GJC_CLAIM_EXCLUSIVE))
#define NEEDED_TO_PASS_LOCK ((uint32_t)(GJC_CLAIM_KERNEL_LOCK | GJC_CLAIM_EXCLUSIVE))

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
    return GJC_OK;
}

static gjc_status judge_owner(struct request *request, gjc_error **error)
{
    request->judgement = gjc_process_id_judge(&request->owner);
    return request->judgement.verdict == GJC_PROCESS_EXITED ? fail_exited(request, error) : GJC_OK;
}

/* A process that cannot identify itself can still take a name for another. */
static gjc_status identify_taker(const gjc_claims *claims, struct request *request, gjc_error **error)
{
    const char *path = claims->scope_path.data;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &request->scope);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot look at %s", path);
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
    const gjc_judgement taker = gjc_process_id_judge(&holder->taker);
    if (taker.verdict == GJC_PROCESS_EXITED)
        return GJC_OK;
    if (strcmp(taker.reason, "query_failed") == 0)
        return gjc_fail_os(error, taker.failure, NULL, "cannot look at the process that took '%s'",
                           holder->name);
    return gjc_claim_refuse(error, taker.verdict == GJC_PROCESS_ALIVE ? GJC_ERR_CONFLICT : GJC_ERR_UNCERTAIN,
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
        if ((holder->flags | request->flags) & GJC_CLAIM_EXCLUSIVE)
            return gjc_claim_refuse(error, GJC_ERR_CONFLICT, holder,
                                    "this owner has the claim already, and an exclusive one is not resumed");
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
        GJC_TRY(gjc_liveness_lock_judge(claims->liveness_directory, claim, false, &by_lock, error));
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
    made->flags = request->flags & (LASTING_FLAGS | GJC_CLAIM_PASS_LOCK);
    made->taker = request->taker;
    made->taken_ms = gjc_os_wall_clock_ms();
    if (made->flags & GJC_CLAIM_UNCONFIRMED)
        GJC_TRY(gjc_unconfirmed_add(made, &request->scope, error));
    GJC_TRY(write_claim(claims, locked, made, request, error));
    made->previous = locked->claim;
    locked->claim = GJC_TAKE(made);
    return GJC_OK;
}

/* Sets *is_held if `holder` is in the way, and a watch would tell when that ends. It would not tell that a
 * failed look at the owner is worth repeating. */
static gjc_status admit(const gjc_claims *claims, const gjc_claim *holder, struct request *request,
                        int32_t *outcome, bool *is_held, gjc_error **error)
{
    if ((request->flags | gjc_claim_flags(holder)) & GJC_CLAIM_UNCONFIRMED)
        GJC_TRY(identify_taker(claims, request, error));
    const gjc_status status = decide(holder, request, outcome, error);
    *is_held =
        status == GJC_ERR_CONFLICT || (status == GJC_ERR_UNCERTAIN && !gjc_claim_is_unexamined(holder));
    return status;
}

/* A waiter leaves the lock of a held name alone, so that it delays no release and wakes no watch. */
static gjc_status admit_without_lock(const gjc_claims *claims, struct request *request, bool *is_held,
                                     gjc_error **error)
{
    GJC_AUTO_BUFFER stem = {0};
    GJC_AUTO(gjc_claim) holder = NULL;
    GJC_TRY(gjc_store_stem(request->name, "name", &stem, error));
    GJC_TRY(gjc_claims_peek(claims, stem.data, &holder, error));
    return holder ? admit(claims, holder, request, &(int32_t){0}, is_held, error) : GJC_OK;
}

static gjc_status take_now(gjc_claims *claims, struct request *request, int64_t timeout_ms, bool *is_held,
                           gjc_claim **claim, gjc_error **error)
{
    *is_held = false;
    GJC_TRY(judge_owner(request, error));
    if (request->flags & GJC_CLAIM_WAIT)
        GJC_TRY(admit_without_lock(claims, request, is_held, error));
    GJC_AUTO_LOCKED_CLAIM locked = {0};
    GJC_TRY(gjc_claim_lock(claims, request->name, timeout_ms, &locked, error));
    int32_t outcome;
    GJC_TRY(admit(claims, locked.claim, request, &outcome, is_held, error));
    GJC_TRY(outcome == GJC_CLAIM_RESUMED ? write_claim(claims, &locked, locked.claim, request, error)
                                         : start_generation(claims, &locked, request, error));
    locked.claim->outcome = outcome;
    *claim = GJC_TAKE(locked.claim);
    return GJC_OK;
}

/* The exit of the owner that we take the name for ends the wait too. */
static gjc_status start_watch(gjc_claims *claims, const struct request *request, const char *owner,
                              gjc_error **error)
{
    if (!claims->watch)
        GJC_TRY(gjc_watch_new(&claims->watch, error));
    gjc_watch_set_cancel(claims->watch, claims->cancel);
    GJC_TRY(gjc_claims_watch(claims, request->name, claims->watch, 0, error));
    if (!owner || request->judgement.verdict != GJC_PROCESS_ALIVE)
        return GJC_OK;
    GJC_AUTO(gjc_process) process = NULL;
    GJC_TRY(gjc_process_open_identity(owner, &process, error));
    return gjc_process_watch(process, claims->watch, 0, error);
}

static gjc_status fail_still_held(const gjc_error *refusal, gjc_error **error)
{
    gjc_error_make(error, GJC_ERR_TIMEOUT, 0, NULL, "timed out: %s", gjc_error_message(refusal));
    gjc_buffer details = {0};
    if (gjc_error_details(refusal)) {
        gjc_buffer_add_text(&details, gjc_error_details(refusal));
        gjc_error_set_details(error, &details);
    }
    return GJC_ERR_TIMEOUT;
}

/* A free name needs no watch. A held one is tried again once it is watched, so no release is missed. */
static gjc_status take_when_free(gjc_claims *claims, struct request *request, const char *owner,
                                 int64_t timeout_ms, gjc_claim **claim, gjc_error **error)
{
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, NULL, error));
    for (bool is_watched = false;; is_watched = true) {
        GJC_AUTO(gjc_error) refusal = NULL;
        bool is_held;
        gjc_status status =
            take_now(claims, request, gjc_deadline_remaining_ms(&deadline), &is_held, claim, &refusal);
        if (!is_held)
            return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &refusal);
        if (gjc_deadline_check(&deadline) != GJC_OK)
            return fail_still_held(refusal, error);
        GJC_AUTO(gjc_error) problem = NULL;
        status = is_watched ? gjc_watch_next(claims->watch, gjc_deadline_remaining_ms(&deadline),
                                             &(int64_t){0}, &problem)
                            : start_watch(claims, request, owner, &problem);
        if (status != GJC_OK)
            return status == GJC_ERR_TIMEOUT ? fail_still_held(refusal, error)
                                             : gjc_error_forward(error, &problem);
    }
}

gjc_status gjc_claims_take(gjc_claims *claims, const char *name, const char *owner, const char *payload,
                           size_t size, uint32_t flags, int64_t timeout_ms, gjc_claim **claim,
                           gjc_error **error)
{
    GJC_REQUIRE(claims && name && claim, error);
    GJC_REQUIRE_FLAGS(flags, LASTING_FLAGS | GJC_CLAIM_KERNEL_LOCK | GJC_CLAIM_WAIT | GJC_CLAIM_PASS_LOCK,
                      error);
    GJC_REQUIRE_THAT(!(flags & GJC_CLAIM_PASS_LOCK) || (flags & NEEDED_TO_PASS_LOCK) == NEEDED_TO_PASS_LOCK,
                     error, "only an exclusive claim with a kernel lock can pass that lock on");
    GJC_LIMIT_RETRIES(timeout_ms, claims->cancel);
    GJC_TRY(gjc_claim_check_name(name, error));
    if (payload)
        GJC_TRY(gjc_store_check_value(&payload, &size, error));
    struct request request = {.name = name, .payload = payload, .size = size, .flags = flags};
    GJC_TRY(identify_owner(owner, &request, error));
    if (!(flags & GJC_CLAIM_WAIT))
        return take_now(claims, &request, timeout_ms, &(bool){false}, claim, error);
    const gjc_status status = take_when_free(claims, &request, owner, timeout_ms, claim, error);
    gjc_watch_remove(claims->watch, 0);
    gjc_watch_set_cancel(claims->watch, NULL);
    return status;
}

gjc_status gjc_claims_transfer(gjc_claims *claims, const char *name, int64_t generation, const char *owner,
                               uint32_t flags, int64_t timeout_ms, gjc_claim **claim, gjc_error **error)
{
    GJC_REQUIRE(claims && name && claim, error);
    GJC_REQUIRE_FLAGS(flags, GJC_CLAIM_KERNEL_LOCK, error);
    GJC_LIMIT_RETRIES(timeout_ms, claims->cancel);
    struct request request = {.name = name, .flags = flags};
    GJC_AUTO_LOCKED_CLAIM locked = {0};
    GJC_TRY(gjc_claim_lock_in_force(claims, name, generation, timeout_ms, &locked, error));
    GJC_TRY(identify_owner(owner, &request, error));
    GJC_TRY(judge_owner(&request, error));
    const gjc_claim *holder = locked.claim;
    if (holder->judgement.verdict != GJC_PROCESS_ALIVE)
        return gjc_claim_refuse(error, GJC_ERR_UNCERTAIN, holder, "cannot transfer the claim");
    request.flags |= holder->flags & LASTING_FLAGS;
    request.payload = holder->payload;
    request.size = strlen(holder->payload);
    if (request.flags & GJC_CLAIM_UNCONFIRMED)
        GJC_TRY(identify_taker(claims, &request, error));
    GJC_TRY(start_generation(claims, &locked, &request, error));
    locked.claim->outcome = GJC_CLAIM_TRANSFERRED;
    *claim = GJC_TAKE(locked.claim);
    return GJC_OK;
}
