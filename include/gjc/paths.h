/* Finding the git repository that a directory belongs to, without running git.
 */
#ifndef GJC_PATHS_H
#define GJC_PATHS_H

#include <gjc/value.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Finds the checkout that holds `directory`, or the working directory for NULL, as {"root", "mainCheckout"}.
 * Both paths are absolute with symlinks resolved, so they can serve as the name of a claim; read them with
 * gjc_value_to_path(). "mainCheckout" equals "root" unless that is a linked worktree. It is null if the
 * repository is bare, or does not name this worktree as one of its own. A submodule is a repository by
 * itself. GIT_DIR and git's other variables are not read. Returns GJC_ERR_NOT_FOUND if the directory is
 * missing or in no checkout, GJC_ERR_WRONG_TYPE if it is no directory, and GJC_ERR_CORRUPT if a .git file
 * names no git directory. Free *repository with gjc_value_free(). */
GJC_API gjc_status gjc_repository_find(const char *directory, gjc_value **repository, gjc_error **error);

#ifdef __cplusplus
}
#endif

#endif
