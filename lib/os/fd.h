/* Open handles: reading, writing, syncing and waiting. A call on an open file never gives GJC_OS_ABSENT. */
#ifndef GJC_OS_FD_H
#define GJC_OS_FD_H

#include "os/result.h"

#include <stddef.h>

/* Ignores a negative handle. Safe in a signal handler and after fork. */
void gjc_os_close(gjc_os_handle fd);

/* Always closes the file, and gives the failure of a write that a network file system had delayed. */
gjc_os_result gjc_os_close_written(gjc_os_handle fd);

gjc_os_result gjc_os_duplicate(gjc_os_handle fd);
gjc_os_result gjc_os_keep_across_exec(gjc_os_handle fd);

/* One read. It gives the count, which is 0 at the end and may be short before it. */
ptrdiff_t gjc_os_read(gjc_os_handle fd, void *data, size_t size);
ptrdiff_t gjc_os_read_at(gjc_os_handle fd, void *data, size_t size, uint64_t offset);

/* Writes all of the data. */
gjc_os_result gjc_os_write_at(gjc_os_handle fd, const void *data, size_t size, uint64_t offset);
gjc_os_result gjc_os_truncate(gjc_os_handle fd, uint64_t size);

/* Each returns once a power cut can no longer undo a file's content, or the names in a directory. The second
 * succeeds on a file system that has nothing to sync for a directory. */
gjc_os_result gjc_os_sync(gjc_os_handle fd);
gjc_os_result gjc_os_sync_directory(gjc_os_handle fd);

/* A flag that gjc_os_poll() can wait for, and that stays set. Setting it is safe in a signal handler. */
gjc_os_result gjc_os_event_new(void);
void gjc_os_event_set(gjc_os_handle fd);

/* Waits until one of the handles is ready, without consuming its readiness. Bit i of the result means that
 * fds[i] is ready; if several are, a system may report only the first. Gives 0 after the timeout (negative:
 * none), and may give 0 earlier. Pass only handles that this layer made for waiting, never a file. Negative
 * handles are skipped. */
#define GJC_OS_POLL_MAX 8
gjc_os_result gjc_os_poll(const gjc_os_handle *fds, size_t count, int64_t timeout_ns);

#endif
