/* The main checkout of a git worktree. */
#ifndef GJC_PATHS_REPOSITORY_H
#define GJC_PATHS_REPOSITORY_H

#include "base/scope.h"

/* For a directory whose .git is a file. Sets *checkout to the resolved main checkout, which is `root` itself
 * unless that is a linked worktree, or to NULL if none is proven. Returns GJC_ERR_CORRUPT if the file names
 * no git directory. Free *checkout with gjc_os_free(). */
gjc_status gjc_repository_main_checkout(const char *root, char **checkout, gjc_error **error);

#endif
