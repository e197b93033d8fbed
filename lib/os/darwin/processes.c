#include "os/darwin/processes.h"

#include "os/darwin/private.h"
#include "os/memory.h"
#include "os/posix/process.h"
#include "os/posix/seam.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MOST_EXECS 16

/* libproc gives 0 for a failure. An answer of another size is from a kernel with another layout. */
static int whole(int filled, int size)
{
    if (filled > 0 && filled != size)
        errno = ENOTSUP;
    return filled == size ? 0 : -1;
}

int gjc_darwin_ask(int32_t pid, int flavour, uint64_t argument, void *answer, int size)
{
    GJC_OS_RETURN("process_info", NULL, whole(proc_pidinfo(pid, flavour, argument, answer, size), size));
}

int gjc_darwin_ask_of_fd(int32_t pid, int fd, int flavour, void *answer, int size)
{
    GJC_OS_RETURN("process_info", NULL, whole(proc_pidfdinfo(pid, fd, flavour, answer, size), size));
}

/* A debugger becomes the parent of what it attaches to. That must neither put a stranger in its tree nor take
 * a process out of another. */
static void restore_parent(struct kinfo_proc *process)
{
    if ((process->kp_proc.p_flag & P_TRACED) && process->kp_proc.p_oppid > 0)
        process->kp_eproc.e_ppid = process->kp_proc.p_oppid;
}

int gjc_darwin_describe(int32_t pid, struct kinfo_proc *process)
{
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, pid};
    size_t size = sizeof *process;
    *process = (struct kinfo_proc){0};
    int result;
    GJC_OS_CALL(result, "describe_process", NULL, sysctl(name, 4, process, &size, NULL, 0));
    restore_parent(process);
    return result < 0 ? result : size == sizeof *process ? 0 : -ESRCH;
}

static int compare_pids(const void *first, const void *second)
{
    return ((const struct kinfo_proc *)first)->kp_proc.p_pid -
           ((const struct kinfo_proc *)second)->kp_proc.p_pid;
}

int gjc_darwin_describe_all(struct kinfo_proc **processes)
{
    int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_ALL};
    size_t size = 0;
    int result;
    GJC_OS_CALL(result, "list_processes", NULL, sysctl(name, 3, NULL, &size, NULL, 0));
    for (size_t room = size + size / 8; result == 0; room *= 2) {
        gjc_os_free(*processes);
        if (!(*processes = gjc_os_realloc(NULL, size = room)))
            return -ENOMEM;
        /* ENOMEM means that the room is too small by now. */
        if ((result = -gjc_os_injected("list_processes", NULL)) == -EINTR ||
            (result == 0 && sysctl(name, 3, *processes, &size, NULL, 0) < 0)) {
            result = result == -EINTR || errno == ENOMEM || errno == EINTR ? 0 : -errno;
        } else if (result == 0) {
            for (size_t i = 0; i < size / sizeof **processes; i++)
                restore_parent(&(*processes)[i]);
            qsort(*processes, size / sizeof **processes, sizeof **processes, compare_pids);
            return (int)(size / sizeof **processes);
        }
    }
    return result;
}

gjc_os_process_facts gjc_darwin_facts(const struct kinfo_proc *process)
{
    const struct extern_proc *own = &process->kp_proc;
    const pid_t session = getsid(own->p_pid);
    gjc_os_process_facts facts = {.ticks = gjc_darwin_start(process),
                                  .parent = process->kp_eproc.e_ppid,
                                  .group = process->kp_eproc.e_pgid,
                                  .session = session < 0 ? 0 : session,
                                  .is_zombie = own->p_stat == SZOMB,
                                  .state = (char)(own->p_stat != SSTOP     ? 'R'
                                                  : own->p_flag & P_TRACED ? 't'
                                                                           : 'T')};
    memcpy(facts.name, own->p_comm, strnlen(own->p_comm, MAXCOMLEN));
    return facts;
}

gjc_os_result gjc_os_process_facts_of(int32_t pid, gjc_os_process_facts *facts)
{
    struct kinfo_proc process;
    const int result = gjc_darwin_describe(pid, &process);
    if (result == 0)
        *facts = gjc_darwin_facts(&process);
    return result;
}

static int list_fds(int32_t pid, struct proc_fdinfo *fds, int room)
{
    int size;
    GJC_OS_CALL(size, "process_info", NULL,
                (errno = 0, size = proc_pidinfo(pid, PROC_PIDLISTFDS, 0, fds, room)) <= 0 && errno ? -1
                                                                                                   : size);
    return size;
}

int gjc_darwin_each_fd(int32_t pid, int type, int (*visit)(void *context, int32_t pid, int fd), void *context)
{
    struct proc_fdinfo *fds = NULL;
    int size = 0;
    /* The kernel cuts the list short without a word. */
    for (int room = 0; size == room;) {
        room = room ? 8 * room : 256 * (int)sizeof *fds;
        gjc_os_free(fds);
        size = (fds = gjc_os_realloc(NULL, (size_t)room)) ? list_fds(pid, fds, room) : -ENOMEM;
    }
    int result = size < 0 ? size : 0;
    for (int i = 0; result == 0 && i < size / (int)sizeof *fds; i++)
        if (type < 0 || fds[i].proc_fdtype == (uint32_t)type)
            result = visit(context, pid, fds[i].proc_fd);
    gjc_os_free(fds);
    return result;
}

/* The kernel checks the pid's version. That is read first, so it is of the process whose start is then found.
 */
int gjc_darwin_signal_exactly(int32_t pid, uint64_t ticks, int signal_number)
{
    enum {
        TOKEN_PID = 5,
        TOKEN_VERSION = 7
    };
    /* It came with macOS 14.2. */
    int (*send)(audit_token_t *, int);
    memcpy(&send, &(void *){dlsym(RTLD_DEFAULT, "proc_signal_with_audittoken")}, sizeof send);
    for (int tries = 0; send && tries < MOST_EXECS; tries++) {
        gjc_proc_version version;
        struct kinfo_proc process;
        const int asked = gjc_darwin_ask(pid, GJC_PROC_VERSION, 0, &version, sizeof version);
        int result = gjc_darwin_describe(pid, &process);
        if (result == 0 && (gjc_darwin_start(&process) != ticks || process.kp_proc.p_stat == SZOMB))
            return -ESRCH;
        if (result < 0 || asked < 0)
            break;
        audit_token_t token = {.val = {[TOKEN_PID] = (unsigned)pid, [TOKEN_VERSION] = version.version}};
        GJC_OS_CALL(result, "pidfd_signal", NULL,
                    (result = send(&token, signal_number)) > 0 ? (errno = result, -1) : result);
        /* ESRCH may only mean that it has called exec. */
        if (result != -ESRCH)
            return result == -EINVAL ? -ENOSYS : result;
    }
    return -ENOSYS;
}
