/* The file whose byte locks stand for the names in all directories.
 *
 * Linux puts such locks on the directory itself. Here they would be in the way of a flock on it. */
#ifndef GJC_OS_DARWIN_LOCK_CARRIER_H
#define GJC_OS_DARWIN_LOCK_CARRIER_H

#include "os/fork.h"

/* Opens it, unless `carrier` is open, and gives its descriptor. *hash, which is that of a name, becomes that
 * of the name in this directory. */
gjc_os_result gjc_lock_carrier_open(gjc_os_private_fd *carrier, gjc_os_handle directory, uint64_t *hash);

#endif
