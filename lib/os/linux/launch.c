/* The caller's side of a launch. keeper.c is the other side.
 *
 * A keeper that is gone cannot say whether it finished or was killed. So it keeps an empty file from before
 * the child is released until the group is empty, and a group's name tells which file in which directory. */
#include "os/launch.h"

#include "os/fnv.h"
#include "os/linux/keeper.h"
#include "os/linux/procfs.h"
#include "os/linux/spawn.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define KERNEL_MFD_CLOEXEC 1
#define KERNEL_MFD_EXEC 0x10
#define FILE_NAME "gjc-group-%016" PRIx64

_Static_assert(GJC_KEEPER_PIPES <= GJC_SPAWN_EXTRA_FDS, "the spawn must have room for the pipes");

static const char *const places[GJC_KEEPER_PLACES] = {"/dev/shm", "/tmp"};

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

/* Another mount namespace may have another directory under the same path. Gives 0 or a failure. */
static gjc_os_result identify_place(gjc_os_handle directory, const char *path, uint64_t *place)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_path(directory, path, &status);
    if (result < 0)
        return result;
    unsigned char bytes[2 * sizeof(uint64_t)];
    memcpy(bytes, (const uint64_t[]){status.device, status.inode}, sizeof bytes);
    *place = gjc_fnv(GJC_FNV_START, bytes, sizeof bytes);
    return 0;
}

gjc_os_result gjc_os_group_end(gjc_os_group_name name)
{
    char file[GJC_KEEPER_PATH_SIZE];
    snprintf(file, sizeof file, FILE_NAME, name.token);
    for (size_t i = 0; i < GJC_KEEPER_PLACES; i++) {
        uint64_t place = 0;
        GJC_PROC_FD directory = gjc_os_open(GJC_OS_CWD, places[i], GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
        gjc_os_result result = directory < 0 ? directory : identify_place(directory, ".", &place);
        if (result == 0 && place == name.place) {
            result = gjc_os_stat_link(directory, file, &(gjc_os_stat){0});
            if (result == 0 || gjc_os_is(result, GJC_OS_ABSENT))
                return result == 0 ? GJC_OS_GROUP_ABANDONED : GJC_OS_GROUP_EMPTIED;
        }
        if (result < 0 && !gjc_os_is_unlisted(result))
            return result;
    }
    return GJC_OS_GROUP_UNKNOWN;
}

/* The caller also has the gate's reading end, so this raises no SIGPIPE. */
static gjc_os_result write_to_gate(const gjc_os_launch *launch, const void *data, size_t size)
{
    int result;
    GJC_OS_CALL(result, "gate", NULL, (int)write(launch->gate.fd, data, size));
    return result < 0 ? result : 0;
}

/* It cannot fail at the seam, because the program may already run. Gives whether the data came. */
static bool read_start_pipe(const gjc_os_launch *launch, void *data, size_t size)
{
    long count;
    do
        count = syscall(SYS_read, launch->start_reader, data, size);
    while (count < 0 && errno == EINTR);
    return count == (long)size;
}

/* A keeper that dies before it has written leaves the start pipe open in its child, but not the news pipe. */
static bool read_start(const gjc_os_launch *launch, gjc_keeper_start *start)
{
    struct pollfd pipes[] = {{.fd = launch->news_reader}, {.fd = launch->start_reader, .events = POLLIN}};
    long count;
    do
        count = syscall(SYS_ppoll, pipes, 2, NULL, NULL, 0);
    while (count < 0 && errno == EINTR);
    return (count < 0 || pipes[1].revents) && read_start_pipe(launch, start, sizeof *start);
}

static void close_start(gjc_os_launch *launch)
{
    gjc_os_private_close(&launch->gate);
    gjc_os_close(launch->gate_reader);
    gjc_os_close(launch->start_reader);
    launch->gate_reader = launch->start_reader = -1;
}

/* For a child that is sure to exit at once. */
static void reap(int32_t pid)
{
    while (syscall(SYS_wait4, pid, NULL, 0, NULL) < 0 && errno == EINTR)
        continue;
}

bool gjc_os_launch_close(gjc_os_launch *launch)
{
    const int32_t own = !gjc_os_launch_is_held(launch) ? 0 : launch->keeper ? launch->keeper : launch->child;
    /* While the start pipe has a writer, the child holds it, so neither pid has been reused. The child may
     * be suspended, and then would not notice that the gate closes. */
    const bool is_there = own && poll(&(struct pollfd){.fd = launch->start_reader}, 1, 0) == 0 &&
                          kill(launch->child, SIGKILL) == 0;
    close_start(launch);
    gjc_os_close(launch->news_reader);
    launch->news_reader = -1;
    if (is_there && launch->keeper)
        kill(launch->keeper, SIGCONT);
    if (is_there)
        reap(own);
    return is_there;
}

/* Gives the pid of our own child, or a failure. */
static gjc_os_result spawn_with_pipes(gjc_os_launch *launch, struct request *request, bool in_fork)
{
    gjc_os_private_fd start = {0};
    gjc_os_private_fd news = {0};
    gjc_os_result result = gjc_os_private_pipe(&launch->gate, &launch->gate_reader);
    if (result >= 0)
        result = gjc_os_private_pipe(&start, &launch->start_reader);
    if (result >= 0)
        result = gjc_os_private_pipe(&news, &launch->news_reader);
    if (result >= 0)
        GJC_OS_CALL(result, "pipe_mode", NULL, fcntl(launch->news_reader, F_SETFL, O_NONBLOCK));
    if (result >= 0 && !in_fork)
        result = write_to_gate(launch, &request->settings, sizeof request->settings);

    /* The first three are the child's ends. If a pipe took a number that the caller passed, it was not open.
     */
    const int ends[] = {launch->gate_reader,  start.fd,           news.fd, launch->gate.fd,
                        launch->start_reader, launch->news_reader};
    gjc_os_spawn_plan plan = *request->plan;
    for (size_t i = 0; i < plan.fd_count; i++) {
        request->fds[i] = plan.fds[i];
        for (size_t j = 0; result >= 0 && j < sizeof ends / sizeof *ends; j++)
            result = plan.fds[i].source == ends[j] ? -EBADF : 0;
    }
    for (int i = 0; i < GJC_KEEPER_PIPES; i++)
        request->fds[plan.fd_count++] = (gjc_os_spawn_fd){request->first_pipe + i, ends[i]};
    plan.fds = request->fds;
    if (result >= 0)
        result = gjc_spawn_with_sequel(
            &plan, &(gjc_spawn_sequel){in_fork ? run_in_fork : run_program, request, in_fork});
    gjc_os_private_close(&start);
    gjc_os_private_close(&news);
    return result;
}

static gjc_os_result try_to_begin(gjc_os_launch *launch, struct request *request, uint64_t token,
                                  bool in_fork)
{
    *launch = (gjc_os_launch){.group.token = token, .gate_reader = -1, .start_reader = -1, .news_reader = -1};
    const gjc_os_result own = spawn_with_pipes(launch, request, in_fork);
    gjc_keeper_start start = {.child = own};
    /* It also leaves without a word if it finds itself in another pid namespace than ours. */
    if (own > 0 && !read_start(launch, &start))
        start.child = -ENOTSUP;
    if (start.child < 0) {
        gjc_os_launch_close(launch);
        if (own > 0)
            reap(own);
        return start.child;
    }
    launch->child = start.child;
    launch->keeper = request->settings.has_keeper ? own : 0;
    const gjc_os_result result =
        start.place < 0 ? 0 : identify_place(GJC_OS_CWD, places[start.place], &launch->group.place);
    if (result < 0)
        gjc_os_launch_close(launch);
    return result;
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
                     .new_session = plan->new_session}};
    /* The file is created exclusively, so the time will do where a sandbox refuses randomness. */
    uint64_t token;
    if (gjc_os_random(&token, sizeof token) < 0)
        token = (uint64_t)gjc_os_monotonic_ns() ^ (uint64_t)gjc_os_pid() << 40;
    for (size_t i = 0; i < GJC_KEEPER_PLACES; i++)
        snprintf(request.settings.paths[i], GJC_KEEPER_PATH_SIZE, "%s/" FILE_NAME, places[i], token);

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

gjc_os_result gjc_os_launch_release(gjc_os_launch *launch)
{
    const gjc_os_result result = write_to_gate(launch, "", 1);
    if (result < 0)
        return result;
    int32_t failure = 0;
    (void)read_start_pipe(launch, &failure, sizeof failure);
    close_start(launch);
    return -failure;
}

gjc_os_result gjc_os_launch_take_news(gjc_os_launch *launch)
{
    while (!launch->is_group_empty) {
        int32_t status = 0;
        const ptrdiff_t count = gjc_os_read(launch->news_reader, &status, sizeof status);
        if (count <= 0)
            return gjc_os_is((gjc_os_result)count, GJC_OS_WOULD_WAIT) ? 0 : (gjc_os_result)count;
        launch->is_group_empty = launch->has_ending;
        if (!launch->has_ending)
            launch->ending = WIFEXITED(status) ? (gjc_os_ending){WEXITSTATUS(status), 0}
                                               : (gjc_os_ending){-1, WTERMSIG(status)};
        launch->has_ending = true;
    }
    return 0;
}
