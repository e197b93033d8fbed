/* A page is a window on a catalog, which it keeps alive. */
#include "base/error.h"
#include "base/paging.h"
#include "base/report.h"
#include "skills/query_cache.h"

#include <inttypes.h>
#include <stdio.h>

#define USUAL_LIMIT 20
#define MOST_LIMIT 50
#define DIAGNOSTICS_SHOWN 10

struct gjc_page {
    gjc_catalog *catalog;
    gjc_window window;
    size_t matching;
    const gjc_skill *const *skills; /* in the catalog, or `matches` */
    char *notice;
    size_t diagnostic_count;
    char unshown[48];
    char position[176];
    const gjc_skill *matches[MOST_LIMIT];
};

GJC_DEFINE_AUTO(gjc_page);

static void set_window(gjc_page *page, size_t matching, int64_t offset, int64_t limit)
{
    page->window = gjc_window_of(matching, offset, limit, USUAL_LIMIT, MOST_LIMIT);
    page->matching = matching;
}

/* Most queries end with their first page, so that one keeps nothing. */
static void find_first_matches(gjc_page *page, const gjc_query *query, int64_t limit)
{
    size_t matching = 0;
    for (size_t i = 0; i < page->catalog->count; i++)
        if (gjc_query_matches(query, i) && matching++ < MOST_LIMIT)
            page->matches[matching - 1] = page->catalog->skills[i];
    set_window(page, matching, 0, limit);
}

/* Gives false when memory runs out. */
static bool find_matches(gjc_page *page, const gjc_query *query, int64_t offset, int64_t limit)
{
    const gjc_catalog *catalog = page->catalog;
    if (query->count == 0) {
        set_window(page, catalog->count, offset, limit);
        page->skills = catalog->skills + page->window.first;
        return true;
    }
    page->skills = page->matches;
    if (offset <= 0) {
        find_first_matches(page, query, limit);
        return true;
    }
    gjc_matches *matches = gjc_matches_take(catalog, query);
    if (!matches)
        return false;
    set_window(page, matches->count, offset, limit);
    for (size_t i = 0; i < page->window.count; i++)
        page->matches[i] = catalog->skills[matches->indices[page->window.first + i]];
    gjc_matches_hand_back(catalog, matches);
    return true;
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void describe_position(gjc_page *page)
{
    const gjc_window *window = &page->window;
    const size_t last = window->first + window->count;
    page->position[0] = '\0';
    if (window->next_offset >= 0)
        snprintf(page->position, sizeof page->position,
                 "showing %zu-%zu of %zu skills; go on with --offset %zu, or refine the query",
                 window->first + 1, last, page->matching, last);
    else if (window->offset > 0 && window->count > 0)
        snprintf(page->position, sizeof page->position, "showing %zu-%zu of %zu skills", window->first + 1,
                 last, page->matching);
    else if (window->offset > 0 && page->matching > 0)
        snprintf(page->position, sizeof page->position,
                 "offset %" PRId64 " is past the end of %zu matching skill%s; go back with --offset 0",
                 window->offset, page->matching, plural(page->matching));
}

static char *explain_emptiness(const gjc_catalog *catalog)
{
    gjc_buffer notice = {0};
    const size_t read = gjc_report_count_of(catalog->roots, GJC_ROOT_SCANNED);
    if (catalog->count > 0)
        gjc_buffer_format(&notice, "the query ran against %zu skill%s and matched none", catalog->count,
                          plural(catalog->count));
    else if (read > 0)
        gjc_buffer_format(&notice, "no skill was loaded from the %zu director%s that could be read", read,
                          read == 1 ? "y" : "ies");
    else
        gjc_buffer_add_text(&notice, "no directory of skills was read");
    size_t closed = gjc_report_count_of(catalog->diagnostics, GJC_CODE_LEVEL_CLOSED);
    for (size_t i = 0; closed > 0; i++) {
        if (gjc_report_outcome(catalog->diagnostics, i) == gjc_skill_code_names[GJC_CODE_LEVEL_CLOSED]) {
            gjc_buffer_format(&notice, "; %s", gjc_report_reason(catalog->diagnostics, i));
            closed--;
        }
    }
    return gjc_buffer_take(&notice);
}

gjc_status gjc_catalog_page(const gjc_catalog *catalog, const char *query, int64_t offset, int64_t limit,
                            gjc_page **page, gjc_error **error)
{
    GJC_REQUIRE(catalog && page, error);
    GJC_AUTO_QUERY prepared = {0};
    GJC_TRY(gjc_query_prepare(&prepared, catalog, query, error));
    GJC_AUTO(gjc_page) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->catalog = gjc_catalog_share(catalog);
    if (!find_matches(made, &prepared, offset, limit))
        return gjc_fail_memory(error);
    describe_position(made);

    const size_t diagnostics = gjc_report_count(catalog->diagnostics);
    made->diagnostic_count = diagnostics < DIAGNOSTICS_SHOWN ? diagnostics : DIAGNOSTICS_SHOWN;
    if (diagnostics > DIAGNOSTICS_SHOWN)
        snprintf(made->unshown, sizeof made->unshown, "%zu more diagnostic%s not shown",
                 diagnostics - DIAGNOSTICS_SHOWN, plural(diagnostics - DIAGNOSTICS_SHOWN));
    if (made->matching == 0 && !(made->notice = explain_emptiness(catalog)))
        return gjc_fail_memory(error);
    *page = GJC_TAKE(made);
    return GJC_OK;
}

size_t gjc_page_count(const gjc_page *page)
{
    return page ? page->window.count : 0;
}

const gjc_skill *gjc_page_skill(const gjc_page *page, size_t index)
{
    return index < gjc_page_count(page) ? page->skills[index] : NULL;
}

int64_t gjc_page_matching(const gjc_page *page)
{
    return page ? (int64_t)page->matching : 0;
}

int64_t gjc_page_next_offset(const gjc_page *page)
{
    return page ? page->window.next_offset : -1;
}

size_t gjc_page_message_count(const gjc_page *page)
{
    return page ? page->diagnostic_count + (page->unshown[0] != '\0') + (page->position[0] != '\0') : 0;
}

const char *gjc_page_message(const gjc_page *page, size_t index)
{
    if (index >= gjc_page_message_count(page))
        return NULL;
    if (index < page->diagnostic_count)
        return gjc_report_reason(page->catalog->diagnostics, index);
    return index == page->diagnostic_count && page->unshown[0] ? page->unshown : page->position;
}

const char *gjc_page_notice(const gjc_page *page)
{
    return page ? page->notice : NULL;
}

gjc_status gjc_page_to_json(const gjc_page *page, char **json, gjc_error **error)
{
    GJC_REQUIRE(page && json, error);
    gjc_json_writer writer = {.indented = true};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_begin_array(&writer, "candidates");
    for (size_t i = 0; i < page->window.count; i++) {
        gjc_json_begin_object(&writer, NULL);
        gjc_skill_write(page->skills[i], &writer);
        gjc_json_end_object(&writer);
    }
    gjc_json_end_array(&writer);
    gjc_json_integer(&writer, "scanned", (int64_t)page->catalog->count);
    gjc_json_integer(&writer, "matching", (int64_t)page->matching);
    gjc_json_integer(&writer, "offset", page->window.offset);
    if (page->window.next_offset >= 0)
        gjc_json_integer(&writer, "nextOffset", page->window.next_offset);
    gjc_json_begin_array(&writer, "diagnostics");
    for (size_t i = 0; i < gjc_page_message_count(page); i++)
        gjc_json_text(&writer, NULL, gjc_page_message(page, i));
    gjc_json_end_array(&writer);
    if (page->notice)
        gjc_json_text(&writer, "notice", page->notice);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_page_free(gjc_page *page)
{
    if (!page)
        return;
    gjc_catalog_free(page->catalog);
    gjc_os_free(page->notice);
    gjc_os_free(page);
}
