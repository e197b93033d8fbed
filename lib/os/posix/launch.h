/* What the launches of all POSIX systems share.
 *
 * A keeper that is gone cannot say whether it finished or was killed. So it keeps a file from before the
 * child is released until the group is empty, and a group's name tells which file in which directory. */
#ifndef GJC_OS_POSIX_LAUNCH_H
#define GJC_OS_POSIX_LAUNCH_H

#include "os/launch.h"

#include <inttypes.h>

#define GJC_GROUP_PREFIX "gjc-group-"
#define GJC_GROUP_FILE GJC_GROUP_PREFIX "%016" PRIx64

/* The directories that a keeper tries in turn. Each system names its own. */
#define GJC_GROUP_PLACES 2
extern const char *const gjc_group_places[GJC_GROUP_PLACES];

uint64_t gjc_group_new_token(void);

/* Opens the release pipe, the start pipe and the exit pipe, and adds the child's ends to the plan, in that
 * order, after its other descriptors. The plan's list moves to `fds`. The caller closes `start` and
 * `exit_pipe`, which are the writing ends. The exit pipe gives the child's wait status, and another int32_t
 * once the group is empty. */
gjc_os_result gjc_launch_open_pipes(gjc_os_launch *launch, gjc_os_private_fd *start,
                                    gjc_os_private_fd *exit_pipe, gjc_os_spawn_plan *plan,
                                    gjc_os_spawn_fd *fds);

gjc_os_result gjc_launch_write_to_release_pipe(const gjc_os_launch *launch, const void *data, size_t size);

/* Ends gjc_os_launch_begin(). `own` is the process that the caller started, and `child` the one that will run
 * the program. Either may be a failure. `place` is the index of the keeper's directory, or -1. */
gjc_os_result gjc_launch_note_start(gjc_os_launch *launch, int32_t own, int32_t child, bool has_keeper,
                                    int place);

/* For a child that is sure to exit soon. */
void gjc_launch_reap(int32_t pid);

/* Each system implements the next two. */

/* Gives whether the data came. It cannot fail at the seam, because the program may already run. */
bool gjc_launch_read_start_pipe(const gjc_os_launch *launch, int32_t writer, void *data, size_t size);

/* Whether the held child has gone, so that its pid or its keeper's may be another process's. */
bool gjc_launch_has_lost_child(const gjc_os_launch *launch);

#endif
