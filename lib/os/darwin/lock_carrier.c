#include "os/darwin/lock_carrier.h"

#include "os/fnv.h"
#include "os/fs.h"

/* Every Mac has it, every user and sandbox may read it, and nobody can replace it or has cause to lock it. */
#define LOCK_CARRIER "/usr/bin"

gjc_os_result gjc_lock_carrier_open(gjc_os_private_fd *carrier, gjc_os_handle directory, uint64_t *hash)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_fd(directory, &status);
    if (result < 0)
        return result;
    *hash = gjc_fnv(gjc_fnv(*hash, &status.device, sizeof status.device), &status.inode, sizeof status.inode);
    return carrier->is_open ? carrier->fd
                            : gjc_os_private_open(carrier, GJC_OS_CWD, LOCK_CARRIER, GJC_OS_DIRECTORY, 0);
}
