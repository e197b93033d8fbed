/* The steps between a fork and an exec that are the same everywhere. None of them uses the seam. */
#ifndef GJC_OS_POSIX_SPAWN_H
#define GJC_OS_POSIX_SPAWN_H

#include "os/spawn.h"

#define GJC_SPAWN_EXTRA_FDS 3 /* that a launch's plan may have beyond GJC_OS_SPAWN_FDS */

/* The lowest number beyond all descriptors that the child is given. */
int gjc_spawn_first_free_fd(const gjc_os_spawn_plan *plan);

/* Gives the child the plan's descriptors, and leaves all others but the standard streams to be closed on
 * exec. `mark_all` marks those above 2 so. *pipe moves out of the way. Gives false with errno. */
bool gjc_spawn_place_fds(const gjc_os_spawn_plan *plan, int *pipe, void (*mark_all)(void));

/* Whether the signal should stay ignored in a child that keeps the terminal. */
bool gjc_spawn_is_ignored_terminal_signal(int number);

#endif
