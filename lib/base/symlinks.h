/* Resolving symlinks into paths. os/fs.h says which of them root may write through. */
#ifndef GJC_BASE_SYMLINKS_H
#define GJC_BASE_SYMLINKS_H

#include "os/fs.h"

/* Replaces *path by the path that it names. It is the symlink that gjc_os_read_link() finds by `directory`
 * and `name`. Gives 0 or a failure. */
gjc_os_result gjc_symlink_follow(gjc_os_handle directory, const char *name, char **path);

/* gjc_os_real_path() of a directory in which something will change. The result no longer shows whose symlinks
 * led there, so they are judged now. */
gjc_os_result gjc_real_path_to_change(const char *path, char resolved[GJC_OS_PATH_MAX]);

#endif
