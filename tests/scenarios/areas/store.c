#include "scenario.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static gjc_store *store;
static gjc_store_transaction *transaction;

static void reset(void)
{
    gjc_store_transaction_free(transaction);
    gjc_store_free(store);
    transaction = NULL;
    store = NULL;
}

static gjc_status open_store(struct call *call)
{
    return store ? GJC_OK : gjc_store_open("store", &store, &call->error);
}

/* KEY VALUE EXPECTED [TIMEOUT]. Answers with the revision. */
static gjc_status put(struct call *call)
{
    const char *const *words = call->words;
    gjc_record *record = NULL;
    gjc_status status = open_store(call);
    if (status == GJC_OK)
        status = gjc_store_put(store, "scope", words[0], words[1], strlen(words[1]), number(words[2]), 0,
                               words[3] ? number(words[3]) : PATIENCE_MS, &record, &call->error);
    answer(call, "%" PRId64, gjc_record_revision(record));
    gjc_record_free(record);
    return status;
}

/* KEY. Answers with the value. */
static gjc_status get(struct call *call)
{
    gjc_record *record = NULL;
    gjc_status status = open_store(call);
    if (status == GJC_OK)
        status = gjc_store_get(store, "scope", call->words[0], &record, &call->error);
    answer(call, "%s", record ? gjc_record_value(record) : "");
    gjc_record_free(record);
    return status;
}

/* KEY */
static gjc_status erase(struct call *call)
{
    const gjc_status status = open_store(call);
    if (status != GJC_OK)
        return status;
    return gjc_store_erase(store, "scope", call->words[0], GJC_STORE_ANY, 0, PATIENCE_MS, NULL, &call->error);
}

/* Answers with the number of keys. */
static gjc_status count_keys(struct call *call)
{
    gjc_store_listing *listing = NULL;
    gjc_status status = open_store(call);
    if (status == GJC_OK)
        status = gjc_store_list(store, "scope", &listing, &call->error);
    answer(call, "%zu", gjc_store_listing_count(listing));
    gjc_store_listing_free(listing);
    return status;
}

/* KEY VALUE. Begins a transaction that will put the value. */
static gjc_status begin_put(struct call *call)
{
    gjc_status status = open_store(call);
    if (status == GJC_OK)
        status = gjc_store_begin(store, "scope", call->words[0], -1, &transaction, &call->error);
    if (status == GJC_OK)
        status = gjc_store_transaction_put(transaction, call->words[1], strlen(call->words[1]), &call->error);
    return status;
}

static void commit(void *status)
{
    *(gjc_status *)status = gjc_store_transaction_commit(transaction, 0, NULL);
    gjc_store_transaction_free(transaction);
    transaction = NULL;
}

static gjc_status commit_without_removal(struct call *call)
{
    gjc_status status = GJC_OK;
    return system_without_removal(commit, &status) ? status : plain_failure(call, "fault injection");
}

/* VALUE. Commits it to the keys "k" and "l". */
static gjc_status commit_both(struct call *call)
{
    char changes[200];
    snprintf(changes, sizeof changes, "[{\"key\":\"k\",\"value\":%s},{\"key\":\"l\",\"value\":%s}]",
             call->words[0], call->words[0]);
    const gjc_status status = open_store(call);
    return status != GJC_OK ? status
                            : gjc_store_commit(store, "scope", changes, strlen(changes), 0, PATIENCE_MS, NULL,
                                               &call->error);
}

static void several_keys(const struct parties *parties)
{
    must(parties->first, "store.commit_both 1");
    require_text(ask(parties->second, "store.get l"), "1", "the committed record");
    must(parties->second, "store.commit_both 2");
    require_text(ask(parties->first, "store.get k"), "2", "the first record");
    require_text(ask(parties->first, "store.get l"), "2", "the second record");
}

/* Each side has the row and the floor cached when the other changes them. */
static void in_turn(const struct parties *parties)
{
    int64_t last = 0;
    for (int round = 0; round < 6; round++) {
        const int64_t revision =
            number(must(round % 2 ? parties->second : parties->first, "store.put k 1 -1").text);
        if (revision <= last)
            conclude(WRONG, "a revision was repeated");
        last = revision;
        require_text(ask(round % 2 ? parties->first : parties->second, "store.get k"), "1", "the record");
        if (round % 3 != 2)
            continue;
        must(round % 2 ? parties->second : parties->first, "store.erase k");
        require_failure(ask(round % 2 ? parties->first : parties->second, "store.get k"), "not_found", NULL,
                        "an erased record was read");
    }
}

static void shared(const struct parties *parties)
{
    const struct reply old = must(parties->first, "store.put k 1 0");
    require_text(ask(parties->second, "store.get k"), "1", "the record");
    must(parties->second, "store.erase k");
    if (number(must(parties->first, "store.put k 2 0").text) <= number(old.text))
        conclude(WRONG, "a revision was repeated");
}

static void read_after_change(const struct parties *parties)
{
    must(parties->second, "store.put other 0 0");
    require_text(ask(parties->first, "store.count"), "1", "the number of keys");
    require_failure(ask(parties->first, "store.get k"), "not_found", NULL, "a record came from nowhere");
    must(parties->second, "store.put k 1 0");
    require_text(ask(parties->first, "store.get k"), "1", "the new record");
    must(parties->second, "store.put k 2 -1");
    require_text(ask(parties->first, "store.get k"), "2", "the changed record");
    require_text(ask(parties->first, "store.count"), "2", "the number of keys");
}

static void expect_absent(const struct parties *parties)
{
    must(parties->first, "store.put other 0 0");
    require_failure(ask(parties->first, "store.get k"), "not_found", NULL, "a record came from nowhere");
    must(parties->second, "store.put k 1 0");
    require_failure(ask(parties->first, "store.put k 2 0"), "conflict", NULL, "a write was lost");
    require_text(ask(parties->second, "store.get k"), "1", "the record");
}

static void put_at_old_revision(const struct parties *parties, bool is_open)
{
    const struct reply revision = must(parties->first, "store.put k 1 0");
    require_text(ask(parties->first, "store.get k"), "1", "the record");
    if (is_open)
        must(parties->second, "open store");
    must(parties->second, "store.put k 2 %s", revision.text);
    require_failure(ask(parties->first, "store.put k 3 %s", revision.text), "conflict", NULL,
                    "a write was lost");
    require_text(ask(parties->second, "store.get k"), "2", "the record");
}

static void expect_revision(const struct parties *parties)
{
    put_at_old_revision(parties, false);
}

static void expect_revision_open(const struct parties *parties)
{
    put_at_old_revision(parties, true);
}

static void read_during_updates(const struct parties *parties)
{
    must(parties->first, "store.put k 1 0");
    must(parties->second, "store.get k");
    begin(parties->first, "until_interrupted store.put k 1 -1");
    require_text(ask(parties->second, "often store.get k"), "1", "the record");
    require(interrupt(parties->first));
}

static void failed_release(const struct parties *parties)
{
    must(parties->first, "store.put k 1 0");
    must(parties->first, "store.begin k 2");
    if (is(ask(parties->first, "store.commit_without_removal"), "ok"))
        require_text(ask(parties->first, "store.get k"), "2", "the committed record");
    must(parties->first, "store.put k 3 -1");
}

static void killed(const struct parties *parties)
{
    must(parties->first, "store.put k 1 0");
    must(parties->first, "store.begin k 2");
    require_failure(ask(parties->second, "store.put k 3 -1 50"), "timeout", NULL, "two writers had one key");
    kill_party(parties->first);
    require_text(ask(parties->second, "store.get k"), "1", "the record after its writer's death");
    must_take_over(parties->second, "store.put k 3 -1", "");
    require_text(ask(parties->second, "store.get k"), "3", "the record");
    conclude_takeover();
}

const struct area store_area = {
    (const struct operation[]){{"store.put", put},
                               {"store.get", get},
                               {"store.erase", erase},
                               {"store.count", count_keys},
                               {"store.begin", begin_put},
                               {"store.commit_both", commit_both},
                               {"store.commit_without_removal", commit_without_removal},
                               {0}},
    (const struct scenario[]){
        {"store.shared", shared, PAIRS},
        {"store.several_keys", several_keys, PAIRS},
        {"store.in_turn", in_turn, PAIRS},
        {"store.read_after_change", read_after_change, PAIRS},
        {"store.expect_absent", expect_absent, PAIRS},
        {"store.expect_revision", expect_revision, PAIRS},
        {"store.expect_revision_open", expect_revision_open, PAIRS},
        {"store.read_during_updates", read_during_updates, PAIRS},
        {"store.failed_release", failed_release, ALONE},
        {"store.killed", killed, PAIRS},
        {0},
    },
    reset,
};
