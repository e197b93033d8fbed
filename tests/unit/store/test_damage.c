#include "stores.h"

#include "support/replaying.h"

#include <inttypes.h>

static char *repair(const char *scope, const char *key)
{
    gjc_report *report = NULL;
    OK(gjc_store_repair(open_store(), scope, key, 0, 0, &report, &err));
    char *outcomes = text("%s", "");
    for (size_t i = 0; i < gjc_report_count(report); i++) {
        CHECK(exists(gjc_report_path(report, i)));
        outcomes = text("%s%s ", outcomes, gjc_report_outcome(report, i));
    }
    gjc_report_free(report);
    return outcomes;
}

static void check_named(const char *path)
{
    CHECK_STR(gjc_error_path(err), absolute(path));
    CHECK_HAS(gjc_error_message(err), path);
}

static void check_writers_refuse(const char *path)
{
    FAILS(GJC_ERR_CORRUPT, try_put("s", "k", "1", GJC_STORE_ANY, GJC_STORE_OPERATOR));
    check_named(path);
    FAILS(GJC_ERR_CORRUPT, try_erase("s", "k", 0));
    FAILS(GJC_ERR_CORRUPT, try_erase("s", NULL, 0));
    FAILS(GJC_ERR_CORRUPT, gjc_store_move_scope(open_store(), "s", "t", 0, 0, NULL, &err));
    check_named(path);
}

TEST_EACH(every_cut_and_every_flipped_bit_of_format_1_is_found, 2)
{
    write_first_format("k", 1, 1, each ? NULL : "[123]");
    const char *path = each ? "db/s/k.mark" : "db/s/k.row";
    char *good = read_file(path);
    const size_t size = strlen(good);
    for (size_t at = 0; at < size; at++) {
        write_bytes(path, good, at);
        CHECK_STR(shown("s", "k"), "corrupt");
        for (int bit = 0; bit < 8; bit++) {
            good[at] = (char)(good[at] ^ 1 << bit);
            write_bytes(path, good, size);
            CHECK_STR(shown("s", "k"), "corrupt");
            good[at] = (char)(good[at] ^ 1 << bit);
        }
    }
}

TEST_EACH(a_damaged_row_is_an_error_until_it_is_set_aside, 6)
{
    put("s", "a", "0");
    put("s", "k", "1");
    put("s", "k", "2");
    const char *path = "db/s/k.row";
    CHECK(unlink(path) == 0);
    if (each < 2)
        write_file(path, each ? read_file("db/s/a.row") : "");
    else if (each == 2)
        CHECK(symlink("a.row", path) == 0);
    else if (each == 3)
        CHECK(mkfifo(path, 0600) == 0);
    else if (each == 4)
        make_directories(path);
    else
        CHECK(close(creat(path, 0600)) == 0 && truncate(path, (off_t)1 << 30) == 0);
    gjc_record *record = NULL;
    FAILS(GJC_ERR_CORRUPT, gjc_store_get(open_store(), "s", "k", &record, &err));
    check_named(path);
    check_writers_refuse(path);
    CHECK_STR(shown("s", "a"), "1/1 0");
    CHECK_STR(repair("s", each % 2 ? "k" : NULL), "set_aside ");
    CHECK_HAS(list_directory("db/s"), "k.row.damaged-");
    CHECK_STR(repair("s", NULL), "");
    CHECK_STR(keys_of("s", 0), "a|");
    CHECK(put("s", "k", "3") > 2);
    CHECK_STR(list_directory("db/s") + strlen(".floor .locks a.row k.row k.row.damaged-0123456789abcdef"),
              "");
}

TEST(a_damaged_mark_is_rebuilt_from_the_row)
{
    write_first_format("k", 2, 1, "2");
    write_file("db/s/k.mark", "rubbish");
    check_writers_refuse("db/s/k.mark");
    CHECK_STR(shown("s", "k"), "2/1 2");
    CHECK_STR(repair("s", "k"), "rebuilt ");
    CHECK_INT(put("s", "k", "3"), 3);
}

TEST_EACH(with_nothing_to_go_by_a_repair_still_repeats_no_revision, 4)
{
    int64_t last = put("s", "k", "1");
    for (int round = 0; round < 2; round++) {
        each % 3 == 0 ? OK(try_erase("s", "k", 0)) : write_file("db/s/k.row", "rubbish");
        if (each == 3)
            remove_tree("db/s/.floor");
        else if (each != 1)
            write_file("db/s/k.mark", "rubbish");
        FAILS(GJC_ERR_CORRUPT, try_put("s", "k", "1", GJC_STORE_ANY, 0));
        CHECK_STR(repair("s", NULL), each == 1   ? "set_aside "
                                     : each == 2 ? "rebuilt set_aside "
                                                 : "rebuilt ");
        const int64_t revision = put("s", "k", "1");
        CHECK(revision > last);
        last = revision;
    }
}

TEST(a_mark_that_outlived_its_conversion_does_not_bound_a_repair)
{
    write_first_format("k", 1, 1, "1");
    fault_deny("unlink", "k.mark", EIO);
    put("s", "k", "2");
    CHECK_INT(put("s", "k", "3"), 3);
    fault_clear();
    write_file("db/s/k.row", "rubbish");
    CHECK_STR(repair("s", "k"), "set_aside ");
    CHECK(put("s", "k", "4") > 3);
}

TEST_EACH(a_lost_or_rolled_back_file_of_format_1_repeats_no_revision, 3)
{
    write_first_format("k", 1, 1, "1");
    const char *old = read_file("db/s/k.row");
    write_first_format("k", 2, 1, "2");
    if (each == 0)
        write_file("db/s/k.row", old);
    else
        CHECK(unlink(each == 1 ? "db/s/k.row" : "db/s/k.mark") == 0);
    if (each == 2)
        OK(try_erase("s", "k", 0));
    CHECK_INT(put("s", "k", "3"), 3);
}

static void rob_and_write(void *lock)
{
    CHECK(unlink(lock) == 0);
    OK(gjc_store_repair(open_store(), "s", "k", 0, 0, NULL, &err));
    put("s", "k", "2");
}

TEST(a_robbed_repair_sets_no_sound_record_aside)
{
    put("s", "k", "1");
    write_file("db/s/k.row", "rubbish");
    write_file("db/s/k.mark", "rubbish");
    fault_run_at("sync", 2, rob_and_write, "db/s/.locks/k.lock");
    const gjc_status status = gjc_store_repair(open_store(), "s", "k", 0, 0, NULL, NULL);
    CHECK_HAS(shown("s", "k"), " 2");
    CHECK_INT(status, GJC_ERR_LOCK_LOST);
}

TEST(a_robbed_erase_of_a_scope_removes_no_new_record)
{
    put("s", "k", "1");
    fault_run_at("sync", 1, rob_and_write, "db/s/.locks/scope.owner");
    const gjc_status status = gjc_store_erase_scope(open_store(), "s", 0, 0, NULL, NULL);
    CHECK_STR(shown("s", "k"), "2/1 2");
    CHECK_INT(status, GJC_ERR_INCOMPLETE);
}

static int rob_the_target(const char *call, const char *path)
{
    (void)path;
    static bool is_done;
    if (!is_done && strcmp(call, "start_sync") == 0) {
        is_done = true;
        CHECK(unlink("db/t/.locks/scope.owner") == 0);
        put("t", "32", "2");
    }
    return 0;
}

/* The robbery falls in the wait for a full batch, and the new record has the one key that follows it. */
TEST(a_robbed_move_overwrites_no_new_record)
{
    skip_syncs();
    for (int i = 0; i <= 32; i++)
        put("s", text("%02d", i), "1");
    fault_watch(rob_the_target);
    const gjc_status status = gjc_store_move_scope(open_store(), "s", "t", 0, 0, NULL, NULL);
    CHECK_STR(shown("t", "32"), "1/1 2");
    CHECK_STR(shown("s", "32"), "1/1 1");
    CHECK_INT(status, GJC_ERR_INCOMPLETE);
}

TEST(a_repair_that_stops_midway_says_what_it_set_aside)
{
    put("s", "a", "1");
    write_file("db/s/a.row", "rubbish");
    write_sealed("db/s/k.row", "gjc-row", "k", " 3 whatever follows");
    FAILS(GJC_ERR_INCOMPLETE, gjc_store_repair(open_store(), "s", NULL, 0, 0, NULL, &err));
    check_named("db/s/k.row");
    CHECK_STR(json_at(gjc_error_details(err), "cause"), "unsupported");
    CHECK_STR(read_file(json_at(gjc_error_details(err), "set_aside.0")), "rubbish");
    FAILS(GJC_ERR_UNSUPPORTED, gjc_store_repair(open_store(), "s", NULL, 0, 0, NULL, &err));
}

TEST(a_listing_does_not_pass_over_damage)
{
    put("s", "k", "1");
    write_file("db/s/k.row", "rubbish");
    gjc_store_listing *listing = NULL;
    gjc_store_page *page = NULL;
    OK(gjc_store_list(open_store(), "s", &listing, &err));
    FAILS(GJC_ERR_CORRUPT, gjc_store_listing_page(listing, 0, 0, &page, &err));
    check_named("db/s/k.row");
    gjc_store_listing_free(listing);
}

TEST(a_later_format_is_neither_damaged_nor_repaired)
{
    write_sealed("db/s/k.row", "gjc-row", "k", " 3 whatever follows");
    CHECK_STR(shown("s", "k"), "unsupported");
    FAILS(GJC_ERR_UNSUPPORTED, try_put("s", "k", "1", GJC_STORE_ANY, 0));
    FAILS(GJC_ERR_UNSUPPORTED, gjc_store_repair(open_store(), "s", NULL, 0, 0, NULL, &err));
    CHECK_HAS(read_file("db/s/k.row"), "whatever");
}

TEST(a_right_checksum_does_not_excuse_a_wrong_line)
{
    const char *const rests[] = {"",
                                 " 1",
                                 " 1 0 1 1\nk\n1",
                                 " 1 1 1 99999999999\nk\n1",
                                 " 1 1 1 1\n",
                                 " 1 1 1 1\nk\n",
                                 " 1 1 1 1",
                                 " 1 9007199254740992 1 1\nk\n1"};
    for (size_t i = 0; i < COUNT(rests); i++) {
        write_sealed("db/s/k.row", "gjc-row", "k", rests[i]);
        CHECK_STR(shown("s", "k"), "corrupt");
    }
    write_sealed("db/s/k.row", "gjc-row", "k", " 1 9007199254740991 1 1\nk\n1");
    FAILS(GJC_ERR_LIMIT, try_put("s", "k", "1", GJC_STORE_ANY, 0));
}

/* These were written once and must never change. */
static const char *const version_1[][2] = {
    {"%53ession%201/=151aec87042e841d1d50737ebe7c5313e5b5b5b11a7549508d65efb33f0a3899.mark",
     "gjc-mark 941ca35e48add9a1 1 0000000000000001 0000000000000001\n"},
    {"%53ession%201/=151aec87042e841d1d50737ebe7c5313e5b5b5b11a7549508d65efb33f0a3899.row",
     "gjc-row b975025cf430c842 1 1 1 200\n"
     "0000000000000000000000000000000000000000000000000000000000000000000000"
     "0000000000000000000000000000000000000000000000000000000000000000000000"
     "000000000000000000000000000000000000000000000000000000000007\n"
     "true"},
    {"%53ession%201/erased.mark", "gjc-mark 40f79fca6c93dc22 1 0000000000000001 0000000000000001\n"},
    {"%53ession%201/policy.mark", "gjc-mark 6f18b35490f3d2ea 1 0000000000000002 0000000000000001\n"},
    {"%53ession%201/policy.row", "gjc-row 5f184b902e188a26 1 2 1 6\n"
                                 "policy\n"
                                 "{\"deny\": [\"rm\"]}\n"},
};

TEST(files_of_version_1_open_and_are_updated)
{
    for (size_t i = 0; i < COUNT(version_1); i++)
        write_file(text("db/%s", version_1[i][0]), version_1[i][1]);
    const char *long_key = text("%0200d", 7);
    CHECK_STR(keys_of("Session 1", 0), text("%s|policy|", long_key));
    CHECK_STR(shown("Session 1", "policy"), "2/1 {\"deny\": [\"rm\"]}\n");
    CHECK_STR(shown("Session 1", long_key), "1/1 true");
    CHECK_STR(shown("Session 1", "erased"), "not_found");
    put("Session 1", "erased", "0");
    CHECK_STR(shown("Session 1", "erased"), "2/2 0");
    CHECK_INT(put("Session 1", "policy", "0"), 3);
}
