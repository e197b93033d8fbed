/* The code that runs in a fork of the host: between a launch and its program, and in a group's keeper. */
#ifndef GJC_OS_DARWIN_KEEPER_H
#define GJC_OS_DARWIN_KEEPER_H

#include "os/launch.h"

#include <signal.h>
#include <unistd.h>

#define GJC_KEEPER_KILL_SIGNAL SIGUSR2 /* other versions send it too, so it never changes */

/* The start pipe gives this, and after the release an errno or its end. */
typedef struct gjc_keeper_start {
    int32_t child;  /* or a negative errno */
    int32_t place;  /* in which the group's file was made, or -1 */
    uint64_t ticks; /* of a contained child, or 0 */
} gjc_keeper_start;

typedef struct gjc_keeper_settings {
    const gjc_os_spawn_plan *plan; /* whose last descriptors are the release, start and exit pipes */
    enum gjc_os_containment containment;
    int32_t spawner;
    uint64_t token;
    const char *boot;
} gjc_keeper_settings;

/* Needs all signals blocked. */
_Noreturn void gjc_keeper_run(const gjc_keeper_settings *settings);

/* The keeper's part of that. `hold` runs in the first child, and does not return. */
_Noreturn void gjc_keeper_keep(const gjc_keeper_settings *settings, int start, int exit_pipe,
                               void (*hold)(const gjc_keeper_settings *));

/* A fork that runs the C library's own handlers, so that the child may allocate, but none of the host's or
 * ours. That is what vfork() has been since macOS 12. The pointer keeps compilers from assuming the old call.
 */
static inline pid_t gjc_keeper_fork(void)
{
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    pid_t (*const volatile call)(void) = vfork;
#pragma GCC diagnostic pop
    return call(); /* NOLINT(clang-analyzer-unix.Vfork) */
}

#endif
