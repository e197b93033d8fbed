#include "skills/matches.h"

#include "os/fnv.h"

static size_t slot_of(const gjc_query *query)
{
    return (size_t)(gjc_fnv(GJC_FNV_START, query->folded.data, query->folded.length) >> 32) %
           GJC_PAGED_QUERIES;
}

gjc_matches *gjc_matches_take(const gjc_catalog *catalog, const gjc_query *query)
{
    const gjc_buffer *folded = &query->folded;
    gjc_matches *matches = atomic_exchange(&catalog->self->paged[slot_of(query)], NULL);
    if (matches && matches->query_length == folded->length &&
        memcmp(matches->indices + catalog->count, folded->data, folded->length) == 0)
        return matches;
    gjc_os_free(matches);

    matches =
        gjc_os_realloc(NULL, sizeof *matches + catalog->count * sizeof matches->indices[0] + folded->length);
    if (!matches)
        return NULL;
    *matches = (gjc_matches){.query_length = folded->length};
    memcpy(matches->indices + catalog->count, folded->data, folded->length);
    for (size_t i = 0; i < catalog->count; i++)
        if (gjc_query_matches(query, i))
            matches->indices[matches->count++] = (uint32_t)i;
    return matches;
}

void gjc_matches_hand_back(const gjc_catalog *catalog, const gjc_query *query, gjc_matches *matches)
{
    gjc_os_free(atomic_exchange(&catalog->self->paged[slot_of(query)], matches));
}
