#ifndef GJC_BENCH_CORPUS_H
#define GJC_BENCH_CORPUS_H

#include <stddef.h>

/* Adds skills to a directory until it has `count`, given that it has `present`. Their sizes and forms follow
 * those of about 3,000 public skills. */
void corpus_grow(const char *root, size_t present, size_t count);

/* Makes the directory `links`, beside `root`, with a symlink to each of its skills, as installers do. */
void corpus_link(const char *root, const char *links);

/* Empties `root` in the order of its inodes, which is much quicker than that of a listing. */
void corpus_remove(const char *root);

#endif
