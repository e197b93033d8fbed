#include "support/test.h"

#include <sys/mount.h>
#include <sys/prctl.h>

static bool write_setting(const char *path, const char *value)
{
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    const bool written = write(fd, value, strlen(value)) == (ssize_t)strlen(value);
    close(fd);
    return written;
}

static bool try_to_enter(int flags)
{
    const char *users = text("0 %u 1", geteuid());
    const char *groups = text("0 %u 1", getegid());
    flags |= CLONE_NEWNS;
    if (unshare(flags) != 0 &&
        (unshare(flags | CLONE_NEWUSER) != 0 || !write_setting("/proc/self/setgroups", "deny") ||
         !write_setting("/proc/self/uid_map", users) || !write_setting("/proc/self/gid_map", groups)))
        return false;
    return mount("none", "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0;
}

static bool mount_proc(void)
{
    return mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0;
}

void need_namespaces(int flags)
{
    pid_t probe;
    IN_CHILD (probe) {
        if (!try_to_enter(flags))
            _exit(1);
        pid_t inner;
        IN_CHILD (inner) {
            _exit((flags & CLONE_NEWPID) && !mount_proc());
        }
        _exit(finish_child(inner));
    }
    if (finish_child(probe) != 0)
        SKIP("it needs namespaces that this process may not create");
}

void enter_namespaces(int flags)
{
    CHECK_MSG(try_to_enter(flags), "cannot enter new namespaces: %s", strerror(errno));
}

pid_t start_container(const char *host_name)
{
    if (!in_child)
        need_namespaces(CLONE_NEWPID | CLONE_NEWUTS);
    const pid_t keeper = start_child();
    if (keeper > 0)
        return keeper;
    enter_namespaces(CLONE_NEWPID | CLONE_NEWUTS);
    const pid_t init = start_child();
    if (init > 0)
        _exit(finish_child(init));
    CHECK(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && mount_proc());
    CHECK(!host_name || sethostname(host_name, strlen(host_name)) == 0);
    return 0;
}

bool is_the_systems_root(void)
{
    struct stat space;
    return geteuid() == 0 && stat("/proc/self/ns/user", &space) == 0 && space.st_ino == 0xEFFFFFFD;
}

bool is_emulated(void)
{
    return strcmp(keep(realpath("/proc/self/exe", NULL)), keep(realpath("/proc/thread-self/exe", NULL))) != 0;
}

void need_real_processor(void)
{
    if (is_emulated())
        SKIP("it cannot run under an emulator");
}

bool steer_next_pid(pid_t pid)
{
    CHECK_MSG(getpid() == 1, "pids are steered only from a container's first process");
    return write_setting("/proc/sys/kernel/ns_last_pid", text("%d", pid - 1));
}
