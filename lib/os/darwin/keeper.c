/* A group's keeper. It removes its file only if a scan has proven the group empty. */
#include "os/darwin/keeper.h"

#include "os/darwin/kqueue.h"
#include "os/darwin/membership.h"
#include "os/memory.h"
#include "os/posix/launch.h"
#include "os/posix/process.h"
#include "os/system.h"

#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define GROUP_PIPE_NUMBER 100 /* out of the way of the numbers that programs choose */
#define SHORTEST_PAUSE_MS 2
#define LONGEST_PAUSE_MS 256
#define LONGEST_WAIT_NS INT64_C(2000000000) /* with a doubtful process, and with an inner keeper */

struct keeper {
    const gjc_keeper_settings *settings;
    gjc_membership membership;
    gjc_group_record *record;
    char path[GJC_OS_PATH_MAX];
    int file;
    int queue;
    int exit_pipe;
    int32_t child;
    bool has_ending;
    bool has_reaped;
    int64_t kill_ns; /* when the killing began, or 0 */
};

static volatile sig_atomic_t is_told_to_kill;

static void note_signal(int number)
{
    (void)number;
    is_told_to_kill = true;
}

/* Gives the group pipe's descriptor. The reading end stays with the keeper, so that no other pipe gets its
 * number.
 */
static int make_group_pipe(int above)
{
    int ends[2];
    if (pipe(ends) < 0)
        return -errno;
    const int reader = fcntl(ends[0], F_DUPFD_CLOEXEC, above);
    int group_pipe = fcntl(ends[1], F_DUPFD, above > GROUP_PIPE_NUMBER ? above : GROUP_PIPE_NUMBER);
    if (group_pipe < 0)
        group_pipe = fcntl(ends[1], F_DUPFD, above);
    const int failure = errno;
    close(ends[0]);
    close(ends[1]);
    return reader < 0 || group_pipe < 0 ? -failure : group_pipe;
}

static void write_record(const struct keeper *keeper)
{
    const gjc_group_record *record = keeper->record;
    if (keeper->file >= 0)
        (void)gjc_os_write_at(keeper->file, record,
                              offsetof(gjc_group_record, members) + record->count * sizeof *record->members,
                              0);
}

static int32_t create_file(struct keeper *keeper)
{
    struct kinfo_proc own = {0};
    (void)gjc_darwin_describe(getpid(), &own);
    memcpy(keeper->record->boot, keeper->settings->boot, GJC_OS_BOOT_SIZE);
    keeper->record->keeper = (gjc_group_member){gjc_darwin_start(&own), getpid()};
    keeper->record->group_pipe = keeper->membership.group_pipe;
    for (int32_t place = 0; place < GJC_GROUP_PLACES; place++) {
        snprintf(keeper->path, sizeof keeper->path, "%s/" GJC_GROUP_FILE, gjc_group_places[place],
                 keeper->settings->token);
        if ((keeper->file = gjc_os_open(GJC_OS_CWD, keeper->path, GJC_OS_CREATE, 0444)) >= 0) {
            write_record(keeper);
            return place;
        }
    }
    return -1;
}

/* The events only bring the next scan forward. */
static void watch(const struct keeper *keeper, int32_t pid, uint32_t notes)
{
    (void)gjc_kqueue_add("watch", keeper->queue,
                         (struct kevent){.ident = (uintptr_t)pid, .filter = EVFILT_PROC, .fflags = notes});
}

static void note_members(struct keeper *keeper)
{
    gjc_group_record *record = keeper->record;
    bool has_grown = false;
    record->count = 0;
    for (gjc_membership_row *row = keeper->membership.rows;
         row < keeper->membership.rows + keeper->membership.count; row++) {
        if (row->kind != GJC_MEMBERSHIP_MEMBER || !row->is_alive)
            continue;
        if (record->count < GJC_GROUP_MOST_RECORDED)
            record->members[record->count++] = (gjc_group_member){row->ticks, row->pid};
        if (!row->is_watched) {
            watch(keeper, row->pid, NOTE_EXIT | NOTE_FORK);
            has_grown = row->is_watched = true;
        }
    }
    if (has_grown)
        write_record(keeper);
}

static void send_signal(const gjc_membership_row *row, int signal_number)
{
    struct kinfo_proc now;
    if (gjc_darwin_signal_exactly(row->pid, row->ticks, signal_number) == -ENOSYS &&
        gjc_darwin_describe(row->pid, &now) == 0 && gjc_darwin_start(&now) == row->ticks)
        kill(row->pid, signal_number);
}

static bool is_keeper(const struct kinfo_proc *processes, int count, int32_t pid)
{
    for (int i = 0; i < count; i++)
        if (processes[i].kp_proc.p_pid == pid)
            return strcmp(processes[i].kp_proc.p_comm, GJC_OS_KEEPER_NAME) == 0;
    return false;
}

/* At first the keeper of an inner group is told to kill that group, which only its own end can prove empty.
 */
static void kill_members(const struct keeper *keeper)
{
    struct kinfo_proc *processes = NULL;
    const int count =
        gjc_os_monotonic_ns() - keeper->kill_ns < LONGEST_WAIT_NS ? gjc_darwin_describe_all(&processes) : 0;
    if (count > 0)
        (void)gjc_groups_adopt(processes, (size_t)count, keeper->settings->boot);
    for (const gjc_membership_row *row = keeper->membership.rows;
         row < keeper->membership.rows + keeper->membership.count; row++) {
        if (row->kind != GJC_MEMBERSHIP_MEMBER || !row->is_alive)
            continue;
        const bool is_inner_keeper = is_keeper(processes, count, row->pid);
        send_signal(row, is_inner_keeper ? GJC_KEEPER_KILL_SIGNAL : SIGKILL);
        if (is_inner_keeper)
            send_signal(row, SIGCONT);
    }
    gjc_os_free(processes);
}

/* SIGPIPE is blocked, and the spawner need not be listening. */
static bool tell(int pipe, const void *data, size_t size)
{
    return write(pipe, data, size) == (ssize_t)size;
}

static void pass_on_ending(struct keeper *keeper)
{
    siginfo_t info = {0};
    gjc_os_ending ending;
    if (keeper->has_ending || waitid(P_PID, (id_t)keeper->child, &info, WEXITED | WNOHANG | WNOWAIT) < 0 ||
        !gjc_posix_read_ending(&info, &ending))
        return;
    keeper->has_ending = true;
    tell(keeper->exit_pipe,
         &(int32_t){ending.signal_number ? ending.signal_number : (ending.code & 0xFF) << 8},
         sizeof(int32_t));
}

/* Gives the next pause. A signal that comes just before this one is noticed at its end. */
static int sleep_until_event(const struct keeper *keeper, int pause_ms)
{
    struct kevent events[64];
    /* Members that fork all the time must not keep us busy. */
    (void)poll(NULL, 0, SHORTEST_PAUSE_MS);
    if (is_told_to_kill && !keeper->kill_ns)
        return SHORTEST_PAUSE_MS;
    const int count =
        kevent(keeper->queue, NULL, 0, events, 64, &(struct timespec){.tv_nsec = pause_ms * 1000000L});
    return count != 0 ? SHORTEST_PAUSE_MS : pause_ms < LONGEST_PAUSE_MS ? 2 * pause_ms : pause_ms;
}

/* Gives whether the group was proven empty. */
static bool keep_until_empty(struct keeper *keeper)
{
    const gjc_keeper_settings *settings = keeper->settings;
    int64_t last_member_ns = gjc_os_monotonic_ns();
    for (int pause_ms = SHORTEST_PAUSE_MS;; pause_ms = sleep_until_event(keeper, pause_ms)) {
        const int64_t now_ns = gjc_os_monotonic_ns();
        if (!keeper->kill_ns &&
            (is_told_to_kill ||
             (settings->containment == GJC_OS_CONTAINED_UNTIL_CALLER_DIES && getppid() != settings->spawner)))
            keeper->kill_ns = now_ns;
        pass_on_ending(keeper);
        const bool is_current = gjc_membership_update(&keeper->membership) == 0;
        note_members(keeper);
        /* Until now the zombie has kept the numbers of its session and group known. Members may be waiting
         * for its pid to go. */
        if (keeper->has_ending && !keeper->has_reaped)
            keeper->has_reaped = waitpid(keeper->child, NULL, 0) > 0;
        if (!keeper->has_ending || gjc_membership_count(&keeper->membership, GJC_MEMBERSHIP_MEMBER) > 0) {
            last_member_ns = now_ns;
            if (keeper->kill_ns)
                kill_members(keeper);
        } else if (is_current && gjc_membership_proves_empty(&keeper->membership)) {
            return true;
        } else if (now_ns - last_member_ns > LONGEST_WAIT_NS) {
            return false;
        } else if (gjc_membership_count(&keeper->membership, GJC_MEMBERSHIP_DOUBTFUL) == 0) {
            pause_ms = SHORTEST_PAUSE_MS;
        }
    }
}

static int32_t start_child(struct keeper *keeper, void (*hold)(const gjc_keeper_settings *))
{
    const int group_pipe = make_group_pipe(keeper->exit_pipe + 1);
    if (group_pipe < 0 || !keeper->record)
        return group_pipe < 0 ? group_pipe : -ENOMEM;
    const int result = gjc_membership_begin(&keeper->membership, gjc_group_pipe_at(getpid(), group_pipe));
    if (result < 0)
        return result == -EPERM ? -ENOTSUP : result;
    const pid_t child = gjc_keeper_fork();
    if (child == 0)
        hold(keeper->settings);
    const int failure = errno;
    close(group_pipe);
    keeper->membership.child = child;
    return child < 0 ? -failure : child;
}

_Noreturn void gjc_keeper_keep(const gjc_keeper_settings *settings, int start, int exit_pipe,
                               void (*hold)(const gjc_keeper_settings *))
{
    struct keeper keeper = {
        .settings = settings, .record = gjc_os_alloc(sizeof *keeper.record), .exit_pipe = exit_pipe};
    gjc_keeper_start word = {.child = keeper.child = start_child(&keeper, hold), .place = -1};
    /* A signal to the spawner's process group must not reach us. */
    setsid();
    for (int fd = 0; fd < start; fd++)
        close(fd);
    if (word.child > 0 && (chdir("/") < 0 || (keeper.queue = kqueue()) < 0)) {
        word.child = -errno;
        kill(keeper.child, SIGKILL);
    }
    if (word.child < 0)
        _exit(!tell(start, &word, sizeof word));
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, GJC_KEEPER_KILL_SIGNAL);
    sigaction(GJC_KEEPER_KILL_SIGNAL, &(struct sigaction){.sa_handler = note_signal}, NULL);
    sigprocmask(SIG_SETMASK, &others, NULL);
    word.place = create_file(&keeper);
    struct kinfo_proc child;
    if (gjc_darwin_describe(keeper.child, &child) == 0)
        word.ticks = gjc_darwin_start(&child);
    tell(start, &word, sizeof word);
    close(start);
    if (settings->containment == GJC_OS_CONTAINED_UNTIL_CALLER_DIES)
        watch(&keeper, settings->spawner, NOTE_EXIT);
    const bool is_empty = keep_until_empty(&keeper);
    if (is_empty && word.place >= 0)
        unlink(keeper.path);
    if (is_empty)
        tell(exit_pipe, &(int32_t){0}, sizeof(int32_t));
    _exit(0);
}
