/* gjc-receipt: record what an installer writes, verify it, and uninstall it. */
#include "cli.h"

#include <gjc/receipt.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_MS 5000
#define BLOCK_MAX ((size_t)1024 * 1024)

static gjc_receipt *receipt;

/* A failure releases the lock before it exits. */
static void check(gjc_status status)
{
    if (status != GJC_OK)
        gjc_receipt_free(receipt);
    cli_check(status);
}

static void open_receipt(char *const *operands)
{
    check(gjc_receipt_open(operands[0], operands[1], &receipt, &cli_error));
}

/* No uninstall removes a ledger, so one that is missing was most likely mistyped. */
static void need_ledger(const char *ledger)
{
    if (*ledger && !system_stat(ledger, &(struct system_file){0}))
        cli_exit(CLI_FAILED, cli_cause(), "cannot open the ledger %s: %s", ledger, strerror(errno));
}

static void add_each(const char *option, uint32_t flags)
{
    const char *path;
    for (size_t nth = 0; (path = cli_nth_value(option, nth)) != NULL; nth++)
        check(gjc_receipt_add(receipt, path, NULL, flags, &cli_error));
}

static void begin(char *const *operands, size_t path_count, uint32_t flags)
{
    const char *note = cli_value("note");
    if (path_count == 0 && !note && !cli_value("shared") && !cli_value("directory"))
        cli_misuse("a PATH, --shared, --directory or --note is needed");
    if (cli_nth_value("model", path_count))
        cli_misuse("there are more models than paths");
    open_receipt(operands);
    check(gjc_receipt_begin(receipt, cli_timeout(DEFAULT_TIMEOUT_MS), &cli_error));
    if (note)
        check(gjc_receipt_set_note(receipt, note, strlen(note), &cli_error));
    for (size_t i = 0; i < path_count; i++)
        check(gjc_receipt_add(receipt, operands[2 + i], cli_nth_value("model", i), flags, &cli_error));
    add_each("shared", GJC_RECEIPT_SHARED);
    add_each("directory", flags | GJC_RECEIPT_DIRECTORY);
}

static void print_receipt(void)
{
    char *json = NULL;
    check(gjc_receipt_to_json(receipt, &json, &cli_error));
    cli_print_json(json);
}

static int commit(const char *name)
{
    check(gjc_receipt_commit(receipt, &cli_error));
    cli_mark_changed();
    if (cli_flag("json"))
        print_receipt();
    else
        cli_line("recorded %s", name);
    return CLI_DONE;
}

static int record(char *const *operands)
{
    size_t path_count = 0;
    while (operands[2 + path_count])
        path_count++;
    begin(operands, path_count, GJC_RECEIPT_ADOPT);
    return commit(operands[1]);
}

static int block(char *const *operands)
{
    const int64_t timeout_ms = cli_timeout(DEFAULT_TIMEOUT_MS);
    size_t length = 0;
    char *text = cli_read("-", BLOCK_MAX, &length);
    gjc_status status = gjc_receipt_open(operands[0], operands[1], &receipt, &cli_error);
    if (status == GJC_OK)
        status = gjc_receipt_begin(receipt, timeout_ms, &cli_error);
    if (status == GJC_OK)
        status = gjc_receipt_set_block(receipt, operands[2], text, length, cli_value("comment"),
                                       cli_flag("force") ? GJC_RECEIPT_FORCE : 0, timeout_ms, &cli_error);
    free(text);
    check(status);
    return commit(operands[1]);
}

static int install(char *const *operands)
{
    char *const *command = cli_after_dashes();
    if (!command || command < operands + 2 || !*command)
        cli_misuse("install takes LEDGER NAME PATH... -- CMD...");
    begin(operands, (size_t)(command - operands) - 2, 0);
    check(gjc_receipt_declare(receipt, &cli_error));
    const gjc_status shared = gjc_receipt_share_lock(receipt, &cli_error);
    check(cli_forgives(GJC_ERR_UNSUPPORTED, shared) ? GJC_OK : shared);
    /* Without us nobody would commit CMD's work. With --json, standard output is for our one value. */
    const struct cli_ending ending = cli_run(&(struct cli_run){
        .command = command, .output = cli_flag("json") ? STDERR_FILENO : 0, .dies_with_us = true});
    const int status = cli_run_status(&ending);
    if (status == 0)
        return commit(operands[1]);
    cli_note("%s failed, so the paths of %s stay on record as unfinished", command[0], operands[1]);
    /* A killed command's children may still be writing, so the lock is left to them. */
    if (ending.was_killed)
        exit(cli_finish_output(status));
    return status;
}

/* Prints the report, and fails unless each outcome is one of the two. */
static int judge(gjc_report *report, const char *good, const char *also_good)
{
    int status = CLI_DONE;
    for (size_t i = 0; i < gjc_report_count(report); i++) {
        const char *outcome = gjc_report_outcome(report, i);
        if (strcmp(outcome, good) != 0 && strcmp(outcome, also_good) != 0)
            status = CLI_FAILED;
    }
    cli_print_report(report);
    return status;
}

static int verify(char *const *operands)
{
    gjc_report *report = NULL;
    open_receipt(operands);
    check(gjc_receipt_verify(receipt, &report, &cli_error));
    return judge(report, "intact", "shared");
}

static int uninstall(char *const *operands)
{
    const uint32_t flags =
        (cli_flag("dry-run") ? GJC_RECEIPT_DRY_RUN : 0U) | (cli_flag("force") ? GJC_RECEIPT_FORCE : 0U);
    gjc_report *report = NULL;
    const int64_t timeout_ms = cli_timeout(DEFAULT_TIMEOUT_MS);
    need_ledger(operands[0]);
    open_receipt(operands);
    const gjc_status status = gjc_receipt_uninstall(receipt, flags, timeout_ms, &report, &cli_error);
    if (status == GJC_ERR_INCOMPLETE && cli_flag("json") && gjc_error_details(cli_error))
        puts(gjc_error_details(cli_error));
    check(status);
    if (!cli_flag("dry-run"))
        cli_mark_changed();
    if (gjc_report_count(report) == 0)
        cli_note("no path is on record for %s in %s", operands[1], operands[0]);
    else if (cli_flag("dry-run") && !cli_flag("json"))
        cli_note("this is a dry run, and changes nothing");
    cli_print_report(report);
    return CLI_DONE;
}

static int show(char *const *operands)
{
    open_receipt(operands);
    print_receipt();
    return CLI_DONE;
}

static int list(char *const *operands)
{
    gjc_report *report = NULL;
    need_ledger(operands[0]);
    check(gjc_receipt_list(operands[0], &report, &cli_error));
    cli_print_report(report);
    return CLI_DONE;
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"install", "LEDGER NAME PATH... -- CMD...", 3, CLI_MANY, "model shared directory note timeout",
         "declare the paths, run CMD to write them, and record the result if it succeeds", install},
        {"record", "LEDGER NAME PATH...", 2, CLI_MANY, "shared directory note timeout",
         "record files, symlinks and whole trees that are written already", record},
        {"block", "LEDGER NAME FILE", 3, 3, "comment force timeout",
         "make standard input this receipt's marked block in FILE; uninstall takes it out", block},
        {"verify", "LEDGER NAME", 2, 2, "", "compare the disk with the receipt, and fail if they differ",
         verify},
        {"uninstall", "LEDGER NAME", 2, 2, "dry-run force timeout",
         "remove what is still as installed, report the rest, and drop the receipt", uninstall},
        {"show", "LEDGER NAME", 2, 2, "", "print the receipt's state, note and paths, always as JSON", show},
        {"list", "LEDGER", 1, 1, "", "list the receipts in the directory LEDGER", list},
        {0},
    };
    static const struct cli_option options[] = {
        {"model", "SOURCE", "what the PATH in the same position will hold; proves it ours after a crash"},
        {"shared", "PATH", "a file that others write too, to report and never remove; may be repeated"},
        {"directory", "PATH", "a directory to remove only when it is empty; may be repeated"},
        {"note", "JSON", "a value to keep with the receipt, such as a version or consent"},
        {"dry-run", NULL, "report what would be removed, and change nothing"},
        {"force", NULL, "uninstall what has appeared after an interrupted install; replace an edited block"},
        {"comment", "TEXT", "how FILE starts a comment, and ends it: '#' by default, or such as '<!-- -->'"},
        {"timeout", "TIME", "how long to wait: 5000 by default, 0 to try once, -1 for ever"},
        {0},
    };
    static const struct cli_program program = {
        "gjc-receipt", "record what an installer writes, and remove only that", commands, options};
    const int status = cli_main(&program, argc, argv);
    gjc_receipt_free(receipt);
    return status;
}
