/* What a typing mistake, an empty variable or a symlink must not bring about. */
#include "stores.h"

static void fails(const char *arguments, int status, const char *message)
{
    const struct outcome outcome = run("echo 1 | gjc-store %s", arguments);
    CHECK_INT(outcome.status, status);
    CHECK_STR(outcome.out, "");
    CHECK_HAS(outcome.err, message);
}

TEST(an_empty_variable_erases_and_moves_nothing)
{
    put("jobs", "a", "1");
    put("jobs", "b", "1");
    fails("erase db jobs $key", 2, "--all");
    fails("erase db jobs a --all", 2, "--all");
    fails("erase db $scope --all", 2, "SCOPE");
    fails("move db jobs \"$to\"", 2, "empty");
    CHECK_STR(run("gjc-store erase db jobs \"$key\"").out, "erased 0 records\n");
    CHECK_STR(keys_of("jobs", 0), "a|b|");
    CHECK_STR(run("gjc-store erase db jobs --all").out, "erased 2 records\n");
    CHECK_STR(keys_of("jobs", 0), "");
}

TEST(a_mistyped_directory_is_not_an_empty_store)
{
    const char *const commands[] = {"get typo s k",       "list typo s",   "erase typo s k",
                                    "erase typo s --all", "move typo s t", "repair typo s"};
    for (size_t i = 0; i < COUNT(commands); i++)
        fails(commands[i], 1, "typo: No such file or directory");
    CHECK(!exists("typo"));
    make_directories("db");
    CHECK_INT(run("gjc-store list db s").status, 0);
}

TEST(a_put_that_expects_a_record_creates_no_store)
{
    fails("put typo s k --expect 3", 1, "is absent");
    CHECK(!exists("typo"));
}

TEST_EACH(a_symlink_to_a_missing_directory_is_not_an_empty_scope, 2)
{
    if (each)
        make_directories("db");
    CHECK(symlink("unmounted", each ? "db/s" : "db") == 0);
    gjc_store_listing *listing = NULL;
    FAILS(GJC_ERR_IO, gjc_store_list(open_store(), "s", &listing, &err));
    CHECK_HAS(gjc_error_message(err), "symlink");
    CHECK_STR(shown("s", "k"), "io");
    FAILS(GJC_ERR_IO, try_erase("s", "k", 0));
    FAILS(GJC_ERR_IO, try_erase("s", NULL, 0));
    FAILS(GJC_ERR_IO, gjc_store_repair(open_store(), "s", NULL, 0, 0, NULL, &err));
    FAILS(GJC_ERR_IO, gjc_store_repair(open_store(), "s", "k", 0, 0, NULL, &err));
}

TEST(a_scope_is_not_moved_to_itself_under_another_name)
{
    put("s", "k", "1");
    CHECK(symlink("s", "db/t") == 0);
    FAILS(GJC_ERR_INVALID, gjc_store_move_scope(open_store(), "s", "t", 0, 50, NULL, &err));
    CHECK_STR(shown("s", "k"), "1/1 1");
}

TEST_EACH(no_write_replaces_a_symlink, 2)
{
    const char *path = each ? "db/s/k.mark" : "db/s/k.row";
    write_first_format("k", 1, 1, "1");
    CHECK(rename(path, "kept") == 0 && symlink("../../kept", path) == 0);
    const char *content = read_file("kept");
    FAILS(GJC_ERR_CORRUPT, try_put("s", "k", "2", GJC_STORE_ANY, 0));
    CHECK_HAS(gjc_error_message(err), "it is a symlink");
    FAILS(GJC_ERR_CORRUPT, try_erase("s", "k", 0));
    FAILS(GJC_ERR_CORRUPT, try_erase("s", NULL, 0));
    if (each)
        FAILS(GJC_ERR_WRONG_TYPE, gjc_store_repair(open_store(), "s", "k", 0, 0, NULL, &err));
    struct stat status;
    CHECK(lstat(path, &status) == 0 && S_ISLNK(status.st_mode));
    CHECK_STR(read_file("kept"), content);
}

static void check_refused(gjc_status status, const char *message)
{
    CHECK_INT(status, GJC_ERR_INVALID);
    CHECK_HAS(gjc_error_message(err), message);
    clear_error();
}

TEST(a_bad_argument_is_named_in_words)
{
    fails("get '' a b", 1, "the store's directory is empty");
    fails("put db s k --grow-only ''", 1, "the name of the list is empty");
    gjc_store *store = open_store();
    check_refused(gjc_store_restrict(store, "deny", 3, &err), "GJC_STORE_GROW_ONLY or");
    check_refused(gjc_store_restrict(store, "\xFF", GJC_STORE_GROW_ONLY, &err), "not UTF-8");
    check_refused(try_put("s", "k", "1", -2, 0), "expected revision");
    check_refused(gjc_store_erase(store, "s", "k", -2, 0, 0, NULL, &err), "expected revision");
    check_refused(gjc_store_erase(store, "s", "k", 0, 0, -2, NULL, &err), "timeout");
    check_refused(gjc_store_erase_scope(store, "s", 0, -2, NULL, &err), "timeout");
    check_refused(gjc_store_move_scope(store, "s", "t", 0, -2, NULL, &err), "timeout");
    gjc_store_listing *listing = NULL;
    gjc_store_page *page = NULL;
    OK(gjc_store_list(store, "s", &listing, &err));
    check_refused(gjc_store_listing_page(listing, -1, 0, &page, &err), "negative");
    gjc_store_listing_free(listing);
}

TEST(lost_output_fails_a_read_but_not_a_change)
{
    const char *const changes[] = {"put db s k", "put db s l", "move db s t", "repair db t", "erase db t l"};
    for (size_t i = 0; i < COUNT(changes); i++) {
        const struct outcome outcome = run("echo 1 | gjc-store %s >/dev/full", changes[i]);
        CHECK_INT(outcome.status, 0);
        CHECK_HAS(outcome.err, "output was lost");
    }
    CHECK_STR(keys_of("t", 0), "k|");
    fails("get db t k --raw >/dev/full", 1, "cannot write the output");
    fails("list db t >&-", 1, "cannot write the output");
}
