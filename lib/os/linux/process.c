#include "os/process.h"

#include "os/fs.h"
#include "os/seam.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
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

gjc_os_result gjc_os_pidfd_open(int32_t pid)
{
    int fd;
    GJC_OS_CALL(fd, "pidfd_open", NULL, (int)syscall(SYS_pidfd_open, pid, 0));
    /* The call itself needs no permission, so a denial is a sandbox's. A thread's id gives EINVAL or ENOENT,
     * and so, before Linux 6.16, does the id of a process group whose leader is gone. */
    if (fd == -ENOSYS || fd == -EPERM || fd == -EACCES || fd == -ENODEV || fd == -EINVAL || fd == -ENOENT)
        return -ENOTSUP;
    return gjc_os_above_stdio(fd);
}

gjc_os_result gjc_os_pidfd_has_exited(gjc_os_handle pidfd)
{
    struct pollfd polled = {.fd = pidfd, .events = POLLIN};
    int ready;
    GJC_OS_CALL(ready, "pidfd_poll", NULL, poll(&polled, 1, 0));
    return polled.revents & POLLNVAL ? -EBADF : ready;
}

gjc_os_result gjc_os_pidfd_is_unique(gjc_os_handle pidfd)
{
    uint32_t kind;
    const int result = gjc_os_file_system_kind("pidfd_kind", pidfd, &kind);
    /* A 32-bit kernel reuses the numbers, and a 32-bit program may be on one. */
    return result < 0 ? result : kind == KERNEL_PIDFS_MAGIC && sizeof(long) == sizeof(uint64_t);
}

gjc_os_result gjc_os_pidfd_namespace(gjc_os_handle pidfd)
{
    int fd;
    GJC_OS_CALL(fd, "pidfd_namespace", NULL, ioctl(pidfd, KERNEL_PIDFD_GET_PID_NAMESPACE, 0));
    return gjc_os_above_stdio(fd);
}

gjc_os_result gjc_os_pidfd_signal(gjc_os_handle pidfd, int signal_number)
{
    GJC_OS_RETURN("pidfd_signal", NULL, syscall(SYS_pidfd_send_signal, pidfd, signal_number, NULL, 0));
}

bool gjc_os_pidfd_has_group(int pidfd)
{
    int result;
    GJC_OS_CALL(result, "pidfd_group", NULL,
                (int)syscall(SYS_pidfd_send_signal, pidfd, 0, NULL, KERNEL_PIDFD_SIGNAL_PROCESS_GROUP));
    return result == 0;
}

gjc_os_result gjc_os_signal(int32_t pid, int signal_number)
{
    if (pid <= 0)
        return -EINVAL;
    GJC_OS_RETURN("signal", NULL, kill(pid, signal_number));
}

/* Permission is checked only for a process that was found. A security module denies it with EACCES. */
static int existence(int probed)
{
    return probed == 0 || probed == -EPERM || probed == -EACCES ? 1 : probed == -ESRCH ? 0 : probed;
}

gjc_os_result gjc_os_pid_exists(int32_t pid)
{
    if (pid <= 0)
        return -EINVAL;
    int result;
    GJC_OS_CALL(result, "pid_exists", NULL, kill(pid, 0));
    return existence(result);
}

gjc_os_result gjc_os_pid_leads(int32_t pid)
{
    int result;
    GJC_OS_CALL(result, "pid_leads", NULL, (int)syscall(SYS_tgkill, pid, pid, 0));
    return existence(result);
}

int64_t gjc_os_boot_moment_ns(void)
{
    struct timespec wall = {0};
    struct timespec uptime = {0};
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return ((int64_t)wall.tv_sec - uptime.tv_sec) * 1000000000 + (wall.tv_nsec - uptime.tv_nsec);
}

gjc_os_result gjc_os_child_state(int32_t pid, gjc_os_handle pidfd, gjc_os_ending *ending)
{
    const int options = WEXITED | WNOHANG | (ending ? 0 : WNOWAIT);
    siginfo_t info = {0};
    int result = -EINVAL;
    if (pidfd >= 0)
        GJC_OS_CALL(result, "pidfd_wait", NULL,
                    waitid((idtype_t)KERNEL_P_PIDFD, (id_t)pidfd, &info, options));
    /* Linux 5.3 has pidfds, but cannot wait on one. */
    if (result == -EINVAL)
        GJC_OS_CALL(result, "wait", NULL, waitid(P_PID, (id_t)pid, &info, options));
    if (result < 0 || info.si_pid == 0)
        return result;
    /* A host that traces the child is also told of its stops. */
    if (info.si_code != CLD_EXITED && info.si_code != CLD_KILLED && info.si_code != CLD_DUMPED)
        return 0;
    if (ending)
        *ending = info.si_code == CLD_EXITED ? (gjc_os_ending){info.si_status, 0}
                                             : (gjc_os_ending){-1, info.si_status};
    return 1;
}
