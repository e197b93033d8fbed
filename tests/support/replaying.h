/* For tests that run one operation thousands of times over. */
#ifndef GJC_TESTS_REPLAYING_H
#define GJC_TESTS_REPLAYING_H

/* Makes fsync() and fdatasync() return at once for the rest of the test. They still pass the seam, and
 * neither a kill nor a failed call can tell. */
void skip_syncs(void);

/* Replaces `to` by a copy of a tree of small files, with their modes. */
void copy_tree(const char *from, const char *to);

#endif
