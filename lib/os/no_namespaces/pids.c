/* The answers of a system on which all processes share one space of pids and one clock. */
#include "os/pid_lookup.h"
#include "os/pid_view.h"

gjc_os_result gjc_os_pid_view_renew(gjc_os_pid_view *view)
{
    return gjc_os_pid_view_get(view);
}

uint64_t gjc_os_pid_namespace_of(int32_t pid)
{
    (void)pid;
    return GJC_OS_INITIAL_PID_NAMESPACE;
}

gjc_os_result gjc_os_pid_scope(char scope[GJC_OS_PID_SCOPE_SIZE])
{
    scope[0] = '\0';
    return 0;
}

enum gjc_os_pid_life gjc_os_pid_life_nested(int64_t pid, int32_t *outer)
{
    if (outer)
        *outer = 0;
    return gjc_os_pid_is_valid(pid) ? GJC_OS_PID_GONE : GJC_OS_PID_UNKNOWN;
}

gjc_os_result gjc_os_process_pids(int32_t pid, int64_t pids[GJC_OS_NAMESPACE_DEPTH])
{
    pids[0] = pid;
    return 1;
}

gjc_os_result gjc_os_process_has_shifted_clock(int32_t pid)
{
    (void)pid;
    return 0;
}

bool gjc_os_started_no_later(uint64_t first_ticks, uint64_t second_ticks)
{
    return first_ticks <= second_ticks;
}
