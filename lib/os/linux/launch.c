/* The caller's side of a launch. keeper.c is the other side. */
#include "os/launch.h"

#include "os/linux/keeper.h"
#include "os/linux/procfs.h"
#include "os/linux/spawn.h"
#include "os/posix/launch.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KERNEL_MFD_CLOEXEC 1
#define KERNEL_MFD_EXEC 0x10

_Static_assert(GJC_KEEPER_PLACES == GJC_GROUP_PLACES, "the keeper tries each place");
_Static_assert(GJC_KEEPER_PIPES <= GJC_SPAWN_EXTRA_FDS, "the spawn must have room for the pipes");

/* Only the final zero if the build made no program. */
static const unsigned char program[] = {
#ifdef GJC_KEEPER_BYTES
#include GJC_KEEPER_BYTES
#endif
    0};

struct request {
    const gjc_os_spawn_plan *plan;
    int first_pipe;
    gjc_keeper_settings settings;
    const char **arguments; /* for the keeper's program */
    gjc_os_spawn_fd fds[GJC_OS_SPAWN_FDS + GJC_KEEPER_PIPES];
};

static int run_program(const void *context)
{
    const struct request *request = context;
    long fd = syscall(SYS_memfd_create, GJC_OS_KEEPER_NAME, KERNEL_MFD_CLOEXEC | KERNEL_MFD_EXEC);
    if (fd < 0 && errno == EINVAL)
        fd = syscall(SYS_memfd_create, GJC_OS_KEEPER_NAME, KERNEL_MFD_CLOEXEC);
    if (fd >= 0 && syscall(SYS_write, fd, program, sizeof program) == sizeof program)
        syscall(SYS_execveat, fd, "", request->arguments, request->plan->environment, AT_EMPTY_PATH);
    return ENOEXEC;
}

static int run_in_fork(const void *context)
{
    const struct request *request = context;
    const gjc_os_spawn_plan *plan = request->plan;
    const gjc_keeper_settings settings = request->settings; /* the keeper gives up the heap */
    gjc_keeper_run(request->first_pipe, &settings,
                   &(gjc_keeper_command){plan->programs, plan->arguments, plan->environment});
}

static size_t count_of(const char *const *list)
{
    size_t count = 0;
    while (list[count])
        count++;
    return count;
}

/* Gives the arguments that keeper.c expects, or NULL. */
static const char **list_arguments(const gjc_os_spawn_plan *plan, const char *first_pipe)
{
    const size_t programs = count_of(plan->programs);
    const size_t arguments = count_of(plan->arguments);
    const char **list = gjc_os_alloc((programs + arguments + 4) * sizeof *list);
    if (!list)
        return NULL;
    list[0] = GJC_OS_KEEPER_NAME;
    list[1] = first_pipe;
    memcpy(list + 2, plan->programs, programs * sizeof *list);
    list[2 + programs] = "";
    memcpy(list + 3 + programs, plan->arguments, arguments * sizeof *list);
    return list;
}

/* A keeper that dies before it has written leaves the start pipe open in its child, but not the exit pipe. */
static bool read_start(const gjc_os_launch *launch, int32_t writer, gjc_keeper_start *start)
{
    struct pollfd pipes[] = {{.fd = launch->exit_reader}, {.fd = launch->start_reader, .events = POLLIN}};
    long count;
    do
        count = syscall(SYS_ppoll, pipes, 2, NULL, NULL, 0);
    while (count < 0 && errno == EINTR);
    return (count < 0 || pipes[1].revents) &&
           gjc_launch_read_start_pipe(launch, writer, start, sizeof *start);
}

/* Gives the pid of our own child, or a failure. */
static gjc_os_result spawn_with_pipes(gjc_os_launch *launch, struct request *request, bool in_fork)
{
    gjc_os_private_fd start = {0};
    gjc_os_private_fd exit_pipe = {0};
    gjc_os_spawn_plan plan = *request->plan;
    gjc_os_result result = gjc_launch_open_pipes(launch, &start, &exit_pipe, &plan, request->fds);
    if (result >= 0 && !in_fork)
        result = gjc_launch_write_to_release_pipe(launch, &request->settings, sizeof request->settings);

    if (result >= 0)
        result = gjc_spawn_with_sequel(
            &plan, &(gjc_spawn_sequel){in_fork ? run_in_fork : run_program, request, in_fork});
    gjc_os_private_close(&start);
    gjc_os_private_close(&exit_pipe);
    return result;
}

static gjc_os_result try_to_begin(gjc_os_launch *launch, struct request *request, uint64_t token,
                                  bool in_fork)
{
    *launch =
        (gjc_os_launch){.group.token = token, .release_reader = -1, .start_reader = -1, .exit_reader = -1};
    const gjc_os_result own = spawn_with_pipes(launch, request, in_fork);
    gjc_keeper_start start = {.child = own};
    /* The keeper also exits without reporting if it finds itself in another pid namespace than ours. */
    if (own > 0 && !read_start(launch, own, &start))
        start.child = -ENOTSUP;
    return gjc_launch_note_start(launch, own, start.child, request->settings.has_keeper, start.place);
}

/* systemd removes a user's files from /dev/shm at the last logout. sd_booted(3) documents this test. */
static bool may_lose_first_place(void)
{
    return access("/run/systemd/system", F_OK) == 0;
}

gjc_os_result gjc_os_launch_begin(gjc_os_launch *launch, const gjc_os_spawn_plan *plan,
                                  enum gjc_os_containment containment)
{
    struct request request = {
        .plan = plan,
        .first_pipe = gjc_spawn_first_free_fd(plan),
        .settings = {.spawner = gjc_os_pid(),
                     .program_count = (int32_t)count_of(plan->programs),
                     .has_keeper = containment != GJC_OS_UNCONTAINED,
                     .ends_with_spawner = containment == GJC_OS_CONTAINED_UNTIL_CALLER_DIES,
                     .new_session = plan->new_session,
                     .uses_all_paths = containment != GJC_OS_UNCONTAINED && may_lose_first_place()}};
    const uint64_t token = gjc_group_new_token();
    for (size_t i = 0; i < GJC_KEEPER_PLACES; i++)
        snprintf(request.settings.paths[i], GJC_KEEPER_PATH_SIZE, "%s/" GJC_GROUP_FILE, gjc_group_places[i],
                 token);

    if (sizeof program > 1 && gjc_os_injected("keeper_program", NULL) == 0) {
        char first_pipe[sizeof "-2147483648"];
        snprintf(first_pipe, sizeof first_pipe, "%d", request.first_pipe);
        request.arguments = list_arguments(plan, first_pipe);
        const gjc_os_result result = request.arguments ? try_to_begin(launch, &request, token, false)
                                                       : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        gjc_os_free(request.arguments);
        if (result != -ENOEXEC && result != -ENOTSUP)
            return result;
    }
    return try_to_begin(launch, &request, token, true);
}
