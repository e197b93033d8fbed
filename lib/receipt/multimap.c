#include "receipt/multimap.h"

#include "base/error.h"

gjc_status gjc_multimap_add(gjc_multimap *map, const void *key, const char *text, gjc_error **error)
{
    GJC_AUTO_FREE gjc_text_list *first = gjc_os_alloc(sizeof *first);
    const gjc_map_entry *copy = first ? gjc_map_put_copy(&map->texts, text) : NULL;
    gjc_map_entry *entry = copy ? gjc_map_put_copy(&map->lists, key) : NULL;
    if (!entry)
        return gjc_fail_memory(error);
    *first = (gjc_text_list){entry->pointer, copy->key};
    entry->pointer = GJC_TAKE(first);
    return GJC_OK;
}

const gjc_text_list *gjc_multimap_find(const gjc_multimap *map, const void *key)
{
    const gjc_map_entry *entry = gjc_map_find(&map->lists, key);
    return entry ? entry->pointer : NULL;
}

static void free_list(const gjc_map_entry *entry)
{
    for (gjc_text_list *list = entry ? entry->pointer : NULL, *next; list; list = next) {
        next = list->next;
        gjc_os_free(list);
    }
}

void gjc_multimap_remove(gjc_multimap *map, const void *key)
{
    free_list(gjc_map_find(&map->lists, key));
    gjc_map_remove(&map->lists, key);
}

void gjc_multimap_clear(gjc_multimap *map)
{
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&map->lists, entry));)
        free_list(entry);
    gjc_map_clear(&map->lists);
    gjc_map_clear(&map->texts);
}
