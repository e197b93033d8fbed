#include "scenario.h"

static gjc_registry_options *options;
static gjc_registry_transaction *transaction;

static void reset(void)
{
    gjc_registry_transaction_free(transaction);
    gjc_registry_options_free(options);
    transaction = NULL;
    options = NULL;
}

static gjc_status make_options(struct call *call)
{
    reset();
    gjc_status status = gjc_registry_options_new(&options, &call->error);
    if (status == GJC_OK)
        status = gjc_registry_options_set_project(options, ".", &call->error);
    return status == GJC_OK ? gjc_registry_options_set_agent_directory(options, ".", &call->error) : status;
}

/* BUNDLE TIMEOUT. Begins a transaction that adds the bundle. */
static gjc_status add(struct call *call)
{
    gjc_status status = make_options(call);
    if (status == GJC_OK)
        status = gjc_registry_begin(options, GJC_REGISTRY_USER, 0, number(call->words[1]), &transaction,
                                    &call->error);
    return status == GJC_OK ? gjc_registry_transaction_add(transaction, call->words[0], &call->error)
                            : status;
}

static gjc_status commit(struct call *call)
{
    return gjc_registry_transaction_commit(transaction, NULL, &call->error);
}

/* Answers with the number of entries in the file. */
static gjc_status count_entries(struct call *call)
{
    gjc_registry *registry = NULL;
    gjc_status status = make_options(call);
    if (status == GJC_OK)
        status = gjc_registry_read(options, GJC_REGISTRY_USER, GJC_REGISTRY_RAW, &registry, &call->error);
    answer(call, "%zu", gjc_registry_count(registry));
    gjc_registry_free(registry);
    return status;
}

void write_bundle(struct party *party, const char *name)
{
    must(party, "mkdir %s", name);
    must(party,
         "write %s/gajae-plugin.json {\"kind\":\"gajae-code-plugin\",\"name\":\"%s\",\"version\":\"1.0.0\"}",
         name, name);
}

static void install(struct party *party, const char *name)
{
    write_bundle(party, name);
    must(party, "registry.add %s %d", name, PATIENCE_MS);
    must(party, "registry.commit");
}

static void add_in_turn(const struct parties *parties)
{
    install(parties->first, "one");
    require_text(ask(parties->first, "registry.count"), "1", "the number of plugins");
    install(parties->second, "two");
    install(parties->first, "three");
    require_text(ask(parties->first, "registry.count"), "3", "the number of plugins");
}

static void killed(const struct parties *parties)
{
    write_bundle(parties->first, "one");
    write_bundle(parties->second, "two");
    must(parties->first, "registry.add one %d", PATIENCE_MS);
    require_failure(ask(parties->second, "registry.add two 50"), "timeout", NULL,
                    "two transactions were open");
    kill_party(parties->first);
    must_take_over(parties->second, "registry.add two", "");
    must(parties->second, "registry.commit");
    require_text(ask(parties->second, "registry.count"), "1", "the number of plugins");
    conclude_takeover();
}

const struct area registry_area = {
    (const struct operation[]){
        {"registry.add", add}, {"registry.commit", commit}, {"registry.count", count_entries}, {0}},
    (const struct scenario[]){
        {"registry.add_in_turn", add_in_turn, PAIRS},
        {"registry.killed", killed, PAIRS},
        {0},
    },
    reset,
};
