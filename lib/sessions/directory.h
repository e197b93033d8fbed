/* Whether two paths mean one directory. */
#ifndef GJC_SESSIONS_DIRECTORY_H
#define GJC_SESSIONS_DIRECTORY_H

#include "base/scope.h"

typedef struct gjc_directory {
    char *path; /* absolute and normalised */
    bool exists;
    gjc_os_stat status;
} gjc_directory;

#define GJC_AUTO_DIRECTORY __attribute__((cleanup(gjc_directory_clear))) gjc_directory

/* The path need not exist, but must be proven either way. */
gjc_status gjc_directory_locate(gjc_directory *directory, const char *path, gjc_error **error);

/* Compares the directories themselves where both exist, which sees through symlinks and bind mounts, and
 * always compares their paths. */
gjc_status gjc_directory_matches(const gjc_directory *directory, const char *path, bool *matches,
                                 gjc_error **error);

/* Sets *root to the nearest directory, from `path` upwards, that has a .git; or to NULL. */
gjc_status gjc_find_worktree_root(const char *path, char **root, gjc_error **error);

void gjc_directory_clear(gjc_directory *directory);

#endif
