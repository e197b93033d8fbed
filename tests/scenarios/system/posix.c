/* What Linux and macOS share. */
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS does not declare it */

/* Only one thread starts programs. */
static int make_pipe(int ends[2])
{
    return pipe(ends) || fcntl(ends[0], F_SETFD, FD_CLOEXEC) || fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

void system_begin(intptr_t *input, intptr_t *output)
{
    (void)signal(SIGPIPE, SIG_IGN);
    *input = STDIN_FILENO;
    *output = STDOUT_FILENO;
}

bool system_start(const char *const *arguments, bool with_errors, struct child *child)
{
    int input[2];
    int output[2];
    if (make_pipe(input) != 0)
        return false;
    if (make_pipe(output) != 0) {
        close(input[0]);
        close(input[1]);
        return false;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input[0], STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output[1], STDOUT_FILENO);
    if (with_errors)
        posix_spawn_file_actions_adddup2(&actions, output[1], STDERR_FILENO);
    pid_t pid = 0;
    const int failure = posix_spawn(&pid, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(input[0]);
    close(output[1]);
    if (failure != 0) {
        close(input[1]);
        close(output[0]);
        errno = failure;
        return false;
    }
    *child = (struct child){.process = pid, .input = input[1], .output = output[0]};
    return true;
}

bool system_start_command_line(const char *line, struct child *child)
{
    return system_start((const char *[]){"/bin/sh", "-c", "eval \"exec $0\"", line, NULL}, false, child);
}

void system_close_input(struct child *child)
{
    if (child->input >= 0)
        close((int)child->input);
    child->input = -1;
}

int system_wait(struct child *child)
{
    int status = 0;
    system_close_input(child);
    const bool reaped = waitpid((pid_t)child->process, &status, 0) > 0;
    close((int)child->output);
    child->process = 0;
    return reaped && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

void system_kill(struct child *child)
{
    if (child->process == 0)
        return;
    kill((pid_t)child->process, SIGKILL);
    system_wait(child);
}

long system_read(intptr_t stream, char *buffer, size_t size, int timeout_ms)
{
    struct pollfd watched = {.fd = (int)stream, .events = POLLIN};
    if (poll(&watched, 1, timeout_ms) == 0)
        return -1;
    const ssize_t count = read((int)stream, buffer, size);
    return count < 0 ? 0 : count;
}

bool system_write(intptr_t stream, const char *data, size_t size)
{
    return write((int)stream, data, size) == (ssize_t)size;
}

void system_set_variable(const char *name, const char *value)
{
    (void)setenv(name, value, 1);
}

int64_t system_pid(void)
{
    return getpid();
}

void system_sleep(int milliseconds)
{
    poll(NULL, 0, milliseconds);
}

bool system_make_directory(const char *name)
{
    struct stat parent;
    if (stat(".", &parent) != 0 || mkdir(name, 0777) != 0)
        return false;
    (void)chmod(name, parent.st_mode & 07777);
    return true;
}

bool system_enter_directory(const char *path)
{
    return chdir(path) == 0;
}

bool system_working_directory(char *path, size_t size)
{
    return getcwd(path, size) != NULL;
}

static void (*file_visitor)(const char *path);

static int visit_entry(const char *path, const struct stat *facts, int type)
{
    if (type == FTW_F && S_ISREG(facts->st_mode))
        file_visitor(path);
    return 0;
}

void system_each_file(const char *path, void (*visit)(const char *path))
{
    file_visitor = visit;
    (void)ftw(path, visit_entry, 8);
}
