/* Which boot, machine and namespace is this, and which processes can the caller see from here? */
#ifndef GJC_OS_PID_VIEW_H
#define GJC_OS_PID_VIEW_H

#include "os/result.h"

#define GJC_OS_BOOT_SIZE 33 /* 32 hex digits and a NUL */
#define GJC_OS_CLOCK_UNKNOWN UINT64_MAX

/* The namespace that contains all others. A system without namespaces has only this one. Stored identities
 * hold the number. */
#define GJC_OS_INITIAL_PID_NAMESPACE UINT64_C(0xEFFFFFFC)

/* What gives a pid and a start time their meaning. */
typedef struct gjc_os_pid_context {
    uint64_t pid_namespace;
    uint64_t clock;              /* how far start times are shifted here, in nanoseconds modulo 2^64 */
    uint64_t machine;            /* for gjc_os_started_before_reboot(); 0 if it cannot be told from others */
    char boot[GJC_OS_BOOT_SIZE]; /* empty if the system does not tell */
} gjc_os_pid_context;

/* Whose processes the system lists for the caller. */
enum gjc_os_process_list {
    GJC_OS_LIST_NONE,  /* there is no list, or the caller is not in it */
    GJC_OS_LIST_OUTER, /* an enclosing namespace's, which has other numbers for our pids */
    GJC_OS_LIST_OURS,
};

typedef struct gjc_os_pid_view {
    gjc_os_pid_context context; /* all zeros without a list */
    enum gjc_os_process_list list;
    uint64_t list_id; /* changes if the list is replaced */
    bool has_serials; /* whether gjc_os_pin_serial() may be used */
    int32_t own_pid;
} gjc_os_pid_view;

/* Each gives 0 or a failure. The first may answer from a cache. */
gjc_os_result gjc_os_pid_view_get(gjc_os_pid_view *view);
gjc_os_result gjc_os_pid_view_renew(gjc_os_pid_view *view);

/* The reason code for why our processes cannot be listed, or NULL if they can. */
const char *gjc_os_pid_view_defect(const gjc_os_pid_view *view);

/* Whether a process of another boot, which started at `ticks`, is proven to have run on this very machine
 * before our boot began. Another boot alone may be that of a kernel that still runs. */
bool gjc_os_started_before_reboot(const gjc_os_pid_context *its, uint64_t ticks,
                                  const gjc_os_pid_context *ours);

/* The pid namespace that a process is in, or 0 if we may not know. */
uint64_t gjc_os_pid_namespace_of(int32_t pid);

/* Writes "" in the initial pid namespace. In a nested one it writes lowercase letters, digits and dots that
 * name the boot, the namespace and the start of its pid 1. Gives 0, or a failure if it cannot tell. */
#define GJC_OS_PID_SCOPE_SIZE 48
gjc_os_result gjc_os_pid_scope(char scope[GJC_OS_PID_SCOPE_SIZE]);

#endif
