#include "skills/query_cache.h"

#include "os/fnv.h"

/* The slot that was last given to this query, or else the one that was given out longest ago. */
static size_t slot_of(gjc_catalog *catalog, const gjc_buffer *folded)
{
    const unsigned hint = (unsigned)(gjc_fnv(GJC_FNV_START, folded->data, folded->length) >> 32);
    for (size_t slot = 0; slot < GJC_PAGED_QUERIES; slot++)
        if (atomic_load(&catalog->paged[slot].hint) == hint)
            return slot;
    const size_t slot = atomic_fetch_add(&catalog->slots_given, 1) % GJC_PAGED_QUERIES;
    atomic_store(&catalog->paged[slot].hint, hint);
    return slot;
}

gjc_matches *gjc_matches_take(const gjc_catalog *catalog, const gjc_query *query)
{
    const gjc_buffer *folded = &query->folded;
    const size_t slot = slot_of(catalog->self, folded);
    gjc_matches *matches = atomic_exchange(&catalog->self->paged[slot].matches, NULL);
    if (matches && matches->query_length == folded->length &&
        memcmp(matches->indices + catalog->count, folded->data, folded->length) == 0)
        return matches;
    gjc_os_free(matches);

    matches =
        gjc_os_realloc(NULL, sizeof *matches + catalog->count * sizeof matches->indices[0] + folded->length);
    if (!matches)
        return NULL;
    *matches = (gjc_matches){.slot = slot, .query_length = folded->length};
    memcpy(matches->indices + catalog->count, folded->data, folded->length);
    for (size_t i = 0; i < catalog->count; i++)
        if (gjc_query_matches(query, i))
            matches->indices[matches->count++] = (uint32_t)i;
    return matches;
}

void gjc_matches_hand_back(const gjc_catalog *catalog, gjc_matches *matches)
{
    gjc_os_free(atomic_exchange(&catalog->self->paged[matches->slot].matches, matches));
}
