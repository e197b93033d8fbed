/* What each system provides for opening files and for reading symlinks. */
#ifndef GJC_OS_POSIX_OPEN_H
#define GJC_OS_POSIX_OPEN_H

#include "os/fs.h"

/* A flag for opening a directory. It gives ELOOP if any component is a symlink, and ENOTSUP if the kernel
 * cannot rule that out. */
#define GJC_POSIX_NO_SYMLINKS (1U << 16)

/* Opens `name` as the flags of gjc_os_open() say, alike for every user. The descriptor may be below 3. The
 * seam is told `call` and `path`. */
int gjc_posix_open(const char *call, const char *path, int directory, const char *name, unsigned flags,
                   uint32_t mode);

/* Reads a pinned symlink as readlink() does. Gives ENOTSUP if it may lead elsewhere than its text says. */
int gjc_posix_read_plain_link(int link, char text[GJC_OS_PATH_MAX]);

#endif
