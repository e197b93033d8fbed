/* Running a command as a shell would, while this program holds something for it. */
#include "cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127,
    KILLED = 128,
};

/* Each is -1 if it is not used. */
struct descriptors {
    int signals;
    int input;
    int output[2];
};

static sigset_t mask_before;

static void close_if_open(int *fd)
{
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
}

/* A signal that is ignored, as under nohup, stays ignored. */
static int hold_signals(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    sigset_t held;
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&held);
    sigaddset(&held, SIGCHLD);
    for (size_t i = 0; i < sizeof endings / sizeof endings[0]; i++) {
        struct sigaction action;
        if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held, endings[i]);
    }
    sigprocmask(SIG_BLOCK, &held, &mask_before);
    return signalfd(-1, &held, SFD_CLOEXEC);
}

/* Unlike a pipe, a file has all of the input even if this program dies, and need not be read. */
static bool store_input(const char *data, size_t size, int *fd)
{
    *fd = memfd_create("input", MFD_CLOEXEC);
    ssize_t count = 0;
    for (size_t done = 0; *fd >= 0 && count >= 0 && done < size; done += (size_t)count)
        count = pwrite(*fd, data + done, size - done, (off_t)done);
    return *fd >= 0 && count >= 0;
}

/* `was_started` is shared with the parent, which cannot tell from the status whether the command ran. */
static _Noreturn void become(const struct cli_run *run, const struct descriptors *fds, pid_t parent,
                             bool *was_started)
{
    if (run->dies_with_us) {
        prctl(PR_SET_PDEATHSIG, (unsigned long)SIGKILL);
        if (getppid() != parent)
            _exit(CLI_FAILED);
    }
    if (run->prepare)
        run->prepare(run->context);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
    const int input = run->input_data ? fds->input : run->input;
    const int output = run->take_output ? fds->output[1] : run->output;
    if ((input == 0 || dup2(input, STDIN_FILENO) >= 0) && (output == 0 || dup2(output, STDOUT_FILENO) >= 0)) {
        *was_started = true;
        execvp(run->command[0], run->command);
        *was_started = false;
    }
    cli_exit(errno == ENOENT ? NOT_FOUND : CANNOT_RUN, cli_cause(), "cannot run %s: %s", run->command[0],
             strerror(errno));
}

/* The terminal's signals reach the child by themselves, except a hangup, which goes to the session's leader.
 */
static void pass_signal_on(int signals, struct cli_ending *ending)
{
    struct signalfd_siginfo info;
    if (read(signals, &info, sizeof info) != sizeof info || info.ssi_signo == SIGCHLD)
        return;
    ending->received_signal = (int)info.ssi_signo;
    if (info.ssi_code <= 0 || (info.ssi_signo == SIGHUP && getsid(0) == getpid()))
        kill(ending->pid, ending->received_signal);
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
        struct pollfd polled[] = {{fds->signals, POLLIN, 0}, {fds->output[0], POLLIN, 0}};
        bool has_failed = poll(polled, 2, -1) < 0 && errno != EINTR;
        if (polled[0].revents) {
            pass_signal_on(fds->signals, ending);
            has_failed = waitid(P_PID, (id_t)ending->pid, &end, WEXITED | WNOHANG | WNOWAIT) != 0;
        }
        if (has_failed)
            cli_exit(CLI_FAILED, cli_cause(), "cannot wait for %s: %s", run->command[0], strerror(errno));
        if (run->take_output && polled[1].revents)
            pass_output_on(run, &fds->output[0]);
    }
    ending->was_killed = end.si_code != CLD_EXITED;
    ending->status = ending->was_killed ? KILLED + end.si_status : end.si_status;
    /* Output that was cut short is no success. */
    if (ending->status == 0 && fds->output[0] >= 0)
        ending->status = KILLED + ending->received_signal;
}

struct cli_ending cli_run(const struct cli_run *run)
{
    struct cli_ending ending = {.status = CANNOT_RUN};
    bool *was_started = mmap(NULL, sizeof(bool), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct descriptors fds = {hold_signals(), -1, {-1, -1}};
    const bool is_ready = was_started != MAP_FAILED && fds.signals >= 0 &&
                          (!run->input_data || store_input(run->input_data, run->input_size, &fds.input)) &&
                          (!run->take_output || pipe2(fds.output, O_CLOEXEC) == 0);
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
    close_if_open(&fds.signals);
    if (was_started != MAP_FAILED)
        munmap(was_started, sizeof(bool));
    return ending;
}

void cli_run_finish(const struct cli_ending *ending)
{
    if (ending->pid > 0)
        waitpid(ending->pid, NULL, 0);
    sigprocmask(SIG_SETMASK, &mask_before, NULL);
}

int cli_run_to_success(const struct cli_run *run)
{
    const struct cli_ending ending = cli_run(run);
    cli_run_finish(&ending);
    return ending.status == 0 && ending.received_signal ? KILLED + ending.received_signal : ending.status;
}
