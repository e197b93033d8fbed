/* Deaths and failing calls at every step of an uninstall, and the order of what reaches the disk. */
#include "receipts.h"

enum {
    INTACT,
    EDITED,
    UNFINISHED,
    SITUATIONS
};

/* Gives what must remain. */
static const char *prepare(int situation)
{
    start_afresh();
    gjc_receipt *receipt = declare("home/new/tree home/file");
    write_file("home/new/tree/sub/a", "a");
    write_file("home/new/tree/b", "b");
    write_file("home/file", "file");
    if (situation == UNFINISHED)
        gjc_receipt_free(receipt);
    else
        commit(receipt);
    if (situation != EDITED)
        return "";
    write_file("home/new/tree/b", "B");
    return "new new/tree new/tree/b";
}

TEST_EACH(a_retry_finishes_an_uninstall_that_died, SITUATIONS)
{
    spare_the_disk();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        const char *remaining = prepare(each);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            (void)uninstall(GJC_RECEIPT_FORCE);
        }
        if (!exists(RECORD))
            CHECK_STR(all_in("home"), remaining);
        (void)uninstall(GJC_RECEIPT_FORCE);
        CHECK_STR(all_in("home"), remaining);
        CHECK_STR(all_in("ledger"), "");
    }
}

/* Writes the file anew, or edits it in the instant before it is moved aside. */
static void write_users_file(void *unused)
{
    (void)unused;
    write_file("home/file", "MINE");
}

TEST_EACH(a_death_hides_neither_our_file_nor_the_users, 2)
{
    spare_the_disk();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        start_afresh();
        write_file("home/file", "ours");
        adopt("home/file");
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            if (each)
                fault_run_at("rename", 2, write_users_file, NULL);
            (void)uninstall(0);
        }
        if (!each || (exists("home/file") && strcmp(read_file("home/file"), "ours") == 0))
            write_users_file(NULL);
        (void)uninstall(0);
        CHECK_STR(all_in("home"), "file");
        CHECK_STR(read_file("home/file"), "MINE");
    }
}

TEST_EACH(a_file_left_aside_goes_only_if_it_is_ours, 2)
{
    static const char aside[] = "home/.file.gjc-aside-0123456789abcdef";
    spare_the_disk();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        start_afresh();
        write_file("home/file", "ours");
        adopt("home/file");
        write_file(RECORD, text("{\"uninstalling\":true,%s", read_file(RECORD) + 1));
        write_file(aside, each ? "edit" : "ours");
        write_users_file(NULL);
        gjc_receipt *receipt = open_receipt();
        gjc_report *report = NULL;
        const gjc_status status = FAULTED(&sweep, gjc_receipt_uninstall(receipt, 0, 0, &report, &err));
        gjc_receipt_free(receipt);
        if (status == GJC_OK)
            CHECK_STR(summary(report, "removed"),
                      each ? text("kept %s, kept home/file", aside) : "kept home/file");
        (void)uninstall(0);
        CHECK_STR(all_in("home"), each ? text("%s file", aside + strlen("home/")) : "file");
    }
}

TEST_EACH(a_retry_finishes_an_uninstall_that_failed, SITUATIONS)
{
    spare_the_disk();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const char *remaining = prepare(each);
        gjc_receipt *receipt = open_receipt();
        gjc_report *report = NULL;
        const gjc_status status =
            FAULTED(&sweep, gjc_receipt_uninstall(receipt, GJC_RECEIPT_FORCE, 0, &report, &err));
        gjc_report_free(report);
        gjc_receipt_free(receipt);
        CHECK(status != GJC_OK || !exists(RECORD));
        (void)uninstall(GJC_RECEIPT_FORCE);
        CHECK_STR(all_in("home"), remaining);
    }
}

TEST_EACH(a_failing_call_never_misleads_a_reader, 5)
{
    spare_the_disk();
    (void)prepare(EDITED);
    const char *before = all_in(".");
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_receipt *receipt = open_receipt();
        gjc_report *report = NULL;
        char *json = NULL;
        const gjc_status status = FAULTED(
            &sweep, each == 0   ? gjc_receipt_verify(receipt, &report, &err)
                    : each == 1 ? gjc_receipt_uninstall(receipt, GJC_RECEIPT_DRY_RUN, 0, &report, &err)
                    : each == 2 ? gjc_receipt_list("ledger", &report, &err)
                    : each == 3 ? gjc_receipt_to_json(receipt, &json, &err)
                                : gjc_receipt_read_note(receipt, &json, &err));
        CHECK(status != GJC_ERR_NOT_FOUND && status != GJC_ERR_CORRUPT);
        CHECK((status == GJC_OK) == (gjc_report_count(report) > 0 || json));
        const char *found = summary(report, NULL);
        CHECK(!strstr(found, "missing") && !strstr(found, "intact home/new/tree/b") &&
              !strstr(found, "removed home/new/tree/b"));
        gjc_string_free(json);
        gjc_receipt_free(receipt);
    }
    CHECK_STR(all_in("."), before);
}

static char steps[64];

static int trace(const char *call, const char *path)
{
    const bool is_record = path && strcmp(path, "app.receipt") == 0;
    const bool is_unlink = strcmp(call, "unlink") == 0;
    if (strcmp(call, "sync") == 0)
        steps[strlen(steps)] = 's';
    else if (is_record && (is_unlink || strcmp(call, "rename") == 0))
        steps[strlen(steps)] = is_unlink ? 'D' : 'W';
    else if (is_unlink && path && strstr(path, "gjc-aside"))
        steps[strlen(steps)] = 'u';
    return 0;
}

TEST_EACH(removals_are_synced_once_and_before_the_record_is_dropped, 2)
{
    write_file("home/a", "a");
    write_file("home/b/file", "b");
    write_file("home/c/file", "c");
    adopt("home/a home/b home/c");
    if (each)
        write_file("home/c/mine", "so that this directory stays, and needs a sync of its own");
    fault_watch(trace);
    (void)uninstall(0);
    CHECK_STR(steps, each ? "sWsuuussDs" : "sWsuuusDs");
}
