/* Verifying, and removing only what is as installed. */
#include "receipts.h"

#include <sys/mount.h>

TEST(an_untouched_install_goes_without_a_trace)
{
    write_file("home/mine", "mine");
    install_sample();
    CHECK_STR(verify(), "");
    CHECK_STR(state(), "installed app");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), "mine");
    CHECK_STR(all_in("ledger"), "");
    CHECK_STR(uninstall(0), "");
}

static const struct {
    const char *command;
    const char *found;
    const char *remaining;
} changes[] = {
    {"echo x >> bin/app", "changed home/bin/app", "bin bin/app"},
    {"cp -p bin/app ../old; printf PROGRAM > bin/app; touch -r ../old bin/app", "changed home/bin/app",
     "bin bin/app"},
    {"chmod u+x bin/app", "changed home/bin/app", "bin bin/app"},
    {"mv bin/app ../moved; ln -s ../../moved bin/app", "changed home/bin/app", "bin bin/app"},
    {"rm bin/app; mkdir bin/app", "changed home/bin/app", "bin bin/app"},
    {"rm bin/app; mkfifo bin/app", "changed home/bin/app", "bin bin/app"},
    {"rm bin/app", "missing home/bin/app", ""},
    {"rm -r bin", "missing home/bin, missing home/bin/app", ""},
    {"rm -r bin; touch bin", "changed home/bin, missing home/bin/app", "bin"},
    {"touch bin/other", "", "bin bin/other"},
    {"touch share/app/a; cp -p bin/app new; mv new bin/app", "", ""},
    {"touch share/app/new", "added home/share/app/new", "share share/app share/app/new"},
    {"mkdir share/app/new", "added home/share/app/new", "share share/app share/app/new"},
    {"rmdir share/app/empty", "missing home/share/app/empty", ""},
    {"ln -sf sub/b share/app/link", "changed home/share/app/link", "share share/app share/app/link"},
    {"echo x > share/app/sub/b", "changed home/share/app/sub/b",
     "share share/app share/app/sub share/app/sub/b"},
};

TEST_EACH(what_was_changed_is_reported_and_kept, COUNT(changes))
{
    install_sample();
    CHECK_INT(run("cd home && %s", changes[each].command).status, 0);
    CHECK_STR(verify(), changes[each].found);

    const char *before = text("%s %s", all_in("."), read_file(RECORD));
    gjc_receipt *receipt = open_receipt();
    gjc_report *rehearsed = NULL;
    gjc_report *done = NULL;
    OK(gjc_receipt_uninstall(receipt, GJC_RECEIPT_DRY_RUN, 0, &rehearsed, &err));
    CHECK_STR(text("%s %s", all_in("."), read_file(RECORD)), before);
    /* Force is about unfinished paths only. */
    OK(gjc_receipt_uninstall(receipt, each % 2 ? GJC_RECEIPT_FORCE : 0, 0, &done, &err));
    for (size_t i = 0; i < gjc_report_count(done); i++) {
        const bool is_kept = strcmp(gjc_report_outcome(done, i), "kept") == 0;
        CHECK(is_kept == exists(gjc_report_path(done, i)) && is_kept == !!gjc_report_reason(done, i));
    }
    CHECK_STR(summary(rehearsed, NULL), summary(done, NULL));
    CHECK_STR(all_in("home"), changes[each].remaining);
    CHECK(!exists(RECORD));
    gjc_receipt_free(receipt);
}

TEST(nothing_is_removed_through_a_new_symlink)
{
    gjc_receipt *receipt = declare("home/config/sub/file");
    write_file("home/config/sub/file", "x");
    commit(receipt);
    CHECK(rename("home/config", "dotfiles") == 0 && symlink("../dotfiles", "home/config") == 0);
    CHECK_STR(verify(), "changed home/config, changed home/config/sub, changed home/config/sub/file");
    CHECK_STR(uninstall(0), "kept home/config/sub/file, kept home/config/sub, kept home/config");
    CHECK_STR(all_in("dotfiles"), "sub sub/file");
}

TEST(a_symlink_above_the_path_at_install_time_is_normal)
{
    CHECK(mkdir("real", 0700) == 0 && symlink("real", "home") == 0);
    install_sample();
    CHECK_STR(verify(), "");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("real"), "");
}

TEST(a_recorded_symlink_goes_and_its_target_stays)
{
    write_file("target/file", "x");
    CHECK(mkdir("home", 0700) == 0 && symlink("../target", "home/link") == 0);
    CHECK(symlink("nowhere", "home/\xFF\n") == 0 && mkfifo("home/fifo", 0600) == 0);
    adopt("home/link/ home/\xFF\n home/./fifo");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("."), "home ledger target target/file");
}

TEST(shared_files_and_directories_that_were_there_stay)
{
    make_directories("home/there");
    gjc_receipt *receipt = begin();
    OK(gjc_receipt_add(receipt, "home/new/settings", NULL, GJC_RECEIPT_SHARED, &err));
    OK(gjc_receipt_add(receipt, "home/there", NULL, GJC_RECEIPT_DIRECTORY, &err));
    OK(gjc_receipt_add(receipt, "home/logs", NULL, GJC_RECEIPT_DIRECTORY, &err));
    OK(gjc_receipt_add(receipt, "home/cache", NULL, GJC_RECEIPT_DIRECTORY, &err));
    OK(gjc_receipt_declare(receipt, &err));
    write_file("home/new/settings", "{}");
    write_file("home/logs/today", "x");
    make_directories("home/cache");
    commit(receipt);
    CHECK_STR(verify(), "shared home/new/settings");
    CHECK_STR(uninstall(GJC_RECEIPT_FORCE), "shared home/new/settings, kept home/new, kept home/logs");
    CHECK_STR(all_in("home"), "logs logs/today new new/settings there");
}

static void edit_program(void *unused)
{
    (void)unused;
    write_file("home/app", "PROGRAM");
}

TEST(an_edit_at_the_last_moment_is_kept)
{
    write_file("home/app", "program");
    adopt("home/app");
    fault_run_at("rename", 2, edit_program, NULL);
    CHECK_STR(uninstall(0), "kept home/app");
    CHECK_STR(read_file("home/app"), "PROGRAM");
}

TEST_EACH(one_failure_stops_nothing_else_and_a_retry_finishes, 2)
{
    CHECK(chmod(".", 0777) == 0);
    pid_t child;
    IN_CHILD (child) {
        CHECK(drop_root());
        install_sample();
        const char *obstacle = each ? "home/share" : "home/share/app/sub";
        struct stat before;
        CHECK(stat(obstacle, &before) == 0 && chmod(obstacle, each ? 0 : 0500) == 0);
        if (each)
            CHECK_STR(verify(), "unknown home/share/app");
        uninstall_incompletely(0);
        CHECK_HAS(gjc_error_message(err), "Permission denied");
        CHECK_HAS(json_at(gjc_error_details(err), "removed"), each ? "home/bin/app" : "home/share/app/link");
        CHECK_HAS(json_at(gjc_error_details(err), "kept"), "home/share/app");
        CHECK(!exists("home/bin"));
        CHECK_STR(state(), "uninstalling app");

        gjc_receipt *receipt = open_receipt();
        FAILS(GJC_ERR_CONFLICT, gjc_receipt_begin(receipt, 0, &err));
        gjc_receipt_free(receipt);
        CHECK(chmod(obstacle, before.st_mode) == 0);
        CHECK(!strstr(uninstall(0), "kept"));
        CHECK_STR(all_in("."), "home ledger");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_mount_point_is_kept)
{
    need_namespaces(CLONE_NEWNS);
    install_sample();
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWNS);
        CHECK(mount("tmpfs", "home/bin", "tmpfs", 0, NULL) == 0);
        CHECK_STR(uninstall(0), "missing home/bin/app, kept home/bin");
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(an_absent_ledger_is_empty_and_stays_absent)
{
    gjc_receipt *receipt = open_receipt();
    gjc_report *report = NULL;
    char *json = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_receipt_verify(receipt, &report, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_receipt_to_json(receipt, &json, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_receipt_read_note(receipt, &json, &err));
    CHECK_STR(uninstall(0), "");
    CHECK_STR(state(), "");
    CHECK_STR(all_in("."), "");
    gjc_receipt_free(receipt);
}

TEST(a_symlink_loop_does_not_hold_the_receipt_for_ever)
{
    install_sample();
    CHECK_INT(run("cd home; rm -r bin share/app/sub; ln -s bin bin; ln -s sub share/app/sub").status, 0);
    (void)uninstall(0);
    CHECK_STR(all_in("home"), "bin share share/app share/app/sub");
}

static int listings;

static int count_listings(const char *call, const char *path)
{
    (void)path;
    listings += strcmp(call, "list") == 0;
    return 0;
}

/* Listing the parent for each of them would be quadratic. */
TEST(trees_that_were_restored_from_a_backup_take_no_more_listings)
{
    int counts[2];
    for (int is_restored = 0; is_restored < 2; is_restored++) {
        CHECK_INT(run("mkdir -p home/a home/b home/c").status, 0);
        adopt("home/a home/b home/c");
        if (is_restored)
            CHECK_INT(run("cp -a home backup && rm -r home && mv backup home").status, 0);
        listings = 0;
        fault_watch(count_listings);
        CHECK_STR(uninstall(0), "");
        counts[is_restored] = listings;
    }
    CHECK(counts[0] > 0);
    CHECK_INT(counts[1], counts[0]);
}
