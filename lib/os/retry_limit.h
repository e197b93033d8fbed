/* How long a call waits for a scanner, an indexer or a reader that keeps it from using a file.
 *
 * GJC_OS_LIMIT_RETRIES(timeout_ms, cancel) sets that for the thread, until the end of the block. `cancel` is
 * an event or -1. The outermost block decides. Where no program can hold a file in that way, it does nothing
 * and evaluates nothing. */
#ifndef GJC_OS_RETRY_LIMIT_H
#define GJC_OS_RETRY_LIMIT_H

#include "os/result.h"
#include "os/traits.h"

#if GJC_OS_FILES_CAN_BE_HELD

typedef struct gjc_os_retry_limit {
    int64_t end_ns;
    gjc_os_handle cancel;
} gjc_os_retry_limit;

void gjc_os_retry_limit_begin(gjc_os_retry_limit *retry_limit, int64_t timeout_ms, gjc_os_handle cancel);
void gjc_os_retry_limit_end(const gjc_os_retry_limit *retry_limit);

#define GJC_OS_LIMIT_RETRIES(timeout_ms, cancel)                                     \
    __attribute__((cleanup(gjc_os_retry_limit_end))) gjc_os_retry_limit retry_limit; \
    gjc_os_retry_limit_begin(&retry_limit, timeout_ms, cancel)

#else
#define GJC_OS_LIMIT_RETRIES(timeout_ms, cancel) ((void)0)
#endif
#endif
