/* Whose is what, through installs, reinstalls and interruptions. */
#include "receipts.h"

static char *note(void)
{
    gjc_receipt *receipt = open_receipt();
    char *json = NULL;
    OK(gjc_receipt_read_note(receipt, &json, &err));
    gjc_receipt_free(receipt);
    return taken(json);
}

static gjc_receipt *declare_copy(const char *path, const char *model)
{
    gjc_receipt *receipt = begin();
    OK(gjc_receipt_add(receipt, path, model, 0, &err));
    OK(gjc_receipt_declare(receipt, &err));
    return receipt;
}

TEST(a_strangers_file_is_not_taken_over)
{
    write_file("home/profile", "mine");
    gjc_receipt *receipt = begin();
    FAILS(GJC_ERR_EXISTS, gjc_receipt_add(receipt, "home/profile", NULL, 0, &err));
    FAILS(GJC_ERR_EXISTS, gjc_receipt_add(receipt, "home", NULL, 0, &err));
    commit(receipt);
    CHECK_STR(uninstall(GJC_RECEIPT_FORCE), "");
    CHECK_STR(read_file("home/profile"), "mine");
}

TEST(the_intent_must_come_first)
{
    gjc_receipt *receipt = begin();
    OK(gjc_receipt_add(receipt, "home/deep/file", NULL, 0, &err));
    FAILS(GJC_ERR_STATE, gjc_receipt_commit(receipt, &err));
    CHECK(!exists(RECORD));
    OK(gjc_receipt_declare(receipt, &err));
    CHECK_STR(verify(), "missing home/deep, unfinished home/deep/file");
    CHECK_STR(state(), "unfinished app");
    commit(receipt);
    CHECK_STR(verify(), "");
}

TEST(what_an_interrupted_install_left_stays_owned_until_it_is_forced)
{
    gjc_receipt *receipt = declare("home/new/tree home/file home/never");
    write_file("home/new/tree/half", "ha");
    make_directories("home/new/tree/empty");
    write_file("home/file", "or the user's, a week later");
    gjc_receipt_free(receipt);
    uninstall_incompletely(0);
    CHECK_HAS(json_at(gjc_error_details(err), "kept"), "home/file");
    CHECK_STR(all_in("home"), "file new new/tree new/tree/half");
    CHECK_STR(verify(), "unfinished home/file, unfinished home/new/tree");
    CHECK_STR(uninstall(GJC_RECEIPT_FORCE | GJC_RECEIPT_DRY_RUN), "");
    CHECK_STR(uninstall(GJC_RECEIPT_FORCE), "");
    CHECK_STR(all_in("."), "home ledger");
}

TEST(a_model_proves_what_an_interrupted_install_wrote)
{
    write_file("source/a", "a");
    write_file("source/sub/b", "b");
    write_file("source/c", "c");
    gjc_receipt_free(declare_copy("home/new/tree", "source"));
    write_file("home/new/tree/a", "a");
    write_file("home/new/tree/sub/b", "b");
    CHECK(chmod("home/new/tree/a", 0400) == 0);
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), "");
    CHECK_STR(all_in("source"), "a c sub sub/b");
}

TEST(a_reinstall_keeps_track_of_what_it_drops)
{
    install_sample();
    gjc_receipt *receipt = declare("home/libexec/app home/share/app");
    write_file("home/libexec/app", "program 2");
    write_file("home/share/app/a", "a 2");
    CHECK(unlink("home/share/app/link") == 0);
    commit(receipt);
    CHECK_STR(verify(), "");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), "");
}

TEST(a_reinstall_forgets_what_is_gone)
{
    install_sample();
    gjc_receipt *receipt = begin();
    remove_tree("home/bin");
    commit(receipt);
    CHECK_STR(verify(), "");
    CHECK(!strstr(read_file(RECORD), "home/bin"));
}

TEST(a_reinstall_does_not_adopt_the_users_work)
{
    install_sample();
    write_file("home/share/app/notes/mine", "mine");
    write_file("home/share/app/a", "");
    write_file("home/share/app/sub/b", "edited, and then overwritten");
    write_file("home/bin/app", "edited");
    for (int round = 0; round < 2; round++) {
        gjc_receipt *receipt = declare("home/share/app home/bin/app");
        write_file("home/share/app/sub/b", "b 2");
        CHECK_INT(run("cd home/share; cp -r app new; rm -r app; mv new app").status, 0);
        commit(receipt);
        CHECK_STR(verify(), "changed home/bin/app, changed home/share/app/a, added home/share/app/notes, "
                            "changed home/share/app/sub/b");
    }
    (void)uninstall(0);
    CHECK_STR(all_in("home"), "bin bin/app share share/app share/app/a share/app/notes share/app/notes/mine "
                              "share/app/sub share/app/sub/b");
}

TEST(an_edit_that_the_installer_sets_aside_stays_the_users)
{
    install_sample();
    write_file("home/share/app/a", "edited");
    gjc_receipt *receipt = declare("home/share/app");
    CHECK(rename("home/share/app/a", "home/share/app/a.bak") == 0);
    write_file("home/share/app/a", "a");
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home"), "share share/app share/app/a.bak");
}

TEST(force_spares_what_was_the_users_before_an_interrupted_upgrade)
{
    install_sample();
    write_file("home/share/app/mine", "mine");
    gjc_receipt *receipt = declare("home/share/app");
    write_file("home/share/app/a", "half");
    gjc_receipt_free(receipt);
    write_file("home/share/app/mine", "mine, edited again");
    uninstall_incompletely(0);
    CHECK_STR(all_in("home"), "share share/app share/app/a share/app/mine");
    (void)uninstall(GJC_RECEIPT_FORCE);
    CHECK_STR(all_in("home"), "share share/app share/app/mine");
    CHECK(!exists(RECORD));
}

TEST(a_mode_that_the_user_set_counts_after_an_interrupted_upgrade)
{
    install_sample();
    gjc_receipt_free(declare("home/bin/app"));
    CHECK(chmod("home/bin/app", 0511) == 0);
    CHECK_STR(uninstall(0), "kept home/bin/app, kept home/bin");
}

TEST_EACH(a_second_attempt_owns_what_it_writes_and_no_more, 2)
{
    gjc_receipt *receipt = declare("home/tree");
    write_file("home/tree/a", "ha");
    if (each)
        write_file("home/tree/whose", "?");
    gjc_receipt_free(receipt);
    receipt = declare("home/tree");
    write_file("home/tree/a", "whole");
    commit(receipt);
    CHECK_STR(verify(), each ? "unfinished home/tree" : "");
    if (each)
        uninstall_incompletely(0);
    else
        CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), each ? "tree tree/whose" : "");
}

TEST(the_model_of_a_first_attempt_is_not_lost_by_a_second)
{
    write_file("one/a", "1");
    write_file("two/b", "2");
    gjc_receipt_free(declare_copy("home/tree", "one"));
    write_file("home/tree/a", "1");
    gjc_receipt_free(declare_copy("home/tree", "two"));
    write_file("home/tree/b", "2");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), "");
}

TEST(adding_and_declaring_may_be_repeated)
{
    write_file("home/adopted", "1");
    gjc_receipt *receipt = declare("home/tree");
    write_file("home/tree/a", "a");
    OK(gjc_receipt_add(receipt, "home/tree", NULL, 0, &err));
    OK(gjc_receipt_add(receipt, "home/tree/sub/b", NULL, 0, &err));
    OK(gjc_receipt_add(receipt, "home/tree-2", NULL, 0, &err));
    OK(gjc_receipt_add(receipt, "home/adopted", NULL, GJC_RECEIPT_ADOPT, &err));
    OK(gjc_receipt_add(receipt, "home/adopted", NULL, 0, &err));
    OK(gjc_receipt_declare(receipt, &err));
    write_file("home/tree/sub/b", "b");
    write_file("home/tree-2", "c");
    commit(receipt);
    CHECK_STR(verify(), "");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("home"), "");
}

TEST(a_path_inside_a_tree_is_merged_or_refused)
{
    write_file("home/tree/a", "a");
    write_file("home/tree.old", "sorts between them by bytes");
    adopt("home/tree/a");
    adopt("home/tree.old home/tree home/tree/a home/tree");
    const char *before = read_file(RECORD);
    write_file("home/tree/b", "b");

    gjc_receipt *receipt = begin();
    OK(gjc_receipt_add(receipt, "home/tree/b", NULL, GJC_RECEIPT_ADOPT, &err));
    FAILS(GJC_ERR_REFUSED, gjc_receipt_commit(receipt, &err));
    gjc_receipt_free(receipt);
    receipt = begin();
    OK(gjc_receipt_add(receipt, "home/tree", NULL, GJC_RECEIPT_ADOPT, &err));
    OK(gjc_receipt_add(receipt, "home/tree/b", NULL, GJC_RECEIPT_SHARED, &err));
    FAILS(GJC_ERR_REFUSED, gjc_receipt_declare(receipt, &err));
    gjc_receipt_free(receipt);
    CHECK_STR(read_file(RECORD), before);
    CHECK_STR(uninstall(0), "kept home/tree/b, kept home/tree");
}

TEST(the_note_is_kept_to_the_byte_until_it_is_set_again)
{
    static const char consent[] = "{\"consent\": \"all\", \"id\": 18446744073709551615}";
    commit(begin());
    CHECK_STR(note(), "null");
    gjc_receipt *receipt = begin();
    OK(gjc_receipt_set_note(receipt, consent, strlen(consent), &err));
    FAILS(GJC_ERR_INVALID, gjc_receipt_set_note(receipt, "all", 3, &err));
    FAILS(GJC_ERR_LIMIT, gjc_receipt_set_note(receipt, text("%1048577d", 1), 1048577, &err));
    commit(receipt);
    install_sample();
    CHECK_STR(note(), consent);

    receipt = begin();
    OK(gjc_receipt_set_note(receipt, "1", 1, &err));
    gjc_receipt_free(receipt);
    CHECK_STR(note(), consent);
    receipt = begin();
    OK(gjc_receipt_set_note(receipt, NULL, 0, &err));
    commit(receipt);
    CHECK_STR(note(), "null");
}

TEST(bad_input_is_refused)
{
    gjc_receipt *receipt = NULL;
    gjc_report *report = NULL;
    FAILS(GJC_ERR_INVALID, gjc_receipt_open("", "app", &receipt, &err));
    FAILS(GJC_ERR_INVALID, gjc_receipt_open("ledger", "", &receipt, &err));
    FAILS(GJC_ERR_INVALID, gjc_receipt_open("ledger", "\xFF", &receipt, &err));
    receipt = open_receipt();
    FAILS(GJC_ERR_STATE, gjc_receipt_add(receipt, "x", NULL, 0, &err));
    FAILS(GJC_ERR_STATE, gjc_receipt_set_note(receipt, "1", 1, &err));
    FAILS(GJC_ERR_STATE, gjc_receipt_declare(receipt, &err));
    FAILS(GJC_ERR_STATE, gjc_receipt_commit(receipt, &err));
    FAILS(GJC_ERR_INVALID, gjc_receipt_uninstall(receipt, GJC_RECEIPT_ADOPT, 0, &report, &err));
    OK(gjc_receipt_begin(receipt, 0, &err));
    FAILS(GJC_ERR_STATE, gjc_receipt_begin(receipt, 0, &err));
    FAILS(GJC_ERR_STATE, gjc_receipt_uninstall(receipt, 0, 0, &report, &err));

    const char *const invalid[] = {"", "/", ".", "ledger/..", "missing/../x", text("%5000s", "")};
    for (size_t i = 0; i < COUNT(invalid); i++)
        FAILS(GJC_ERR_INVALID, gjc_receipt_add(receipt, invalid[i], NULL, 0, &err));
    write_file("file", "");
    CHECK(symlink("nowhere", "dangling") == 0);
    FAILS(GJC_ERR_INVALID, gjc_receipt_add(receipt, "x", NULL, GJC_RECEIPT_SHARED | GJC_RECEIPT_ADOPT, &err));
    FAILS(GJC_ERR_INVALID, gjc_receipt_add(receipt, "x", "file", GJC_RECEIPT_SHARED, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_receipt_add(receipt, "x", NULL, GJC_RECEIPT_ADOPT, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_receipt_add(receipt, "x", "no-model", 0, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_receipt_add(receipt, "file/x", NULL, 0, &err));
    FAILS(GJC_ERR_WRONG_TYPE,
          gjc_receipt_add(receipt, "file", NULL, GJC_RECEIPT_ADOPT | GJC_RECEIPT_DIRECTORY, &err));
    FAILS(GJC_ERR_EXISTS, gjc_receipt_add(receipt, "dangling/x", NULL, 0, &err));
    FAILS(GJC_ERR_REFUSED, gjc_receipt_add(receipt, "ledger", NULL, GJC_RECEIPT_ADOPT, &err));
    FAILS(GJC_ERR_REFUSED,
          gjc_receipt_add(receipt, keep(realpath(".", NULL)), NULL, GJC_RECEIPT_ADOPT, &err));
    commit(receipt);
    CHECK_HAS(read_file(RECORD), "\"paths\":[]");
    gjc_receipt_free(NULL);
}

TEST(one_process_at_a_time_changes_a_name)
{
    gjc_receipt *holder = declare("home/file");
    gjc_receipt *rival = open_receipt();
    gjc_report *report = NULL;
    FAILS(GJC_ERR_TIMEOUT, gjc_receipt_begin(rival, 0, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_receipt_uninstall(rival, 0, 10, &report, &err));
    CHECK_STR(uninstall(GJC_RECEIPT_DRY_RUN), "missing home/file");
    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    gjc_receipt_set_cancel(rival, cancel);
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    FAILS(GJC_ERR_CANCELLED, gjc_receipt_begin(rival, -1, &err));
    gjc_receipt_free(rival);

    CHECK(unlink("ledger/app.lock") == 0);
    write_file("home/other", "x");
    adopt("home/other");
    const char *successors = read_file(RECORD);
    FAILS(GJC_ERR_LOCK_LOST, gjc_receipt_commit(holder, &err));
    CHECK_STR(read_file(RECORD), successors);
    gjc_receipt_free(holder);
}

TEST(rival_installers_lose_no_path)
{
    pid_t children[4];
    make_directories("home");
    for (size_t i = 0; i < COUNT(children); i++) {
        IN_CHILD (children[i]) {
            gjc_receipt *receipt = open_receipt();
            for (int round = 0; round < 5; round++) {
                const char *path = text("home/%d/%zu", round, i);
                OK(gjc_receipt_begin(receipt, -1, &err));
                OK(gjc_receipt_add(receipt, path, NULL, 0, &err));
                OK(gjc_receipt_declare(receipt, &err));
                write_file(path, path);
                OK(gjc_receipt_commit(receipt, &err));
            }
            gjc_receipt_free(receipt);
        }
    }
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(finish_child(children[i]), 0);
    CHECK_STR(uninstall(0), "");
    CHECK_STR(all_in("."), "home ledger");
}

TEST(no_input_makes_a_receipt_that_cannot_be_read)
{
    gjc_receipt *receipt = begin();
    FAILS(GJC_ERR_INVALID, gjc_receipt_set_note(receipt, "[1\0,2]", 6, &err));
    OK(gjc_receipt_declare(receipt, &err));
    CHECK_STR(state(), "installed app");
    gjc_receipt_free(receipt);
}

TEST_EACH(a_path_that_could_never_be_written_is_refused, 4)
{
    char *deep = text("home");
    while (strlen(deep) < 3000)
        deep = text("%s/%0200d", deep, 0);
    make_directories(deep);
    CHECK(symlink(deep, "short") == 0);
    const char *const paths[] = {text("short/%s", deep), text("home/missing/%0256d/file", 0),
                                 text("home/%0256d/file", 0), text("short/%s/file", deep)};
    const char *path = paths[each];
    CHECK(each < 3 || run("cd short && mkdir -p %s", deep).status == 0);
    gjc_receipt *receipt = begin();
    FAILS(GJC_ERR_INVALID, gjc_receipt_add(receipt, path, NULL, 0, &err));
    OK(gjc_receipt_declare(receipt, &err));
    gjc_receipt_free(receipt);
    CHECK_STR(uninstall(0), "");
}

static const char *const belongings[] = {"ln -s elsewhere mine", "touch mine", "mkdir mine", "mkfifo mine"};

TEST_EACH(anything_of_the_users_that_the_installer_renames_stays, COUNT(belongings))
{
    install_sample();
    CHECK_INT(run("cd home/share/app && %s && touch -h -d @1000 mine", belongings[each]).status, 0);
    gjc_receipt *receipt = declare("home/share/app");
    CHECK(rename("home/share/app/mine", "home/share/app/mine.bak") == 0);
    write_file("home/share/app/new/blank", "");
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home"), "share share/app share/app/mine.bak");
}

TEST_EACH(the_users_file_stays_theirs_when_edited_between_two_attempts, 2)
{
    install_sample();
    write_file("home/share/app/mine", "mine");
    gjc_receipt_free(declare("home/share/app"));
    write_file("home/share/app/mine", "mine, edited again");
    gjc_receipt *receipt = declare("home/share/app");
    CHECK_INT(run("cd home/share/app && %s", each ? "mv mine moved" : "chmod 600 mine").status, 0);
    commit(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home"), text("share share/app share/app/%s", each ? "moved" : "mine"));
}

TEST(an_install_that_names_a_tree_and_its_files_can_be_repeated)
{
    for (int round = 0; round < 2; round++) {
        gjc_receipt *receipt = declare("home/tree home/tree/sub/a home/tree/mine");
        write_file("home/tree/sub/a", text("%d", round));
        commit(receipt);
        write_file("home/tree/mine", "mine");
    }
    gjc_receipt *receipt = begin();
    FAILS(GJC_ERR_REFUSED, gjc_receipt_add(receipt, "home/tree/sub/a", NULL, 0, &err));
    gjc_receipt_free(receipt);
    (void)uninstall(0);
    CHECK_STR(all_in("home"), "tree tree/mine");
}

TEST_EACH(a_model_or_an_adoption_inside_a_tree_is_not_dropped_in_silence, 2)
{
    install_sample();
    write_file("home/share/app/mine", "mine");
    gjc_receipt *receipt = declare("home/share/app");
    if (each)
        OK(gjc_receipt_add(receipt, "home/share/app/mine", NULL, GJC_RECEIPT_ADOPT, &err));
    else
        OK(gjc_receipt_add(receipt, "home/share/app/new", "home/bin/app", 0, &err));
    FAILS(GJC_ERR_REFUSED, gjc_receipt_declare(receipt, &err));
    gjc_receipt_free(receipt);
}

TEST(a_second_attempt_with_a_model_does_not_own_what_it_only_touches)
{
    write_file("source/a", "a");
    gjc_receipt_free(declare_copy("home/tree", "source"));
    write_file("home/tree/whose", "?");
    gjc_receipt *receipt = declare_copy("home/tree", "source");
    CHECK_INT(run("cp source/a home/tree && chmod -R go= home/tree").status, 0);
    commit(receipt);
    uninstall_incompletely(0);
    CHECK_STR(all_in("home"), "tree tree/whose");
}

TEST(a_shared_lock_ends_with_the_install_whatever_fails)
{
    gjc_receipt *receipt = open_receipt();
    FAILS(GJC_ERR_STATE, gjc_receipt_share_lock(receipt, &err));
    gjc_receipt_free(receipt);
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        receipt = begin();
        (void)FAULTED(&sweep, gjc_receipt_share_lock(receipt, &err));
        const pid_t child = start_sleeper();
        gjc_receipt_free(receipt);
        CHECK_STR(all_in("ledger"), "");
        kill_child(child);
    }
}
