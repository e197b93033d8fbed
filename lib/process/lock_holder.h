/* Finding the processes that share a kernel lock. The kernel records no pid for it, since it belongs to an
 * open file, which children inherit. */
#ifndef GJC_PROCESS_LOCK_HOLDER_H
#define GJC_PROCESS_LOCK_HOLDER_H

#include "os/fs.h"

/* Gives the pid of a process, other than `except`, that has a descriptor with the write lock on `file`. Gives
 * 0 if none was found, which proves nothing: other users' processes are closed to us. It reads every
 * descriptor of every process, so keep it off busy paths. */
int32_t gjc_process_find_lock_holder(const gjc_os_stat *file, int32_t except);

#endif
