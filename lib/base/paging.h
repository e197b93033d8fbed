/* Which part of a list a page shows. */
#ifndef GJC_BASE_PAGING_H
#define GJC_BASE_PAGING_H

#include <stddef.h>
#include <stdint.h>

typedef struct gjc_window {
    int64_t offset; /* as asked for, but not negative */
    size_t first;
    size_t count;
    int64_t next_offset; /* -1 on the last page */
} gjc_window;

/* A limit of 0 means `usual`; any other is brought into 1 to `most`. Beyond the end is an empty page. */
gjc_window gjc_window_of(size_t total, int64_t offset, int64_t limit, size_t usual, size_t most);

#endif
