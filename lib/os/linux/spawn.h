/* Spawning a child that goes on to something other than the plan's program. */
#ifndef GJC_OS_LINUX_SPAWN_H
#define GJC_OS_LINUX_SPAWN_H

#include "os/posix/spawn.h"

typedef struct gjc_spawn_sequel {
    /* Runs in the child, with its descriptors in place, and all signals blocked and reset. It may only make
     * system calls. It gives an errno if it returns. The plan's new session is its job. */
    int (*run)(const void *context);
    const void *context;
    bool needs_own_memory; /* because it does not exec; it must not return then */
} gjc_spawn_sequel;

/* Gives the pid or a failure. */
gjc_os_result gjc_spawn_with_sequel(const gjc_os_spawn_plan *plan, const gjc_spawn_sequel *sequel);

#endif
