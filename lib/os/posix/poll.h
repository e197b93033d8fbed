/* Each system's finest way to poll. */
#ifndef GJC_OS_POSIX_POLL_H
#define GJC_OS_POSIX_POLL_H

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

/* As poll(2), with its result and errno. A negative timeout means none. */
int gjc_posix_poll(struct pollfd *polled, size_t count, int64_t timeout_ns);

#endif
