/* Starting a program in two steps, and keeping all of its descendants in one group.
 *
 * A group has a keeper: a process that exists for as long as the group has members, and that alone knows who
 * they are. It may adopt their orphans, or hold the system's own container for them, such as a job object. In
 * a list of processes every member descends from the keeper. gjc_os_signals.kill_group makes it kill them. */
#ifndef GJC_OS_LAUNCH_H
#define GJC_OS_LAUNCH_H

#include "os/fork.h"
#include "os/process.h"
#include "os/spawn.h"

#define GJC_OS_KEEPER_NAME "gjc-keeper"

/* What lets any process ask about a group after its keeper is gone. Identities store both numbers. */
typedef struct gjc_os_group_name {
    uint64_t token;
    uint64_t place;
} gjc_os_group_name;

enum gjc_os_containment {
    GJC_OS_UNCONTAINED,
    GJC_OS_CONTAINED,
    GJC_OS_CONTAINED_UNTIL_CALLER_DIES, /* the end of the calling thread does not count */
};

/* It must not move. */
typedef struct gjc_os_launch {
    int32_t child;
    int32_t keeper; /* or 0. The keeper, or else the child, is the caller's to reap */
    gjc_os_group_name group;
    /* These three change only in gjc_os_launch_read_exits(). */
    bool has_ending; /* of a contained child */
    gjc_os_ending ending;
    bool is_group_empty;
    /* For this layer only. */
    gjc_os_private_fd release;
    gjc_os_handle release_reader;
    gjc_os_handle start_reader;
    gjc_os_handle exit_reader;
    uint64_t child_ticks; /* where a pipe cannot prove that the pid is still the child's */
} gjc_os_launch;

/* Makes the child, which is held: it does not run its program yet, and never does if the caller dies or
 * closes the launch. After a failure there is nothing to close. Gives GJC_OS_UNSUPPORTED if the system cannot
 * contain it. */
gjc_os_result gjc_os_launch_begin(gjc_os_launch *launch, const gjc_os_spawn_plan *plan,
                                  enum gjc_os_containment containment);

/* False in a forked copy of the caller. */
static inline bool gjc_os_launch_is_held(const gjc_os_launch *launch)
{
    return launch->release.is_open;
}

/* Returns once the held child runs its program. After a failure it is still held, or about to exit. */
gjc_os_result gjc_os_launch_release(gjc_os_launch *launch);

/* Takes what the keeper has told so far, without waiting. Gives 0 or a failure. */
gjc_os_result gjc_os_launch_read_exits(gjc_os_launch *launch);

/* A child that is still held is killed and reaped, with its keeper. Any other runs on. Gives whether it
 * reaped. */
bool gjc_os_launch_close(gjc_os_launch *launch);

enum gjc_os_group_end {
    GJC_OS_GROUP_UNKNOWN,
    GJC_OS_GROUP_EMPTIED,   /* the keeper saw the last member exit */
    GJC_OS_GROUP_ABANDONED, /* the keeper was killed, so members may be left */
};

/* For a group of this boot whose keeper has exited. Gives one of the above, or a failure. */
gjc_os_result gjc_os_group_end(gjc_os_group_name name);

#endif
