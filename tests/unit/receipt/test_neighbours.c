/* Two receipts of one ledger that name the same path. */
#include "receipts.h"

#define OTHER "ledger/other.receipt"

static void succeed(const char *command)
{
    const struct outcome result = run("%s", command);
    CHECK_MSG(result.status == 0, "%s: %s", command, result.err);
}

static const struct {
    const char *command; /* after the sample is installed */
    const char *remaining;
} overlaps[] = {
    {"gjc-receipt record ledger other home/bin/app --directory home/bin", "bin bin/app"},
    {"gjc-receipt record ledger other home/share/app/sub --directory home/share/app --directory home/share",
     "share share/app share/app/sub share/app/sub/b"},
    {"gjc-receipt record ledger other home/bin", "bin bin/app"},
    {"gjc-receipt record ledger other --directory home/bin", "bin"},
    {"gjc-receipt install ledger other --directory home/bin -- true", "bin"},
    {"gjc-receipt install ledger other --directory home/share/app/sub --directory home/share/app "
     "--directory home/share -- true",
     "share share/app share/app/sub"},
    {"mv home/bin/app old; gjc-receipt install ledger other home/bin/app --directory home/bin -- "
     "cp -p old home/bin/app",
     "bin bin/app"},
};

TEST_EACH(what_two_receipts_have_goes_with_the_last, COUNT(overlaps))
{
    install_sample();
    succeed(overlaps[each].command);
    const char *rehearsed = run("gjc-receipt uninstall --dry-run ledger app").out;
    const struct outcome result = run("gjc-receipt uninstall ledger app");
    CHECK_STR(all_in("home"), overlaps[each].remaining);
    CHECK_INT(result.status, 0);
    CHECK_HAS(result.out, ": it is on the receipt of other\n");
    CHECK(!strstr(result.out, "differs"));
    CHECK_STR(rehearsed, result.out);
    succeed("gjc-receipt verify ledger other && gjc-receipt uninstall ledger other");
    CHECK_STR(all_in("home"), "");
    CHECK_STR(all_in("ledger"), "");
}

TEST(a_file_that_another_receipt_shares_is_never_removed)
{
    install_sample();
    succeed("gjc-receipt record ledger other --shared home/bin/app --shared home/share/app/a");
    (void)uninstall(0);
    CHECK_STR(all_in("home"), "bin bin/app share share/app share/app/a");
}

TEST(what_is_installed_into_anothers_tree_goes_by_itself)
{
    write_file("home/tree/a", "a");
    succeed("gjc-receipt record ledger other home/tree");
    write_file("home/tree/plugin", "p");
    adopt("home/tree/plugin");
    CHECK_STR(uninstall(0), "kept home/tree");
    CHECK_STR(all_in("home"), "tree tree/a");
}

TEST(a_directory_that_no_receipt_made_is_still_nobodys)
{
    make_directories("home/there");
    succeed("gjc-receipt record ledger other --shared home/there");
    succeed("gjc-receipt install ledger app --directory home/there -- true");
    succeed("gjc-receipt uninstall ledger other");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), "there");
}

TEST_EACH(what_another_installed_after_an_interruption_is_neither_doubted_nor_forced, 2)
{
    gjc_receipt_free(declare("home/file home/tree"));
    write_file("home/file", "the other's");
    write_file("home/tree/sub/a", "the other's");
    succeed("gjc-receipt record ledger other home/file home/tree/sub");
    (void)uninstall(each ? GJC_RECEIPT_FORCE : 0);
    CHECK_STR(all_in("home"), "file tree tree/sub tree/sub/a");
    CHECK_STR(state(), "installed other");
}

TEST(a_receipt_that_is_kept_for_a_doubt_stays_readable)
{
    write_file("source/a", "a");
    make_directories("home");
    (void)run("gjc-receipt install ledger app home/tree --model source -- false");
    write_file("home/tree/a", "a");
    write_file("home/tree/half", "ha");
    succeed("gjc-receipt record ledger other home/tree/a");
    uninstall_incompletely(0);
    CHECK_STR(state(), "unfinished app, installed other");
    (void)uninstall(GJC_RECEIPT_FORCE);
    CHECK_STR(all_in("home"), "tree tree/a");
}

TEST(a_receipt_that_cannot_be_read_may_have_anything)
{
    install_sample();
    write_file(OTHER, "{");
    const char *before = text("%s %s", all_in("."), read_file(RECORD));
    gjc_receipt *receipt = open_receipt();
    gjc_report *report = NULL;
    FAILS(GJC_ERR_CORRUPT, gjc_receipt_uninstall(receipt, GJC_RECEIPT_FORCE, 0, &report, &err));
    gjc_receipt_free(receipt);
    CHECK_HAS(gjc_error_path(err), OTHER);
    CHECK_HAS(gjc_error_message(err), "paths of app");
    CHECK_STR(text("%s %s", all_in("."), read_file(RECORD)), before);
}

static void cut_the_other_short(void)
{
    const char *whole = read_file(OTHER);
    write_bytes(OTHER, whole, strlen(whole) - 20);
}

TEST_EACH(the_snapshots_of_a_receipt_with_other_paths_are_not_read, 2)
{
    make_directories("home/there");
    write_file("home/other/a", "a");
    succeed("gjc-receipt record ledger other home/other");
    if (each == 1)
        succeed("sed -i 's/],\"snapshots\":/] ,\\n \"snapshots\" : /' " OTHER);
    cut_the_other_short();
    write_file("home/file", "x");
    succeed("gjc-receipt install ledger app --directory home/there -- true");
    adopt("home/file");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), "other other/a there");
}

TEST(damaged_snapshots_of_a_tree_that_we_have_a_part_of_stop_us)
{
    write_file("home/other/sub/a", "a");
    succeed("gjc-receipt record ledger other home/other");
    adopt("home/other/sub/a");
    cut_the_other_short();
    CHECK_HAS(run("gjc-receipt uninstall ledger app").err, "paths of app");
    CHECK_HAS(run("gjc-receipt install ledger new --directory home/other/sub -- true").err, "paths of new");
    succeed("gjc-receipt install ledger new home/other/sub/b -- touch home/other/sub/b");
    CHECK_STR(all_in("home"), "other other/sub other/sub/a other/sub/b");
}

TEST(a_directory_is_found_in_the_tree_of_any_of_its_owners)
{
    for (int i = 0; i < 3; i++) {
        remove_tree("home");
        make_directories(text("home/tree/%d", i));
        succeed(text("gjc-receipt record ledger other%d home/tree", i));
    }
    succeed("cd home/tree && mkdir 0 1 3 && gjc-receipt install ../../ledger app --directory 0 --directory 1 "
            "--directory 2 --directory 3 -- true");
    for (int i = 0; i < 4; i++)
        CHECK_INT(strstr(read_file(RECORD), text("tree/%d", i)) != NULL, i < 3);
}

/* Many paths, a path that spells the end of the list, and members as an editor may space or order them. */
TEST_EACH(anothers_path_is_found_however_its_receipt_is_laid_out, 4)
{
    write_file("home/z", "z");
    adopt("home/z");
    for (int i = 0; i < (each == 0 ? 300 : 1); i++)
        write_file(text("home/%d],\"snapshots\":", i), "x");
    succeed("gjc-receipt record ledger other home/*");
    if (each == 2)
        succeed("sed -i 's/],\"snapshots\":/],\\n \"snapshots\": /' " OTHER);
    if (each == 3)
        succeed("sed -i 's/^{\"version\":1,/{/; s/}$/,\"version\":1}/' " OTHER);
    CHECK_STR(uninstall(0), "kept home/z");
}

static void uninstall_other(void *unused)
{
    (void)unused;
    succeed("gjc-receipt uninstall ledger other");
}

TEST(two_uninstalls_at_once_do_not_leave_a_file_to_each_other)
{
    write_file("home/file", "x");
    adopt("home/file");
    succeed("gjc-receipt record ledger other home/file");
    fault_run_at("sync", 1, uninstall_other, NULL);
    CHECK_STR(uninstall(0), "");
    CHECK(fault_fired());
    CHECK_STR(all_in("."), "home ledger");
}

static void write_both(void)
{
    write_file("home/file", "x");
    write_file("home/tree/a", "a");
}

/* Gives the other's receipt for those, to be put back without a process for each round of a sweep. */
static const char *others_receipt(void)
{
    spare_the_disk();
    write_both();
    succeed("gjc-receipt record ledger other home/file home/tree");
    return read_file(OTHER);
}

/* A tree with something of the user's in it is emptied where it stands, which leaves files aside inside it.
 */
TEST_EACH(a_retry_spares_what_another_has_installed_since_the_death, 2)
{
    const char *other = others_receipt();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        start_afresh();
        write_both();
        adopt("home/file home/tree");
        if (each)
            write_file("home/tree/mine", "mine");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            (void)uninstall(0);
        }
        write_both();
        write_file(OTHER, other);
        (void)uninstall(0);
        CHECK_STR(all_in("home"), each ? "file tree tree/a tree/mine" : "file tree tree/a");
    }
}

TEST(no_failing_call_hides_the_other_receipt)
{
    const char *other = others_receipt();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        start_afresh();
        write_both();
        write_file("home/tree/b", "b");
        adopt("home/file home/tree");
        write_file(OTHER, other);
        gjc_receipt *receipt = open_receipt();
        gjc_report *report = NULL;
        (void)FAULTED(&sweep, gjc_receipt_uninstall(receipt, 0, 0, &report, &err));
        gjc_report_free(report);
        gjc_receipt_free(receipt);
        (void)uninstall(0);
        CHECK_STR(all_in("home"), "file tree tree/a");
    }
}

TEST(no_failing_call_hides_a_directory_in_the_others_tree)
{
    const char *other = others_receipt();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        start_afresh();
        write_both();
        write_file(OTHER, other);
        gjc_receipt *receipt = begin();
        if (FAULTED(&sweep, gjc_receipt_add(receipt, "home/tree", NULL, GJC_RECEIPT_DIRECTORY, &err)) !=
            GJC_OK)
            OK(gjc_receipt_add(receipt, "home/tree", NULL, GJC_RECEIPT_DIRECTORY, &err));
        commit(receipt);
        CHECK_HAS(read_file(RECORD), "home/tree");
    }
}

static const char *const beside_the_sample[] = {
    ("gjc-receipt install ledger other home/bin/b home/share/b/c -- "
     "sh -c 'mkdir home/share/b; touch home/bin/b home/share/b/c'"),
    "touch home/bin/b; gjc-receipt record ledger other home/bin/b",
    "touch home/share/app/sub/plugin; gjc-receipt record ledger other home/share/app/sub/plugin",
};

TEST_EACH(a_parent_that_two_receipts_use_goes_with_the_last, COUNT(beside_the_sample) * 2)
{
    install_sample();
    succeed(beside_the_sample[each / 2]);
    succeed(text("gjc-receipt uninstall ledger %s", each % 2 ? "app" : "other"));
    succeed(text("gjc-receipt verify ledger %s", each % 2 ? "other" : "app"));
    succeed(text("gjc-receipt uninstall ledger %s", each % 2 ? "other" : "app"));
    CHECK_STR(all_in("home"), "");
    CHECK(exists("home"));
}
