/* Checks a request for a stop, and runs it now or in the background. */
#include "base/error.h"
#include "process/stop.h"

#include <inttypes.h>

gjc_status gjc_process_stop(gjc_process *const *processes, size_t count, uint32_t flags, int64_t grace_ms,
                            int64_t timeout_ms, gjc_report **report, gjc_error **error)
{
    GJC_REQUIRE(processes || count == 0, error);
    GJC_REQUIRE_FLAGS(flags, GJC_STOP_TREE | GJC_STOP_NO_WAIT, error);
    for (size_t i = 0; i < count; i++)
        GJC_REQUIRE(processes[i], error);
    if (grace_ms < -1)
        return gjc_fail(error, GJC_ERR_INVALID, NULL,
                        "the grace period %" PRId64 " is not valid: give milliseconds, or -1 for no end",
                        grace_ms);
    GJC_TRY(gjc_deadline_start(&(gjc_deadline){0}, timeout_ms, NULL, error));
    const gjc_stop_request request = {processes, count, flags & GJC_STOP_TREE, grace_ms, timeout_ms};
    const size_t groups = gjc_stop_count_groups(&request);
    GJC_REQUIRE_THAT(request.is_tree || groups == 0 || groups == count, error,
                     "a contained process is always stopped with its descendants: stop the others as trees "
                     "too, or separately");
    return (flags & GJC_STOP_NO_WAIT) && count ? gjc_stop_in_background(&request, report, error)
                                               : gjc_stop_now(&request, report, error);
}
