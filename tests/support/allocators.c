#include "support/allocators.h"

#include "os/posix/seam.h"
#include "support/test.h"

#include <jansson.h>

static void count(int change)
{
    if (gjc_os_seam.count_blocks)
        gjc_os_seam.count_blocks(change);
}

static void *resize(const char *call, void *block, size_t size)
{
    if (gjc_os_injected(call, NULL)) {
        errno = ENOMEM;
        return NULL;
    }
    count(block ? 0 : +1);
    return realloc(block, size ? size : 1);
}

static void release(void *block)
{
    count(block ? -1 : 0);
    free(block);
}

static void *json_allocate(size_t size)
{
    return resize("json_alloc", NULL, size);
}

void allocators_install(void)
{
    json_set_alloc_funcs(json_allocate, release);
}

/* libyaml has no hooks, but calls these four through the dynamic linker, unless it was bound to its own. */
#pragma GCC visibility push(default)
void *yaml_malloc(size_t size);
void *yaml_realloc(void *block, size_t size);
unsigned char *yaml_strdup(const unsigned char *string);
void yaml_free(void *block);
#pragma GCC visibility pop

void *yaml_malloc(size_t size)
{
    return resize("yaml_alloc", NULL, size);
}

void *yaml_realloc(void *block, size_t size)
{
    return resize("yaml_alloc", block, size);
}

unsigned char *yaml_strdup(const unsigned char *string)
{
    const size_t size = string ? strlen((const char *)string) + 1 : 0;
    unsigned char *copy = string ? yaml_malloc(size) : NULL;
    return copy ? memcpy(copy, string, size) : NULL;
}

void yaml_free(void *block)
{
    release(block);
}
