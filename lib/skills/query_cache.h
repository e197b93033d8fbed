/* The matches of queries that are being paged, kept so that each further page need not search again. */
#ifndef GJC_SKILLS_QUERY_CACHE_H
#define GJC_SKILLS_QUERY_CACHE_H

#include "skills/search.h"

/* One block, for gjc_os_free(). */
struct gjc_matches {
    size_t slot;
    size_t query_length;
    size_t count;
    uint32_t indices[]; /* room for every skill, and then the folded query */
};

/* Gives the matches of a query with terms, or NULL when memory runs out. They are the caller's alone until it
 * hands them back. No lock is needed: a thread that finds the slot empty searches again. */
gjc_matches *gjc_matches_take(const gjc_catalog *catalog, const gjc_query *query);
void gjc_matches_hand_back(const gjc_catalog *catalog, gjc_matches *matches);

#endif
