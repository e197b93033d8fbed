#include "receipts.h"

#include "support/replaying.h"

void spare_the_disk(void)
{
    skip_syncs();
    work_in_memory();
}

gjc_receipt *open_receipt(void)
{
    gjc_receipt *receipt = NULL;
    OK(gjc_receipt_open("ledger", "app", &receipt, &err));
    return receipt;
}

gjc_receipt *begin(void)
{
    make_directories("home");
    gjc_receipt *receipt = open_receipt();
    OK(gjc_receipt_begin(receipt, 0, &err));
    return receipt;
}

static gjc_receipt *begin_with(const char *paths, uint32_t flags)
{
    gjc_receipt *receipt = begin();
    for (char *rest = text("%s", paths); rest;)
        OK(gjc_receipt_add(receipt, strsep(&rest, " "), NULL, flags, &err));
    return receipt;
}

gjc_receipt *declare(const char *paths)
{
    gjc_receipt *receipt = begin_with(paths, 0);
    OK(gjc_receipt_declare(receipt, &err));
    return receipt;
}

void commit(gjc_receipt *receipt)
{
    OK(gjc_receipt_commit(receipt, &err));
    gjc_receipt_free(receipt);
}

void adopt(const char *paths)
{
    commit(begin_with(paths, GJC_RECEIPT_ADOPT));
}

void install_sample(void)
{
    gjc_receipt *receipt = declare("home/share/app home/bin/app");
    write_file("home/bin/app", "program");
    write_file("home/share/app/a", "a");
    write_file("home/share/app/sub/b", "b");
    make_directories("home/share/app/empty");
    CHECK(symlink("a", "home/share/app/link") == 0);
    commit(receipt);
}

char *summary(gjc_report *report, const char *skipped)
{
    const char *here = text("%s/", (char *)keep(realpath(".", NULL)));
    char *all = text("%s", "");
    for (size_t i = 0; i < gjc_report_count(report); i++) {
        const char *outcome = gjc_report_outcome(report, i);
        const char *path = gjc_report_path(report, i);
        if (strncmp(path, here, strlen(here)) == 0)
            path += strlen(here);
        if (!skipped || strcmp(outcome, skipped) != 0)
            all = text("%s%s%s %s", all, *all ? ", " : "", outcome, path);
    }
    gjc_report_free(report);
    return all;
}

char *verify(void)
{
    gjc_receipt *receipt = open_receipt();
    gjc_report *report = NULL;
    OK(gjc_receipt_verify(receipt, &report, &err));
    gjc_receipt_free(receipt);
    return summary(report, "intact");
}

char *uninstall(uint32_t flags)
{
    gjc_receipt *receipt = open_receipt();
    gjc_report *report = NULL;
    OK(gjc_receipt_uninstall(receipt, flags, 0, &report, &err));
    gjc_receipt_free(receipt);
    return summary(report, "removed");
}

void uninstall_incompletely(uint32_t flags)
{
    gjc_receipt *receipt = open_receipt();
    gjc_report *report = NULL;
    FAILS(GJC_ERR_INCOMPLETE, gjc_receipt_uninstall(receipt, flags, 0, &report, &err));
    CHECK(!report && exists(RECORD));
    gjc_receipt_free(receipt);
}

char *state(void)
{
    gjc_report *report = NULL;
    OK(gjc_receipt_list("ledger", &report, &err));
    return summary(report, NULL);
}

static char *add_content(char *all, const char *root, const char *prefix)
{
    for (char *rest = list_directory(text("%s/%s", root, prefix)); rest && *rest;) {
        const char *path = text("%s%s", prefix, strsep(&rest, " "));
        struct stat status;
        CHECK(lstat(text("%s/%s", root, path), &status) == 0);
        all = text("%s%s%s", all, *all ? " " : "", path);
        if (S_ISDIR(status.st_mode))
            all = add_content(all, root, text("%s/", path));
    }
    return all;
}

char *all_in(const char *directory)
{
    return add_content(text("%s", ""), directory, "");
}

void start_afresh(void)
{
    remove_tree("home");
    remove_tree("ledger");
    make_directories("home");
}
