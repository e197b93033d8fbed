/* gjc-store: read, write, list, move and repair revisioned records. */
#include "cli.h"

#include <gjc/file.h>
#include <gjc/store.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT_MS 5000
#define CHANGING "timeout grow-only shrink-only operator"

static gjc_store *store;

static int64_t at_least(int64_t least, const char *option, int64_t otherwise)
{
    const int64_t value = cli_integer(option, otherwise);
    if (cli_flag(option) && value < least)
        cli_misuse("--%s must be %" PRId64 " or more", option, least);
    return value;
}

static uint32_t flags(void)
{
    return cli_flag("operator") ? GJC_STORE_OPERATOR : 0;
}

static void open_store(const char *directory)
{
    cli_check(gjc_store_open(directory, &store, &cli_error));
    for (size_t i = 0; cli_nth_value("grow-only", i); i++)
        cli_check(gjc_store_restrict(store, cli_nth_value("grow-only", i), GJC_STORE_GROW_ONLY, &cli_error));
    for (size_t i = 0; cli_nth_value("shrink-only", i); i++)
        cli_check(
            gjc_store_restrict(store, cli_nth_value("shrink-only", i), GJC_STORE_SHRINK_ONLY, &cli_error));
}

/* To the library a missing directory is a new store. Here it is more likely a typing mistake. */
static void open_existing(const char *directory)
{
    open_store(directory);
    gjc_root *root = NULL;
    cli_check(gjc_root_open(directory, &root, &cli_error));
    gjc_root_free(root);
}

static void print_counts(const gjc_record *record)
{
    cli_line("%s: rev %" PRId64 ", lineage %" PRId64, gjc_record_key(record), gjc_record_revision(record),
             gjc_record_lineage(record));
}

/* Line breaks and tabs in JSON text are layout, so they are not escaped. */
static void print_value(const char *value)
{
    for (size_t length; *value; value += length) {
        if ((length = strcspn(value, "\t\r\n")) > 0)
            cli_text("%.*s", (int)length, value);
        if (value[length] && value[length++] != '\r')
            putchar(value[length - 1]);
    }
    if (value[-1] != '\n')
        putchar('\n');
}

static void print_record(const gjc_record *record)
{
    char *json = NULL;
    cli_check(gjc_record_to_json(record, &json, &cli_error));
    fputs(json, stdout);
    gjc_string_free(json);
}

static int get(char *const *operands)
{
    open_existing(operands[0]);
    gjc_record *record = NULL;
    cli_check(gjc_store_get(store, operands[1], operands[2], &record, &cli_error));
    if (cli_flag("raw")) {
        fputs(gjc_record_value(record), stdout);
    } else if (cli_flag("json")) {
        print_record(record);
        putchar('\n');
    } else {
        print_counts(record);
        print_value(gjc_record_value(record));
    }
    gjc_record_free(record);
    return CLI_DONE;
}

static int put(char *const *operands)
{
    const int64_t expected = at_least(0, "expect", GJC_STORE_ANY);
    const int64_t timeout = cli_timeout(DEFAULT_TIMEOUT_MS);
    open_store(operands[0]);
    size_t size = 0;
    char *value = cli_read("-", GJC_STORE_VALUE_MAX, &size);
    gjc_record *record = NULL;
    cli_check(gjc_store_put(store, operands[1], operands[2], value, size, expected, flags(), timeout, &record,
                            &cli_error));
    cli_mark_changed();
    if (cli_flag("json"))
        printf("{\"rev\":%" PRId64 ",\"lineage\":%" PRId64 "}\n", gjc_record_revision(record),
               gjc_record_lineage(record));
    else
        print_counts(record);
    gjc_record_free(record);
    free(value);
    return CLI_DONE;
}

static int print_count(const char *verb, size_t count)
{
    cli_mark_changed();
    if (cli_flag("json"))
        printf("{\"%s\":%zu}\n", verb, count);
    else
        printf("%s %zu record%s\n", verb, count, count == 1 ? "" : "s");
    return CLI_DONE;
}

static int erase(char *const *operands)
{
    const int64_t expected = at_least(0, "expect", GJC_STORE_ANY);
    const int64_t timeout = cli_timeout(DEFAULT_TIMEOUT_MS);
    if (cli_flag("all") == (operands[2] != NULL))
        cli_misuse("give either a KEY, or --all to erase the whole scope");
    if (!operands[2] && cli_flag("expect"))
        cli_misuse("--expect needs a KEY");
    open_existing(operands[0]);
    size_t count = 0;
    cli_check(operands[2] ? gjc_store_erase(store, operands[1], operands[2], expected, flags(), timeout,
                                            &count, &cli_error)
                          : gjc_store_erase_scope(store, operands[1], flags(), timeout, &count, &cli_error));
    return print_count("erased", count);
}

static int move(char *const *operands)
{
    if (!operands[2][0])
        cli_misuse("the name of the scope to move to is empty");
    const int64_t timeout = cli_timeout(DEFAULT_TIMEOUT_MS);
    open_existing(operands[0]);
    size_t count = 0;
    cli_check(gjc_store_move_scope(store, operands[1], operands[2], flags(), timeout, &count, &cli_error));
    return print_count("moved", count);
}

/* Reads page after page, up to `limit` keys, and gives the offset that follows. */
static int64_t visit(const gjc_store_listing *listing, int64_t offset, int64_t limit, bool prints)
{
    bool is_first = true;
    for (int64_t left = limit; offset >= 0 && left > 0;) {
        gjc_store_page *page = NULL;
        cli_check(gjc_store_listing_page(listing, offset, left, &page, &cli_error));
        for (size_t i = 0; prints && i < gjc_store_page_count(page); i++, is_first = false) {
            if (cli_flag("json") && !is_first)
                putchar(',');
            (cli_flag("json") ? print_record : print_counts)(gjc_store_page_record(page, i));
        }
        if (gjc_store_page_next_offset(page) >= 0)
            left -= gjc_store_page_next_offset(page) - offset;
        offset = gjc_store_page_next_offset(page);
        gjc_store_page_free(page);
    }
    return offset;
}

static int list(char *const *operands)
{
    const int64_t offset = at_least(0, "offset", 0);
    const int64_t limit = at_least(1, "limit", INT64_MAX);
    open_existing(operands[0]);
    gjc_store_listing *listing = NULL;
    cli_check(gjc_store_list(store, operands[1], &listing, &cli_error));
    if (cli_flag("json")) {
        /* A damaged record must not leave half of a JSON text behind. */
        visit(listing, offset, limit, false);
        fputs("{\"records\":[", stdout);
    }
    const int64_t next = visit(listing, offset, limit, true);
    if (cli_flag("json") && next < 0)
        printf("],\"total\":%zu}\n", gjc_store_listing_count(listing));
    else if (cli_flag("json"))
        printf("],\"total\":%zu,\"nextOffset\":%" PRId64 "}\n", gjc_store_listing_count(listing), next);
    else if (next >= 0)
        cli_note("there are more, from --offset %" PRId64, next);
    gjc_store_listing_free(listing);
    return CLI_DONE;
}

static int repair(char *const *operands)
{
    const int64_t timeout = cli_timeout(DEFAULT_TIMEOUT_MS);
    open_existing(operands[0]);
    gjc_report *report = NULL;
    cli_check(gjc_store_repair(store, operands[1], operands[2], flags(), timeout, &report, &cli_error));
    cli_mark_changed();
    if (gjc_report_count(report) == 0 && !cli_flag("json"))
        puts("nothing is damaged");
    cli_print_report(report);
    return CLI_DONE;
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"get", "DIR SCOPE KEY", 3, 3, "raw", "print a record's revision, lineage and value", get},
        {"put", "DIR SCOPE KEY", 3, 3, "expect " CHANGING, "write the JSON on standard input as a record",
         put},
        {"erase", "DIR SCOPE KEY|--all", 2, 3, "all expect " CHANGING, "erase a record, or all of a scope's",
         erase},
        {"list", "DIR SCOPE", 2, 2, "offset limit", "list a scope's records in the order of their keys",
         list},
        {"move", "DIR FROM TO", 3, 3, CHANGING, "move all records of one scope to another", move},
        {"repair", "DIR SCOPE [KEY]", 2, 3, CHANGING, "set damaged records aside and rebuild damaged marks",
         repair},
        {0},
    };
    static const struct cli_option options[] = {
        {"expect", "REV", "refuse unless the record is at this revision; 0 means absent"},
        {"all", NULL, "erase every record of the scope"},
        {"timeout", "MS", "how long to wait for other writers: 5000 by default, 0 to try once, -1 for ever"},
        {"grow-only", "FIELD",
         "refuse a change that takes items from this list, such as tools.deny; may be repeated"},
        {"shrink-only", "FIELD", "refuse a change that adds to this list or removes it; may be repeated"},
        {"operator", NULL, "allow a change that loosens those lists"},
        {"raw", NULL, "print only the value, byte for byte"},
        {"offset", "N", "skip this many keys"},
        {"limit", "N", "list at most this many; all by default"},
        {0},
    };
    static const struct cli_program program = {"gjc-store", "JSON records with revisions that never repeat",
                                               commands, options};
    const int status = cli_main(&program, argc, argv);
    gjc_store_free(store);
    return status;
}
