#include "scenario.h"

static gjc_watch *watch;

static void reset(void)
{
    gjc_watch_free(watch);
    watch = NULL;
}

/* Watches the registry that the "registry." operations change. */
static gjc_status watch_registry(struct call *call)
{
    gjc_registry_options *options = NULL;
    gjc_status status = gjc_watch_new(&watch, &call->error);
    if (status == GJC_OK)
        status = gjc_registry_options_new(&options, &call->error);
    if (status == GJC_OK)
        status = gjc_registry_options_set_agent_directory(options, ".", &call->error);
    if (status == GJC_OK)
        status = gjc_registry_watch(options, GJC_REGISTRY_USER, watch, 1, &call->error);
    gjc_registry_options_free(options);
    return status;
}

/* TIMEOUT. Waits for a report, and takes those that follow it. */
static gjc_status next(struct call *call)
{
    int64_t tag;
    const gjc_status status = gjc_watch_next(watch, number(call->words[0]), &tag, &call->error);
    for (int more = 0; status == GJC_OK && more < 10 && gjc_watch_next(watch, 250, &tag, NULL) == GJC_OK;)
        more++;
    return status;
}

static void sees_changes(const struct parties *parties)
{
    must(parties->first, "watch.registry");
    must(parties->second, "mkdir gjc-plugins");
    must(parties->second, "write gjc-plugins/registry.json 1");
    must(parties->first, "watch.next %d", PATIENCE_MS);
    must(parties->second, "write new 2");
    must(parties->second, "rename new gjc-plugins/registry.json");
    must(parties->first, "watch.next %d", PATIENCE_MS);
}

const struct area watch_area = {
    (const struct operation[]){{"watch.registry", watch_registry}, {"watch.next", next}, {0}},
    (const struct scenario[]){{"watch.sees_changes", sees_changes, PAIRS}, {0}},
    reset,
};
