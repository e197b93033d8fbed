#include "skills/search.h"

#include "base/error.h"
#include "base/text.h"
#include "skills/fold.h"

struct gjc_term {
    const char *text; /* with a NUL after it */
    size_t length;
};

/* Each skill's fields, folded, with a line break between, which no term holds, and a NUL at the end. */
struct gjc_search_text {
    gjc_buffer folded;
    struct {
        size_t start;
        size_t name_length;
    } skills[];
};

GJC_DEFINE_AUTO(gjc_search_text);

void gjc_search_text_free(gjc_search_text *text)
{
    if (text)
        gjc_buffer_clear(&text->folded);
    gjc_os_free(text);
}

static void add_field(gjc_buffer *folded, const char *text)
{
    gjc_fold_for_search(folded, text, strlen(text));
    gjc_buffer_add_char(folded, '\n');
}

static gjc_search_text *fold_catalog(const gjc_catalog *catalog)
{
    GJC_AUTO(gjc_search_text) text = gjc_os_alloc(sizeof *text + catalog->count * sizeof text->skills[0]);
    if (!text)
        return NULL;
    gjc_buffer *folded = &text->folded;
    /* Room for all of it at once, so that doubling leaves none unused. */
    size_t expected = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        const gjc_skill *skill = catalog->skills[i];
        expected += skill->text - skill->name + sizeof "bundled";
    }
    (void)gjc_buffer_reserve(folded, expected);
    for (size_t i = 0; i < catalog->count; i++) {
        const gjc_skill *skill = catalog->skills[i];
        text->skills[i].start = folded->length;
        add_field(folded, gjc_skill_name(skill));
        text->skills[i].name_length = folded->length - 1 - text->skills[i].start;
        add_field(folded, gjc_skill_description(skill));
        for (size_t condition = 0; condition < skill->condition_count; condition++)
            add_field(folded, gjc_skill_condition(skill, condition));
        gjc_buffer_add(folded, gjc_skill_source(skill), strlen(gjc_skill_source(skill)) + 1);
    }
    return folded->failed ? NULL : GJC_TAKE(text);
}

/* Threads that come at once each fold it, and all use the one that was finished first. */
static const gjc_search_text *text_of(const gjc_catalog *catalog)
{
    gjc_search_text *text = atomic_load(&catalog->self->search_text);
    if (text)
        return text;
    GJC_AUTO(gjc_search_text) made = fold_catalog(catalog);
    return made && atomic_compare_exchange_strong(&catalog->self->search_text, &text, made) ? GJC_TAKE(made)
                                                                                            : text;
}

static bool split(gjc_query *query)
{
    char *start = query->folded.data;
    const char *end = start + query->folded.length;
    for (const char *at = start; at < end;) {
        const size_t length = (size_t)(at - start);
        const bool is_space = gjc_code_point_is_space(gjc_fold_next(&at, end));
        if (is_space && length > 0) {
            if (!GJC_GROW(query->terms, query->capacity, query->count + 1))
                return false;
            start[length] = '\0';
            query->terms[query->count++] = (struct gjc_term){start, length};
        }
        if (is_space)
            start += at - start;
    }
    return true;
}

gjc_status gjc_query_prepare(gjc_query *query, const gjc_catalog *catalog, const char *text,
                             gjc_error **error)
{
    const size_t length = text ? strnlen(text, GJC_QUERY_MAX + 1) : 0;
    if (length == 0)
        return GJC_OK;
    if (length > GJC_QUERY_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the query is longer than the limit of %d bytes",
                        GJC_QUERY_MAX);
    if (!gjc_utf8_is_valid(text, length))
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the query is not valid UTF-8");
    add_field(&query->folded, text);
    if (query->folded.failed || !split(query) || (query->count > 0 && !(query->text = text_of(catalog))))
        return gjc_fail_memory(error);
    return GJC_OK;
}

bool gjc_query_matches(const gjc_query *query, size_t index)
{
    const char *fields = query->text->folded.data + query->text->skills[index].start;
    const struct gjc_term *end = query->terms + query->count;
    for (const struct gjc_term *term = query->terms; term < end; term++)
        if (term->length == query->text->skills[index].name_length &&
            memcmp(fields, term->text, term->length) == 0)
            return true;
    for (const struct gjc_term *term = query->terms; term < end; term++)
        if (!strstr(fields, term->text))
            return false;
    return true;
}

void gjc_query_clear(gjc_query *query)
{
    gjc_buffer_clear(&query->folded);
    gjc_os_free(query->terms);
}
