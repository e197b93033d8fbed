/* The switches, forks and the facts about the machine. */
#include "inside.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define MOST_HANDLERS 8

static char switches[256];

static struct {
    void (*prepare)(void), (*in_parent)(void), (*in_child)(void);
} handlers[MOST_HANDLERS];
static int handler_count;
static _Thread_local bool skips_handlers;

__attribute__((constructor)) static void read_switches(void)
{
    const char *words = getenv("DARWIN_SWITCHES");
    (void)snprintf(switches, sizeof switches, " %s ", words ? words : "");
}

bool is_switched(const char *word)
{
    const char *found = strstr(switches, word);
    return found && found[-1] == ' ' && found[strlen(word)] == ' ';
}

const char *path_of_fd(int fd, char path[FD_PATH_SIZE])
{
    (void)snprintf(path, FD_PATH_SIZE, "/proc/thread-self/fd/%d", fd);
    return path;
}

ssize_t read_text(char *text, size_t size, const char *format, ...)
{
    char path[128];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(path, sizeof path, format, arguments);
    va_end(arguments);
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    const ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);
    const int failure = errno;
    if (fd >= 0)
        close(fd);
    text[length < 0 ? 0 : length] = '\0';
    errno = failure;
    return length;
}

static void prepare_all(void)
{
    for (int i = handler_count; !skips_handlers && i-- > 0;)
        if (handlers[i].prepare)
            handlers[i].prepare();
}

static void finish_in_parent(void)
{
    for (int i = 0; !skips_handlers && i < handler_count; i++)
        if (handlers[i].in_parent)
            handlers[i].in_parent();
}

static void finish_in_child(void)
{
    for (int i = 0; !skips_handlers && i < handler_count; i++)
        if (handlers[i].in_child)
            handlers[i].in_child();
}

int darwin_atfork(void (*prepare)(void), void (*in_parent)(void), void (*in_child)(void))
{
    if (handler_count == MOST_HANDLERS)
        return ENOMEM;
    handlers[handler_count].prepare = prepare;
    handlers[handler_count].in_parent = in_parent;
    handlers[handler_count].in_child = in_child;
    return handler_count++ == 0 ? pthread_atfork(prepare_all, finish_in_parent, finish_in_child) : 0;
}

/* Libc's sys/fork.c: a whole fork, without the handlers of pthread_atfork(). */
pid_t darwin_vfork(void)
{
    skips_handlers = true;
    const pid_t pid = fork();
    skips_handlers = false;
    return pid;
}

int pthread_cond_timedwait_relative_np(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                       const struct timespec *timeout)
{
    struct timespec end;
    clock_gettime(CLOCK_MONOTONIC, &end);
    end.tv_nsec += timeout->tv_nsec;
    end.tv_sec += timeout->tv_sec + end.tv_nsec / 1000000000;
    end.tv_nsec %= 1000000000;
    return pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &end);
}

int gethostuuid(unsigned char id[16], const struct timespec *timeout)
{
    (void)timeout;
    for (int i = 0; i < 16; i++)
        id[i] = (unsigned char)(0x11 * i);
    return 0;
}

char ***_NSGetEnviron(void) /* NOLINT */
{
    return &environ;
}

void *_NSGetMachExecuteHeader(void) /* NOLINT */
{
    return (void *)getauxval(AT_PHDR); /* NOLINT(performance-no-int-to-ptr) */
}
