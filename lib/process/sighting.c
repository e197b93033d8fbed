#include "process/sighting.h"

#include "os/process.h"

#include <stdio.h>

static void conclude(gjc_sighting *sighting, enum gjc_sighted what, const char *reason)
{
    sighting->what = what;
    sighting->reason = reason;
}

/* An enclosing namespace's /proc tells its own number for the process behind a pidfd. */
static gjc_os_result find_outer_pid(gjc_os_handle pidfd)
{
    char path[GJC_PROC_PATH_SIZE];
    snprintf(path, sizeof path, "/proc/thread-self/fdinfo/%d", pidfd);
    GJC_AUTO_BUFFER content = {0};
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, path, &content);
    if (result < 0)
        return result;
    const char *number = gjc_proc_field(&content, "\nPid:");
    uint64_t pid;
    return gjc_proc_next_number(&number, &pid) && pid > 0 && pid <= INT32_MAX
               ? (int)pid
               : GJC_OS_FAILURE(GJC_OS_NO_PROCESS);
}

static gjc_os_result read_stat_in_view(gjc_sighting *sighting)
{
    const gjc_pid_view *view = &sighting->view;
    if (view->procfs == GJC_PROCFS_NONE)
        return GJC_OS_FAILURE(GJC_OS_ABSENT);
    const int number = view->procfs == GJC_PROCFS_OURS ? sighting->pid : find_outer_pid(sighting->pidfd);
    if (number < 0)
        return number;
    char path[GJC_PROC_PATH_SIZE];
    /* qemu-user makes up the caller's own stat file, but not its first thread's, which has the same fields.
     */
    if (sighting->pid == view->own_pid)
        snprintf(path, sizeof path, "/proc/%d/task/%d/stat", number, number);
    else
        gjc_proc_path(path, number, "stat");
    uint64_t device = 0;
    const gjc_os_result result = gjc_proc_read_stat(GJC_OS_CWD, path, &sighting->stat, &device);
    sighting->procfs_pid = number;
    return result == 0 && device != view->procfs_device ? GJC_OS_FAILURE(GJC_OS_ABSENT) : result;
}

static gjc_os_result read_stat(gjc_sighting *sighting)
{
    gjc_os_result result = read_stat_in_view(sighting);
    /* /proc may have been replaced since the view was cached. */
    if (gjc_os_is(result, GJC_OS_ABSENT) && sighting->view.procfs == GJC_PROCFS_OURS) {
        result = gjc_pid_view_renew(&sighting->view);
        if (result < 0)
            return result;
        result = read_stat_in_view(sighting);
    }
    sighting->has_stat = result == 0;
    if (result == 0 || !gjc_proc_is_unseen(result))
        return result;
    const char *defect = gjc_pid_view_defect(&sighting->view);
    sighting->reason = defect ? defect : "hidden";
    return 0;
}

static gjc_os_result sight_pinned(gjc_sighting *sighting)
{
    gjc_os_result result = read_stat(sighting);
    if (result == 0 && sighting->view.has_unique_pidfds) {
        gjc_os_stat status = {0};
        result = gjc_os_stat_fd(sighting->pidfd, &status);
        sighting->inode = status.inode;
    }
    /* Asked last: a process that lives now had its pid all the while. */
    const gjc_os_result exited = gjc_os_pidfd_has_exited(sighting->pidfd);
    if (exited > 0)
        conclude(sighting, GJC_SIGHTED_NOTHING, "ended");
    return exited > 0 ? 0 : exited < 0 ? exited : result;
}

static gjc_os_result sight_unpinned(gjc_sighting *sighting)
{
    gjc_os_result leads = gjc_os_pid_leads(sighting->pid);
    /* One probe can miss while a later thread calls exec and takes the lead. */
    if (leads == 0)
        leads = gjc_os_pid_leads(sighting->pid);
    const gjc_os_result result = leads < 0 ? leads : read_stat(sighting);
    if (result == 0 && leads && sighting->has_stat) {
        if (gjc_proc_is_zombie(&sighting->stat))
            conclude(sighting, GJC_SIGHTED_NOTHING, "ended");
        return 0;
    }
    /* What /proc does not show may be hidden: only the kernel's ESRCH proves absence. */
    const gjc_os_result exists = gjc_os_pid_exists(sighting->pid);
    if (exists == 0)
        conclude(sighting, GJC_SIGHTED_NOTHING, "no_such_process");
    else if (leads == 0)
        conclude(sighting, GJC_SIGHTED_THREAD, "thread_id");
    return exists <= 0 ? exists : result;
}

static gjc_os_result sight(gjc_sighting *sighting)
{
    const gjc_os_handle pidfd = gjc_os_pidfd_open(sighting->pid);
    if (gjc_os_is(pidfd, GJC_OS_NO_PROCESS)) {
        conclude(sighting, GJC_SIGHTED_NOTHING, "no_such_process");
        return 0;
    }
    if (pidfd < 0 && !gjc_os_is(pidfd, GJC_OS_UNSUPPORTED))
        return pidfd;
    sighting->pidfd = pidfd < 0 ? -1 : pidfd;
    const gjc_os_result result = gjc_pid_view_get(&sighting->view);
    if (result < 0)
        return result;
    return pidfd < 0 ? sight_unpinned(sighting) : sight_pinned(sighting);
}

gjc_sighting gjc_sight(int64_t pid)
{
    gjc_sighting sighting = {.what = GJC_SIGHTED_PROCESS, .pidfd = -1};
    if (!gjc_pid_is_valid(pid)) {
        sighting.failure = GJC_OS_FAILURE(GJC_OS_INVALID);
        conclude(&sighting, GJC_SIGHTED_FAILURE, "invalid_pid");
        return sighting;
    }
    sighting.pid = (int32_t)pid;
    sighting.failure = sight(&sighting);
    if (sighting.failure < 0)
        conclude(&sighting, GJC_SIGHTED_FAILURE, "query_failed");
    if (sighting.what == GJC_SIGHTED_FAILURE || sighting.what == GJC_SIGHTED_NOTHING)
        sighting.has_stat = false;
    return sighting;
}

void gjc_sighting_clear(gjc_sighting *sighting)
{
    gjc_os_close(gjc_take_fd(&sighting->pidfd));
}
