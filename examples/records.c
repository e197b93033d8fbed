#include "records.h"

#include "cli.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void print_counts(const gjc_record *record)
{
    cli_line("%s: rev %" PRId64 ", lineage %" PRId64, gjc_record_key(record), gjc_record_revision(record),
             gjc_record_lineage(record));
}

/* Line breaks and tabs in JSON text are layout, so they are not escaped. */
void print_value(const char *value)
{
    for (size_t length; *value; value += length) {
        if ((length = strcspn(value, "\t\r\n")) > 0)
            cli_text("%.*s", (int)length, value);
        if (value[length] && value[length++] != '\r')
            fputc(value[length - 1], cli_output());
    }
    if (value[-1] != '\n')
        fputc('\n', cli_output());
}

void print_record(const gjc_record *record)
{
    char *json = NULL;
    cli_check(gjc_record_to_json(record, &json, &cli_error));
    fputs(json, cli_output());
    gjc_string_free(json);
}

typedef void page_visitor(const gjc_store_page *page, void *context);

/* Reads page after page, up to `limit` keys, and gives the offset that follows. */
static int64_t visit(const gjc_store_listing *listing, int64_t offset, int64_t limit, page_visitor *visitor,
                     void *context)
{
    for (int64_t left = limit; offset >= 0 && left > 0;) {
        gjc_store_page *page = NULL;
        cli_check(gjc_store_listing_page(listing, offset, left, &page, &cli_error));
        if (visitor)
            visitor(page, context);
        if (gjc_store_page_next_offset(page) >= 0)
            left -= gjc_store_page_next_offset(page) - offset;
        offset = gjc_store_page_next_offset(page);
        gjc_store_page_free(page);
    }
    return offset;
}

static void note_damaged(const gjc_value *damaged)
{
    for (size_t i = 0; i < gjc_value_count(damaged); i++)
        cli_note("%s", gjc_value_text(gjc_value_member(gjc_value_item(damaged, i), "message")));
}

int note_damaged_in(char *json)
{
    /* Payloads may be nested too deep to parse here. The member comes last, and a quote in a string is
     * escaped. */
    const char *member = NULL;
    for (const char *found = json; cli_flag("salvage") && (found = strstr(found + 1, "\"damaged\":["));)
        member = strchr(found, '[');
    gjc_value *damaged = NULL;
    if (member)
        cli_check(gjc_value_parse(member, strlen(member) - 1, &damaged, &cli_error));
    note_damaged(damaged);
    gjc_value_free(damaged);
    gjc_string_free(json);
    return CLI_DONE;
}

static FILE *open_text(struct system_text *text)
{
    if (!system_open_text(text))
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
    return text->stream;
}

static void close_text(struct system_text *text)
{
    if (!system_close_text(text))
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
}

/* Writes each with a comma before it. */
static void write_damaged(const gjc_store_page *page, FILE *stream)
{
    for (size_t i = 0; i < gjc_value_count(gjc_store_page_damaged(page)); i++) {
        char *json = NULL;
        cli_check(gjc_value_to_json(gjc_value_item(gjc_store_page_damaged(page), i), &json, &cli_error));
        fprintf(stream, ",%s", json);
        gjc_string_free(json);
    }
}

static void print_lines(const gjc_store_page *page, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < gjc_store_page_count(page); i++)
        print_counts(gjc_store_page_record(page, i));
    note_damaged(gjc_store_page_damaged(page));
}

struct items {
    size_t count;
    FILE *damaged;
};

static void print_items(const gjc_store_page *page, void *context)
{
    struct items *items = context;
    for (size_t i = 0; i < gjc_store_page_count(page); i++) {
        fputs(items->count++ > 0 ? "," : "", cli_output());
        print_record(gjc_store_page_record(page, i));
    }
    write_damaged(page, items->damaged);
}

void print_listing(const gjc_store_listing *listing, int64_t offset, int64_t limit)
{
    if (!cli_flag("json")) {
        const int64_t next = visit(listing, offset, limit, print_lines, NULL);
        if (next >= 0)
            cli_note("there are more, from --offset %" PRId64, next);
        return;
    }
    /* A damaged record must not leave half of a JSON text behind. */
    visit(listing, offset, limit, NULL, NULL);
    struct system_text damaged;
    struct items items = {0, open_text(&damaged)};
    fputs("{\"records\":[", cli_output());
    const int64_t next = visit(listing, offset, limit, print_items, &items);
    close_text(&damaged);
    if (cli_flag("salvage"))
        fprintf(cli_output(), "],\"damaged\":[%s", damaged.text + (damaged.length > 0));
    free(damaged.text);
    fprintf(cli_output(), "],\"total\":%zu", gjc_store_listing_count(listing));
    if (next >= 0)
        fprintf(cli_output(), ",\"nextOffset\":%" PRId64, next);
    fputs("}\n", cli_output());
}

static void write_revisions(const gjc_store_page *page, void *stream)
{
    for (size_t i = 0; i < gjc_store_page_count(page); i++) {
        const gjc_record *record = gjc_store_page_record(page, i);
        fprintf(stream, "%" PRId64 " %zu %s", gjc_record_revision(record), strlen(gjc_record_key(record)),
                gjc_record_key(record));
    }
    write_damaged(page, stream);
}

char *summarize_scope(const gjc_store *store, const char *scope)
{
    gjc_store_listing *listing = NULL;
    cli_check(gjc_store_list_after(store, scope, NULL, GJC_STORE_SALVAGE, &listing, &cli_error));
    struct system_text summary;
    visit(listing, 0, INT64_MAX, write_revisions, open_text(&summary));
    close_text(&summary);
    gjc_store_listing_free(listing);
    return summary.text;
}
