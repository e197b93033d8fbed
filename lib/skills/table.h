/* A hash table from borrowed keys to numbers. */
#ifndef GJC_SKILLS_TABLE_H
#define GJC_SKILLS_TABLE_H

#include "base/scope.h"

/* All zeros is an empty table of strings. */
typedef struct gjc_table {
    size_t key_size; /* of keys that are not strings */
    struct gjc_table_slot *slots;
    size_t capacity;
    size_t count;
    uint64_t seed;
} gjc_table;

#define GJC_AUTO_TABLE __attribute__((cleanup(gjc_table_clear))) gjc_table
void gjc_table_clear(gjc_table *table);

/* Makes room for `count` keys in all. Gives false when memory runs out. */
bool gjc_table_reserve(gjc_table *table, size_t count);

/* The key's number, or 0. */
uint32_t gjc_table_get(const gjc_table *table, const void *key);

/* Where the key's number is kept, until the next key is added. A new key's is 0. NULL when memory runs out.
 */
uint32_t *gjc_table_place(gjc_table *table, const void *key);

#endif
