#include "posix.h"

#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* macOS refuses a higher soft limit, whatever the hard one is. */
#define DARWIN_OPEN_MAX 10240

const char system_separators[] = "/";

/* clang-format off */
#define NAMED(name) {#name, SIG##name}
const struct system_signal system_signals[] = {
    NAMED(HUP), NAMED(INT), NAMED(QUIT), NAMED(ILL), NAMED(TRAP), NAMED(ABRT), NAMED(BUS), NAMED(FPE),
    NAMED(KILL), NAMED(USR1), NAMED(SEGV), NAMED(USR2), NAMED(PIPE), NAMED(ALRM), NAMED(TERM), NAMED(CHLD),
    NAMED(CONT), NAMED(STOP), NAMED(TSTP), NAMED(TTIN), NAMED(TTOU), NAMED(URG), NAMED(XCPU), NAMED(XFSZ),
    NAMED(VTALRM), NAMED(PROF), NAMED(WINCH), NAMED(IO), NAMED(SYS),
#ifdef SIGPWR
    NAMED(PWR),
#endif
    {0}};
/* clang-format on */
const int32_t system_highest_signal = NSIG - 1;

void system_start(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter): Windows changes it */
{
    (void)argc;
    (void)argv;
    /* A command that we run finds such a stream closed. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && posix_open_placeholder() != fd)
            _Exit(EXIT_FAILURE);
}

void system_exit(int status)
{
    fflush(NULL);
    _Exit(status);
}

FILE *system_open(const char *path)
{
    return fopen(path, "rbe");
}

bool system_stat(const char *path, struct system_file *file)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return false;
    *file = (struct system_file){
        S_ISDIR(found.st_mode), S_ISREG(found.st_mode), found.st_ino, (uint64_t)found.st_size,
        (uint64_t)found.st_mtim.tv_sec * 1000000000 + (uint64_t)found.st_mtim.tv_nsec};
    return true;
}

char *system_real_path(const char *path)
{
    return realpath(path, NULL);
}

bool system_open_text(struct system_text *text)
{
    *text = (struct system_text){0};
    text->stream = open_memstream(&text->text, &text->length);
    return text->stream != NULL;
}

bool system_close_text(struct system_text *text)
{
    const bool is_whole = !ferror(text->stream);
    return fclose(text->stream) == 0 && is_whole;
}

bool system_set_variable(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

/* Our own descriptors close at an exec. */
bool system_is_inherited(int fd)
{
    return fcntl(fd, F_GETFD) == 0;
}

bool system_can_write_output(void)
{
    /* macOS reports a hangup only to those who ask for an event, and gives POLLNVAL for any device. */
    struct pollfd output = {.fd = STDOUT_FILENO, .events = POLLOUT};
    errno = EPIPE;
    return write(STDOUT_FILENO, "", 0) == 0 &&
           (poll(&output, 1, 0) <= 0 || !(output.revents & (POLLERR | POLLHUP)));
}

int64_t system_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void system_raise_file_limit(void)
{
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0 &&
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) != 0 &&
        files.rlim_cur < DARWIN_OPEN_MAX)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){DARWIN_OPEN_MAX, files.rlim_max});
}

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

static void replace_default(int signal_number, void (*handler)(int))
{
    struct sigaction action;
    if (sigaction(signal_number, NULL, &action) == 0 && action.sa_handler == SIG_DFL)
        sigaction(signal_number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

/* With a handler: a command that we run later would inherit SIG_IGN. */
void system_survive_lost_output(void)
{
    replace_default(SIGPIPE, do_nothing);
    replace_default(SIGXFSZ, do_nothing);
}

void system_ignore_hangup(void)
{
    signal(SIGHUP, SIG_IGN);
}

void system_keep_exit_statuses(void)
{
    signal(SIGCHLD, SIG_DFL);
}

void system_catch_endings(void (*handler)(int signal_number))
{
    replace_default(SIGTERM, handler);
    replace_default(SIGINT, handler);
    replace_default(SIGHUP, handler);
}
