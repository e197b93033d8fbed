#include "scenario.h"

#include <string.h>

static gjc_probe *probe;

static void reset(void)
{
    gjc_probe_free(probe);
    probe = NULL;
}

/* Answers with the fact about "tool", or with the reason for a miss. */
static gjc_status look_up(struct call *call)
{
    int32_t state = GJC_PROBE_MISS;
    gjc_status status = probe ? GJC_OK : gjc_probe_open("cache", "prober", "1", &probe, &call->error);
    if (status == GJC_OK)
        status = gjc_probe_lookup(probe, "tool", &state, &call->error);
    if (status == GJC_OK)
        answer(call, "%s", state == GJC_PROBE_MISS ? gjc_probe_reason(probe) : gjc_probe_fact(probe));
    return status;
}

/* FACT, after a lookup. */
static gjc_status store(struct call *call)
{
    return gjc_probe_store(probe, GJC_PROBE_SUCCESS, call->words[0], strlen(call->words[0]), &call->error);
}

static void remember(struct party *party, const char *fact)
{
    must(party, "probe.store %s", fact);
    const struct reply reply = must(party, "probe.look_up");
    if (strcmp(reply.text, "untrusted") == 0 || strcmp(reply.text, "unreadable") == 0)
        conclude(REFUSED, "the cache is %s", reply.text);
    require_text(reply, fact, "the fact");
}

/* The tool keeps its size throughout. */
static void changed(const struct parties *parties)
{
    must(parties->second, "write tool one");
    require_text(ask(parties->first, "probe.look_up"), "absent", "the fact about a new tool");
    remember(parties->first, "1");
    must(parties->second, "write tool two");
    require_text(ask(parties->first, "probe.look_up"), "changed", "the fact about an edited tool");
    remember(parties->first, "2");
    must(parties->second, "rename tool old");
    must(parties->second, "write tool six");
    require_failure(ask(parties->first, "probe.store 2"), "mismatch", NULL, "another tool got the fact");
    require_text(ask(parties->first, "probe.look_up"), "changed", "the fact about a replaced tool");
}

const struct area probe_area = {
    (const struct operation[]){{"probe.look_up", look_up}, {"probe.store", store}, {0}},
    (const struct scenario[]){{"probe.changed", changed, PAIRS}, {0}},
    reset,
};
