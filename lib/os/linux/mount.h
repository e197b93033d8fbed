/* The type of a file system. */
#ifndef GJC_OS_LINUX_MOUNT_H
#define GJC_OS_LINUX_MOUNT_H

#include "os/mount.h"

#define GJC_OS_OVERLAYFS 0x794C7630

/* Sets the magic number of statfs(2), or 0 if the file system does not tell. `call` is the name at the seam.
 */
gjc_os_result gjc_os_file_system_kind(const char *call, gjc_os_handle fd, uint32_t *kind);

#endif
