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
