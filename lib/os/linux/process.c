#include "os/posix/process.h"
#include "os/linux/keeper.h"
#include "os/linux/mount.h"
#include "os/linux/procfs.h"
#include "os/posix/seam.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Older headers lack these. */
#ifndef SYS_pidfd_send_signal
#define SYS_pidfd_send_signal 424
#endif
#ifndef SYS_pidfd_open
#define SYS_pidfd_open 434
#endif
#define KERNEL_PIDFS_MAGIC 0x50494446
#define KERNEL_PIDFD_GET_PID_NAMESPACE _IO(0xFF, 5)
#define KERNEL_P_PIDFD 3
#define KERNEL_PIDFD_SIGNAL_PROCESS_GROUP 4

const struct gjc_os_signals gjc_os_signals = {GJC_POSIX_SIGNALS, .kill_group = GJC_KEEPER_KILL_SIGNAL};

const struct gjc_os_process_terms gjc_os_process_terms = {.system = "linux",
                                                          .list = "/proc",
                                                          .no_list_reason = "no_procfs",
                                                          .pin = "pidfd",
                                                          .auto_reaping = "SIGCHLD is ignored",
                                                          .name_limit = 15,
                                                          .has_managed_owners = true};

const char *gjc_os_process_reason_in_words(const char *reason)
{
    static const char *const sentences[][2] = {
        {"foreign_procfs", "/proc belongs to another pid namespace"},
        {"hidden", "/proc hides a process from this user"},
        {"no_boot_id", "/proc does not tell which boot this is"},
        {"no_procfs", "/proc is not mounted for this pid namespace, or may not be read"},
    };
    for (size_t i = 0; i < sizeof sentences / sizeof *sentences; i++)
        if (strcmp(sentences[i][0], reason) == 0)
            return sentences[i][1];
    return reason;
}

gjc_os_result gjc_os_pin_open(int32_t pid)
{
    int fd;
    GJC_OS_CALL(fd, "pidfd_open", NULL, (int)syscall(SYS_pidfd_open, pid, 0));
    /* The call itself needs no permission, so a denial is a sandbox's. A thread's id gives EINVAL or ENOENT,
     * and so, before Linux 6.16, does the id of a process group whose leader is gone. */
    if (fd == -ENOSYS || fd == -EPERM || fd == -EACCES || fd == -ENODEV || fd == -EINVAL || fd == -ENOENT)
        return -ENOTSUP;
    return gjc_os_above_stdio(fd);
}

gjc_os_result gjc_os_pin_has_exited(gjc_os_handle pin)
{
    struct pollfd polled = {.fd = pin, .events = POLLIN};
    int ready;
    GJC_OS_CALL(ready, "pidfd_poll", NULL, poll(&polled, 1, 0));
    return polled.revents & POLLNVAL ? -EBADF : ready;
}

gjc_os_result gjc_pidfd_is_unique(gjc_os_handle pidfd)
{
    uint32_t kind;
    const int result = gjc_os_file_system_kind("pidfd_kind", pidfd, &kind);
    /* A 32-bit kernel reuses the numbers, and a 32-bit program may be on one. */
    return result < 0 ? result : kind == KERNEL_PIDFS_MAGIC && sizeof(long) == sizeof(uint64_t);
}

gjc_os_result gjc_os_pin_serial(gjc_os_handle pin, uint64_t *serial)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_fd(pin, &status);
    if (result == 0)
        *serial = status.inode;
    return result;
}

gjc_os_result gjc_pidfd_namespace(gjc_os_handle pidfd)
{
    int fd;
    GJC_OS_CALL(fd, "pidfd_namespace", NULL, ioctl(pidfd, KERNEL_PIDFD_GET_PID_NAMESPACE, 0));
    return gjc_os_above_stdio(fd);
}

gjc_os_result gjc_os_pin_signal(gjc_os_handle pin, int signal_number)
{
    int result;
    GJC_OS_CALL(result, "pidfd_signal", NULL,
                (int)syscall(SYS_pidfd_send_signal, pin, signal_number, NULL, 0));
    return gjc_posix_delivery(result);
}

/* Before Linux 6.9 the call always fails. */
bool gjc_os_pin_has_group(gjc_os_handle pin)
{
    int result;
    GJC_OS_CALL(result, "pidfd_group", NULL,
                (int)syscall(SYS_pidfd_send_signal, pin, 0, NULL, KERNEL_PIDFD_SIGNAL_PROCESS_GROUP));
    return result == 0;
}

gjc_os_result gjc_pid_leads(int32_t pid)
{
    int result;
    GJC_OS_CALL(result, "pid_leads", NULL, (int)syscall(SYS_tgkill, pid, pid, 0));
    return gjc_posix_existence(result);
}

gjc_os_result gjc_os_child_state(int32_t pid, gjc_os_handle pin, gjc_os_ending *ending)
{
    const int options = WEXITED | WNOHANG | (ending ? 0 : WNOWAIT);
    siginfo_t info = {0};
    int result = -EINVAL;
    if (pin >= 0)
        GJC_OS_CALL(result, "pidfd_wait", NULL, waitid((idtype_t)KERNEL_P_PIDFD, (id_t)pin, &info, options));
    /* Linux 5.3 has pidfds, but cannot wait on one. */
    if (result == -EINVAL)
        GJC_OS_CALL(result, "wait", NULL, waitid(P_PID, (id_t)pid, &info, options));
    return result < 0 ? result : gjc_posix_read_ending(&info, ending);
}
