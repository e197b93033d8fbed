/* What a mount's scope needs from each system. */
#ifndef GJC_OS_POSIX_MOUNT_SCOPE_H
#define GJC_OS_POSIX_MOUNT_SCOPE_H

#include "os/fs.h"

/* Gives 1 if the open file, which has this stat, is on a disk in the format of removable ones; else 0. */
gjc_os_result gjc_posix_is_removable_disk(gjc_os_handle fd, const gjc_os_stat *status);

#endif
