#include "scenario.h"

#include <inttypes.h>

static gjc_claims *claims;

static void reset(void)
{
    gjc_claims_free(claims);
    claims = NULL;
}

static gjc_status open_claims(struct call *call)
{
    return claims ? GJC_OK : gjc_claims_open("claims", &claims, &call->error);
}

/* NAME [FLAGS]. Answers with the generation. */
static gjc_status take(struct call *call)
{
    const uint32_t flags = call->words[1] ? (uint32_t)number(call->words[1]) : 0;
    gjc_claim *claim = NULL;
    gjc_status status = open_claims(call);
    if (status == GJC_OK)
        status =
            gjc_claims_take(claims, call->words[0], NULL, NULL, 0, flags, PATIENCE_MS, &claim, &call->error);
    answer(call, "%" PRId64, gjc_claim_generation(claim));
    gjc_claim_free(claim);
    return status;
}

/* NAME. Answers with the generation. */
static gjc_status get(struct call *call)
{
    gjc_claim *claim = NULL;
    gjc_status status = open_claims(call);
    if (status == GJC_OK)
        status = gjc_claims_get(claims, call->words[0], &claim, &call->error);
    answer(call, "%" PRId64, gjc_claim_generation(claim));
    gjc_claim_free(claim);
    return status;
}

/* NAME GENERATION, after a take or get. */
static gjc_status heartbeat(struct call *call)
{
    return gjc_claims_heartbeat(claims, call->words[0], number(call->words[1]), PATIENCE_MS, &call->error);
}

/* NAME GENERATION, after a take or get. Answers with the new generation. */
static gjc_status accept_transfer(struct call *call)
{
    gjc_claim *claim = NULL;
    const gjc_status status = gjc_claims_transfer(claims, call->words[0], number(call->words[1]), NULL, 0,
                                                  PATIENCE_MS, &claim, &call->error);
    answer(call, "%" PRId64, gjc_claim_generation(claim));
    gjc_claim_free(claim);
    return status;
}

/* NAME GENERATION [force], after a take or get. */
static gjc_status release(struct call *call)
{
    return gjc_claims_release(claims, call->words[0], number(call->words[1]), NULL,
                              call->words[2] ? GJC_CLAIM_FORCED : 0, PATIENCE_MS, &call->error);
}

static void require_owned(struct party *party)
{
    require_failure(ask(party, "claim.take n"), "conflict", "uncertain", "a claim has two live owners");
}

static void exclusion(const struct parties *parties)
{
    const struct reply generation = must(parties->first, "claim.take n");
    require_owned(parties->second);
    must(parties->first, "claim.release n %s", generation.text);
    if (number(must(parties->second, "claim.take n").text) <= number(generation.text))
        conclude(WRONG, "a generation was repeated");
    require_owned(parties->first);
}

static void seen_absent(const struct parties *parties)
{
    must(parties->first, "claim.take other");
    require_failure(ask(parties->first, "claim.get n"), "not_found", NULL, "a claim came from nowhere");
    must(parties->second, "claim.take n");
    require_owned(parties->first);
}

static void take_after_seen_released(const struct parties *parties, bool is_open)
{
    must(parties->first, "claim.release n %" PRId64, number(must(parties->first, "claim.take n").text));
    must(parties->first, "claim.get n");
    if (is_open)
        must(parties->second, "open claims");
    must(parties->second, "claim.take n");
    require_owned(parties->first);
}

static void seen_released(const struct parties *parties)
{
    take_after_seen_released(parties, false);
}

static void seen_released_open(const struct parties *parties)
{
    take_after_seen_released(parties, true);
}

static void read_during_updates(const struct parties *parties)
{
    const struct reply generation = must(parties->first, "claim.take n");
    must(parties->second, "claim.get n");
    begin(parties->first, "until_interrupted claim.heartbeat n %s", generation.text);
    require_text(ask(parties->second, "often claim.get n"), generation.text, "the generation");
    require(interrupt(parties->first));
}

static void take_from_killed(const struct parties *parties, int flags)
{
    const struct reply generation = must(parties->first, "claim.take n %d", flags);
    require_owned(parties->second);
    kill_party(parties->first);
    const struct reply reply = ask(parties->second, "claim.take n");
    if (!is(reply, "uncertain")) {
        require(reply);
        conclude(RECOVERED, "%s", "");
    }
    must(parties->second, "claim.release n %s force", generation.text);
    must(parties->second, "claim.take n");
    conclude(NEEDS_BREAK, "%s", reply.text);
}

static void killed(const struct parties *parties)
{
    take_from_killed(parties, 0);
}

static void killed_with_lock(const struct parties *parties)
{
    take_from_killed(parties, GJC_CLAIM_KERNEL_LOCK);
}

static void wait_for_release(const struct parties *parties)
{
    const struct reply generation = must(parties->first, "claim.take n");
    require_owned(parties->second);
    begin(parties->second, "claim.take n %d", GJC_CLAIM_WAIT);
    must(parties->first, "claim.heartbeat n %s", generation.text);
    must(parties->first, "claim.release n %s", generation.text);
    require(finish(parties->second));
    require_owned(parties->first);
}

/* Where the second party cannot prove the first alive, the claim must stay the first's. */
static void transfer(const struct parties *parties)
{
    const struct reply generation = must(parties->first, "claim.take n %d", GJC_CLAIM_KERNEL_LOCK);
    must(parties->second, "claim.get n");
    const struct reply reply = ask(parties->second, "claim.transfer n %s", generation.text);
    if (is(reply, "uncertain"))
        must(parties->first, "claim.heartbeat n %s", generation.text);
    require(reply);
    require_failure(ask(parties->first, "claim.heartbeat n %s", generation.text), "conflict", NULL,
                    "a claim that was handed on is still in force");
    require_owned(parties->first);
}

const struct area claim_area = {
    (const struct operation[]){{"claim.take", take},
                               {"claim.get", get},
                               {"claim.heartbeat", heartbeat},
                               {"claim.release", release},
                               {"claim.transfer", accept_transfer},
                               {0}},
    (const struct scenario[]){
        {"claim.exclusion", exclusion, PAIRS},
        {"claim.seen_absent", seen_absent, PAIRS},
        {"claim.seen_released", seen_released, PAIRS},
        {"claim.seen_released_open", seen_released_open, PAIRS},
        {"claim.read_during_updates", read_during_updates, PAIRS},
        {"claim.wait_for_release", wait_for_release, PAIRS},
        {"claim.transfer", transfer, PAIRS},
        {"claim.killed", killed, PAIRS},
        {"claim.killed_with_lock", killed_with_lock, PAIRS},
        {0},
    },
    reset,
};
