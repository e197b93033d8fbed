/* gjc-store: read, write, list, move and repair revisioned records. */
#include "cli.h"
#include "records.h"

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

static void open_existing(const char *directory)
{
    open_store(directory);
    cli_require_directory(directory);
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
        fputc('\n', cli_output());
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
        fprintf(cli_output(), "{\"rev\":%" PRId64 ",\"lineage\":%" PRId64 "}\n", gjc_record_revision(record),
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
        fprintf(cli_output(), "{\"%s\":%zu}\n", verb, count);
    else
        fprintf(cli_output(), "%s %zu record%s\n", verb, count, count == 1 ? "" : "s");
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

static int list(char *const *operands)
{
    const int64_t offset = at_least(0, "offset", 0);
    const int64_t limit = at_least(1, "limit", INT64_MAX);
    open_existing(operands[0]);
    gjc_store_listing *listing = NULL;
    cli_check(gjc_store_list_after(store, operands[1], cli_value("after"),
                                   cli_flag("salvage") ? GJC_STORE_SALVAGE : 0, &listing, &cli_error));
    print_listing(listing, offset, limit);
    gjc_store_listing_free(listing);
    return CLI_DONE;
}

static int print_as_json(gjc_value *value)
{
    char *json = NULL;
    cli_check(gjc_value_to_json(value, &json, &cli_error));
    gjc_value_free(value);
    return cli_print_json(json);
}

static int commit(char *const *operands)
{
    const int64_t timeout = cli_timeout(DEFAULT_TIMEOUT_MS);
    open_store(operands[0]);
    /* Each key takes up to four descriptors, and the usual soft limit is 1,024. */
    system_raise_file_limit();
    size_t size = 0;
    char *changes = cli_read("-", (size_t)16 * GJC_STORE_VALUE_MAX, &size);
    gjc_value *result = NULL;
    cli_check(gjc_store_commit(store, operands[1], changes, size, flags(), timeout, &result, &cli_error));
    free(changes);
    cli_mark_changed();
    if (cli_flag("json"))
        return print_as_json(result);
    const gjc_value *records = gjc_value_member(result, "records");
    for (size_t i = 0; i < gjc_value_count(records); i++) {
        const char *key = gjc_value_text(gjc_value_member(gjc_value_item(records, i), "key"));
        const int64_t revision = gjc_value_integer(gjc_value_member(gjc_value_item(records, i), "rev"), 0);
        revision ? cli_line("%s: rev %" PRId64, key, revision) : cli_line("%s: absent", key);
    }
    gjc_value_free(result);
    return CLI_DONE;
}

static int scopes(char *const *operands)
{
    open_existing(operands[0]);
    gjc_value *result = NULL;
    cli_check(gjc_store_scopes(store, &result, &cli_error));
    if (cli_flag("json"))
        return print_as_json(result);
    const gjc_value *names = gjc_value_member(result, "scopes");
    for (size_t i = 0; i < gjc_value_count(names); i++)
        cli_line("%s", gjc_value_text(gjc_value_item(names, i)));
    if (gjc_value_member(result, "unnamed"))
        cli_note("there are more, whose long names release 1.0.0 did not record");
    gjc_value_free(result);
    return CLI_DONE;
}

/* The watch also wakes for a write that is still under way, or that fails, so the records are compared. */
static int watch(char *const *operands)
{
    const int64_t timeout = cli_timeout(-1);
    const int64_t start = system_milliseconds();
    open_existing(operands[0]);
    gjc_watch *changes = NULL;
    cli_check(gjc_watch_new(&changes, &cli_error));
    cli_check(gjc_store_watch(store, operands[1], NULL, changes, 0, &cli_error));
    char *before = summarize_scope(store, operands[1]);
    for (bool is_same = true, is_late = false; is_same;) {
        const int64_t waited = system_milliseconds() - start;
        if (is_late)
            cli_exit(CLI_BLOCKED, GJC_ERR_TIMEOUT, "timed out: no record of '%s' has changed", operands[1]);
        is_late = timeout >= 0 && waited >= timeout;
        const gjc_status status = gjc_watch_next(changes,
                                                 timeout < 0 ? -1
                                                 : is_late   ? 0
                                                             : timeout - waited,
                                                 &(int64_t){0}, &cli_error);
        if (status != GJC_ERR_TIMEOUT)
            cli_check(status);
        gjc_error_free(cli_error);
        cli_error = NULL;
        char *now = summarize_scope(store, operands[1]);
        is_same = strcmp(before, now) == 0;
        free(now);
    }
    free(before);
    gjc_watch_free(changes);
    cli_mark_changed();
    fputs(cli_flag("json") ? "{\"changed\":true}\n" : "changed\n", cli_output());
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
        cli_line("nothing is damaged");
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
        {"list", "DIR SCOPE", 2, 2, "after offset limit salvage",
         "list a scope's records in the order of their keys", list},
        {"commit", "DIR SCOPE", 2, 2, CHANGING,
         "make all of the changes in the JSON list on standard input, or none", commit},
        {"scopes", "DIR", 1, 1, "", "list the scopes that have records", scopes},
        {"watch", "DIR SCOPE", 2, 2, "timeout", "wait until a record of the scope changes", watch},
        {"move", "DIR FROM TO", 3, 3, CHANGING, "move all records of one scope to another", move},
        {"repair", "DIR SCOPE [KEY]", 2, 3, CHANGING,
         "set damaged records aside, so that their keys work again", repair},
        {0},
    };
    static const struct cli_option options[] = {
        {"expect", "REV", "refuse unless the record is at this revision; 0 means absent"},
        {"all", NULL, "erase every record of the scope"},
        {"timeout", "TIME",
         "how long to wait: 0 to try once, -1 for ever; by default 5s, but for ever in watch"},
        {"grow-only", "FIELD",
         "refuse a change that takes items from this list, such as tools.deny; may be repeated"},
        {"shrink-only", "FIELD", "refuse a change that adds to this list or removes it; may be repeated"},
        {"operator", NULL, "allow a change that loosens those lists"},
        {"raw", NULL, "print only the value, byte for byte"},
        {"after", "KEY", "list only the keys after this one"},
        {"salvage", NULL, "list the sound records, and name the damaged ones"},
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
