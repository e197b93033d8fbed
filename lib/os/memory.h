/* Allocation. Each function gives NULL when memory runs out. */
#ifndef GJC_OS_MEMORY_H
#define GJC_OS_MEMORY_H

#include <stddef.h>

void *gjc_os_alloc(size_t size); /* zeroed */
void *gjc_os_realloc(void *block, size_t size);
void gjc_os_free(void *block);

#endif
