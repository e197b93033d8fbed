/* Starting a program. */
#ifndef GJC_OS_SPAWN_H
#define GJC_OS_SPAWN_H

#include "os/pid_lookup.h"

#define GJC_OS_SPAWN_FDS 256

extern const char gjc_os_default_search_path[]; /* for when PATH is not set */
extern const char gjc_os_search_path_separator[];
extern const char gjc_os_null_device[];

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

/* Gives the pid once the child runs its program; after a failure there is no child. The facts date from
 * before the program and any new session start: a later lookup could come after the host has reaped the
 * child. */
gjc_os_result gjc_os_spawn(const gjc_os_spawn_plan *plan, gjc_os_process_facts *facts, bool *has_facts);

/* The caller's NAME=value entries, which end with NULL. Gives NULL when memory runs out. */
const char *const *gjc_os_all_variables(void);

#endif
