/* Signals, and the answers of kill(2) and waitid(2). */
#ifndef GJC_OS_POSIX_PROCESS_H
#define GJC_OS_POSIX_PROCESS_H

#include "os/process.h"

#include <errno.h>
#include <signal.h>

/* The members of gjc_os_signals that are the same on every system. */
#define GJC_POSIX_SIGNALS                                                                           \
    .terminate = SIGTERM, .kill = SIGKILL, .suspend = SIGSTOP, .resume = SIGCONT, .abort = SIGABRT, \
    .highest = NSIG - 1

/* Permission is checked only for a process that was found. A security module denies it with EACCES. */
static inline int gjc_posix_existence(int probed)
{
    return probed == 0 || probed == -EPERM || probed == -EACCES ? 1 : probed == -ESRCH ? 0 : probed;
}

/* EAGAIN means here that the queue of real-time signals is full. */
static inline int gjc_posix_delivery(int sent)
{
    return sent == -EAGAIN ? -ENOBUFS : sent;
}

/* Gives 1 or 0. A zombie exists, and so does a thread. */
gjc_os_result gjc_pid_exists(int32_t pid);

/* Gives 1 if the child has ended, and then sets *ending unless that is NULL; else 0. */
int gjc_posix_read_ending(const siginfo_t *info, gjc_os_ending *ending);

#endif
