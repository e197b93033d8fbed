/* One monotonic deadline, and one cancel object, for all the waiting inside a call. */
#ifndef GJC_BASE_DEADLINE_H
#define GJC_BASE_DEADLINE_H

#include "base/cancel.h"
#include "base/scope.h"
#include "os/retry_limit.h"

#define GJC_MILLISECOND INT64_C(1000000)
#define GJC_FOREVER INT64_MAX

typedef struct gjc_deadline {
    int64_t end_ns;           /* on the monotonic clock, or GJC_FOREVER */
    const gjc_cancel *cancel; /* borrowed, or NULL */
} gjc_deadline;

/* Each public call that has a timeout and uses files begins with this, so that it waits for a file that
 * another program holds within that timeout. */
#define GJC_LIMIT_RETRIES(timeout_ms, cancel) GJC_OS_LIMIT_RETRIES(timeout_ms, gjc_cancel_fd(cancel))

/* Refuses a timeout below -1. */
gjc_status gjc_deadline_start(gjc_deadline *deadline, int64_t timeout_ms, const gjc_cancel *cancel,
                              gjc_error **error);

/* GJC_ERR_CANCELLED, GJC_ERR_TIMEOUT or GJC_OK. The caller makes the error, since it knows what was being
 * waited for. */
gjc_status gjc_deadline_check(const gjc_deadline *deadline);

/* What is left, as a `timeout_ms` to pass on. */
int64_t gjc_deadline_remaining_ms(const gjc_deadline *deadline);

/* Sleeps until a handle is ready, `longest_ns` has passed, or the deadline ends or is cancelled; it
 * may wake early. Takes fewer than GJC_OS_POLL_MAX handles, and gives what gjc_os_poll() does. */
gjc_os_result gjc_deadline_wait(const gjc_deadline *deadline, const gjc_os_handle *fds, size_t count,
                                int64_t longest_ns);

#endif
