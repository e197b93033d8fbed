/* Receipts: a finished install, an interrupted upgrade and an interrupted uninstall. */
#include "samples.h"

#include <gjc/receipt.h>

static const char *listed(void)
{
    gjc_report *report = NULL;
    OK(gjc_receipt_list("ledger", &report, &err));
    return outcomes_of(report);
}

static gjc_receipt *open_sample(const char *name, const char *state)
{
    unpack(name);
    CHECK_STR(listed(), text("%s app", state));
    gjc_receipt *receipt = NULL;
    char *note = NULL;
    OK(gjc_receipt_open("ledger", "app", &receipt, &err));
    OK(gjc_receipt_read_note(receipt, &note, &err));
    CHECK_STR(taken(note), "{\"consent\": true}");
    return receipt;
}

/* Frees the handle, and gives all that is left in "home". */
static const char *uninstall(gjc_receipt *receipt, uint32_t flags)
{
    gjc_report *report = NULL;
    OK(gjc_receipt_uninstall(receipt, flags, 5000, &report, &err));
    gjc_report_free(report);
    gjc_receipt_free(receipt);
    CHECK_STR(listed(), "");
    return run("cd home && find * | LC_ALL=C sort | xargs").out;
}

static void upgrade(gjc_receipt *receipt)
{
    OK(gjc_receipt_begin(receipt, 5000, &err));
    OK(gjc_receipt_add(receipt, "home/share/app", NULL, 0, &err));
    OK(gjc_receipt_declare(receipt, &err));
    write_file("home/share/app/a", "a 3");
    write_file("home/share/app/d", "d");
    CHECK(unlink("home/share/app/c") == 0 || errno == ENOENT);
    OK(gjc_receipt_commit(receipt, &err));
    CHECK_STR(listed(), "installed app");
}

TEST_EACH(an_install_is_verified_upgraded_and_removed, 2)
{
    gjc_receipt *receipt = open_sample("1.0.0/receipt", "installed");
    gjc_report *report = NULL;
    OK(gjc_receipt_verify(receipt, &report, &err));
    CHECK_STR(
        outcomes_of(report),
        "intact home/logs, intact home/program, shared home/rc, intact home/share, intact home/share/app, "
        "intact home/share/app/a, intact home/share/app/empty, intact home/share/app/link, "
        "intact home/share/app/sub, intact home/share/app/sub/b");
    if (each)
        upgrade(receipt);
    write_file("home/program", "edited");
    CHECK_STR(uninstall(receipt, 0), "program rc\n");
}

TEST(an_interrupted_upgrade_is_undone_as_far_as_its_model_proves)
{
    need_local_file_system();
    gjc_receipt *receipt = open_sample("1.0.0/receipt-installing", "unfinished");
    gjc_report *report = NULL;
    FAILS(GJC_ERR_INCOMPLETE, gjc_receipt_uninstall(receipt, 0, 5000, &report, &err));
    CHECK_STR(list_directory("home/share/app"), "c mine");
    CHECK_STR(uninstall(receipt, GJC_RECEIPT_FORCE), "rc share share/app share/app/mine\n");
}

TEST(an_interrupted_upgrade_is_finished)
{
    need_local_file_system();
    gjc_receipt *receipt = open_sample("1.0.0/receipt-installing", "unfinished");
    upgrade(receipt);
    CHECK_STR(uninstall(receipt, 0), "rc share share/app share/app/mine\n");
}

TEST(an_interrupted_uninstall_is_finished)
{
    need_local_file_system();
    gjc_receipt *receipt = open_sample("1.0.0/receipt-uninstalling", "uninstalling");
    FAILS(GJC_ERR_CONFLICT, gjc_receipt_begin(receipt, 5000, &err));
    CHECK_STR(uninstall(receipt, 0), "rc\n");
}
