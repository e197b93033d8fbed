#include "base/map.h"

#include "os/system.h"

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    state = (state ^ state >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return state ^ state >> 32;
}

static uint32_t hash_of(const gjc_map *map, const void *key)
{
    const unsigned char *bytes = key;
    size_t left = map->key_size ? map->key_size : strlen(key);
    uint64_t state = map->seed;
    uint64_t word = 0;
    for (; left >= sizeof word; bytes += sizeof word, left -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        state = mix(state, word);
    }
    for (word = 0; left > 0; left--)
        word = word << 8 | *bytes++;
    return (uint32_t)mix(state, word);
}

static bool is_same_key(const gjc_map *map, const void *a, const void *b)
{
    return (map->key_size ? memcmp(a, b, map->key_size) : strcmp(a, b)) == 0;
}

/* The key's entry, or the empty one where it belongs. */
static gjc_map_entry *probe(const gjc_map *map, const void *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        gjc_map_entry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->key || (entry->hash == hash && is_same_key(map, entry->key, key)))
            return entry;
    }
}

static bool has_room(size_t capacity, size_t count)
{
    return count <= capacity / 4 * 3;
}

bool gjc_map_reserve(gjc_map *map, size_t count)
{
    if (has_room(map->capacity, count))
        return true;
    if (count > SIZE_MAX / 4 / sizeof *map->entries)
        return false;
    gjc_map grown = *map;
    grown.capacity = 16;
    while (!has_room(grown.capacity, count))
        grown.capacity *= 2;
    grown.entries = gjc_os_alloc(grown.capacity * sizeof *grown.entries);
    if (!grown.entries)
        return false;
    /* Keys can come from untrusted files, whose author must not be able to make them collide. */
    if (!map->entries)
        grown.seed = mix((uint64_t)gjc_os_monotonic_ns(), (uintptr_t)grown.entries);
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(map, entry));)
        *probe(&grown, entry->key, entry->hash) = *entry;
    gjc_os_free(map->entries);
    *map = grown;
    return true;
}

gjc_map_entry *gjc_map_find(const gjc_map *map, const void *key)
{
    gjc_map_entry *entry = map->count > 0 ? probe(map, key, hash_of(map, key)) : NULL;
    return entry && entry->key ? entry : NULL;
}

static const void *copy_key(const gjc_map *map, const void *key)
{
    const size_t size = map->key_size ? map->key_size : strlen(key) + 1;
    void *copy = gjc_os_realloc(NULL, size);
    return copy ? memcpy(copy, key, size) : NULL;
}

static void free_key(const gjc_map *map, const gjc_map_entry *entry)
{
    if (map->copies_keys)
        gjc_os_free((void *)(uintptr_t)entry->key); /* NOLINT(performance-no-int-to-ptr) */
}

gjc_map_entry *gjc_map_put(gjc_map *map, const void *key)
{
    if (!map->entries && !gjc_map_reserve(map, 1))
        return NULL;
    const uint32_t hash = hash_of(map, key);
    gjc_map_entry *entry = probe(map, key, hash);
    if (entry->key)
        return entry;
    if (!has_room(map->capacity, map->count + 1)) {
        if (!gjc_map_reserve(map, map->count + 1))
            return NULL;
        entry = probe(map, key, hash);
    }
    if (map->copies_keys && !(key = copy_key(map, key)))
        return NULL;
    *entry = (gjc_map_entry){.key = key, .hash = hash};
    map->count++;
    return entry;
}

void gjc_map_remove(gjc_map *map, const void *key)
{
    const gjc_map_entry *removed = gjc_map_find(map, key);
    if (!removed)
        return;
    free_key(map, removed);
    /* A search stops at an empty entry, so each later entry whose search passes the gap moves into it. */
    const size_t mask = map->capacity - 1;
    size_t gap = (size_t)(removed - map->entries);
    for (size_t at = (gap + 1) & mask; map->entries[at].key; at = (at + 1) & mask) {
        if (((at - map->entries[at].hash) & mask) >= ((at - gap) & mask)) {
            map->entries[gap] = map->entries[at];
            gap = at;
        }
    }
    map->entries[gap] = (gjc_map_entry){0};
    map->count--;
}

gjc_map_entry *gjc_map_next(const gjc_map *map, const gjc_map_entry *previous)
{
    for (size_t at = previous ? (size_t)(previous - map->entries) + 1 : 0; at < map->capacity; at++)
        if (map->entries[at].key)
            return &map->entries[at];
    return NULL;
}

void gjc_map_clear(gjc_map *map)
{
    for (const gjc_map_entry *entry = NULL; map->copies_keys && (entry = gjc_map_next(map, entry));)
        free_key(map, entry);
    gjc_os_free(map->entries);
    *map = (gjc_map){.key_size = map->key_size, .copies_keys = map->copies_keys};
}
