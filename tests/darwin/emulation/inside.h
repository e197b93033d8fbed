/* What the emulation's own files share. Each rule in them names the file of XNU that it follows. */
#ifndef GJC_TESTS_DARWIN_EMULATION_INSIDE_H
#define GJC_TESTS_DARWIN_EMULATION_INSIDE_H

#include "calls.h"

#include <errno.h>
#include <stdbool.h>
#include <sys/stat.h>

/* Whether DARWIN_SWITCHES has this word. Each stands for a fact that is not certain: see
 * tests/darwin/switches. */
bool is_switched(const char *word);

static inline int fail(int number)
{
    errno = number;
    return -1;
}

#define FD_PATH_SIZE 48
const char *path_of_fd(int fd, char path[FD_PATH_SIZE]);

/* Reads a small file of /proc into a string. Gives its length, or -1. */
__attribute__((format(printf, 3, 4))) ssize_t read_text(char *text, size_t size, const char *format, ...);

/* F_OFD_SETLK and F_OFD_GETLK. */
struct flock;
int control_lock(int fd, int command, struct flock *range);

/* Posts NOTE_FUNLOCK to every process that watches the file. */
void post_unlock(int fd);

/* Tells the kqueues of a duplicate. */
int note_copy(int original, int copy);

#endif
