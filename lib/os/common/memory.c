#include "os/memory.h"

#include "os/common/seam.h"

#include <stdlib.h>

static void count(int change)
{
    if (gjc_os_seam.count_blocks)
        gjc_os_seam.count_blocks(change);
}

void *gjc_os_alloc(size_t size)
{
    void *block = gjc_os_injected("alloc", NULL) ? NULL : calloc(1, size ? size : 1);
    if (block)
        count(+1);
    return block;
}

void *gjc_os_realloc(void *block, size_t size)
{
    const int change = block ? 0 : +1;
    void *moved = gjc_os_injected("alloc", NULL) ? NULL : realloc(block, size ? size : 1);
    if (moved)
        count(change);
    return moved;
}

void gjc_os_free(void *block)
{
    if (block)
        count(-1);
    free(block);
}
