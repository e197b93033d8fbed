/* Following symlinks, and which of them root may write through.
 *
 * A user could point a symlink at any place, and have root write or delete there. So root passes another
 * user's symlink only on the way to a place that is that user's, or lies beneath a directory that is. */
#ifndef GJC_BASE_SYMLINKS_H
#define GJC_BASE_SYMLINKS_H

#include "base/error.h"

#define GJC_SYMLINKS_MAX 40 /* in one lookup, as in the kernel */

/* Replaces *path, a symlink, by the path that it names. Gives 0 or a failure. */
gjc_os_result gjc_symlink_follow(gjc_os_handle directory, char **path);

/* Returns GJC_ERR_REFUSED if the caller is root and may not write at `path`, which need not exist. */
gjc_status gjc_symlinks_check(const char *path, gjc_error **error);

/* The same, more cheaply, for a name in a directory that has passed. */
gjc_status gjc_symlinks_check_in(const char *directory, const char *name, gjc_error **error);

#endif
