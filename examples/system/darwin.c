#include "posix.h"

#include <gjc/process.h>

#include <fcntl.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

int posix_open_placeholder(void)
{
    return open("/", O_RDONLY | O_CLOEXEC);
}

int posix_open_nameless_file(void)
{
    FILE *file = tmpfile();
    if (!file)
        return -1;
    const int fd = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0);
    fclose(file);
    return fd;
}

/* Writes a byte to `ready` once it watches both processes, and ends with the first of them. The write fails
 * unless the child still waits for it, which proves that pid. The child then checks its parent's. */
static _Noreturn void watch_over(pid_t parent_pid, pid_t child_pid, int ready)
{
    gjc_process *parent = NULL;
    gjc_process *child = NULL;
    gjc_watch *watch = NULL;
    /* It must outlast a signal to our process group, and must not keep a reader of our output waiting. */
    setsid();
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(ready, fd);
    if (gjc_process_open(parent_pid, &parent, NULL) != GJC_OK ||
        gjc_process_open(child_pid, &child, NULL) != GJC_OK || gjc_watch_new(&watch, NULL) != GJC_OK ||
        gjc_process_watch(parent, watch, 0, NULL) != GJC_OK ||
        gjc_process_watch(child, watch, 0, NULL) != GJC_OK || write(ready, "", 1) != 1)
        _exit(1);
    while (gjc_process_verdict(child, NULL) != GJC_PROCESS_EXITED) {
        int64_t tag;
        if (gjc_process_verdict(parent, NULL) == GJC_PROCESS_EXITED)
            _exit(gjc_process_signal(child, SIGKILL, NULL, NULL) != GJC_OK);
        if (gjc_watch_next(watch, -1, &tag, NULL) != GJC_OK)
            sleep(1);
    }
    _exit(0);
}

/* macOS sends no signal for a parent's death, so another process does. It is forked twice, since the command
 * must not find a child that it did not start. */
bool posix_die_with(pid_t parent)
{
    const pid_t child = getpid();
    int ready[2];
    if (pipe(ready) != 0)
        return false;
    const pid_t middle = fork();
    if (middle == 0) {
        close(ready[0]);
        if (fork() == 0)
            watch_over(parent, child, ready[1]);
        _exit(0);
    }
    close(ready[1]);
    char byte;
    const bool is_watched = middle > 0 && waitpid(middle, NULL, 0) == middle && read(ready[0], &byte, 1) == 1;
    close(ready[0]);
    return is_watched && getppid() == parent;
}

/* The signal does not tell. A key can have sent it only if we are in the terminal's foreground. */
bool posix_is_from_terminal(const siginfo_t *info)
{
    if (info->si_signo != SIGINT && info->si_signo != SIGQUIT)
        return false;
    const int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal < 0)
        return false;
    const bool is_in_foreground = tcgetpgrp(terminal) == getpgrp();
    close(terminal);
    return is_in_foreground;
}
