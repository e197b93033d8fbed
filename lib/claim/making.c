#include "claim/making.h"

#include "base/checksum.h"
#include "os/fork.h"

#define CHAINS 1024

/* Chained by the hash of their tokens. The global lock guards them. */
static gjc_claim *begun[CHAINS];

static gjc_claim **chain_of(const gjc_claim *claim)
{
    return &begun[gjc_checksum(0, claim->token, strlen(claim->token)) % CHAINS];
}

void gjc_making_begin(gjc_claim *claim, const gjc_os_stat *scope)
{
    gjc_claim **chain = chain_of(claim);
    claim->making.is_begun = true;
    claim->making.scope = *scope;
    gjc_os_global_lock();
    claim->making.next = *chain;
    *chain = claim;
    gjc_os_global_unlock();
}

void gjc_making_end(const gjc_claim *claim)
{
    if (!claim->making.is_begun)
        return;
    gjc_claim **link = chain_of(claim);
    gjc_os_global_lock();
    while (*link != claim)
        link = &(*link)->making.next;
    *link = claim->making.next;
    gjc_os_global_unlock();
}

/* The time tells two takes apart when a new directory has a removed one's inode number. */
static bool is_same_take(const gjc_claim *other, const gjc_claim *claim, const gjc_os_stat *scope)
{
    return gjc_os_same_file(&other->making.scope, scope) && other->taken_ms == claim->taken_ms &&
           strcmp(other->token, claim->token) == 0;
}

bool gjc_making_is_under_way(const gjc_claim *claim, const gjc_os_stat *scope)
{
    gjc_claim *const *chain = chain_of(claim);
    gjc_os_global_lock();
    const gjc_claim *other = *chain;
    while (other && !is_same_take(other, claim, scope))
        other = other->making.next;
    gjc_os_global_unlock();
    return other != NULL;
}
