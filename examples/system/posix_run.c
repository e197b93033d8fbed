/* Running a command as a shell would, while this program holds something for it. */
#include "../cli.h"
#include "posix.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each is -1 if it is not used. */
struct descriptors {
    int input;
    int output[2];
};

/* What the handler tells the loop. */
struct caught_signal {
    int number;
    int is_from_terminal; /* a bool would leave padding to be written */
};

static const int held_signals[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
static sigset_t held_set;
static sigset_t mask_before;
static int caught[2] = {-1, -1};

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

static bool open_pipe(int fds[2], int flags)
{
    if (pipe(fds) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        fcntl(fds[i], F_SETFD, FD_CLOEXEC);
        fcntl(fds[i], F_SETFL, flags);
    }
    return true;
}

static void catch_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    const int errno_before = errno;
    const struct caught_signal record = {number, posix_is_from_terminal(info)};
    const ssize_t count = write(caught[1], &record, sizeof record);
    (void)count; /* a full pipe wakes the loop too */
    errno = errno_before;
}

static void set_held_actions(const struct sigaction *action)
{
    for (size_t i = 0; i < sizeof held_signals / sizeof held_signals[0]; i++)
        if (sigismember(&held_set, held_signals[i]))
            sigaction(held_signals[i], action, NULL);
}

/* The signals stay blocked, except while we wait. One that is ignored, as under nohup, stays ignored. */
static bool hold_signals(void)
{
    system_keep_exit_statuses();
    sigemptyset(&held_set);
    for (size_t i = 0; i < sizeof held_signals / sizeof held_signals[0]; i++) {
        struct sigaction action;
        if (sigaction(held_signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held_set, held_signals[i]);
    }
    sigprocmask(SIG_BLOCK, &held_set, &mask_before);
    set_held_actions(&(struct sigaction){.sa_sigaction = catch_signal, .sa_flags = SA_SIGINFO});
    return open_pipe(caught, O_NONBLOCK);
}

static void restore_signals(void)
{
    set_held_actions(&(struct sigaction){.sa_handler = SIG_DFL});
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
}

/* Unlike a pipe, a file has all of the input even if this program dies, and need not be read. */
static bool store_input(const char *data, size_t size, int *fd)
{
    *fd = posix_open_nameless_file();
    ssize_t count = 0;
    for (size_t done = 0; *fd >= 0 && count >= 0 && done < size; done += (size_t)count)
        count = pwrite(*fd, data + done, size - done, (off_t)done);
    return *fd >= 0 && count >= 0;
}

/* `was_started` is shared with the parent, which cannot tell from the status whether the command ran. */
static _Noreturn void become(const struct cli_run *run, const struct descriptors *fds, pid_t parent,
                             bool *was_started)
{
    if (run->dies_with_us && !posix_die_with(parent))
        cli_exit(CLI_CANNOT_RUN, GJC_ERR_IO, "cannot make %s end with this program", run->command[0]);
    if (run->prepare)
        run->prepare(run->context);
    restore_signals();
    const int input = run->input_data ? fds->input : run->input;
    const int output = run->take_output ? fds->output[1] : run->output;
    if ((input == 0 || dup2(input, STDIN_FILENO) >= 0) && (output == 0 || dup2(output, STDOUT_FILENO) >= 0)) {
        *was_started = true;
        execvp(run->command[0], run->command);
        *was_started = false;
    }
    cli_exit(errno == ENOENT ? CLI_NOT_FOUND : CLI_CANNOT_RUN, cli_cause(), "cannot run %s: %s",
             run->command[0], strerror(errno));
}

/* Gives whether there were any. The terminal's signals reach the child by themselves. */
static bool pass_signals_on(struct cli_ending *ending)
{
    bool has_any = false;
    for (struct caught_signal next; read(caught[0], &next, sizeof next) == sizeof next; has_any = true) {
        if (next.number == SIGCHLD)
            continue;
        ending->received_signal = next.number;
        if (!next.is_from_terminal)
            kill(ending->pid, next.number);
    }
    return has_any;
}

static void pass_output_on(const struct cli_run *run, int *fd)
{
    char block[65536];
    const ssize_t count = read(*fd, block, sizeof block);
    if (count > 0)
        run->take_output(run->context, block, (size_t)count);
    else if (count == 0)
        close_if_open(fd);
    else if (errno != EINTR)
        cli_exit(CLI_FAILED, cli_cause(), "cannot read the output of %s: %s", run->command[0],
                 strerror(errno));
}

static void wait_for_end(const struct cli_run *run, struct descriptors *fds, struct cli_ending *ending)
{
    siginfo_t end = {0};
    /* After a signal, a process that the command left behind must not keep us waiting for more output. */
    while (end.si_pid == 0 || (fds->output[0] >= 0 && !ending->received_signal)) {
        struct pollfd polled[] = {{caught[0], POLLIN, 0}, {fds->output[0], POLLIN, 0}};
        sigprocmask(SIG_UNBLOCK, &held_set, NULL);
        bool has_failed = poll(polled, 2, -1) < 0 && errno != EINTR;
        sigprocmask(SIG_BLOCK, &held_set, NULL);
        if (!has_failed && pass_signals_on(ending)) {
            has_failed = waitid(P_PID, (id_t)ending->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0;
            /* macOS may report a child that has only been suspended. */
            if (end.si_code == CLD_STOPPED)
                end.si_pid = 0;
        }
        if (has_failed)
            cli_exit(CLI_FAILED, cli_cause(), "cannot wait for %s: %s", run->command[0], strerror(errno));
        if (run->take_output && polled[1].revents)
            pass_output_on(run, &fds->output[0]);
    }
    ending->was_killed = end.si_code != CLD_EXITED;
    ending->status = ending->was_killed ? CLI_KILLED + end.si_status : end.si_status;
    /* Output that was cut short is no success. */
    if (ending->status == 0 && fds->output[0] >= 0)
        ending->status = CLI_KILLED + ending->received_signal;
}

struct cli_ending cli_run(const struct cli_run *run)
{
    struct cli_ending ending = {.status = CLI_CANNOT_RUN};
    bool *was_started = mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct descriptors fds = {-1, {-1, -1}};
    const bool is_ready = hold_signals() && was_started != MAP_FAILED &&
                          (!run->input_data || store_input(run->input_data, run->input_size, &fds.input)) &&
                          (!run->take_output || open_pipe(fds.output, 0));
    const pid_t parent = getpid();
    if (is_ready)
        fflush(stdout);
    const pid_t child = is_ready ? fork() : -1;
    if (child == 0)
        become(run, &fds, parent, was_started);
    if (child < 0)
        cli_note("cannot run %s: %s", run->command[0], strerror(errno));
    close_if_open(&fds.input);
    close_if_open(&fds.output[1]);
    if (child > 0) {
        ending.pid = child;
        wait_for_end(run, &fds, &ending);
        ending.was_started = *was_started;
    }
    close_if_open(&fds.output[0]);
    close_if_open(&caught[0]);
    close_if_open(&caught[1]);
    if (was_started != MAP_FAILED)
        munmap(was_started, sizeof(bool));
    return ending;
}

void cli_run_finish(const struct cli_ending *ending)
{
    if (ending->pid > 0)
        waitpid(ending->pid, NULL, 0);
    restore_signals();
}
