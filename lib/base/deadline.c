#include "base/deadline.h"

#include "base/cancel.h"
#include "base/error.h"
#include "os/system.h"

#include <inttypes.h>

/* How often a cancel object that has no descriptor in this process is looked at. */
#define CANCEL_POLL_NS (10 * GJC_MILLISECOND)

gjc_status gjc_deadline_start(gjc_deadline *deadline, int64_t timeout_ms, const gjc_cancel *cancel,
                              gjc_error **error)
{
    if (timeout_ms < -1)
        return gjc_fail(error, GJC_ERR_INVALID, NULL,
                        "the timeout %" PRId64 " is not valid: give milliseconds, or -1 to wait for ever",
                        timeout_ms);
    const int64_t now = gjc_os_monotonic_ns();
    const bool endless = timeout_ms == -1 || timeout_ms >= (GJC_FOREVER - now) / GJC_MILLISECOND;
    *deadline = (gjc_deadline){endless ? GJC_FOREVER : now + timeout_ms * GJC_MILLISECOND, cancel};
    return GJC_OK;
}

static int64_t remaining_ns(const gjc_deadline *deadline)
{
    if (deadline->end_ns == GJC_FOREVER)
        return GJC_FOREVER;
    const int64_t remaining = deadline->end_ns - gjc_os_monotonic_ns();
    return remaining > 0 ? remaining : 0;
}

gjc_status gjc_deadline_check(const gjc_deadline *deadline)
{
    if (gjc_cancel_is_triggered(deadline->cancel))
        return GJC_ERR_CANCELLED;
    return remaining_ns(deadline) == 0 ? GJC_ERR_TIMEOUT : GJC_OK;
}

int64_t gjc_deadline_remaining_ms(const gjc_deadline *deadline)
{
    const int64_t remaining = remaining_ns(deadline);
    return remaining == GJC_FOREVER ? -1 : remaining / GJC_MILLISECOND + (remaining % GJC_MILLISECOND != 0);
}

gjc_os_result gjc_deadline_wait(const gjc_deadline *deadline, const gjc_os_handle *fds, size_t count,
                                int64_t longest_ns)
{
    if (count >= GJC_OS_POLL_MAX)
        return GJC_OS_FAILURE(GJC_OS_INVALID);
    gjc_os_handle polled[GJC_OS_POLL_MAX];
    for (size_t i = 0; i < count; i++)
        polled[i] = fds[i];
    polled[count] = gjc_cancel_fd(deadline->cancel);

    int64_t timeout = remaining_ns(deadline);
    if (longest_ns < timeout)
        timeout = longest_ns > 0 ? longest_ns : 0;
    if (deadline->cancel && polled[count] < 0 && timeout > CANCEL_POLL_NS)
        timeout = CANCEL_POLL_NS;
    const gjc_os_result ready = gjc_os_poll(polled, count + 1, timeout == GJC_FOREVER ? -1 : timeout);
    return ready < 0 ? ready : ready & ((1 << count) - 1);
}
