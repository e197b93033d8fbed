/* Blocks that are freed together. */
#ifndef GJC_BASE_ARENA_H
#define GJC_BASE_ARENA_H

#include "base/scope.h"

/* All zeros is empty. */
typedef struct gjc_arena {
    struct gjc_chunk *chunks;
    size_t used; /* of the first chunk */
    size_t total;
} gjc_arena;

/* Gives a copy that is aligned for 32-bit numbers, or NULL when memory runs out. */
const void *gjc_arena_copy(gjc_arena *arena, const void *data, size_t size);

/* Leaves `from` empty. */
void gjc_arena_move(gjc_arena *arena, gjc_arena *from);

void gjc_arena_clear(gjc_arena *arena);

#endif
