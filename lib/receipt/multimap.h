/* Maps that own their keys and strings. For both kinds, all zeros is empty. */
#ifndef GJC_RECEIPT_MULTIMAP_H
#define GJC_RECEIPT_MULTIMAP_H

#include "base/map.h"

/* As gjc_map_put(), for a map that copies all its keys. */
static inline gjc_map_entry *gjc_map_put_copy(gjc_map *map, const void *key)
{
    map->copies_keys = true;
    return gjc_map_put(map, key);
}

typedef struct gjc_text_list {
    struct gjc_text_list *next;
    const char *text;
} gjc_text_list;

/* From a key, as `lists` defines it, to a list of strings, the newest first. */
typedef struct gjc_multimap {
    gjc_map lists;
    gjc_map texts; /* one copy of each */
} gjc_multimap;

gjc_status gjc_multimap_add(gjc_multimap *map, const void *key, const char *text, gjc_error **error);

/* NULL if the key is absent. The list stays valid until its key is removed. */
const gjc_text_list *gjc_multimap_find(const gjc_multimap *map, const void *key);

void gjc_multimap_remove(gjc_multimap *map, const void *key);
void gjc_multimap_clear(gjc_multimap *map);

#endif
