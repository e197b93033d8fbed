/* Opening a path that the kernel keeps beneath a directory. */
#ifndef GJC_OS_BENEATH_H
#define GJC_OS_BENEATH_H

#include "os/fs.h"

/* Opens for reading, as gjc_os_open() does. Gives GJC_OS_OUTSIDE for a path that leaves the directory,
 * GJC_OS_SYMLINK for a symlink that is not to be followed, and GJC_OS_UNSUPPORTED if the caller must walk the
 * path itself. */
gjc_os_result gjc_os_open_beneath(gjc_os_handle directory, const char *path, bool follows_symlinks);

#endif
