/* Kernel locks. All belong to an open file description, so they last until its last descriptor closes. None
 * waits: a lock that someone else has gives -EAGAIN, and a file system without locks -ENOTSUP. */
#ifndef GJC_OS_LOCKING_H
#define GJC_OS_LOCKING_H

#include "os/holders.h"
#include "os/mount.h"

#include <stdbool.h>
#include <stdint.h>

/* A shared lock on one offset, which a directory can carry too. */
gjc_os_result gjc_os_hold_offset(gjc_os_handle fd, int64_t offset);
gjc_os_result gjc_os_drop_offset(gjc_os_handle fd, int64_t offset);

/* Gives 1 and some offset from `low` to before `high` that another description holds, or 0. A lock that is
 * wider than one offset is a stranger's, and gives -EBUSY. */
gjc_os_result gjc_os_find_offset(gjc_os_handle fd, int64_t low, int64_t high, int64_t *offset);

#endif
