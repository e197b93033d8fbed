#include "os/posix/process.h"

#include "os/memory.h"
#include "os/pid_lookup.h"
#include "os/posix/seam.h"

gjc_os_result gjc_os_signal(int32_t pid, int signal_number)
{
    if (pid <= 0)
        return -EINVAL;
    int result;
    GJC_OS_CALL(result, "signal", NULL, kill(pid, signal_number));
    return gjc_posix_delivery(result);
}

gjc_os_result gjc_pid_exists(int32_t pid)
{
    if (pid <= 0)
        return -EINVAL;
    int result;
    GJC_OS_CALL(result, "pid_exists", NULL, kill(pid, 0));
    return gjc_posix_existence(result);
}

int gjc_posix_read_ending(const siginfo_t *info, gjc_os_ending *ending)
{
    if (info->si_pid == 0)
        return 0;
    /* A host that traces the child is also told of its stops. */
    if (info->si_code != CLD_EXITED && info->si_code != CLD_KILLED && info->si_code != CLD_DUMPED)
        return 0;
    if (ending)
        *ending = info->si_code == CLD_EXITED ? (gjc_os_ending){info->si_status, 0}
                                              : (gjc_os_ending){-1, info->si_status};
    return 1;
}

void gjc_os_process_details_clear(gjc_os_process_details *details)
{
    gjc_os_free(details->command_line);
    gjc_os_free(details->executable);
    gjc_os_free(details->directory);
}

void gjc_os_pid_lookup_clear(gjc_os_pid_lookup *lookup)
{
    gjc_os_close(lookup->pin);
    lookup->pin = -1;
}
