/* A group's keeper, and the wait of a held child.
 *
 * This file is compiled twice. With GJC_KEEPER_PROGRAM it is a whole program of a few kilobytes, without a C
 * library, which the library embeds and runs from memory. That costs the same whatever the host's size. Where
 * the program cannot run, the library's own copy of this code runs in a fork of the host. Either way it makes
 * only system calls, and keeps its state on the stack. */
#include "os/linux/keeper.h"

#include "os/launch.h"
#include "os/posix/execute.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define EXIT_NOT_STARTED 127
#define PID_LIMIT (1 << 22)
#define PIDS_PER_SCAN 4096
#define LONGEST_WAIT_SECONDS 2 /* with an inner keeper. Any process can give itself that name */
#define SIGNAL_SET_SIZE (_NSIG / 8)

/* Gives a negative errno for a failure. */
static long call(long number, long a, long b, long c, long d, long e);
#define CALL_WITH(number, a, b, c, d, e, ...) \
    call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e))
#define CALL(...) CALL_WITH(__VA_ARGS__, 0, 0, 0, 0, 0, 0)

/* Lets go of what the keeper has of the host and the command. */
static void forget(const gjc_keeper_command *command);

static const uint64_t all_signals[2] = {UINT64_MAX, UINT64_MAX};
static const uint64_t no_signals[2] = {0, 0};

static _Noreturn void leave(int status)
{
    for (;;)
        CALL(SYS_exit_group, status);
}

static void tell(int pipe, int32_t number)
{
    CALL(SYS_write, pipe, &number, sizeof number);
}

int gjc_keeper_fork(void)
{
#ifdef __s390__
    return (int)CALL(SYS_clone, 0, SIGCHLD);
#else
    return (int)CALL(SYS_clone, SIGCHLD);
#endif
}

static int execute(const void *context, const char *program)
{
    const gjc_keeper_command *command = context;
    return (int)-CALL(SYS_execve, program, command->arguments, command->environment);
}

static bool exists(const char *program)
{
    return CALL(SYS_faccessat, AT_FDCWD, program, F_OK) == 0;
}

int gjc_keeper_execute(const gjc_keeper_command *command)
{
    return gjc_execute_first(command->programs, execute, exists, command);
}

static _Noreturn void run_when_released(int first_pipe, bool new_session, const gjc_keeper_command *command)
{
    CALL(SYS_prctl, PR_SET_NAME, "gjc-held");
    CALL(SYS_fcntl, first_pipe + GJC_KEEPER_RELEASE, F_SETFD, FD_CLOEXEC);
    CALL(SYS_fcntl, first_pipe + GJC_KEEPER_START, F_SETFD, FD_CLOEXEC);
    CALL(SYS_close, first_pipe + GJC_KEEPER_EXITS);
    const long session = new_session ? CALL(SYS_setsid) : 0;
    CALL(SYS_rt_sigprocmask, SIG_SETMASK, no_signals, 0, SIGNAL_SET_SIZE);
    char byte;
    long count;
    do
        count = CALL(SYS_read, first_pipe + GJC_KEEPER_RELEASE, &byte, 1);
    while (count == -EINTR);
    if (count == 1)
        tell(first_pipe + GJC_KEEPER_START, session < 0 ? (int32_t)-session : gjc_keeper_execute(command));
    leave(EXIT_NOT_STARTED);
}

static bool has_keeper_name(long pid)
{
    static const char name[] = GJC_OS_KEEPER_NAME "\n";
    char path[] = "/proc/0000000/comm";
    /* /proc takes no leading zeros, so slashes fill the room. */
    for (size_t i = sizeof "/proc/0000000" - 1; i-- > sizeof "/proc"; pid /= 10)
        path[i] = (char)(pid ? '0' + pid % 10 : '/');
    char text[sizeof name];
    const long file = CALL(SYS_openat, AT_FDCWD, path, O_RDONLY);
    bool is_same = file >= 0 && CALL(SYS_read, file, text, sizeof text) == sizeof name - 1;
    CALL(SYS_close, file);
    for (size_t i = 0; is_same && name[i]; i++)
        is_same = text[i] == name[i];
    return is_same;
}

/* Gives 1 if `pid` is our child and was killed, 0 if it refused the signal, and -1 if it is no child. Only we
 * can reap it, so its pid cannot be reused before the signal. While `spares_keepers`, the keeper of an inner
 * group is told to kill that group, which can be proven gone only if its keeper finishes. */
static int kill_if_child(long pid, bool spares_keepers)
{
    siginfo_t info;
    if (CALL(SYS_waitid, P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
        return -1;
    if (spares_keepers && has_keeper_name(pid) && CALL(SYS_kill, pid, GJC_KEEPER_KILL_SIGNAL) == 0)
        return CALL(SYS_kill, pid, SIGCONT) == 0;
    return CALL(SYS_kill, pid, SIGKILL) == 0;
}

/* Gives whether the list had a child. It may be missing, or have another namespace's numbers. */
static bool kill_listed_children(bool spares_keepers)
{
    const long list = CALL(SYS_openat, AT_FDCWD, "/proc/thread-self/children", O_RDONLY);
    bool has_found = false;
    char text[1024];
    for (long pid = 0, count; list >= 0 && (count = CALL(SYS_read, list, text, sizeof text)) > 0;) {
        for (long i = 0; i < count; i++) {
            has_found |= text[i] == ' ' && kill_if_child(pid, spares_keepers) >= 0;
            pid = text[i] == ' ' ? 0 : pid * 10 + (text[i] - '0');
        }
    }
    CALL(SYS_close, list);
    return has_found;
}

/* Tries the next few of all pids, beginning at our own, which those of descendants usually follow. */
static bool kill_scanned_children(long *scanned, bool spares_keepers)
{
    const long own = CALL(SYS_getpid);
    bool has_killed = false;
    for (long i = 0; i < PIDS_PER_SCAN; i++)
        has_killed |= kill_if_child((own + *scanned + i) % PID_LIMIT, spares_keepers) > 0;
    /* The children of those just killed are likely to be among the same pids. */
    if (!has_killed)
        *scanned = (*scanned + PIDS_PER_SCAN) % PID_LIMIT;
    return has_killed;
}

/* Gives false once there is no child left. An orphan becomes ours before its parent can be reaped, so then
 * there is no descendant either. */
static bool reap_children(int32_t *child, int exit_pipe)
{
    long pid;
    for (int status = 0; (pid = CALL(SYS_wait4, -1, &status, WNOHANG | __WALL)) > 0;) {
        if (pid == *child && !WIFSTOPPED(status)) {
            tell(exit_pipe, status);
            *child = 0;
        }
    }
    return pid != -ECHILD;
}

/* The first call sets `end`, which is 0 until then. */
static bool is_before_end(long *end)
{
    long now[4]; /* room for a timespec of any width */
    if (CALL(SYS_clock_gettime, CLOCK_MONOTONIC, now) != 0)
        return false;
    if (*end == 0)
        *end = now[0] + LONGEST_WAIT_SECONDS;
    return now[0] < *end;
}

static void keep_until_empty(const gjc_keeper_settings *settings, int32_t child, int exit_pipe)
{
    static const long second[2] = {1, 0};
    static const long no_time[2] = {0, 0};
    bool is_killing = false;
    for (long scanned = 0, sparing_end = 0; reap_children(&child, exit_pipe);) {
        /* The parent's death signal also comes when only the spawning thread ends, and does not come if the
         * spawner has become another user. */
        is_killing |= settings->ends_with_spawner && CALL(SYS_getppid) != settings->spawner;
        const long *timeout = settings->ends_with_spawner || is_killing ? second : 0;
        const bool spares_keepers = is_killing && is_before_end(&sparing_end);
        if (is_killing && !kill_listed_children(spares_keepers) &&
            !kill_scanned_children(&scanned, spares_keepers))
            timeout = no_time;
        is_killing |=
            CALL(SYS_rt_sigtimedwait, all_signals, 0, timeout, SIGNAL_SET_SIZE) == GJC_KEEPER_KILL_SIGNAL;
    }
}

/* The sticky bit tells those who clean up temporary files to leave them. Gives the first place, or -1. */
static int32_t create_files(const gjc_keeper_settings *settings, bool is_created[GJC_KEEPER_PLACES])
{
    int32_t first = -1;
    for (int32_t place = 0; place < GJC_KEEPER_PLACES; place++) {
        is_created[place] =
            (first < 0 || settings->uses_all_paths) &&
            CALL(SYS_mknodat, AT_FDCWD, settings->paths[place], S_IFREG | S_ISVTX | 0444) == 0;
        if (first < 0 && is_created[place])
            first = place;
    }
    return first;
}

_Noreturn void gjc_keeper_run(int first_pipe, const gjc_keeper_settings *settings,
                              const gjc_keeper_command *command)
{
    /* The child has not been released, and never will be. */
    if (CALL(SYS_getppid) != settings->spawner)
        leave(EXIT_NOT_STARTED);
    const int start_pipe = first_pipe + GJC_KEEPER_START;
    gjc_keeper_start start = {.child = (int32_t)CALL(SYS_getpid), .place = -1};
    if (!settings->has_keeper) {
        CALL(SYS_write, start_pipe, &start, sizeof start);
        run_when_released(first_pipe, settings->new_session, command);
    }

    CALL(SYS_rt_sigprocmask, SIG_SETMASK, all_signals, 0, SIGNAL_SET_SIZE);
    const bool can_keep = CALL(SYS_prctl, PR_SET_CHILD_SUBREAPER, 1) == 0 &&
                          (!settings->ends_with_spawner || CALL(SYS_prctl, PR_SET_PDEATHSIG, SIGCHLD) == 0);
    start.child = can_keep ? gjc_keeper_fork() : -ENOTSUP;
    if (start.child == 0)
        run_when_released(first_pipe, settings->new_session, command);

    /* A signal to the spawner's process group must not reach us. */
    CALL(SYS_setsid);
    CALL(SYS_prctl, PR_SET_NAME, GJC_OS_KEEPER_NAME);
    CALL(SYS_chdir, "/");
    for (int fd = 0; fd < start_pipe; fd++)
        CALL(SYS_close, fd);
    bool is_created[GJC_KEEPER_PLACES];
    start.place = create_files(settings, is_created);
    forget(command);
    CALL(SYS_write, start_pipe, &start, sizeof start);
    CALL(SYS_close, start_pipe);

    keep_until_empty(settings, start.child, first_pipe + GJC_KEEPER_EXITS);
    for (int place = 0; place < GJC_KEEPER_PLACES; place++)
        if (is_created[place])
            CALL(SYS_unlinkat, AT_FDCWD, settings->paths[place]);
    tell(first_pipe + GJC_KEEPER_EXITS, 0);
    leave(0);
}

#ifdef GJC_KEEPER_PROGRAM

#if defined(__x86_64__) && defined(__LP64__)
__asm__(".text\n.global _start\n_start: mov %rsp, %rdi\ncall begin");

static long call(long number, long a, long b, long c, long d, long e)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8)
                     : "rcx", "r11", "memory");
    return number;
}
#elif defined(__aarch64__)
__asm__(".text\n.global _start\n_start: mov x0, sp\nbl begin");

static long call(long number, long a, long b, long c, long d, long e)
{
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4) : "memory");
    return x0;
}
#else
#error "the keeper's program is not written for this processor"
#endif

static void erase(const char *const *texts)
{
    for (; *texts; texts++)
        for (volatile char *byte = (char *)*texts; *byte; byte++)
            *byte = '\0';
}

/* `pkill -f` must not take the keeper for the command. */
static void forget(const gjc_keeper_command *command)
{
    erase(command->programs);
    erase(command->arguments);
    erase(command->environment);
}

/* The arguments are our name, the first pipe's number, the programs, a spare one and the child's arguments.
 */
__attribute__((used)) static _Noreturn void begin(const char **stack)
{
    const char **arguments = stack + 1;
    int first_pipe = 0;
    for (const char *digit = arguments[1]; *digit; digit++)
        first_pipe = first_pipe * 10 + (*digit - '0');
    gjc_keeper_settings settings;
    if (CALL(SYS_read, first_pipe + GJC_KEEPER_RELEASE, &settings, sizeof settings) != sizeof settings)
        leave(EXIT_NOT_STARTED);
    const char **programs = arguments + 2;
    programs[settings.program_count] = 0;
    const gjc_keeper_command command = {programs, programs + settings.program_count + 1,
                                        arguments + (long)stack[0] + 1};
    gjc_keeper_run(first_pipe, &settings, &command);
}

#else

#define KEPT_AROUND (UINT64_C(128) << 10) /* a multiple of every page size */

static long call(long number, long a, long b, long c, long d, long e)
{
    const long result = syscall(number, a, b, c, d, e);
    return result == -1 ? -errno : result;
}

/* Frees a range's pages, except those near the addresses, which end with 0. */
static void discard(uint64_t from, uint64_t to, const uint64_t *needed)
{
    if (from >= to)
        return;
    if (!*needed) {
        /* An emulator such as Valgrind lists its own memory too. It refuses this call there, but not the
         * next. */
        if (CALL(SYS_mprotect, from, to - from, PROT_READ | PROT_WRITE) == 0)
            CALL(SYS_madvise, from, to - from, MADV_DONTNEED);
        return;
    }
    const uint64_t low = *needed / KEPT_AROUND * KEPT_AROUND - KEPT_AROUND;
    const uint64_t high = low + 3 * KEPT_AROUND;
    discard(from, to < low ? to : low, needed + 1);
    discard(from > high ? from : high, to, needed + 1);
}

/* Frees the copy of the host's heap and stacks, and unmaps shared files, which would keep their locks. Small
 * mappings stay, since the C library's variables are among them. */
static void forget(const gjc_keeper_command *command)
{
    (void)command;
    enum {
        FROM,
        TO,
        MODE,
        OFFSET,
        DEVICE,
        INODE,
        PATH
    };
    const uint64_t needed[] = {(uintptr_t)__builtin_frame_address(0), (uintptr_t)&errno, (uintptr_t)&environ,
                               0};
    const long maps = CALL(SYS_openat, AT_FDCWD, "/proc/self/maps", O_RDONLY);
    uint64_t range[2] = {0, 0};
    int field = FROM;
    bool is_shared = false;
    bool is_writable = false;
    bool has_file = false;
    char text[1024];
    for (long count; maps >= 0 && (count = CALL(SYS_read, maps, text, sizeof text)) > 0;) {
        for (const char *at = text; at < text + count; at++) {
            if (*at == '\n') {
                if (is_shared)
                    CALL(SYS_munmap, range[FROM], range[TO] - range[FROM]);
                else if (is_writable && !has_file && range[TO] - range[FROM] >= 2 * KEPT_AROUND)
                    discard(range[FROM], range[TO], needed);
                range[FROM] = range[TO] = 0;
                field = FROM;
                is_shared = is_writable = has_file = false;
            } else if (*at == (field == FROM ? '-' : ' ')) {
                field += field < PATH;
            } else if (field <= TO) {
                range[field] = range[field] << 4 | (uint64_t)(*at <= '9' ? *at - '0' : *at - 'a' + 10);
            } else {
                is_shared |= field == MODE && *at == 's';
                has_file |= field == INODE && *at != '0';
                is_writable |= field == MODE && *at == 'w';
            }
        }
    }
    CALL(SYS_close, maps);
}

#endif
