#include "skills/table.h"

#include "os/system.h"

struct gjc_table_slot {
    const void *key;
    uint32_t hash;
    uint32_t value;
};

static uint64_t mix(uint64_t state, uint64_t word)
{
    state = (state ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    state = (state ^ state >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return state ^ state >> 32;
}

static uint32_t hash_of(const gjc_table *table, const void *key)
{
    const unsigned char *bytes = key;
    size_t left = table->key_size ? table->key_size : strlen(key);
    uint64_t state = table->seed;
    uint64_t word = 0;
    for (; left >= sizeof word; bytes += sizeof word, left -= sizeof word) {
        memcpy(&word, bytes, sizeof word);
        state = mix(state, word);
    }
    for (word = 0; left > 0; left--)
        word = word << 8 | *bytes++;
    return (uint32_t)mix(state, word);
}

static bool is_same(const gjc_table *table, const void *a, const void *b)
{
    return (table->key_size ? memcmp(a, b, table->key_size) : strcmp(a, b)) == 0;
}

/* The key's slot, or the empty one where it belongs. */
static struct gjc_table_slot *probe(const gjc_table *table, const void *key, uint32_t hash)
{
    for (size_t at = hash;; at++) {
        struct gjc_table_slot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->key || (slot->hash == hash && is_same(table, slot->key, key)))
            return slot;
    }
}

static bool has_room(size_t capacity, size_t count)
{
    return count <= capacity / 4 * 3;
}

bool gjc_table_reserve(gjc_table *table, size_t count)
{
    if (has_room(table->capacity, count))
        return true;
    gjc_table grown = *table;
    grown.capacity = 16;
    while (!has_room(grown.capacity, count))
        grown.capacity *= 2;
    grown.slots = gjc_os_alloc(grown.capacity * sizeof *grown.slots);
    if (!grown.slots)
        return false;
    /* The keys come from strangers' files, whose author must not be able to make them collide. */
    if (!table->slots)
        grown.seed = mix((uint64_t)gjc_os_monotonic_ns(), (uintptr_t)grown.slots);
    for (size_t i = 0; table->slots && i < table->capacity; i++)
        if (table->slots[i].key)
            *probe(&grown, table->slots[i].key, table->slots[i].hash) = table->slots[i];
    gjc_os_free(table->slots);
    *table = grown;
    return true;
}

uint32_t gjc_table_get(const gjc_table *table, const void *key)
{
    return table->count > 0 ? probe(table, key, hash_of(table, key))->value : 0;
}

uint32_t *gjc_table_place(gjc_table *table, const void *key)
{
    if (!table->slots && !gjc_table_reserve(table, 1))
        return NULL;
    const uint32_t hash = hash_of(table, key);
    struct gjc_table_slot *slot = probe(table, key, hash);
    if (slot->key)
        return &slot->value;
    if (!has_room(table->capacity, table->count + 1)) {
        if (!gjc_table_reserve(table, table->count + 1))
            return NULL;
        slot = probe(table, key, hash);
    }
    *slot = (struct gjc_table_slot){.key = key, .hash = hash};
    table->count++;
    return &slot->value;
}

void gjc_table_clear(gjc_table *table)
{
    gjc_os_free(table->slots);
    *table = (gjc_table){.key_size = table->key_size};
}
