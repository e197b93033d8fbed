/* From where the caller sees processes: its boot, machine, namespaces and /proc. */
#ifndef GJC_PROCESS_VIEW_H
#define GJC_PROCESS_VIEW_H

#include "os/result.h"

#include <stdbool.h>
#include <stdint.h>

#define GJC_BOOT_SIZE 33 /* 32 hex digits and a NUL */
#define GJC_INITIAL_PID_NAMESPACE UINT64_C(0xEFFFFFFC)
#define GJC_CLOCK_UNKNOWN UINT64_MAX

/* What gives a pid and start ticks their meaning. */
typedef struct gjc_pid_realm {
    uint64_t pid_namespace;   /* its inode */
    uint64_t clock;           /* how far the time namespace shifts ticks, in nanoseconds modulo 2^64 */
    uint64_t machine;         /* a hash of machine id and host name, or 0 without a machine id */
    char boot[GJC_BOOT_SIZE]; /* empty if /proc does not tell */
} gjc_pid_realm;

enum gjc_procfs {
    GJC_PROCFS_NONE,  /* or one in which we do not appear */
    GJC_PROCFS_OUTER, /* an enclosing namespace's, which has other numbers for our pids */
    GJC_PROCFS_OURS,
};

typedef struct gjc_pid_view {
    gjc_pid_realm realm; /* all zeros without a procfs */
    enum gjc_procfs procfs;
    uint64_t procfs_device;
    bool has_unique_pidfds;
    int32_t own_pid;
} gjc_pid_view;

/* These give 0 or a failure. The first answers from a cache, so whoever then reads /proc compares its device.
 */
gjc_os_result gjc_pid_view_get(gjc_pid_view *view);
gjc_os_result gjc_pid_view_renew(gjc_pid_view *view);

/* Why /proc cannot list our processes, or NULL if it can. */
const char *gjc_pid_view_defect(const gjc_pid_view *view);

#endif
