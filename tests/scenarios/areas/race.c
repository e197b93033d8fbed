/* Two parties try the same free name at once. A client that only checks the name for itself lets both win. */
#include "scenario.h"

#include <stdio.h>

#define ROUNDS 6

/* Gives the party that succeeded, or NULL. The other must fail with `refusal`. */
static struct party *winner(const struct parties *parties, const char *request, const char *refusal)
{
    begin(parties->first, "%s", request);
    const struct reply second = ask(parties->second, "%s", request);
    const struct reply first = finish(parties->first);
    if (is(first, "ok") && is(second, "ok"))
        conclude(WRONG, "both parties succeeded: %s", request);
    if (!is(first, refusal))
        require(first);
    if (!is(second, refusal))
        require(second);
    return is(first, "ok") ? parties->first : is(second, "ok") ? parties->second : NULL;
}

static void lock_race(const struct parties *parties)
{
    /* If one party is refused, that must not depend on who wins. */
    for (int i = 0; i < 2; i++) {
        must(i ? parties->second : parties->first, "lock.acquire %d", PATIENCE_MS);
        must(i ? parties->second : parties->first, "lock.release");
    }
    for (int round = 0; round < ROUNDS; round++) {
        struct party *holder = winner(parties, "lock.acquire 0", "timeout");
        if (!holder)
            conclude(WRONG, "neither party got a free lock");
        must(holder, "lock.release");
    }
}

static void publish_race(const struct parties *parties)
{
    must(parties->first, "file.publish first text");
    must(parties->second, "file.publish second text");
    for (int round = 0; round < ROUNDS; round++) {
        char request[32];
        (void)snprintf(request, sizeof request, "file.publish f%d text", round);
        if (!winner(parties, request, "exists"))
            conclude(WRONG, "neither party got a free name");
    }
}

const struct area race_area = {
    (const struct operation[]){{0}},
    (const struct scenario[]){
        {"lock.race", lock_race, PAIRS}, {"file.publish_race", publish_race, PAIRS}, {0}},
    NULL,
};
