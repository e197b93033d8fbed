/* Other processes: pinning, probing, signalling and reaping them. */
#ifndef GJC_OS_PROCESS_H
#define GJC_OS_PROCESS_H

#include "os/result.h"

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define GJC_OS_SIGNAL_MAX (_NSIG - 1)

/* Gives a descriptor that stays with one process, whoever gets its pid later. It gives -ESRCH if none has the
 * pid, and -ENOTSUP where pidfds are missing or refused, or the number is not a process's own. */
gjc_os_result gjc_os_pidfd_open(int32_t pid);

/* Gives 1 once the last thread has ended, else 0. */
gjc_os_result gjc_os_pidfd_has_exited(gjc_os_handle pidfd);

/* Gives 1 if the inode of a pidfd names its process for the whole boot, else 0. */
gjc_os_result gjc_os_pidfd_is_unique(gjc_os_handle pidfd);

/* Opens the process's pid namespace. */
gjc_os_result gjc_os_pidfd_namespace(gjc_os_handle pidfd);

gjc_os_result gjc_os_pidfd_signal(gjc_os_handle pidfd, int signal_number);

/* Whether the group that this very process led is proven to have members, even after it was reaped. Before
 * Linux 6.9 it never is. */
bool gjc_os_pidfd_has_group(gjc_os_handle pidfd);

/* Refuses the numbers that kill(2) takes for a group, or for everyone. */
gjc_os_result gjc_os_signal(int32_t pid, int signal_number);

/* Each gives 1 or 0. A zombie exists, and so does a thread; only the first thread leads a process. */
gjc_os_result gjc_os_pid_exists(int32_t pid);
gjc_os_result gjc_os_pid_leads(int32_t pid);

/* When the system booted, by the caller's clocks. It jumps if the caller enters another time namespace. */
int64_t gjc_os_boot_moment_ns(void);

typedef struct gjc_os_ending {
    int32_t code; /* -1 after a signal */
    int32_t signal_number;
} gjc_os_ending;

/* Asks about a child without waiting, by its pidfd unless that is negative. Gives 0 while it runs, 1 once it
 * has ended, and -ECHILD if it is no child. With `ending`, it also reaps it. */
gjc_os_result gjc_os_child_state(int32_t pid, gjc_os_handle pidfd, gjc_os_ending *ending);

#endif
