/* Finding the file that a write through a symlink must replace. */
#ifndef GJC_FILE_FOLLOW_H
#define GJC_FILE_FOLLOW_H

#include "base/error.h"

/* Follows the symlinks at the last component of `path`, and gives a new string: a path whose last component
 * is no symlink, and need not exist. It is a copy of `path` if that is no symlink. It is not normalised.
 *
 * Root follows another user's symlink only to a file or into a directory that is that user's, or the user
 * could have root overwrite any file. Anything else is GJC_ERR_REFUSED. */
gjc_status gjc_file_follow(const char *path, char **target, gjc_error **error);

#endif
