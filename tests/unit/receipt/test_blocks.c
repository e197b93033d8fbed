/* Marked blocks in shared files. */
#include "receipts.h"

#define RC "home/rc"
#define BLOCK(body) "# >>> app >>>\n" body "# <<< app <<<\n"
#define CRLF_BLOCK(body) "# >>> app >>>\r\n" body "# <<< app <<<\r\n"
#define BOM "\xEF\xBB\xBF"

static gjc_status set_as(const char *name, const char *path, const char *body, uint32_t flags)
{
    gjc_receipt *receipt = NULL;
    gjc_status status = gjc_receipt_open("ledger", name, &receipt, &err);
    if (status == GJC_OK)
        status = gjc_receipt_begin(receipt, 20000, &err);
    if (status == GJC_OK)
        status = gjc_receipt_set_block(receipt, path, body, strlen(body), NULL, flags, 20000, &err);
    if (status == GJC_OK)
        status = gjc_receipt_commit(receipt, &err);
    gjc_receipt_free(receipt);
    return status;
}

static gjc_status set(const char *body)
{
    return set_as("app", RC, body, 0);
}

static const struct {
    const char *before;
    const char *after;
} forms[] = {
    {"", BLOCK("x\n")},
    {"a\n", "a\n" BLOCK("x\n")},
    {"a", "a\n" BLOCK("x\n")},
    {"a\r\nb\r\n", "a\r\nb\r\n" CRLF_BLOCK("x\r\n")},
    {"a\r\nb", "a\r\nb\r\n" CRLF_BLOCK("x\r\n")},
    {"a\nb\r", "a\nb\r\r\n" BLOCK("x\n")},
    {BOM, BOM BLOCK("x\n")},
    {BOM "caf\xE9\n\n", BOM "caf\xE9\n\n" BLOCK("x\n")},
    {"# >>> apple >>>\necho '# >>> app >>>'\n", "# >>> apple >>>\necho '# >>> app >>>'\n" BLOCK("x\n")},
};

TEST_EACH(a_block_comes_and_goes_and_every_other_byte_stays, COUNT(forms))
{
    write_file(RC, forms[each].before);
    CHECK_INT(chmod(RC, 0640), 0);
    OK(set("first\nversion\n"));
    OK(set(BOM "x\r\n"));
    OK(set("x"));
    CHECK_STR(read_file(RC), forms[each].after);
    CHECK_STR(verify(), "");
    CHECK_STR(uninstall(GJC_RECEIPT_DRY_RUN), "");
    CHECK_STR(read_file(RC), forms[each].after);
    CHECK_STR(uninstall(0), "");
    CHECK_STR(read_file(RC), forms[each].before);
    CHECK_STR(run("stat -c %%a " RC).out, "640\n");
    CHECK_STR(list_directory("home"), "rc");
}

TEST(the_user_may_move_a_block_and_convert_the_file)
{
    write_file(RC, "a");
    OK(set("x\n"));
    write_file(RC, "a\r\n  " CRLF_BLOCK("x\r\n") "b\r\n");
    OK(set("y\n"));
    CHECK_STR(read_file(RC), "a\r\n" CRLF_BLOCK("y\r\n") "b\r\n");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(read_file(RC), "a\r\nb\r\n");
}

static const struct {
    const char *content;
    gjc_status status;
    const char *message;
} harms[] = {
    {"a\n" BLOCK("x\nmine\n"), GJC_ERR_MISMATCH, "edited"},
    {BLOCK("x\n") "mine\n" BLOCK("x\n"), GJC_ERR_CORRUPT, "lines 1 and 5"},
    {"# >>> app >>>\nx\nmine\n" BLOCK("x\n"), GJC_ERR_CORRUPT, "twice"},
    {"# >>> app >>>\nx\nmine\n", GJC_ERR_CORRUPT, "lacks the marker"},
    {"mine\nx\n# <<< app <<<\n", GJC_ERR_CORRUPT, "line 3"},
    {"\xFF\xFEx", GJC_ERR_UNSUPPORTED, "UTF-16"},
    {"a\rb\r", GJC_ERR_UNSUPPORTED, "CR alone"},
};

TEST_EACH(an_edited_or_damaged_block_is_kept_and_reported, COUNT(harms))
{
    write_file(RC, "a\n");
    OK(set("x\n"));
    write_file(RC, harms[each].content);
    FAILS(harms[each].status, set("y\n"));
    CHECK_HAS(gjc_error_message(err), harms[each].message);
    if (each > 0)
        FAILS(harms[each].status, set_as("app", RC, "y\n", GJC_RECEIPT_FORCE));
    CHECK_STR(verify(), "changed " RC);
    CHECK_STR(uninstall(GJC_RECEIPT_FORCE), "kept " RC);
    CHECK_STR(read_file(RC), harms[each].content);
    CHECK(!exists(RECORD));
}

TEST(a_block_that_is_not_on_record_needs_force_or_the_same_text)
{
    write_file(RC, BLOCK("theirs\n"));
    FAILS(GJC_ERR_EXISTS, set("x\n"));
    CHECK(!exists(RECORD));
    OK(set_as("app", RC, "x\n", GJC_RECEIPT_FORCE));
    CHECK_INT(unlink(RECORD), 0);
    OK(set("x\n"));
    CHECK_STR(uninstall(0), "");
    CHECK_STR(read_file(RC), "");
}

TEST_EACH(a_file_that_the_block_created_goes_unless_the_user_wrote_in_it, 2)
{
    make_directories("home");
    OK(set_as("app", "home/a/b/rc", "x\n", 0));
    if (each)
        write_file("home/a/b/rc", BLOCK("x\n") "mine\n");
    const char *predicted = uninstall(GJC_RECEIPT_DRY_RUN);
    CHECK_STR(uninstall(0), predicted);
    CHECK_STR(each ? read_file("home/a/b/rc") : list_directory("home"), each ? "mine\n" : "");
}

TEST_EACH(a_symlinked_dotfile_is_followed, 2)
{
    write_file(RC, "a");
    if (each)
        OK(set("old\n"));
    make_directories("dotfiles");
    CHECK_INT(rename(RC, "dotfiles/rc"), 0);
    CHECK_INT(symlink("../dotfiles/rc", RC), 0);
    OK(set("x\n"));
    CHECK_STR(read_file("dotfiles/rc"), "a\n" BLOCK("x\n"));
    CHECK_STR(verify(), "");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(read_file("dotfiles/rc"), "a");
    CHECK_STR(run("readlink " RC).out, "../dotfiles/rc\n");
}

TEST_EACH(a_created_file_that_the_user_moved_behind_a_symlink_stays, 2)
{
    make_directories("home");
    make_directories("dotfiles");
    OK(set("old\n"));
    CHECK_INT(each ? rename("home", "dotfiles") || symlink("dotfiles", "home")
                   : rename(RC, "dotfiles/rc") || symlink("../dotfiles/rc", RC),
              0);
    OK(set("x\n"));
    CHECK_STR(verify(), "");
    CHECK_STR(uninstall(0), "");
    CHECK_STR(read_file(RC), "");
}

TEST(a_block_is_not_on_record_because_another_file_has_the_same)
{
    OK(set_as("app", "created", "old\n", 0));
    write_file(RC, BLOCK("old\n"));
    FAILS(GJC_ERR_EXISTS, set("x\n"));
    OK(set("old\n"));
    CHECK_STR(uninstall(0), "");
    CHECK_STR(read_file(RC), "");
}

TEST(a_line_that_the_user_put_before_the_block_keeps_its_end)
{
    write_file(RC, "a");
    OK(set("x\n"));
    write_file(RC, "a\nmine\n" BLOCK("x\n"));
    CHECK_STR(uninstall(0), "");
    CHECK_STR(read_file(RC), "a\nmine\n");
}

TEST(bad_input_changes_nothing)
{
    write_file(RC, "a\n");
    FAILS(GJC_ERR_INVALID, set(""));
    FAILS(GJC_ERR_INVALID, set(" \n"));
    FAILS(GJC_ERR_INVALID, set(BLOCK("x\n")));
    FAILS(GJC_ERR_INVALID, set_as("two\nlines", RC, "x\n", 0));
    FAILS(GJC_ERR_LIMIT, set(text("%1048577s", "x")));
    FAILS(GJC_ERR_WRONG_TYPE, set_as("app", "home", "x\n", 0));
    CHECK_INT(symlink("unmounted/rc", "dangling"), 0);
    FAILS(GJC_ERR_NOT_FOUND, set_as("app", "dangling", "x\n", 0));
    CHECK_INT(link(RC, "twin"), 0);
    FAILS(GJC_ERR_REFUSED, set("x\n"));
    CHECK_INT(unlink("twin") || chmod(RC, 0444), 0);
    FAILS(GJC_ERR_PERMISSION, set("x\n"));
    CHECK(!exists(RECORD));
    adopt("home");
    FAILS(GJC_ERR_REFUSED, set("x\n"));
    CHECK_STR(read_file(RC), "a\n");
}

TEST(a_later_install_keeps_the_block_on_record)
{
    write_file(RC, "a\n");
    install_sample();
    CHECK_STR(json_at(read_file(RECORD), "version"), "1");
    OK(set("x\n"));
    CHECK_STR(json_at(read_file(RECORD), "version"), "2");
    gjc_receipt *receipt = begin();
    OK(gjc_receipt_add(receipt, RC, NULL, GJC_RECEIPT_SHARED, &err));
    FAILS(GJC_ERR_REFUSED, gjc_receipt_add(receipt, RC, NULL, GJC_RECEIPT_ADOPT, &err));
    commit(receipt);
    CHECK_STR(uninstall(0), "");
    CHECK_STR(read_file(RC), "a\n");
}

static int edit_while_staging(const char *call, const char *path)
{
    static bool has_edited;
    if (!has_edited && strcmp(call, "create") == 0 && path && strstr(path, ".rc.gjc-staged")) {
        has_edited = true;
        write_file(RC, text("%smine\n", read_file(RC)));
    }
    return 0;
}

TEST_EACH(an_edit_during_the_change_survives, 2)
{
    write_file(RC, "a\n");
    if (each)
        OK(set("x\n"));
    fault_watch(edit_while_staging);
    if (each)
        CHECK_STR(uninstall(0), "");
    else
        OK(set("x\n"));
    CHECK_STR(read_file(RC), each ? "a\nmine\n" : "a\nmine\n" BLOCK("x\n"));
}

TEST(receipts_that_share_a_file_lose_no_block)
{
    write_file(RC, "a\n");
    pid_t children[4];
    for (size_t i = 0; i < COUNT(children); i++)
        IN_CHILD (children[i]) {
            for (int round = 0; round < 25; round++) {
                OK(set_as(text("app%zu", i), RC, text("%zu is at %d\n", i, round), 0));
                CHECK_HAS(read_file(RC), text("%zu is at %d\n", i, round));
            }
        }
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(finish_child(children[i]), 0);
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(run("gjc-receipt verify ledger app%zu && gjc-receipt uninstall ledger app%zu", i, i).status,
                  0);
    CHECK_STR(read_file(RC), "a\n");
}

enum step {
    FIRST_SET,
    UPDATE,
    UNINSTALL,
    STEPS
};

static void prepare(int step)
{
    start_afresh();
    write_file(RC, "a");
    if (step != FIRST_SET)
        OK(set("old\n"));
}

static gjc_status take(int step)
{
    if (step != UNINSTALL)
        return set("x\n");
    gjc_receipt *receipt = NULL;
    gjc_report *report = NULL;
    gjc_status status = gjc_receipt_open("ledger", "app", &receipt, &err);
    if (status == GJC_OK)
        status = gjc_receipt_uninstall(receipt, 0, 0, &report, &err);
    gjc_report_free(report);
    gjc_receipt_free(receipt);
    return status;
}

static void check_undone(void)
{
    if (exists("ledger"))
        CHECK(!strstr(uninstall(0), "kept"));
    CHECK_STR(read_file(RC), "a");
}

TEST_EACH(an_uninstall_undoes_a_change_that_was_killed, STEPS)
{
    need_local_file_system();
    spare_the_disk();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        prepare(each);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(take(each));
        }
        if (sweep.nth % 2 == 0)
            OK(take(each));
        check_undone();
        CHECK(!exists("home/.rc.gjc-staged"));
    }
}

TEST_EACH(an_uninstall_undoes_a_change_that_failed, STEPS)
{
    spare_the_disk();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        prepare(each);
        if (FAULTED(&sweep, take(each)) == GJC_OK)
            CHECK_STR(read_file(RC), each == UNINSTALL ? "a" : "a\n" BLOCK("x\n"));
        /* A lock whose release failed is this process's for as long as it lives. */
        unlink("home/.rc.gjc-lock");
        unlink("ledger/app.lock");
        check_undone();
    }
}

TEST(the_program_takes_the_block_from_standard_input)
{
    write_file("AGENTS.md", "# Rules\n");
    CHECK_INT(run("echo 'Be brief.' | gjc-receipt block --comment '<!-- -->' ledger app AGENTS.md").status,
              0);
    CHECK_STR(read_file("AGENTS.md"), "# Rules\n<!-- >>> app >>> -->\nBe brief.\n<!-- <<< app <<< -->\n");
    CHECK_STR(json_at(run("gjc-receipt show ledger app").out, "paths.0.kind"), "block");
    CHECK_INT(run("false | gjc-receipt block --comment '<!-- -->' ledger app AGENTS.md").status, 1);
    CHECK_HAS(run("echo x | gjc-receipt block ledger app AGENTS.md").err, "was written with the comment");
    CHECK_INT(run("gjc-receipt uninstall ledger app").status, 0);
    CHECK_STR(read_file("AGENTS.md"), "# Rules\n");
}
