/* Asking the kernel about processes. Each function that names one gives -ESRCH if it is gone. */
#ifndef GJC_OS_DARWIN_PROCESSES_H
#define GJC_OS_DARWIN_PROCESSES_H

#include "os/pid_lookup.h"

#include <libproc.h>
#include <sys/sysctl.h>

#define GJC_LAUNCHD 1 /* which adopts every orphan */

/* One flavour of proc_pidinfo(), or of proc_pidfdinfo(). Each gives 0 once the whole answer is there. */
int gjc_darwin_ask(int32_t pid, int flavour, uint64_t argument, void *answer, int size);
int gjc_darwin_ask_of_fd(int32_t pid, int fd, int flavour, void *answer, int size);

/* This works for zombies and for other users' processes too. */
int gjc_darwin_describe(int32_t pid, struct kinfo_proc *process);

/* Gives their count, in order of pid, or a failure. The caller frees *processes in either case. */
int gjc_darwin_describe_all(struct kinfo_proc **processes);

/* A start is in microseconds of the wall clock, and never changes. */
static inline uint64_t gjc_darwin_start(const struct kinfo_proc *process)
{
    return (uint64_t)process->kp_proc.p_starttime.tv_sec * 1000000 +
           (uint64_t)process->kp_proc.p_starttime.tv_usec;
}

gjc_os_process_facts gjc_darwin_facts(const struct kinfo_proc *process);

/* Visits each descriptor of a PROX_FDTYPE_, or of any for -1, until a visit gives other than 0. Gives that,
 * or a failure to list them. */
int gjc_darwin_each_fd(int32_t pid, int type, int (*visit)(void *context, int32_t pid, int fd),
                       void *context);

/* Signals the process that has this pid and start, and no other. Gives -ENOSYS where the kernel cannot. */
int gjc_darwin_signal_exactly(int32_t pid, uint64_t ticks, int signal_number);

#endif
