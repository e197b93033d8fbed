/* For tests that run one operation thousands of times over. */
#ifndef GJC_TESTS_REPLAYING_H
#define GJC_TESTS_REPLAYING_H

/* Makes fsync() and fdatasync() return at once for the rest of the test. They still pass the seam, and
 * neither a kill nor a failed call can tell. */
void skip_syncs(void);

/* Moves the test to a new directory in /dev/shm, if it can. Even with no syncs, ext4 writes a file out when
 * it replaces another, and a removal then waits for the disk. */
void work_in_memory(void);

/* Replaces `to` by a copy of a tree of small files, with their modes. */
void copy_tree(const char *from, const char *to);

#endif
