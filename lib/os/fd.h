/* Open descriptors: reading, writing, syncing and waiting. */
#ifndef GJC_OS_FD_H
#define GJC_OS_FD_H

#include "os/result.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GJC_OS_POLL_MAX 8

/* For each question about an open file. FUSE and 9p may go by name, and give -ENOENT once the name has passed
 * to another file. Callers would take that for "absent", so it becomes what NFS says there. */
static inline gjc_os_result gjc_os_never_absent(gjc_os_result result)
{
    return result == -ENOENT ? -ESTALE : result;
}

/* Ignores a negative descriptor. Safe in a signal handler and after fork. */
void gjc_os_close(gjc_os_handle fd);

/* Closes it in any case, and gives the failure of a write that a network file system had held back. */
gjc_os_result gjc_os_close_written(gjc_os_handle fd);

/* Takes a new descriptor, or a negative errno, and moves it above 2: a host that runs with its standard
 * streams closed would otherwise print into our file. */
gjc_os_result gjc_os_above_stdio(gjc_os_handle fd);

gjc_os_result gjc_os_duplicate(gjc_os_handle fd);
gjc_os_result gjc_os_keep_across_exec(gjc_os_handle fd);

/* One read. It gives the count, which is 0 at the end and may be short before it. */
ptrdiff_t gjc_os_read(gjc_os_handle fd, void *data, size_t size);
ptrdiff_t gjc_os_read_at(gjc_os_handle fd, void *data, size_t size, uint64_t offset);

/* Writes all of the data. */
gjc_os_result gjc_os_write_at(gjc_os_handle fd, const void *data, size_t size, uint64_t offset);
gjc_os_result gjc_os_truncate(gjc_os_handle fd, uint64_t size);
gjc_os_result gjc_os_sync(gjc_os_handle fd);

/* Makes the names in a directory durable. Succeeds where the file system has nothing to sync for one. */
gjc_os_result gjc_os_sync_directory(gjc_os_handle fd);

/* A flag that can be polled. Setting it is safe in a signal handler and keeps errno. */
gjc_os_result gjc_os_event_new(void);
void gjc_os_event_set(gjc_os_handle fd);

/* Waits until one of up to GJC_OS_POLL_MAX descriptors is readable, and gives a bit for each that is. It
 * gives 0 after the timeout (negative: none) and after a signal. Negative descriptors are skipped. */
gjc_os_result gjc_os_poll(const gjc_os_handle *fds, size_t count, int64_t timeout_ns);

#endif
