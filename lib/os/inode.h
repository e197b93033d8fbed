/* What tells one life of an inode number from the next, and who may use a file. */
#ifndef GJC_OS_INODE_H
#define GJC_OS_INODE_H

#include "os/fs.h"

/* Of a regular file or directory. Gives -ENOTSUP where there is none, and if the file is only pinned. */
int gjc_os_generation(int fd, uint32_t *generation);

/* overlayfs hides the generation, but from Linux 6.6 tells a file handle that contains it and outlasts a
 * copy-up. This folds that handle into a number. Gives -ENOTSUP anywhere else. */
int gjc_os_overlay_generation(int fd, uint64_t *generation);

#define GJC_OS_SAME_OWNER UINT32_MAX
int gjc_os_set_owner(int fd, uint32_t owner, uint32_t group);

/* Gives `to` the access control list of the file at `path`, or none if that has none. */
int gjc_os_copy_access_list(const char *path, int to);

#endif
