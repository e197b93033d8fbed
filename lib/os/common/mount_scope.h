/* What a mount's scope needs from each system. */
#ifndef GJC_OS_COMMON_MOUNT_SCOPE_H
#define GJC_OS_COMMON_MOUNT_SCOPE_H

#include "os/fs.h"

/* Gives 1 and the open file's device; 0 if it is on a disk in the format of removable ones; or a failure. */
gjc_os_result gjc_os_fixed_device(gjc_os_handle fd, uint64_t *device);

#endif
