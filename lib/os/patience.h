/* How long a call waits for a scanner, an indexer or a reader that keeps it from using a file.
 *
 * GJC_OS_PATIENT(timeout_ms, cancel) sets that for the thread, until the end of the block. `cancel` is an
 * event or -1. The outermost block decides. Where no program can hold a file in that way, it does nothing and
 * evaluates nothing. */
#ifndef GJC_OS_PATIENCE_H
#define GJC_OS_PATIENCE_H

#include "os/result.h"
#include "os/traits.h"

#if GJC_OS_FILES_CAN_BE_HELD

typedef struct gjc_os_patience {
    int64_t end_ns;
    gjc_os_handle cancel;
} gjc_os_patience;

void gjc_os_patience_begin(gjc_os_patience *patience, int64_t timeout_ms, gjc_os_handle cancel);
void gjc_os_patience_end(const gjc_os_patience *patience);

#define GJC_OS_PATIENT(timeout_ms, cancel)                                  \
    __attribute__((cleanup(gjc_os_patience_end))) gjc_os_patience patience; \
    gjc_os_patience_begin(&patience, timeout_ms, cancel)

#else
#define GJC_OS_PATIENT(timeout_ms, cancel) ((void)0)
#endif
#endif
