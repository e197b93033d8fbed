/* Matching a query against a catalog. */
#ifndef GJC_SKILLS_SEARCH_H
#define GJC_SKILLS_SEARCH_H

#include "skills/catalog.h"

#define GJC_QUERY_MAX 4096

/* All zeros is a query with no terms. */
typedef struct gjc_query {
    gjc_buffer folded;
    struct gjc_term *terms;
    size_t count;
    size_t capacity;
    const gjc_search_text *text;
} gjc_query;

#define GJC_AUTO_QUERY __attribute__((cleanup(gjc_query_clear))) gjc_query
void gjc_query_clear(gjc_query *query);

/* If there are terms, the catalog's text is folded, unless an earlier query did that. */
gjc_status gjc_query_prepare(gjc_query *query, const gjc_catalog *catalog, const char *text,
                             gjc_error **error);

/* For a query with terms. */
bool gjc_query_matches(const gjc_query *query, size_t index);

void gjc_search_text_free(gjc_search_text *text);

#endif
