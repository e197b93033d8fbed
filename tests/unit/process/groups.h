/* Contained groups for the process tests. */
#ifndef GJC_TESTS_PROCESS_GROUPS_H
#define GJC_TESTS_PROCESS_GROUPS_H

#include "helpers.h"

/* The systems that a TEST_EACH(name, SYSTEMS) stands in for. */
enum {
    THIS_SYSTEM,
    NO_KEEPER_PROGRAM, /* and no pidfds, as under an old seccomp profile */
    SYSTEMS
};

/* `ISOLATED(system) { ... }` runs the block in a container with a /dev/shm of its own, so that it leaves
 * nothing behind. Paths must be relative, since the test's directory may lie beneath that mount. */
#define ISOLATED(system) \
    for (pid_t isolated = start_isolated(system); isolated == 0; isolated = (end_child(), 1))
pid_t start_isolated(int system);

/* A script that leaves an orphan, which ignores TERM, has a session of its own and no descriptors, and writes
 * its pid to the file "orphan". */
#define ESCAPE "(setsid sh -c 'trap \"\" TERM; echo $$ >pid; mv pid orphan; exec sleep 1000' <&- >&- 2>&- &);"
pid_t await_orphan(void);

gjc_status spawn_script(const char *script, uint32_t flags, gjc_process **process);
gjc_process *spawned_script(const char *script, uint32_t flags);

pid_t keeper_of(const char *identity);
int group_files(void);

#endif
