#ifndef GJC_BENCH_CORPUS_H
#define GJC_BENCH_CORPUS_H

#include <stddef.h>

/* Adds skills to a directory until it has `count`, given that it has `present`. Their sizes and forms follow
 * those of about 3,000 public skills. */
void corpus_grow(const char *root, size_t present, size_t count);

#endif
