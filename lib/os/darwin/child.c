/* A new process on its way to its program. */
#include "os/darwin/keeper.h"
#include "os/darwin/notes.h"
#include "os/darwin/processes.h"
#include "os/posix/execute.h"
#include "os/posix/seam.h"
#include "os/posix/spawn.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#define EXIT_NOT_STARTED 127

enum pipe {
    RELEASE,
    START,
    EXITS
};

static const gjc_os_spawn_fd *pipe_of(const gjc_keeper_settings *settings, enum pipe pipe)
{
    return &settings->plan->fds[settings->plan->fd_count - GJC_SPAWN_EXTRA_FDS + pipe];
}

static int mark(void *unused, int32_t pid, int fd)
{
    (void)unused;
    (void)pid;
    if (fd > STDERR_FILENO)
        fcntl(fd, F_SETFD, FD_CLOEXEC);
    return 0;
}

static int close_if_marked(void *unused, int32_t pid, int fd)
{
    (void)unused;
    (void)pid;
    const int flags = fcntl(fd, F_GETFD);
    if (flags >= 0 && (flags & FD_CLOEXEC))
        close(fd);
    return 0;
}

static void visit_fds(int (*visit)(void *, int32_t, int))
{
    if (gjc_darwin_each_fd(getpid(), -1, visit, NULL) < 0)
        for (int fd = getdtablesize(); fd-- > 0;)
            visit(NULL, 0, fd);
}

static void mark_all(void)
{
    visit_fds(mark);
}

static int execute(const void *context, const char *program)
{
    const gjc_os_spawn_plan *plan = context;
    union {
        const char *const *given;
        char *const *taken;
    } arguments = {plan->arguments}, environment = {plan->environment};
    execve(program, arguments.taken, environment.taken);
    return errno;
}

static bool exists(const char *program)
{
    return access(program, F_OK) == 0;
}

/* Another program may have inherited the release pipe, so its end does not always come with the spawner's. */
static bool await_release(int release, int32_t spawner)
{
    for (;;) {
        char byte;
        if (poll(&(struct pollfd){.fd = release, .events = POLLIN}, 1, 1000) > 0)
            return read(release, &byte, 1) == 1;
        if (kill(spawner, 0) < 0 && errno == ESRCH)
            return false;
    }
}

static _Noreturn void hold(const gjc_keeper_settings *settings)
{
    const int release = pipe_of(settings, RELEASE)->number;
    const int start = pipe_of(settings, START)->number;
    fcntl(release, F_SETFD, FD_CLOEXEC);
    fcntl(start, F_SETFD, FD_CLOEXEC);
    close(pipe_of(settings, EXITS)->number);
    int32_t failure = settings->plan->new_session && setsid() < 0 ? errno : 0;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (!await_release(release, settings->spawner))
        _exit(EXIT_NOT_STARTED);
    if (!failure)
        failure = gjc_execute_first(settings->plan->programs, execute, exists, settings->plan);
    _exit(write(start, &failure, sizeof failure) < 0 ? EXIT_NOT_STARTED + 1 : EXIT_NOT_STARTED);
}

_Noreturn void gjc_keeper_run(const gjc_keeper_settings *settings)
{
    gjc_os_seam = (struct gjc_os_seam){0};
    gjc_note_forget_all();
    const gjc_os_spawn_plan *plan = settings->plan;
    for (int number = 1; number < NSIG; number++)
        if (plan->new_session || !gjc_spawn_is_ignored_terminal_signal(number))
            sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    int start = pipe_of(settings, START)->source;
    gjc_keeper_start word = {.child = getpid(), .place = -1};
    if ((plan->directory >= 0 && fchdir(plan->directory) < 0) ||
        !gjc_spawn_place_fds(plan, &start, mark_all)) {
        word.child = -errno;
    } else {
        /* No lock of the host's may wait here for the release. */
        visit_fds(close_if_marked);
        start = pipe_of(settings, START)->number;
        if (settings->containment != GJC_OS_UNCONTAINED)
            gjc_keeper_keep(settings, start, pipe_of(settings, EXITS)->number, hold);
    }
    if (write(start, &word, sizeof word) < 0 || word.child < 0)
        _exit(EXIT_NOT_STARTED);
    hold(settings);
}
