/* Deaths and failing calls at every step of an install. */
#include "receipts.h"

#include "base/scope.h"

/* The library's calls are the only places where a sweep stops it, so each file appears whole. */
static gjc_status install_steps(gjc_receipt *receipt, const char *content, gjc_error **error)
{
    write_file("source/a", content);
    GJC_TRY(gjc_receipt_begin(receipt, 0, error));
    GJC_TRY(gjc_receipt_set_note(receipt, "true", 4, error));
    GJC_TRY(gjc_receipt_add(receipt, "home/new/tree", "source", 0, error));
    GJC_TRY(gjc_receipt_add(receipt, "home/file", "source/a", 0, error));
    GJC_TRY(gjc_receipt_declare(receipt, error));
    write_file("home/new/tree/a", content);
    write_file("home/file", content);
    return gjc_receipt_commit(receipt, error);
}

static gjc_status install(const char *content, gjc_error **error)
{
    gjc_receipt *receipt = NULL;
    GJC_TRY(gjc_receipt_open("ledger", "app", &receipt, error));
    const gjc_status status = install_steps(receipt, content, error);
    gjc_receipt_free(receipt);
    return status;
}

TEST_EACH(a_death_in_an_install_leaves_nothing_unowned, 3)
{
    spare_the_disk();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        start_afresh();
        if (each > 0)
            OK(install("1", &err));
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(install("2", &err));
        }
        if (each == 2) {
            OK(install("3", &err));
            CHECK_STR(verify(), "");
        }
        CHECK(!strstr(uninstall(0), "kept"));
        CHECK_STR(all_in("home"), "");
        CHECK(!exists("ledger") || !strstr(all_in("ledger"), "receipt"));
    }
}

TEST_EACH(a_failing_call_in_an_install_leaves_nothing_unowned, 2)
{
    spare_the_disk();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        start_afresh();
        if (each)
            OK(install("1", &err));
        if (FAULTED(&sweep, install("2", &err)) == GJC_OK)
            CHECK_STR(verify(), "");
        CHECK(!strstr(uninstall(0), "kept"));
        CHECK_STR(all_in("home"), "");
    }
}

static char *synced = "";

static int note_synced_directory(const char *call, const char *path)
{
    static const char *opened = "";
    if (strcmp(call, "open") == 0)
        opened = text("%s", path);
    if (strcmp(call, "sync") == 0)
        synced = text("%s[%s]", synced, opened);
    return 0;
}

static void commit_in(const char *ledger, const char *name)
{
    gjc_receipt *receipt = NULL;
    OK(gjc_receipt_open(ledger, name, &receipt, &err));
    OK(gjc_receipt_begin(receipt, 0, &err));
    commit(receipt);
}

TEST(the_first_receipt_syncs_the_directories_above_a_ledger_that_another_made)
{
    make_directories("top/parent/ledger");
    const char *top = keep(realpath("top", NULL));
    fault_watch(note_synced_directory);
    commit_in("top/parent/ledger", "first");
    CHECK_HAS(synced, text("[%s/parent]", top));
    CHECK_HAS(synced, text("[%s]", top));
    synced = "";
    commit_in("top/parent/ledger", "second");
    CHECK(!strstr(synced, text("[%s/parent]", top)));
}
