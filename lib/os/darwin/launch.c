/* The caller's side of a launch. A plain spawn is a launch that is released at once, which lets the child's
 * start be read before it can exit. */
#include "os/posix/launch.h"

#include "os/darwin/keeper.h"
#include "os/darwin/processes.h"
#include "os/posix/seam.h"
#include "os/posix/spawn.h"
#include "os/system.h"

#include <unistd.h>

/* No handler of the host's may run in the child. */
static int32_t start_child(const gjc_keeper_settings *settings)
{
    GJC_POSIX_DEFER_CANCELLATION();
    GJC_POSIX_BLOCK_SIGNALS();
    const pid_t pid = gjc_keeper_fork();
    if (pid == 0)
        gjc_keeper_run(settings);
    return pid < 0 ? -errno : pid;
}

/* Gives the pid of our own child, or a failure. */
static gjc_os_result fork_with_pipes(gjc_os_launch *launch, gjc_os_spawn_plan plan,
                                     enum gjc_os_containment containment)
{
    gjc_os_private_fd start = {0};
    gjc_os_private_fd exit_pipe = {0};
    gjc_os_spawn_fd fds[GJC_OS_SPAWN_FDS + GJC_SPAWN_EXTRA_FDS];
    gjc_os_pid_view view;
    gjc_os_result result = gjc_os_pid_view_get(&view);
    if (result == 0)
        result = gjc_launch_open_pipes(launch, &start, &exit_pipe, &plan, fds);
    if (result >= 0 && (result = -gjc_os_injected("spawn", plan.programs[0])) == 0)
        result = start_child(
            &(gjc_keeper_settings){&plan, containment, gjc_os_pid(), launch->group.token, view.context.boot});
    gjc_os_private_close(&start);
    gjc_os_private_close(&exit_pipe);
    return result;
}

gjc_os_result gjc_os_launch_begin(gjc_os_launch *launch, const gjc_os_spawn_plan *plan,
                                  enum gjc_os_containment containment)
{
    *launch = (gjc_os_launch){.release_reader = -1, .start_reader = -1, .exit_reader = -1};
    if (containment != GJC_OS_UNCONTAINED)
        launch->group.token = gjc_group_new_token();
    const gjc_os_result own = fork_with_pipes(launch, *plan, containment);
    gjc_keeper_start start = {.child = own};
    if (own > 0 && !gjc_launch_read_start_pipe(launch, own, &start, sizeof start))
        start.child = -ESRCH;
    launch->child_ticks = start.child > 0 ? start.ticks : 0;
    return gjc_launch_note_start(launch, own, start.child, containment != GJC_OS_UNCONTAINED, start.place);
}

gjc_os_result gjc_os_spawn(const gjc_os_spawn_plan *plan, gjc_os_process_facts *facts, bool *has_facts)
{
    gjc_os_launch launch;
    gjc_os_result result = gjc_os_launch_begin(&launch, plan, GJC_OS_UNCONTAINED);
    if (result < 0)
        return result;
    result = gjc_os_process_facts_of(launch.child, facts);
    *has_facts = result == 0;
    if (result == 0 || gjc_os_is_unlisted(result))
        result = gjc_os_launch_release(&launch);
    if (!gjc_os_launch_close(&launch) && result < 0)
        gjc_launch_reap(launch.child);
    return result < 0 ? result : launch.child;
}
