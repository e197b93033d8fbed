#include "os/posix/launch.h"

#include "os/fnv.h"
#include "os/posix/seam.h"
#include "os/posix/spawn.h"
#include "os/system.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

uint64_t gjc_group_new_token(void)
{
    /* The file is created exclusively, so the time will do where a sandbox refuses randomness. */
    uint64_t token;
    if (gjc_os_random(&token, sizeof token) < 0)
        token = (uint64_t)gjc_os_monotonic_ns() ^ (uint64_t)gjc_os_pid() << 40;
    return token;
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

/* The file proves a killed keeper wherever it is. Its absence counts only in the place that the name gives.
 */
gjc_os_result gjc_os_group_end(gjc_os_group_name name)
{
    char file[GJC_OS_NAME_MAX];
    snprintf(file, sizeof file, GJC_GROUP_FILE, name.token);
    enum gjc_os_group_end end = GJC_OS_GROUP_UNKNOWN;
    for (size_t i = 0; i < GJC_GROUP_PLACES; i++) {
        uint64_t place = 0;
        const gjc_os_handle directory =
            gjc_os_open(GJC_OS_CWD, gjc_group_places[i], GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
        gjc_os_result result = directory < 0 ? directory : identify_place(directory, ".", &place);
        const bool is_its_place = result == 0 && place == name.place;
        if (result == 0)
            result = gjc_os_stat_link(directory, file, &(gjc_os_stat){0});
        gjc_os_close(directory);
        if (result == 0)
            return GJC_OS_GROUP_ABANDONED;
        if (is_its_place && gjc_os_is(result, GJC_OS_ABSENT))
            end = GJC_OS_GROUP_EMPTIED;
        else if (!gjc_os_is_unlisted(result))
            return result;
    }
    return (gjc_os_result)end;
}

gjc_os_result gjc_launch_open_pipes(gjc_os_launch *launch, gjc_os_private_fd *start,
                                    gjc_os_private_fd *exit_pipe, gjc_os_spawn_plan *plan,
                                    gjc_os_spawn_fd *fds)
{
    gjc_os_result result = gjc_os_private_pipe(&launch->release, &launch->release_reader);
    if (result >= 0)
        result = gjc_os_private_pipe(start, &launch->start_reader);
    if (result >= 0)
        result = gjc_os_private_pipe(exit_pipe, &launch->exit_reader);
    if (result >= 0)
        GJC_OS_CALL(result, "pipe_mode", NULL, fcntl(launch->exit_reader, F_SETFL, O_NONBLOCK));
    /* The first three are the child's ends. If a pipe took a number that the caller passed, it was not open.
     */
    const int ends[] = {launch->release_reader, start->fd,          exit_pipe->fd, launch->release.fd,
                        launch->start_reader,   launch->exit_reader};
    for (size_t i = 0; i < plan->fd_count; i++) {
        fds[i] = plan->fds[i];
        for (size_t j = 0; result >= 0 && j < sizeof ends / sizeof *ends; j++)
            result = fds[i].source == ends[j] ? -EBADF : 0;
    }
    const int first_pipe = gjc_spawn_first_free_fd(plan);
    for (int i = 0; i < GJC_SPAWN_EXTRA_FDS; i++)
        fds[plan->fd_count++] = (gjc_os_spawn_fd){first_pipe + i, ends[i]};
    plan->fds = fds;
    return result;
}

/* The caller also has the release pipe's reading end, so this raises no SIGPIPE. */
gjc_os_result gjc_launch_write_to_release_pipe(const gjc_os_launch *launch, const void *data, size_t size)
{
    int result;
    GJC_OS_CALL(result, "release_child", NULL, (int)write(launch->release.fd, data, size));
    return result < 0 ? result : 0;
}

static void close_start(gjc_os_launch *launch)
{
    gjc_os_private_close(&launch->release);
    gjc_os_close(launch->release_reader);
    gjc_os_close(launch->start_reader);
    launch->release_reader = launch->start_reader = -1;
}

void gjc_launch_reap(int32_t pid)
{
    GJC_POSIX_DEFER_CANCELLATION();
    while (waitpid(pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

bool gjc_os_launch_close(gjc_os_launch *launch)
{
    GJC_POSIX_DEFER_CANCELLATION();
    const int32_t own = !gjc_os_launch_is_held(launch) ? 0 : launch->keeper ? launch->keeper : launch->child;
    /* The child may be suspended, and then would not notice that the release pipe closes. */
    const bool is_there = own && !gjc_launch_has_lost_child(launch) && kill(launch->child, SIGKILL) == 0;
    close_start(launch);
    gjc_os_close(launch->exit_reader);
    launch->exit_reader = -1;
    if (is_there && launch->keeper)
        kill(launch->keeper, SIGCONT);
    if (is_there)
        gjc_launch_reap(own);
    return is_there;
}

gjc_os_result gjc_launch_note_start(gjc_os_launch *launch, int32_t own, int32_t child, bool has_keeper,
                                    int place)
{
    if (child < 0) {
        gjc_os_launch_close(launch);
        if (own > 0)
            gjc_launch_reap(own);
        return child;
    }
    launch->child = child;
    launch->keeper = has_keeper ? own : 0;
    const gjc_os_result result =
        place < 0 ? 0 : identify_place(GJC_OS_CWD, gjc_group_places[place], &launch->group.place);
    if (result < 0)
        gjc_os_launch_close(launch);
    return result;
}

gjc_os_result gjc_os_launch_release(gjc_os_launch *launch)
{
    const gjc_os_result result = gjc_launch_write_to_release_pipe(launch, "", 1);
    if (result < 0)
        return result;
    int32_t failure = 0;
    (void)gjc_launch_read_start_pipe(launch, launch->child, &failure, sizeof failure);
    close_start(launch);
    return -failure;
}

gjc_os_result gjc_os_launch_read_exits(gjc_os_launch *launch)
{
    while (!launch->is_group_empty) {
        int32_t status = 0;
        const ptrdiff_t count = gjc_os_read(launch->exit_reader, &status, sizeof status);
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
