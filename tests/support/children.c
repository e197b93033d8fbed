#include "support/test.h"

#include <grp.h>
#include <semaphore.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>

#define NOBODY 65534

struct gate {
    sem_t passes;
};

bool in_child;

pid_t start_child(void)
{
    fflush(NULL);
    const pid_t pid = fork();
    CHECK_MSG(pid >= 0, "fork: %s", strerror(errno));
    if (pid == 0) {
        in_child = true;
        /* Check's handlers would pass these on to the whole process group. */
        signal(SIGTERM, SIG_DFL);
        signal(SIGINT, SIG_DFL);
        signal(SIGALRM, SIG_DFL);
    }
    return pid;
}

/* Present only in a build that measures coverage, whose counts _exit() would lose. */
__attribute__((weak)) void __gcov_dump(void);

void end_child(void)
{
    if (__gcov_dump)
        __gcov_dump();
    fflush(NULL);
    _exit(0);
}

static siginfo_t wait_for(pid_t pid, int options)
{
    siginfo_t info = {0};
    while (waitid(P_PID, (id_t)pid, &info, options) != 0)
        CHECK_MSG(errno == EINTR, "waitid: %s", strerror(errno));
    return info;
}

int finish_child(pid_t pid)
{
    const siginfo_t info = wait_for(pid, WEXITED);
    return info.si_code == CLD_EXITED ? info.si_status : 128 + info.si_status;
}

void kill_to_zombie(pid_t pid)
{
    CHECK(pid > 0 && kill(pid, SIGKILL) == 0);
    const siginfo_t info = wait_for(pid, WEXITED | WNOWAIT);
    CHECK_MSG(info.si_code != CLD_EXITED || info.si_status != CHILD_FAILED, "the child had failed");
}

void kill_child(pid_t pid)
{
    kill_to_zombie(pid);
    finish_child(pid);
}

bool wait_for_stop(pid_t pid)
{
    return wait_for(pid, WSTOPPED | WEXITED | WNOWAIT).si_code == CLD_STOPPED;
}

void sleep_for_ever(void)
{
    for (;;)
        pause();
}

void *shared_memory(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    return memory;
}

gate *gate_new(void)
{
    gate *made = shared_memory(sizeof *made);
    CHECK(sem_init(&made->passes, 1, 0) == 0);
    return made;
}

void gate_open(gate *which)
{
    CHECK(sem_post(&which->passes) == 0);
}

void gate_wait(gate *which)
{
    const struct timespec give_up = {.tv_sec = time(NULL) + 60};
    while (sem_timedwait(&which->passes, &give_up) != 0)
        CHECK_MSG(errno == EINTR, "a gate never opened");
}

bool drop_root(void)
{
    return geteuid() != 0 || (setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
}

static char *read_and_close(int fd)
{
    struct stat status;
    CHECK(fstat(fd, &status) == 0);
    char *content = keep(calloc(1, (size_t)status.st_size + 1));
    CHECK(pread(fd, content, (size_t)status.st_size, 0) == status.st_size);
    close(fd);
    return content;
}

struct outcome run(const char *format, ...)
{
    char *command = NULL;
    va_list arguments;
    va_start(arguments, format);
    CHECK(vasprintf(&command, format, arguments) >= 0);
    va_end(arguments);

    const int out = memfd_create("out", MFD_CLOEXEC);
    const int errors = memfd_create("err", MFD_CLOEXEC);
    CHECK(out >= 0 && errors >= 0);
    pid_t pid;
    IN_CHILD (pid) {
        CHECK(dup2(out, STDOUT_FILENO) >= 0 && dup2(errors, STDERR_FILENO) >= 0);
        CHECK(freopen("/dev/null", "r", stdin));
        CHECK(execl("/bin/sh", "sh", "-c", command, (char *)NULL) == 0);
    }
    free(command);
    const int status = finish_child(pid);
    return (struct outcome){status, read_and_close(out), read_and_close(errors)};
}

pid_t start_sleeper(void)
{
    /* Until the child has dropped Check's handler, a SIGTERM would be passed on to the whole test. */
    signal(SIGTERM, SIG_DFL);
    pid_t pid;
    IN_CHILD (pid) {
        sleep_for_ever();
    }
    return pid;
}

char *observed_text(pid_t pid, const char *(*field)(const gjc_observation *))
{
    gjc_observation *observation = NULL;
    OK(gjc_process_observe(pid, &observation, &err));
    CHECK(field(observation));
    char *value = text("%s", field(observation));
    gjc_observation_free(observation);
    return value;
}
