/* A snapshot of a claim, and what it tells. */
#include "claim/claim.h"

#include "base/text.h"
#include "claim/unconfirmed.h"

#include <inttypes.h>

gjc_status gjc_claim_new(const char *name, int64_t generation, const gjc_process_id *owner, gjc_claim **claim,
                         gjc_error **error)
{
    GJC_AUTO(gjc_claim) made = gjc_os_alloc(sizeof *made);
    if (!made || !(made->name = gjc_text_copy(name)) ||
        !(made->token = gjc_claim_make_token(name, generation)))
        return gjc_fail_memory(error);
    made->generation = generation;
    made->owner = *owner;
    gjc_process_id_format(owner, made->owner_text);
    *claim = GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_claim_set_payload(gjc_claim *claim, const char *payload, size_t size, gjc_error **error)
{
    char *copy = gjc_text_copy_n(payload, size);
    if (!copy)
        return gjc_fail_memory(error);
    gjc_os_free(claim->payload);
    claim->payload = copy;
    return GJC_OK;
}

void gjc_claim_free(gjc_claim *claim)
{
    if (!claim)
        return;
    gjc_unconfirmed_remove(claim);
    gjc_claim_free(claim->previous);
    gjc_os_free(claim->name);
    gjc_os_free(claim->token);
    gjc_os_free(claim->release_reason);
    gjc_os_free(claim->payload);
    gjc_os_free(claim);
}

const char *gjc_claim_name(const gjc_claim *claim)
{
    return claim ? claim->name : NULL;
}

int64_t gjc_claim_generation(const gjc_claim *claim)
{
    return claim ? claim->generation : 0;
}

uint32_t gjc_claim_flags(const gjc_claim *claim)
{
    return claim ? claim->flags : 0;
}

const char *gjc_claim_owner(const gjc_claim *claim)
{
    return claim ? claim->owner_text : NULL;
}

int64_t gjc_claim_pid(const gjc_claim *claim)
{
    return claim ? claim->owner.pid : 0;
}

int32_t gjc_claim_verdict(const gjc_claim *claim, const char **reason)
{
    if (reason)
        *reason = claim ? claim->judgement.reason : NULL;
    return claim ? claim->judgement.verdict : GJC_PROCESS_UNCERTAIN;
}

const char *gjc_claim_payload(const gjc_claim *claim)
{
    return claim ? claim->payload : NULL;
}

int64_t gjc_claim_heartbeat_ms(const gjc_claim *claim)
{
    return claim ? claim->heartbeat_ms : 0;
}

const char *gjc_claim_release_reason(const gjc_claim *claim)
{
    return claim ? claim->release_reason : NULL;
}

int32_t gjc_claim_outcome(const gjc_claim *claim)
{
    return claim ? claim->outcome : 0;
}

const gjc_claim *gjc_claim_previous(const gjc_claim *claim)
{
    return claim ? claim->previous : NULL;
}

const char *gjc_claim_token(const gjc_claim *claim)
{
    return claim ? claim->token : NULL;
}

static gjc_status fail_join(gjc_error **error, gjc_status status, const gjc_claim *first,
                            const gjc_claim *second, const char *reason, const char *words)
{
    const gjc_os_result failure =
        first->judgement.failure ? first->judgement.failure : second->judgement.failure;
    gjc_error_make(error, status, status == GJC_ERR_UNCERTAIN ? failure : 0, NULL,
                   "the claims '%s' and '%s' are not proven to have one live owner: %s", first->name,
                   second->name, words);
    gjc_buffer details = {0};
    gjc_buffer_format(&details, "{\"reason\":\"%s\"}", reason);
    gjc_error_set_details(error, &details);
    return status;
}

gjc_status gjc_claim_same_owner(const gjc_claim *first, const gjc_claim *second, gjc_error **error)
{
    GJC_REQUIRE(first && second, error);
    const int32_t a = first->judgement.verdict;
    const int32_t b = second->judgement.verdict;
    if ((first->flags | second->flags) & GJC_CLAIM_RELEASED)
        return fail_join(error, GJC_ERR_MISMATCH, first, second, "released", "one was released");
    if (a == GJC_PROCESS_EXITED || b == GJC_PROCESS_EXITED)
        return fail_join(error, GJC_ERR_MISMATCH, first, second, "owner_exited", "an owner has exited");
    if (a != GJC_PROCESS_ALIVE || b != GJC_PROCESS_ALIVE)
        return fail_join(error, GJC_ERR_UNCERTAIN, first, second, "owner_uncertain", "an owner is uncertain");
    if (!gjc_process_id_same(&first->owner, &second->owner))
        return fail_join(error, GJC_ERR_MISMATCH, first, second, "different_owners", "their owners differ");
    return GJC_OK;
}

void gjc_claim_write(const gjc_claim *claim, gjc_json_writer *writer, const char *key, bool with_payload)
{
    static const char *const outcomes[] = {[GJC_CLAIM_NEW] = "new",
                                           [GJC_CLAIM_RESUMED] = "resumed",
                                           [GJC_CLAIM_RECOVERED] = "recovered",
                                           [GJC_CLAIM_TRANSFERRED] = "transferred"};
    gjc_json_begin_object(writer, key);
    gjc_json_text(writer, "name", claim->name);
    gjc_json_integer(writer, "generation", claim->generation);
    gjc_json_text(writer, "token", claim->token);
    gjc_json_text(writer, "state", claim->flags & GJC_CLAIM_RELEASED ? "released" : "held");
    gjc_json_boolean(writer, "confirmed", !(claim->flags & GJC_CLAIM_UNCONFIRMED));
    gjc_json_boolean(writer, "kernelLock", claim->flags & GJC_CLAIM_KERNEL_LOCK);
    if (claim->flags & GJC_CLAIM_EXCLUSIVE)
        gjc_json_boolean(writer, "exclusive", true);
    gjc_json_text(writer, "owner", claim->owner_text);
    gjc_json_integer(writer, "pid", claim->owner.pid);
    gjc_json_text(writer, "verdict", gjc_process_verdict_name(claim->judgement.verdict));
    gjc_json_text(writer, "reason", claim->judgement.reason);
    gjc_json_integer(writer, "takenAtMs", claim->taken_ms);
    gjc_json_integer(writer, "heartbeatAtMs", claim->heartbeat_ms);
    if (claim->flags & GJC_CLAIM_RELEASED) {
        gjc_json_integer(writer, "releasedAtMs", claim->released_ms);
        gjc_json_text(writer, "releaseReason", claim->release_reason);
        gjc_json_boolean(writer, "forced", claim->flags & GJC_CLAIM_FORCED);
    }
    if (with_payload)
        gjc_store_write_value(writer, "payload", claim->payload, strlen(claim->payload));
    if (claim->outcome)
        gjc_json_text(writer, "outcome", outcomes[claim->outcome]);
    if (claim->previous)
        gjc_claim_write(claim->previous, writer, "previous", with_payload);
    gjc_json_end_object(writer);
}

gjc_status gjc_claim_to_json(const gjc_claim *claim, char **json, gjc_error **error)
{
    GJC_REQUIRE(claim && json, error);
    gjc_json_writer writer = {0};
    gjc_claim_write(claim, &writer, NULL, true);
    return gjc_buffer_give(&writer.text, json, error);
}

static const char *verdict_in_words(gjc_judgement judgement)
{
    if (judgement.verdict != GJC_PROCESS_ALIVE)
        return judgement.verdict == GJC_PROCESS_EXITED ? "has exited" : "may be alive";
    return strcmp(judgement.reason, GJC_LOCK_PASSED_ON) == 0 ? "has exited but left a process running"
                                                             : "is alive";
}

gjc_status gjc_claim_refuse(gjc_error **error, gjc_status status, const gjc_claim *claim, const char *words)
{
    const int32_t verdict = claim->judgement.verdict;
    const bool may_be_forced =
        status == GJC_ERR_UNCERTAIN && verdict == GJC_PROCESS_UNCERTAIN && !gjc_claim_is_unexamined(claim);
    if (claim->flags & GJC_CLAIM_RELEASED)
        gjc_error_make(error, status, 0, NULL, "%s: generation %" PRId64 " of '%s' was released", words,
                       claim->generation, claim->name);
    else
        gjc_error_make(error, status, status == GJC_ERR_CONFLICT ? 0 : claim->judgement.failure, NULL,
                       "%s: generation %" PRId64 " of '%s' is held by pid %" PRId32 ", which %s (%s)%s",
                       words, claim->generation, claim->name, claim->owner.pid,
                       verdict_in_words(claim->judgement), claim->judgement.reason,
                       may_be_forced ? "; force a release if you know that it is gone" : "");
    gjc_json_writer details = {0};
    gjc_claim_write(claim, &details, NULL, false);
    gjc_error_set_details(error, &details.text);
    return status;
}
