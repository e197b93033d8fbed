#include "os/posix/spawn.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

const char gjc_os_default_search_path[] = "/usr/local/bin:/usr/bin:/bin";
const char gjc_os_search_path_separator[] = ":";
const char gjc_os_null_device[] = "/dev/null";

int gjc_spawn_first_free_fd(const gjc_os_spawn_plan *plan)
{
    int first = STDERR_FILENO + 1;
    for (size_t i = 0; i < plan->fd_count; i++)
        if (plan->fds[i].number >= first)
            first = plan->fds[i].number + 1;
    return first;
}

/* Where the host has closed a stream, a file that another thread of ours opens has that number for a moment.
 * The child would print into it and keep its lock. Unlike a host's redirection, it is non-blocking. */
static bool may_be_our_file(int fd)
{
    struct stat status;
    const int flags = fcntl(fd, F_GETFL);
    return flags >= 0 && (flags & O_NONBLOCK) && fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
}

bool gjc_spawn_place_fds(const gjc_os_spawn_plan *plan, int *pipe, void (*mark_all)(void))
{
    const int above = gjc_spawn_first_free_fd(plan);
    /* Any source may sit on another's number, so all move out of the way first. A source that is not open
     * must be found before that, when one of the copies may take its number. */
    for (size_t i = 0; i < plan->fd_count; i++)
        if (fcntl(plan->fds[i].source, F_GETFD) < 0)
            return false;
    const int moved_pipe = fcntl(*pipe, F_DUPFD_CLOEXEC, above);
    if (moved_pipe < 0)
        return false;
    *pipe = moved_pipe;
    int moved[GJC_OS_SPAWN_FDS + GJC_SPAWN_EXTRA_FDS];
    for (size_t i = 0; i < plan->fd_count; i++) {
        moved[i] = fcntl(plan->fds[i].source, F_DUPFD_CLOEXEC, above);
        if (moved[i] < 0)
            return false;
    }
    mark_all();
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (!may_be_our_file(fd))
            fcntl(fd, F_SETFD, 0);
    for (size_t i = 0; i < plan->fd_count; i++)
        if (dup2(moved[i], plan->fds[i].number) < 0)
            return false;
    return true;
}

/* nohup and a shell's `&` ignore these, so that the terminal cannot end a job or anything that it starts. */
bool gjc_spawn_is_ignored_terminal_signal(int number)
{
    struct sigaction action;
    return (number == SIGHUP || number == SIGINT || number == SIGQUIT) &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}
