/* Starting a program. */
#ifndef GJC_OS_SPAWN_H
#define GJC_OS_SPAWN_H

#include "os/result.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GJC_OS_SPAWN_FDS 256
#define GJC_OS_SPAWN_STAT_SIZE 1024

typedef struct gjc_os_spawn_fd {
    int number; /* in the child, below GJC_OS_SPAWN_FDS */
    gjc_os_handle source;
} gjc_os_spawn_fd;

typedef struct gjc_os_spawn_plan {
    const char *const *programs; /* paths to try in turn; like the next two, the list ends with NULL */
    const char *const *arguments;
    const char *const *environment;
    gjc_os_handle directory;    /* a descriptor, or -1 to stay */
    const gjc_os_spawn_fd *fds; /* with different numbers */
    size_t fd_count;
    bool new_session;
} gjc_os_spawn_plan;

/* Gives the pid once the child runs its program; after a failure there is no child. `stat` gets the child's
 * own reading of /proc/self/stat, or "": by the time we could read it, the host may have reaped the child. */
int32_t gjc_os_spawn(const gjc_os_spawn_plan *plan, char stat[GJC_OS_SPAWN_STAT_SIZE]);

/* The caller's NAME=value entries, which end with NULL. */
const char *const *gjc_os_all_variables(void);

#endif
