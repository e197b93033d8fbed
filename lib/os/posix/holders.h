/* What the POSIX code for holds and guards shares with each system's. */
#ifndef GJC_OS_POSIX_HOLDERS_H
#define GJC_OS_POSIX_HOLDERS_H

#include "os/holders.h"

#include <fcntl.h>

/* Describes a write lock of another open file that covers the hold's byte, as F_OFD_GETLK does. */
int gjc_posix_find_hold(gjc_os_handle file, struct flock *range);

/* A guard that a hold is not in the way of. It gives 0, -EAGAIN or another failure, as does the next. */
int gjc_posix_guard_by_bytes(const gjc_os_removal *removal, gjc_os_private_fd *extra);

/* For a file that not every remover can open: each locks the name's offset on a file that all can, and gives
 * way if another has it too. `fd` is that file, or the failure to open it. */
int gjc_posix_guard_name(int fd, uint64_t name_hash);

static inline bool gjc_posix_all_can_open(const gjc_os_removal *removal)
{
    return removal->file >= 0 && (removal->mode & 0444U) == 0444U;
}

#endif
