#include "skills/catalog.h"

#include "skills/search.h"

size_t gjc_catalog_count(const gjc_catalog *catalog)
{
    return catalog ? catalog->count : 0;
}

const gjc_skill *gjc_catalog_skill(const gjc_catalog *catalog, size_t index)
{
    return index < gjc_catalog_count(catalog) ? catalog->skills[index] : NULL;
}

const gjc_report *gjc_catalog_diagnostics(const gjc_catalog *catalog)
{
    return catalog ? catalog->diagnostics : NULL;
}

const gjc_report *gjc_catalog_roots(const gjc_catalog *catalog)
{
    return catalog ? catalog->roots : NULL;
}

gjc_catalog *gjc_catalog_share(const gjc_catalog *catalog)
{
    atomic_fetch_add(&catalog->self->references, 1);
    return catalog->self;
}

void gjc_catalog_free(gjc_catalog *catalog)
{
    if (!catalog || atomic_fetch_sub(&catalog->references, 1) > 1)
        return;
    for (size_t i = 0; i < catalog->placement_count; i++)
        gjc_scanned_directory_free(catalog->placements[i].scanned);
    gjc_os_free(catalog->placements);
    gjc_catalog_options_free(catalog->options);
    gjc_buffer_clear(&catalog->signature);
    gjc_arena_clear(&catalog->copies);
    gjc_os_free(catalog->skills);
    gjc_map_clear(&catalog->identities);
    gjc_map_clear(&catalog->given_identities);
    gjc_report_free(catalog->diagnostics);
    gjc_os_free(catalog->subjects);
    gjc_report_free(catalog->roots);
    gjc_search_text_free(atomic_load(&catalog->search_text));
    for (size_t i = 0; i < GJC_PAGED_QUERIES; i++)
        gjc_os_free(atomic_load(&catalog->paged[i].matches));
    gjc_os_free(catalog);
}
