/* A store with an erased key, a moved scope and an erased scope. */
#include "samples.h"

#include <gjc/store.h>

#define POLICY "{\"deny\": [\"rm\"],\n \"id\": 18446744073709551615}"

static gjc_store *open_sample(void)
{
    unpack("1.0.0/store");
    gjc_store *store = NULL;
    OK(gjc_store_open("db", &store, &err));
    return store;
}

/* Each record as "key revision lineage value;". */
static const char *records_of(const gjc_store *store, const char *scope)
{
    gjc_store_listing *listing = NULL;
    gjc_store_page *page = NULL;
    OK(gjc_store_list(store, scope, &listing, &err));
    OK(gjc_store_listing_page(listing, 0, 0, &page, &err));
    const char *all = "";
    for (size_t i = 0; i < gjc_store_page_count(page); i++) {
        const gjc_record *record = gjc_store_page_record(page, i);
        all = text("%s%s %lld %lld %s;", all, gjc_record_key(record), (long long)gjc_record_revision(record),
                   (long long)gjc_record_lineage(record), gjc_record_value(record));
    }
    gjc_store_page_free(page);
    gjc_store_listing_free(listing);
    return all;
}

TEST(every_record_is_read)
{
    gjc_store *store = open_sample();
    char long_key[201] = {0};
    memset(long_key, 'k', 200);
    CHECK_STR(records_of(store, "jobs"),
              text("again 2 2 2;%s 1 1 1.50;policy 2 1 %s;Ünï/code.1 1 1 \"é\";", long_key, POLICY));
    CHECK_STR(records_of(store, "after"), "moved 3 2 2;");
    CHECK_STR(records_of(store, "before"), "");
    CHECK_STR(records_of(store, "emptied"), "");
    const char *const keys[] = {"again", long_key, "policy", "Ünï/code.1"};
    for (size_t i = 0; i < COUNT(keys); i++) {
        gjc_record *record = NULL;
        OK(gjc_store_get(store, "jobs", keys[i], &record, &err));
        CHECK_STR(gjc_record_key(record), keys[i]);
        gjc_record_free(record);
    }
    gjc_store_free(store);
}

TEST(a_record_is_updated_from_its_revision)
{
    gjc_store *store = open_sample();
    gjc_record *record = NULL;
    FAILS(GJC_ERR_CONFLICT, gjc_store_put(store, "jobs", "policy", "1", 1, 1, 0, 5000, NULL, &err));
    OK(gjc_store_put(store, "jobs", "policy", "1", 1, 2, 0, 5000, NULL, &err));
    OK(gjc_store_get(store, "jobs", "policy", &record, &err));
    CHECK_STR(gjc_record_value(record), "1");
    CHECK(gjc_record_revision(record) > 2 && gjc_record_lineage(record) == 1);
    gjc_record_free(record);
    gjc_store_free(store);
}

/* Each of them last had revision 2 and lineage 1. */
static const struct {
    const char *scope;
    const char *key;
} absent[] = {{"jobs", "erased"}, {"before", "moved"}, {"emptied", "gone"}};

TEST_EACH(a_key_that_is_gone_never_repeats_a_revision, COUNT(absent))
{
    gjc_store *store = open_sample();
    gjc_record *record = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_store_get(store, absent[each].scope, absent[each].key, &record, &err));
    OK(gjc_store_put(store, absent[each].scope, absent[each].key, "3", 1, GJC_STORE_ABSENT, 0, 5000, &record,
                     &err));
    CHECK(gjc_record_revision(record) > 2 && gjc_record_lineage(record) > 1);
    gjc_record_free(record);
    gjc_store_free(store);
}

TEST(nothing_needs_repair_and_scopes_are_moved_and_erased)
{
    gjc_store *store = open_sample();
    gjc_report *report = NULL;
    size_t count = 0;
    OK(gjc_store_repair(store, "jobs", NULL, 0, 5000, &report, &err));
    CHECK_STR(outcomes_of(report), "");
    OK(gjc_store_move_scope(store, "jobs", "after", 0, 5000, &count, &err));
    CHECK_INT(count, 4);
    CHECK_HAS(records_of(store, "after"), POLICY);
    OK(gjc_store_erase_scope(store, "after", 0, 5000, &count, &err));
    CHECK_INT(count, 5);
    CHECK_STR(records_of(store, "after"), "");
    gjc_store_free(store);
}
