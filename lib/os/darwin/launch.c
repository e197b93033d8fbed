/* The caller's side of a launch. A plain spawn is a launch that is released at once, which lets the child's
 * start be read before it can exit. */
#include "os/posix/launch.h"

#include "os/darwin/keeper.h"
#include "os/darwin/processes.h"
#include "os/posix/seam.h"
#include "os/posix/spawn.h"
#include "os/system.h"

#include <poll.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define CHECK_MS 100

/* The pipe's end may not come: another program can have inherited it, and a dead keeper's child has it. It
 * cannot fail at the seam, because the program may already run. Gives whether the data came. */
static bool read_start_pipe(const gjc_os_launch *launch, int32_t writer, void *data, size_t size)
{
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    struct pollfd pipe = {.fd = launch->start_reader, .events = POLLIN};
    for (bool is_over = false; poll(&pipe, 1, is_over ? 0 : CHECK_MS) <= 0 && !is_over;) {
        struct kinfo_proc process;
        const int result = gjc_darwin_describe(writer, &process);
        is_over = result == -ESRCH ||
                  (result == 0 && (process.kp_proc.p_stat == SZOMB || (process.kp_proc.p_flag & P_EXEC)));
    }
    const bool has_come = pipe.revents && read(pipe.fd, data, size) == (ssize_t)size;
    pthread_setcancelstate(cancel_state, &cancel_state);
    return has_come;
}

/* For a child that is sure to exit soon. */
static void reap(int32_t pid)
{
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

/* The start pipe has a writer while the child is held. But another program can have inherited that end, and a
 * keeper reaps a child that was killed, which frees its pid. */
static bool has_lost_child(const gjc_os_launch *launch)
{
    struct kinfo_proc process;
    if (poll(&(struct pollfd){.fd = launch->start_reader, .events = POLLIN}, 1, 0) != 0)
        return true;
    return launch->child_ticks && gjc_darwin_describe(launch->child, &process) == 0 &&
           gjc_darwin_start(&process) != launch->child_ticks;
}

bool gjc_os_launch_close(gjc_os_launch *launch)
{
    const int32_t own = !gjc_os_launch_is_held(launch) ? 0 : launch->keeper ? launch->keeper : launch->child;
    /* The child may be suspended, and then would not notice that the gate closes. */
    const bool is_there = own && !has_lost_child(launch) && kill(launch->child, SIGKILL) == 0;
    gjc_launch_close_start(launch);
    gjc_os_close(launch->news_reader);
    launch->news_reader = -1;
    if (is_there && launch->keeper)
        kill(launch->keeper, SIGCONT);
    if (is_there)
        reap(own);
    return is_there;
}

/* No handler of the host's may run in the child. */
static int32_t start_child(const gjc_keeper_settings *settings)
{
    sigset_t all;
    sigset_t mask;
    int cancel_state;
    sigfillset(&all);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    const pid_t pid = gjc_keeper_fork();
    if (pid == 0)
        gjc_keeper_run(settings);
    const int failure = errno;
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    pthread_setcancelstate(cancel_state, &cancel_state);
    return pid < 0 ? -failure : pid;
}

/* Gives the pid of our own child, or a failure. */
static gjc_os_result fork_with_pipes(gjc_os_launch *launch, gjc_os_spawn_plan plan,
                                     enum gjc_os_containment containment)
{
    gjc_os_private_fd start = {0};
    gjc_os_private_fd news = {0};
    gjc_os_spawn_fd fds[GJC_OS_SPAWN_FDS + GJC_SPAWN_EXTRA_FDS];
    gjc_os_pid_view view;
    gjc_os_result result = gjc_os_pid_view_get(&view);
    if (result == 0)
        result = gjc_launch_open_pipes(launch, &start, &news, &plan, fds);
    if (result >= 0 && (result = -gjc_os_injected("spawn", plan.programs[0])) == 0)
        result = start_child(
            &(gjc_keeper_settings){&plan, containment, gjc_os_pid(), launch->group.token, view.context.boot});
    gjc_os_private_close(&start);
    gjc_os_private_close(&news);
    return result;
}

gjc_os_result gjc_os_launch_begin(gjc_os_launch *launch, const gjc_os_spawn_plan *plan,
                                  enum gjc_os_containment containment)
{
    *launch = (gjc_os_launch){.gate_reader = -1, .start_reader = -1, .news_reader = -1};
    if (containment != GJC_OS_UNCONTAINED)
        launch->group.token = gjc_group_new_token();
    const gjc_os_result own = fork_with_pipes(launch, *plan, containment);
    gjc_keeper_start start = {.child = own};
    if (own > 0 && !read_start_pipe(launch, own, &start, sizeof start))
        start.child = -ESRCH;
    if (start.child < 0) {
        gjc_os_launch_close(launch);
        if (own > 0)
            reap(own);
        return start.child;
    }
    launch->child = start.child;
    launch->child_ticks = start.ticks;
    launch->keeper = containment == GJC_OS_UNCONTAINED ? 0 : own;
    const gjc_os_result result =
        start.place < 0
            ? 0
            : gjc_group_identify_place(GJC_OS_CWD, gjc_group_places[start.place], &launch->group.place);
    if (result < 0)
        gjc_os_launch_close(launch);
    return result;
}

gjc_os_result gjc_os_launch_release(gjc_os_launch *launch)
{
    const gjc_os_result result = gjc_launch_write_to_gate(launch, "", 1);
    if (result < 0)
        return result;
    int32_t failure = 0;
    (void)read_start_pipe(launch, launch->child, &failure, sizeof failure);
    gjc_launch_close_start(launch);
    return -failure;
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
        reap(launch.child);
    return result < 0 ? result : launch.child;
}
