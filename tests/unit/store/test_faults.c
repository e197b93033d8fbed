#include "stores.h"

#include "support/replaying.h"

#define OLD "{\"deny\":[1]}"
#define NEW "{\"deny\":[1,2]}"

static void reset(void)
{
    remove_tree("db");
    put("s", "k", OLD);
}

static void prepare(void)
{
    skip_syncs();
    OK(gjc_store_restrict(open_store(), "deny", GJC_STORE_GROW_ONLY, &err));
}

static void check_outcome(gjc_status status, const char *scope, const char *before, const char *after)
{
    const char *now = shown(scope, "k");
    const bool is_open = status == GJC_ERR_MAYBE_COMMITTED || status == GJC_ERR_INCOMPLETE;
    CHECK_STR(now, status == GJC_OK || (is_open && strcmp(now, before) != 0) ? after : before);
    CHECK(status != GJC_ERR_CORRUPT && status != GJC_ERR_NOT_FOUND);
}

TEST_EACH(put_and_erase, 4)
{
    need_local_file_system();
    prepare();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        reset();
        if (each == 0)
            check_outcome(FAULTED(&sweep, try_put("s", "k", NEW, 1, 0)), "s", "1/1 " OLD, "2/1 " NEW);
        else if (each == 1)
            check_outcome(FAULTED(&sweep, try_put("t", "k", NEW, 0, 0)), "t", "not_found", "1/1 " NEW);
        else
            check_outcome(FAULTED(&sweep, try_erase("s", each == 2 ? "k" : NULL, GJC_STORE_OPERATOR)), "s",
                          "1/1 " OLD, "not_found");
        CHECK(put("s", "k", NEW) > 1);
    }
}

TEST(a_refusal_never_becomes_a_write)
{
    prepare();
    for (fault_sweep sweep = {.expected = GJC_ERR_REFUSED}; fault_sweep_next(&sweep);) {
        reset();
        CHECK(FAULTED(&sweep, try_put("s", "k", "{\"deny\":[2]}", 1, 0)) != GJC_OK);
        CHECK_STR(shown("s", "k"), "1/1 " OLD);
    }
}

static gjc_status transact(void)
{
    gjc_store *store = NULL;
    gjc_store_transaction *transaction = NULL;
    gjc_status status = gjc_store_open("db", &store, &err);
    status = status ? status : gjc_store_restrict(store, "deny", GJC_STORE_GROW_ONLY, &err);
    status = status ? status : gjc_store_begin(store, "s", "k", 20000, &transaction, &err);
    status = status ? status : gjc_store_transaction_erase(transaction, &err);
    status = status ? status : gjc_store_transaction_put(transaction, NEW, strlen(NEW), &err);
    status = status ? status : gjc_store_transaction_commit(transaction, 0, &err);
    gjc_store_transaction_free(transaction);
    gjc_store_free(store);
    return status;
}

TEST(transaction)
{
    prepare();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        reset();
        check_outcome(FAULTED(&sweep, transact()), "s", "1/1 " OLD, "2/1 " NEW);
    }
}

static gjc_status read_all(char **page_json, char **record_json)
{
    gjc_record *record = NULL;
    gjc_store_listing *listing = NULL;
    gjc_store_page *page = NULL;
    gjc_status status = gjc_store_get(open_store(), "s", "k", &record, &err);
    status = status ? status : gjc_record_to_json(record, record_json, &err);
    status = status ? status : gjc_store_list(open_store(), "s", &listing, &err);
    status = status ? status : gjc_store_listing_page(listing, 0, 0, &page, &err);
    status = status ? status : gjc_store_page_to_json(page, page_json, &err);
    gjc_store_page_free(page);
    gjc_store_listing_free(listing);
    gjc_record_free(record);
    return status;
}

TEST(reading)
{
    reset();
    put("s", text("%0200d", 1), "1");
    put("s", "gone", "1");
    OK(try_erase("s", "gone", 0));
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *page = NULL;
        char *record = NULL;
        const gjc_status status = FAULTED(&sweep, read_all(&page, &record));
        CHECK(status == GJC_OK || status == GJC_ERR_IO || status == GJC_ERR_NO_MEMORY);
        if (status == GJC_OK)
            CHECK_STR(json_at(page, "records.1"), record);
        gjc_string_free(page);
        gjc_string_free(record);
    }
}

static gjc_status move(void)
{
    return gjc_store_move_scope(open_store(), "s", "t", GJC_STORE_OPERATOR, 20000, NULL, &err);
}

TEST_EACH(moving, 2)
{
    need_local_file_system();
    prepare();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        reset();
        if (each) {
            put("t", "k", OLD);
            OK(try_erase("t", "k", GJC_STORE_OPERATOR));
        }
        const gjc_status status = FAULTED(&sweep, move());
        check_outcome(status, "s", "1/1 " OLD, "not_found");
        check_outcome(status, "t", "not_found", "2/2 " OLD);
        OK(move());
        CHECK_HAS(shown("t", "k"), OLD);
    }
}

static void damage_both(void)
{
    reset();
    write_file("db/s/k.row", "rubbish");
    write_file("db/s/k.mark", "rubbish");
}

static gjc_status repair(void)
{
    return gjc_store_repair(open_store(), "s", NULL, GJC_STORE_OPERATOR, 20000, NULL, &err);
}

static void check_repairable(void)
{
    OK(repair());
    CHECK_HAS(list_directory("db/s"), "k.row.damaged-");
    CHECK(put("s", "k", NEW) > 1);
}

TEST(repairing)
{
    need_local_file_system();
    prepare();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        damage_both();
        FAULTED(&sweep, repair());
        check_repairable();
    }
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        damage_both();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(repair());
        }
        check_repairable();
    }
}

TEST(a_killed_writer_leaves_nothing_after_the_next)
{
    need_local_file_system();
    prepare();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        remove_tree("db");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            put("s", "k", OLD);
        }
        OK(try_erase("s", "k", GJC_STORE_OPERATOR));
        CHECK_STR(run("find db -type f ! -name format-2 ! -path '*/.floor/*'").out, "");
    }
}
