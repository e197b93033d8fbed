/* Reading and writing a file that another machine overwrites in place. A network file system notices such a
 * change by the file's time, and so misses one that falls in the same clock tick as the last. */
#ifndef GJC_OS_UNCACHED_H
#define GJC_OS_UNCACHED_H

#include "os/fd.h"

/* As gjc_os_read_at() and gjc_os_write_at(), but straight from and to the server. Where the file system has
 * no such mode, its cached pages are dropped first. */
ptrdiff_t gjc_os_read_uncached(gjc_os_handle fd, void *data, size_t size, uint64_t offset);
gjc_os_result gjc_os_write_uncached(gjc_os_handle fd, const void *data, size_t size, uint64_t offset);

#endif
