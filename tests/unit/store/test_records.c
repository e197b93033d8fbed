#include "stores.h"

TEST(revisions_rise_and_lineage_tells_a_new_record)
{
    CHECK_STR(shown("s", "k"), "not_found");
    OK(try_erase("s", "k", 0));
    OK(try_erase("s", NULL, 0));
    CHECK_STR(keys_of("s", 0), "");
    CHECK(!exists("db"));
    put("s", "k", "1");
    put("s", "k", "2");
    CHECK_STR(shown("s", "k"), "2/1 2");
    size_t count = 9;
    OK(gjc_store_erase(open_store(), "s", "k", 2, 0, 0, &count, &err));
    CHECK_INT(count, 1);
    OK(gjc_store_erase(open_store(), "s", "k", GJC_STORE_ANY, 0, 0, &count, &err));
    CHECK_INT(count, 0);
    CHECK_STR(shown("s", "k"), "not_found");
    put("s", "k", "3");
    CHECK_STR(shown("s", "k"), "3/2 3");
    CHECK_STR(list_directory("db/s"), ".floor .locks k.row");
    CHECK_STR(locks_of("db/s"), "");
}

TEST(files_are_private)
{
    umask(0);
    put("s", "k", "1");
    const char *const paths[] = {"db", "db/s", "db/s/.locks", "db/s/k.row", "db/s/.floor"};
    for (size_t i = 0; i < COUNT(paths); i++) {
        struct stat status;
        CHECK(stat(paths[i], &status) == 0);
        CHECK_INT(status.st_mode & 077, 0);
    }
}

TEST(an_expected_revision_is_heeded)
{
    FAILS(GJC_ERR_CONFLICT, try_put("s", "k", "1", 1, 0));
    CHECK_STR(gjc_error_details(err), "{\"rev\":0}");
    OK(try_put("s", "k", "1", GJC_STORE_ABSENT, 0));
    FAILS(GJC_ERR_CONFLICT, try_put("s", "k", "2", GJC_STORE_ABSENT, 0));
    OK(try_put("s", "k", "2", 1, 0));
    FAILS(GJC_ERR_CONFLICT, try_put("s", "k", "3", 1, 0));
    CHECK_STR(gjc_error_details(err), "{\"rev\":2}");
    FAILS(GJC_ERR_CONFLICT, gjc_store_erase(open_store(), "s", "k", 1, 0, 0, NULL, &err));
    FAILS(GJC_ERR_CONFLICT, gjc_store_erase(open_store(), "other", "k", 1, 0, 0, NULL, &err));
    CHECK_STR(shown("s", "k"), "2/1 2");
}

TEST(values_are_kept_byte_for_byte)
{
    const char *const values[] = {" {\"b\" : 1.50,\r\n\t\"a\":1E2, \"b\":\"\\u00e9\\u0000é\"}\n\n",
                                  "123456789012345678901234567890", "null", "\"\"", "-0"};
    for (size_t i = 0; i < COUNT(values); i++) {
        put("s", "k", values[i]);
        CHECK_STR(strchr(shown("s", "k"), ' ') + 1, values[i]);
    }
    put("s", "marked", "\xEF\xBB\xBF[1]\r\n");
    CHECK_STR(shown("s", "marked"), "1/1 [1]\r\n");
    gjc_record *record = NULL;
    char *json = NULL;
    OK(gjc_store_get(open_store(), "s", "marked", &record, &err));
    OK(gjc_record_to_json(record, &json, &err));
    CHECK_STR(taken(json), "{\"key\":\"marked\",\"rev\":1,\"lineage\":1,\"value\":[1]}");
    gjc_record_free(record);
}

TEST(bad_values_change_nothing)
{
    const char *const bad[] = {"", " ", "{", "[1,]", "{} {}", "'a'", "NaN", "\"\xFF\"", "\"a\nb\"", "01"};
    for (size_t i = 0; i < COUNT(bad); i++) {
        FAILS(GJC_ERR_INVALID, try_put("s", "k", bad[i], GJC_STORE_ANY, 0));
        CHECK_HAS(gjc_error_message(err), "not valid JSON");
    }
    FAILS(GJC_ERR_INVALID,
          gjc_store_put(open_store(), "s", "k", "123\0", 4, GJC_STORE_ANY, 0, 0, NULL, &err));
    FAILS(GJC_ERR_INVALID,
          gjc_store_put(open_store(), "s", "k", "[true\0]", 7, GJC_STORE_ANY, 0, 0, NULL, &err));
    FAILS(GJC_ERR_UNSUPPORTED, try_put("s", "k", "\"\\ud800\"", GJC_STORE_ANY, 0));
    FAILS(GJC_ERR_LIMIT, try_put("s", "k", memset(keep(calloc(1000, 1)), '[', 999), GJC_STORE_ANY, 0));
    FAILS(GJC_ERR_INVALID, try_put("s", "k", "1", -2, 0));
    FAILS(GJC_ERR_INVALID, try_put("s", "k", "1", GJC_STORE_ANY, 2));
    FAILS(GJC_ERR_INVALID, try_put("s", "\xFF", "1", GJC_STORE_ANY, 0));
    FAILS(GJC_ERR_INVALID, try_put("\xFF", "k", "1", GJC_STORE_ANY, 0));
    CHECK(!exists("db"));
}

TEST(the_largest_value_and_key_fit_and_no_more)
{
    char *value = memset(keep(calloc(GJC_STORE_VALUE_MAX + 2, 1)), ' ', GJC_STORE_VALUE_MAX);
    char *key = memset(keep(calloc(GJC_STORE_KEY_MAX + 2, 1)), 'k', GJC_STORE_KEY_MAX);
    value[0] = '7';
    put("s", key, value);
    put("s", "z", "1");
    value[GJC_STORE_VALUE_MAX] = ' ';
    FAILS(GJC_ERR_LIMIT, try_put("s", key, value, GJC_STORE_ANY, 0));
    CHECK_HAS(gjc_error_message(err), "16 MiB");
    CHECK_INT(strlen(shown("s", key)), strlen("1/1 ") + GJC_STORE_VALUE_MAX);

    gjc_store_listing *listing = NULL;
    gjc_store_page *page = NULL;
    OK(gjc_store_list(open_store(), "s", &listing, &err));
    OK(gjc_store_listing_page(listing, 0, 0, &page, &err));
    CHECK_INT(gjc_store_page_count(page), 1);
    CHECK_INT(gjc_store_page_next_offset(page), 1);
    gjc_store_page_free(page);
    gjc_store_listing_free(listing);
    key[GJC_STORE_KEY_MAX] = 'k';
    FAILS(GJC_ERR_LIMIT, try_put("s", key, "1", GJC_STORE_ANY, 0));
}

TEST(any_text_is_a_scope_or_key_and_lists_in_order)
{
    const char *const names[] = {"",  "\n", "%",        "%41",    "-x",
                                 ".", "..", "../../up", ".locks", "/",
                                 "=", "A",  "a",        "a.row",  text("l%0300d", 1),
                                 "é", "😀"};
    char *expected = text("%s", "");
    for (size_t i = COUNT(names); i-- > 0;) {
        put("s", names[i], text("%zu", i));
        put(names[i], "k", text("%zu", i));
        expected = text("%s|%s", names[i], expected);
    }
    for (size_t i = 0; i < COUNT(names); i++) {
        CHECK_STR(shown("s", names[i]), text("1/1 %zu", i));
        CHECK_STR(shown(names[i], "k"), text("1/1 %zu", i));
    }
    const char *const strays[] = {"Notes.row", "%61.row", "a.row.bak", "x.y.row",
                                  "%zz.row",   ".row",    "=1.row"};
    for (size_t i = 0; i < COUNT(strays); i++)
        write_file(text("db/s/%s", strays[i]), "stray");
    for (int64_t limit = 0; limit < 4; limit++)
        CHECK_STR(keys_of("s", limit), expected);
    CHECK_STR(list_directory("."), "db");
}

TEST(pages_show_the_listed_keys_as_they_are_now)
{
    for (const char *key = "abcde"; *key; key++)
        put("s", text("%c", *key), "0");
    OK(try_erase("s", "e", 0));
    gjc_store_listing *listing = NULL;
    OK(gjc_store_list(open_store(), "s", &listing, &err));
    CHECK_INT(gjc_store_listing_count(listing), 4);
    OK(try_erase("s", "b", 0));
    put("s", "c", "1");
    put("s", "aa", "1");
    gjc_store_page *page = NULL;
    char *json = NULL;
    OK(gjc_store_listing_page(listing, 99, 2, &page, &err));
    OK(gjc_store_page_to_json(page, &json, &err));
    CHECK_STR(taken(json), "{\"records\":[],\"total\":4}");
    gjc_store_page_free(page);
    FAILS(GJC_ERR_INVALID, gjc_store_listing_page(listing, -1, 2, &page, &err));
    OK(gjc_store_listing_page(listing, 1, 2, &page, &err));
    gjc_store_listing_free(listing);
    OK(gjc_store_page_to_json(page, &json, &err));
    CHECK_STR(
        taken(json),
        "{\"records\":[{\"key\":\"c\",\"rev\":2,\"lineage\":1,\"value\":1}],\"total\":4,\"nextOffset\":3}");
    CHECK(!gjc_store_page_record(page, 1));
    gjc_store_page_free(page);
}

static long calls;

static int count_call(const char *call, const char *path)
{
    (void)path;
    /* Whether a lock looks for waiters depends on how long ago it was released. */
    calls += strcmp(call, "alloc") != 0 && strcmp(call, "find_offset") != 0;
    return 0;
}

static long calls_for_small_scope(void)
{
    calls = 0;
    fault_watch(count_call);
    CHECK_STR(keys_of("small", 0), "k|");
    put("large", "0", "1");
    CHECK_HAS(shown("large", "0"), " 1");
    fault_clear();
    return calls;
}

TEST(other_keys_cost_nothing)
{
    put("small", "k", "1");
    put("large", "0", "1");
    const long before = calls_for_small_scope();
    for (int i = 1; i < 50; i++)
        put("large", text("%d", i), "1");
    CHECK_INT(calls_for_small_scope(), before);
}

TEST(obstacles_are_not_absence)
{
    write_file("db", "a file");
    CHECK_STR(shown("s", "k"), "wrong_type");
    FAILS(GJC_ERR_IO, try_put("s", "k", "1", GJC_STORE_ANY, 0));
    CHECK_INT(gjc_error_errno(err), ENOTDIR);
    CHECK(unlink("db") == 0);
    put("s", "k", "1");
    fault_deny("open", "k.row", EACCES);
    CHECK_STR(shown("s", "k"), "permission");
    FAILS(GJC_ERR_PERMISSION, gjc_store_repair(open_store(), "s", "k", 0, 0, NULL, &err));
    fault_clear();
    CHECK_STR(shown("s", "k"), "1/1 1");
}

TEST(null_handles_are_harmless)
{
    CHECK(!gjc_record_key(NULL) && !gjc_record_value(NULL) && !gjc_record_revision(NULL));
    CHECK(!gjc_record_lineage(NULL) && !gjc_store_listing_count(NULL) && !gjc_store_page_count(NULL));
    CHECK(!gjc_store_transaction_record(NULL) && gjc_store_page_next_offset(NULL) == -1);
    gjc_store *store = NULL;
    FAILS(GJC_ERR_INVALID, gjc_store_open("", &store, &err));
    FAILS(GJC_ERR_INVALID, gjc_store_transaction_commit(NULL, 0, &err));
    gjc_store_set_cancel(NULL, NULL);
    gjc_store_free(NULL);
}
