/* Files for tests, past the seam. Strings last until the test ends. */
#ifndef GJC_TESTS_FILES_H
#define GJC_TESTS_FILES_H

#include <stdbool.h>
#include <stddef.h>

void make_directories(const char *path);

/* These create missing directories, and write an existing file in place. */
void write_file(const char *path, const char *content);
void write_bytes(const char *path, const void *content, size_t size);

char *read_file(const char *path); /* NULL if it cannot be opened */
bool exists(const char *path);     /* a dangling link does */

/* The names in a directory, sorted, with spaces between. */
char *list_directory(const char *path);

char *absolute(const char *path);
void remove_tree(const char *path);

/* Whether the working directory is on a file system that the library counts as local. Only there can a kernel
 * lock prove a death, and the second skips the test elsewhere. */
bool on_local_file_system(void);
void need_local_file_system(void);

#endif
