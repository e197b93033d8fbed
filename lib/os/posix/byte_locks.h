/* Shared OFD locks on single offsets of a directory. Queues use the offsets below 2^62, and guards the rest.
 */
#ifndef GJC_OS_POSIX_BYTE_LOCKS_H
#define GJC_OS_POSIX_BYTE_LOCKS_H

#include <stdint.h>

#define GJC_OS_FIRST_GUARD_OFFSET (INT64_C(1) << 62)

int gjc_os_hold_offset(int fd, int64_t offset);
int gjc_os_drop_offset(int fd, int64_t offset);

/* Gives 1 and some offset from `low` to before `high` that another open file holds, or 0. A lock that is
 * wider than one offset is another program's, and gives -EBUSY. */
int gjc_os_find_offset(int fd, int64_t low, int64_t high, int64_t *offset);

#endif
