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

TEST_EACH(a_retry_finishes_an_uninstall_that_failed, SITUATIONS)
{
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

TEST(removals_are_synced_once_and_before_the_record_is_dropped)
{
    write_file("home/a", "a");
    write_file("home/b", "b");
    adopt("home/a home/b");
    fault_watch(trace);
    CHECK_STR(uninstall(0), "");
    CHECK_STR(steps, "sWsuusDs");
}
