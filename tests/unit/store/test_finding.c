/* Scopes, paging after a key, salvage and watching. */
#include "stores.h"

#include "support/replaying.h"

#include <gjc/claim.h>

static char *scopes_json(void)
{
    gjc_value *scopes = NULL;
    char *json = NULL;
    OK(gjc_store_scopes(open_store(), &scopes, &err));
    OK(gjc_value_to_json(scopes, &json, &err));
    gjc_value_free(scopes);
    return taken(json);
}

TEST(the_scopes_with_records_are_listed_by_name)
{
    skip_syncs();
    CHECK_STR(scopes_json(), "{\"scopes\":[]}");
    const char *long_name = text("l%0200d", 1);
    write_first_format("k", 1, 1, "1");
    put("Z z", "k", "1");
    put("", "k", "1");
    put("emptied", "k", "1");
    OK(gjc_store_move_scope(open_store(), "emptied", long_name, 0, 0, NULL, &err));
    write_file("db/damaged/k.row", "rubbish");
    write_file("db/notes", "a file of the user's");
    CHECK_STR(scopes_json(), text("{\"scopes\":[\"\",\"Z z\",\"damaged\",\"%s\",\"s\"]}", long_name));
    CHECK_INT(run("rm db/=*/.name").status, 0);
    CHECK_STR(json_at(run("gjc-store scopes db --json").out, "unnamed"), "1");
    put(long_name, "k", "2");
    CHECK_STR(run("gjc-store scopes db").out, text("\nZ z\ndamaged\n%s\ns\n", long_name));
    CHECK_INT(run("gjc-store scopes typo").status, 1);
}

TEST(paging_after_a_key_skips_nothing_when_records_are_erased)
{
    skip_syncs();
    const char *const keys[] = {"", "B", "a", text("a%0200d", 1), "b", "é"};
    for (size_t i = 0; i < COUNT(keys); i++)
        put("s", keys[i], "1");
    for (size_t i = 1; i < COUNT(keys); i++) {
        OK(try_erase("s", keys[i - 1], 0));
        put("s", "", "1");
        const char *page = run("gjc-store list db s --json --limit 1 --after '%s'", keys[i - 1]).out;
        CHECK_STR(json_at(page, "records.0.key"), keys[i]);
        CHECK_STR(json_at(page, "total"), text("%zu", COUNT(keys) - i));
    }
}

static gjc_status salvage(char **json)
{
    gjc_store_listing *listing = NULL;
    gjc_store_page *page = NULL;
    gjc_value *scopes = NULL;
    gjc_status status = gjc_store_scopes(open_store(), &scopes, &err);
    status =
        status ? status : gjc_store_list_after(open_store(), "s", NULL, GJC_STORE_SALVAGE, &listing, &err);
    status = status ? status : gjc_store_listing_page(listing, 0, 0, &page, &err);
    CHECK(status != GJC_OK || gjc_value_count(gjc_store_page_damaged(page)) == 3);
    status = status ? status : gjc_store_page_to_json(page, json, &err);
    gjc_store_page_free(page);
    gjc_store_listing_free(listing);
    gjc_value_free(scopes);
    return status;
}

TEST(salvage_gives_the_sound_records_and_names_the_rest)
{
    put("s", "a", "1");
    put("s", "z", "1");
    put("s", text("%0200d", 1), "1");
    CHECK_INT(run("truncate -s 9 db/s/=*.row").status, 0);
    write_file("db/s/b.row", "rubbish");
    write_sealed("db/s/c.row", "gjc-row", "c", " 3 whatever follows");
    CHECK_INT(run("gjc-store list db s").status, 1);
    const char *json = run("gjc-store list db s --salvage --json").out;
    CHECK_STR(json_at(json, "records.1.key"), "z");
    CHECK_STR(json_at(json, "damaged.0.key"), "null");
    CHECK_STR(json_at(json, "damaged.1.path"), absolute("db/s/b.row"));
    CHECK_STR(json_at(json, "damaged.2.status"), "unsupported");
    const struct outcome outcome = run("gjc-store list db s --salvage");
    CHECK_STR(outcome.out, "a: rev 1, lineage 1\nz: rev 1, lineage 1\n");
    CHECK_HAS(outcome.err, "b.row is damaged");
    CHECK_INT(outcome.status, 0);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        char *page = NULL;
        if (FAULTED(&sweep, salvage(&page)) == GJC_OK)
            CHECK_STR(json_at(page, "records"), json_at(json, "records"));
        gjc_string_free(page);
    }
}

TEST(claims_are_salvaged_too)
{
    CHECK_INT(run("gjc-claim take c sound --pid %d --payload '{\"damaged\":[1]}'", (int)getpid()).status, 0);
    CHECK_INT(run("echo 1 | gjc-store put c/claims.store names odd").status, 0);
    write_file("c/claims.store/names/bad.row", "rubbish");
    CHECK_INT(run("gjc-claim list c").status, 1);
    const char *json = run("gjc-claim list c --salvage --json").out;
    CHECK_STR(json_at(json, "claims.0.name"), "sound");
    CHECK_STR(json_at(json, "damaged.0.key"), "odd");
    CHECK_STR(json_at(json, "damaged.1.key"), "bad");
    const struct outcome outcome = run("gjc-claim list c --salvage");
    CHECK_HAS(outcome.out, "sound");
    CHECK_HAS(outcome.err, "bad.row is damaged");
}

static bool is_reported(gjc_watch *watch, int64_t timeout_ms)
{
    int64_t tag = 0;
    const bool is_any = gjc_watch_next(watch, timeout_ms, &tag, NULL) == GJC_OK;
    while (gjc_watch_next(watch, 0, &tag, NULL) == GJC_OK)
        continue;
    return is_any && tag == 7;
}

TEST_EACH(a_watch_reports_every_kind_of_change, 2)
{
    need_local_file_system();
    gjc_watch *watch = NULL;
    OK(gjc_watch_new(&watch, &err));
    OK(gjc_store_watch(open_store(), "s", each ? "K" : NULL, watch, 7, &err));
    for (int i = 0; i < 2; i++) {
        put("s", "K", "1");
        CHECK(is_reported(watch, 20000));
    }
    shown("s", "K");
    put(each ? "s" : "t", "other", "1");
    CHECK(!is_reported(watch, 0));
    OK(try_erase("s", "K", 0));
    CHECK(is_reported(watch, 20000));
    gjc_watch_free(watch);
}

TEST(the_program_waits_for_a_record_to_change)
{
    put("s", "k", "1");
    CHECK_INT(run("gjc-store watch typo s --timeout 0").status, 1);
    CHECK_INT(run("gjc-store watch db s --timeout 300 & echo 1 | gjc-store put db s k --expect 9; "
                  "echo '[{\"key\":\"a\",\"value\":1},{\"key\":\"b\",\"value\":1}]' | gjc-store commit db t; "
                  "wait $!")
                  .status,
              75);
    pid_t writer;
    IN_CHILD (writer) {
        for (;; sleep_ms(5))
            put("s", "k", "2");
    }
    CHECK_STR(run("gjc-store watch db s --timeout 20s").out, "changed\n");
    kill_child(writer);
}
