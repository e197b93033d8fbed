/* vfork() costs the same whatever the host's size and runs none of its fork handlers. posix_spawn() would do
 * as much, but it cannot close all descriptors on every C library, nor let the child report its start.
 *
 * The child borrows our memory, so it only makes system calls, and none through the seam. */
#include "os/linux/spawn.h"

#include "os/fd.h"
#include "os/linux/keeper.h"
#include "os/linux/procfs.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#ifndef SYS_close_range
#define SYS_close_range 436
#endif
#define KERNEL_CLOSE_RANGE_CLOEXEC 4
#define KERNEL_USUAL_FD_CEILING (1 << 20)
#define EXIT_NOT_STARTED 127

/* The child writes its stat into the pipe, and then an errno if it does not get to its program. */
struct report {
    char stat[GJC_PROC_STAT_SIZE];
    int failure;
};

struct launch {
    const gjc_os_spawn_plan *plan;
    const gjc_spawn_sequel *sequel; /* or NULL */
    int pipe;
    bool may_close_range;
    volatile bool shares_memory;
};

const char *const *gjc_os_all_variables(void)
{
    static const char *const none[] = {NULL};
    return environ ? (const char *const *)environ : none;
}

static void report_start(int pipe, bool is_wanted)
{
    char stat[GJC_PROC_STAT_SIZE] = "";
    const int fd = is_wanted ? open("/proc/thread-self/stat", O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0 || read(fd, stat, sizeof stat - 1) < 0)
        stat[0] = '\0';
    if (fd >= 0)
        close(fd);
    if (write(pipe, stat, sizeof stat) < 0)
        _exit(EXIT_NOT_STARTED);
}

static bool visit_listed_fds(void (*visit)(int fd))
{
    const int listing = open("/proc/self/fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (listing < 0)
        return false;
    enum {
        LENGTH_AT = 16,
        NAME_AT = 19
    }; /* in what getdents64(2) gives */
    _Alignas(uint64_t) char entries[1024];
    long filled;
    while ((filled = syscall(SYS_getdents64, listing, entries, sizeof entries)) > 0) {
        uint16_t length;
        for (long at = 0; at < filled; at += length) {
            memcpy(&length, entries + at + LENGTH_AT, sizeof length);
            int fd = 0;
            for (const char *digit = entries + at + NAME_AT; *digit >= '0' && *digit <= '9'; digit++)
                fd = fd * 10 + (*digit - '0');
            if (fd > STDERR_FILENO && fd != listing)
                visit(fd);
        }
    }
    close(listing);
    return filled == 0;
}

/* Visits at least the open descriptors above 2. */
static void visit_fds(void (*visit)(int fd))
{
    if (visit_listed_fds(visit))
        return;
    /* A hard limit of a thousand million is common, and would take minutes. */
    struct rlimit limit = {KERNEL_USUAL_FD_CEILING, KERNEL_USUAL_FD_CEILING};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlim_t end = limit.rlim_max < KERNEL_USUAL_FD_CEILING ? limit.rlim_max : KERNEL_USUAL_FD_CEILING;
    end = end > limit.rlim_cur ? end : limit.rlim_cur;
    for (rlim_t fd = STDERR_FILENO + 1; fd < end; fd++)
        visit((int)fd);
}

static void mark_close_on_exec(int fd)
{
    fcntl(fd, F_SETFD, FD_CLOEXEC);
}

static void close_as_exec_would(int fd)
{
    if (fcntl(fd, F_GETFD) == FD_CLOEXEC)
        close(fd);
}

static void mark_each(void)
{
    visit_fds(mark_close_on_exec);
}

static void mark_range(void)
{
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, KERNEL_CLOSE_RANGE_CLOEXEC) != 0)
        mark_each();
}

/* A handler of the host's would run on borrowed memory, so the signals stay blocked until none is left. */
static void reset_signals(bool keeps_terminal)
{
    /* All zeros is the default action in every layout. sigaction() would refuse the C library's own signals,
     * which posix_spawn() leaves ignored. */
    const uint64_t by_default[8] = {0};
    for (int number = 1; number < _NSIG; number++)
        if (!keeps_terminal || !gjc_spawn_is_ignored_terminal_signal(number))
            syscall(SYS_rt_sigaction, number, by_default, NULL, (size_t)(_NSIG / 8));
}

static int execute(const gjc_os_spawn_plan *plan)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    return gjc_keeper_execute(&(gjc_keeper_command){plan->programs, plan->arguments, plan->environment});
}

static int run_sequel(const gjc_spawn_sequel *sequel, int pipe)
{
    if (sequel->needs_own_memory) {
        /* The parent waits for a whole report, since another thread's fork may hold the pipe open. */
        if (write(pipe, &(int){0}, sizeof(int)) < 0)
            _exit(EXIT_NOT_STARTED);
        for (int fd = 0; fd <= STDERR_FILENO; fd++)
            close_as_exec_would(fd);
        visit_fds(close_as_exec_would);
    }
    return sequel->run(sequel->context);
}

/* Not inlined: the parent goes on with the frame that called vfork(). */
__attribute__((noinline)) static _Noreturn void run_child(struct launch *launch)
{
    const gjc_os_spawn_plan *plan = launch->plan;
    launch->shares_memory = true;
    int pipe = launch->pipe;
    report_start(pipe, !launch->sequel);
    int failure;
    if ((plan->new_session && !launch->sequel && setsid() < 0) ||
        (plan->directory >= 0 && fchdir(plan->directory) < 0) ||
        !gjc_spawn_place_fds(plan, &pipe, launch->may_close_range ? mark_range : mark_each)) {
        failure = errno;
    } else {
        reset_signals(!plan->new_session);
        failure = launch->sequel ? run_sequel(launch->sequel, pipe) : execute(plan);
    }
    _exit(write(pipe, &failure, sizeof failure) < 0 ? EXIT_NOT_STARTED + 1 : EXIT_NOT_STARTED);
}

__attribute__((noinline)) static int32_t start_child(struct launch *launch)
{
    if (launch->sequel && launch->sequel->needs_own_memory) {
        const int forked = gjc_keeper_fork();
        if (forked == 0)
            run_child(launch);
        return forked;
    }
    const pid_t pid = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork): see the top */
    if (pid == 0)
        run_child(launch); /* NOLINT(clang-analyzer-unix.Vfork) */
    return pid < 0 ? -errno : pid;
}

/* After a true vfork() all is in the pipe, and another thread's fork may hold it open for ever. Emulators
 * make a plain fork of it, and there we wait for the end. */
static void read_report(int pipe, bool is_all_there, struct report *report)
{
    if (!is_all_there)
        fcntl(pipe, F_SETFL, 0);
    for (size_t done = 0; done < sizeof *report;) {
        const ssize_t count = read(pipe, (char *)report + done, sizeof *report - done);
        if (count <= 0)
            return;
        done += (size_t)count;
    }
}

/* A child that was really forked has entered the time namespace for our children, and read its start there.
 */
static bool children_have_other_clock(void)
{
    struct stat own;
    struct stat next;
    return stat("/proc/thread-self/ns/time", &own) == 0 &&
           stat("/proc/thread-self/ns/time_for_children", &next) == 0 && own.st_ino != next.st_ino;
}

static int32_t spawn(const gjc_os_spawn_plan *plan, const gjc_spawn_sequel *sequel, struct report *report)
{
    GJC_POSIX_DEFER_CANCELLATION();
    GJC_POSIX_BLOCK_SIGNALS();
    int ends[2] = {-1, -1};
    int32_t pid;
    GJC_OS_CALL(pid, "pipe", NULL, pipe2(ends, O_CLOEXEC | O_NONBLOCK));
    if (pid < 0)
        return pid;
    ends[0] = gjc_os_above_stdio(ends[0]);
    ends[1] = gjc_os_above_stdio(ends[1]);
    struct launch launch = {.plan = plan,
                            .pipe = ends[1],
                            .sequel = sequel,
                            .may_close_range = gjc_os_injected("close_range", NULL) == 0};
    pid = ends[0] < 0 ? ends[0] : ends[1] < 0 ? ends[1] : -gjc_os_injected("spawn", plan->programs[0]);
    for (size_t i = 0; i < plan->fd_count; i++)
        if (plan->fds[i].source == ends[0] || plan->fds[i].source == ends[1])
            pid = -EBADF;
    if (pid == 0)
        pid = start_child(&launch);
    gjc_os_close(ends[1]);
    if (pid > 0)
        read_report(ends[0], launch.shares_memory, report);
    if (pid > 0 && !launch.shares_memory && children_have_other_clock())
        report->stat[0] = '\0';
    gjc_os_close(ends[0]);
    if (pid < 0 || report->failure == 0)
        return pid;
    waitpid(pid, NULL, 0);
    return -report->failure;
}

gjc_os_result gjc_spawn_with_sequel(const gjc_os_spawn_plan *plan, const gjc_spawn_sequel *sequel)
{
    return spawn(plan, sequel, &(struct report){0});
}

gjc_os_result gjc_os_spawn(const gjc_os_spawn_plan *plan, gjc_os_process_facts *facts, bool *has_facts)
{
    struct report report = {0};
    const int32_t pid = spawn(plan, NULL, &report);
    *has_facts = gjc_proc_parse_stat(report.stat, facts);
    return pid;
}
