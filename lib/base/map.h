/* A hash map from strings, or from keys of one size, to numbers or pointers. It also serves as a set. */
#ifndef GJC_BASE_MAP_H
#define GJC_BASE_MAP_H

#include "base/scope.h"

/* It moves when a key is added or removed. */
typedef struct gjc_map_entry {
    const void *key;
    union { /* the caller's; zero in a new entry */
        size_t number;
        void *pointer;
    };
    uint32_t hash;
} gjc_map_entry;

/* All zeros is an empty map of borrowed strings. Set the first two fields before the first key is added. */
typedef struct gjc_map {
    size_t key_size;  /* 0 for strings; other keys are compared as bytes, so they must have no padding */
    bool copies_keys; /* otherwise a key must stay unchanged, at its address, while it is in the map */
    size_t count;
    size_t capacity;
    gjc_map_entry *entries;
    uint64_t seed;
} gjc_map;

/* Empties the map, which can then be used again. */
void gjc_map_clear(gjc_map *map);
#define GJC_AUTO_MAP __attribute__((cleanup(gjc_map_clear))) gjc_map

/* Makes room for `count` keys in all, so that adding borrowed ones cannot fail. False if memory ran out. */
bool gjc_map_reserve(gjc_map *map, size_t count);

/* The key's entry, or NULL. */
gjc_map_entry *gjc_map_find(const gjc_map *map, const void *key);

/* The key's entry, which is added if there is none. NULL if memory ran out. */
gjc_map_entry *gjc_map_put(gjc_map *map, const void *key);

/* Does nothing if the key is absent. It never allocates. */
void gjc_map_remove(gjc_map *map, const void *key);

/* The entry after `previous`, or the first for NULL, in no particular order. NULL after the last. Do not add
 * or remove keys during such a loop. */
gjc_map_entry *gjc_map_next(const gjc_map *map, const gjc_map_entry *previous);

/* The key's number, or 0 if the key is absent. */
static inline size_t gjc_map_number(const gjc_map *map, const void *key)
{
    const gjc_map_entry *entry = gjc_map_find(map, key);
    return entry ? entry->number : 0;
}

#endif
