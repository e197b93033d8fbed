/* A pin is a kqueue that waits for the process's exit, and whose event is never taken. */
#include "os/posix/process.h"

#include "os/darwin/keeper.h"
#include "os/darwin/kqueue.h"
#include "os/darwin/notes.h"
#include "os/darwin/processes.h"
#include "os/posix/seam.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process that has begun to exit can no longer be watched, and for a moment cannot be found at all. */
#define MOST_EXIT_MS 100

const struct gjc_os_signals gjc_os_signals = {GJC_POSIX_SIGNALS, .kill_group = GJC_KEEPER_KILL_SIGNAL};

const struct gjc_os_process_terms gjc_os_process_terms = {.system = "darwin",
                                                          .list = "the process table",
                                                          .no_list_reason = "hidden",
                                                          .pin = "kqueue",
                                                          .auto_reaping = "SIGCHLD is ignored",
                                                          .name_limit = MAXCOMLEN};

const char *gjc_os_process_reason_in_words(const char *reason)
{
    if (strcmp(reason, "hidden") == 0)
        return "a sandbox hides a process from this one";
    return strcmp(reason, "no_boot_id") == 0 ? "the system does not tell which boot this is" : reason;
}

static int wait_for_child(int32_t pid, siginfo_t *info, int options)
{
    *info = (siginfo_t){0};
    GJC_OS_RETURN("wait", NULL, waitid(P_PID, (id_t)pid, info, WEXITED | options));
}

static void pause_a_millisecond(void)
{
    GJC_POSIX_DEFER_CANCELLATION();
    (void)poll(NULL, 0, 1);
}

/* The kernel finds the process by its pid, so its start is checked afterwards. */
static int attach(int queue, int32_t pid, uint64_t ticks)
{
    for (int waited = 0; waited < MOST_EXIT_MS; waited++) {
        const int added = gjc_kqueue_add(
            "pidfd_open", queue,
            (struct kevent){.ident = (uintptr_t)pid, .filter = EVFILT_PROC, .fflags = NOTE_EXIT});
        struct kinfo_proc process;
        const int result = gjc_darwin_describe(pid, &process);
        if (result == -ESRCH ||
            (result == 0 && (gjc_darwin_start(&process) != ticks || process.kp_proc.p_stat == SZOMB)))
            return gjc_kqueue_add("pidfd_open", queue,
                                  (struct kevent){.filter = EVFILT_USER, .fflags = NOTE_TRIGGER});
        if (result < 0 || added != -ESRCH)
            return result < 0 ? result : added;
        pause_a_millisecond();
    }
    return -ENOTSUP;
}

/* A forked child finds the pin's number closed, and must fill it before anything else does. */
static void reopen(int fd, gjc_note *note)
{
    const int queue = kqueue();
    const bool is_placed = queue == fd || (queue >= 0 && dup2(queue, fd) == fd);
    if (queue >= 0 && queue != fd)
        close(queue);
    if (!is_placed || fcntl(fd, F_SETFD, FD_CLOEXEC) < 0 || note->pin.pid == 0 ||
        attach(fd, note->pin.pid, note->pin.ticks) < 0)
        note->pin.pid = 0;
}

static void reopen_all(void)
{
    GJC_POSIX_DEFER_CANCELLATION();
    const int saved = errno;
    gjc_note_visit_all(GJC_NOTE_PIN, reopen);
    errno = saved;
}

__attribute__((constructor)) static void register_on_load(void)
{
    (void)pthread_atfork(NULL, NULL, reopen_all);
}

static int find(int32_t pid, struct kinfo_proc *process)
{
    for (int waited = 0; waited < MOST_EXIT_MS; waited++) {
        int result = gjc_darwin_describe(pid, process);
        if (result != -ESRCH)
            return result;
        /* A sandbox may leave a process out. A child of ours is never gone before it is reaped. */
        if ((result = gjc_pid_exists(pid)) != 0)
            return result < 0 ? result : -ENOTSUP;
        if ((result = wait_for_child(pid, &(siginfo_t){0}, WNOHANG | WNOWAIT)) < 0)
            return result == -ECHILD ? -ESRCH : result;
        pause_a_millisecond();
    }
    return -ENOTSUP;
}

gjc_os_result gjc_os_pin_open(int32_t pid)
{
    struct kinfo_proc process;
    int result = find(pid, &process);
    if (result == 0) {
        const gjc_note note = {.kind = GJC_NOTE_PIN, .pin = {pid, gjc_darwin_start(&process)}};
        const int queue = gjc_os_above_stdio(gjc_kqueue_new());
        if ((result = queue < 0 ? queue : attach(queue, pid, note.pin.ticks)) == 0)
            return gjc_note_attach(queue, note);
        gjc_os_close(queue);
    }
    return gjc_os_is_unavailable(result) ? -ENOTSUP : result;
}

gjc_os_result gjc_os_pin_has_exited(gjc_os_handle pin)
{
    const gjc_note *note = gjc_note_of(pin, GJC_NOTE_PIN);
    if (!note || note->pin.pid == 0)
        return -EBADF;
    struct pollfd polled = {.fd = pin, .events = POLLIN};
    int ready;
    GJC_OS_CALL(ready, "pidfd_poll", NULL, poll(&polled, 1, 0));
    return polled.revents & POLLNVAL ? -EBADF : ready;
}

/* Views have no serials, since a start in microseconds tells the users of a pid apart. */
gjc_os_result gjc_os_pin_serial(gjc_os_handle pin,
                                uint64_t *serial) /* NOLINT(readability-non-const-parameter) */
{
    (void)pin;
    (void)serial;
    return -ENOTSUP;
}

gjc_os_result gjc_os_pin_reopen(uint64_t serial)
{
    (void)serial;
    return -ENOTSUP;
}

/* A group can be asked for only by its number, which may be another's by now. */
bool gjc_os_pin_has_group(gjc_os_handle pin)
{
    (void)pin;
    return false;
}

gjc_os_result gjc_os_pin_signal(gjc_os_handle pin, int signal_number)
{
    const int exited = gjc_os_pin_has_exited(pin);
    if (exited != 0)
        return exited < 0 ? exited : -ESRCH;
    const gjc_note *note = gjc_note_of(pin, GJC_NOTE_PIN);
    /* The exact call refuses signal 0, which does no harm to a wrong process. */
    return signal_number == 0 ? gjc_os_signal(note->pin.pid, 0)
                              : gjc_darwin_signal_exactly(note->pin.pid, note->pin.ticks, signal_number);
}

gjc_os_result gjc_os_child_state(int32_t pid, gjc_os_handle pin, gjc_os_ending *ending)
{
    siginfo_t info;
    /* The exit is reported just before the child can be reaped. */
    for (int waited = 0;; waited++) {
        const int result = wait_for_child(pid, &info, WNOHANG | (ending ? 0 : WNOWAIT));
        if (result < 0)
            return result;
        if (info.si_pid != 0 || pin < 0 || waited == MOST_EXIT_MS || gjc_os_pin_has_exited(pin) != 1)
            break;
        pause_a_millisecond();
    }
    /* Darwin keeps more of an exit code than a shell or wait(2) shows. */
    info.si_status &= 0xFF;
    return gjc_posix_read_ending(&info, ending);
}
