#include "base/arena.h"

/* Under the size at which malloc() maps a block by itself, and unmaps it when it is freed. */
#define CHUNK_MAX ((size_t)120 * 1024)

struct gjc_chunk {
    struct gjc_chunk *next;
    size_t size;
    char bytes[];
};

const void *gjc_arena_copy(gjc_arena *arena, const void *data, size_t size)
{
    const size_t padded = (size + 3) & ~(size_t)3;
    if (!arena->chunks || padded > arena->chunks->size - arena->used) {
        /* Growing by a quarter bounds what a small arena wastes. */
        const size_t room = padded + (arena->total / 4 < CHUNK_MAX ? arena->total / 4 : CHUNK_MAX);
        struct gjc_chunk *chunk = gjc_os_realloc(NULL, sizeof *chunk + room);
        if (!chunk)
            return NULL;
        chunk->next = arena->chunks;
        chunk->size = room;
        *arena = (gjc_arena){.chunks = chunk, .total = arena->total + room};
    }
    void *copy = memcpy(arena->chunks->bytes + arena->used, data, size);
    arena->used += padded;
    return copy;
}

void gjc_arena_move(gjc_arena *arena, gjc_arena *from)
{
    if (!from->chunks)
        return;
    struct gjc_chunk *last = from->chunks;
    while (last->next)
        last = last->next;
    last->next = arena->chunks;
    *arena = (gjc_arena){.chunks = from->chunks, .used = from->used, .total = arena->total + from->total};
    *from = (gjc_arena){0};
}

void gjc_arena_clear(gjc_arena *arena)
{
    while (arena->chunks) {
        struct gjc_chunk *chunk = arena->chunks;
        arena->chunks = chunk->next;
        gjc_os_free(chunk);
    }
    *arena = (gjc_arena){0};
}
