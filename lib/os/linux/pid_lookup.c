#include "os/linux/procfs.h"

#include <stdio.h>

static void conclude(gjc_os_pid_lookup *lookup, enum gjc_os_found found, const char *reason)
{
    lookup->found = found;
    lookup->reason = reason;
}

/* An enclosing namespace's /proc tells its own number for the process behind a pidfd. */
static gjc_os_result find_outer_pid(gjc_os_handle pidfd)
{
    char path[GJC_PROC_PATH_SIZE];
    snprintf(path, sizeof path, "/proc/thread-self/fdinfo/%d", pidfd);
    GJC_PROC_TEXT content = {0};
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, path, &content);
    if (result < 0)
        return result;
    const char *number = gjc_proc_field(&content, "\nPid:");
    uint64_t pid;
    return gjc_proc_next_number(&number, &pid) && pid > 0 && pid <= INT32_MAX
               ? (int)pid
               : GJC_OS_FAILURE(GJC_OS_NO_PROCESS);
}

static gjc_os_result read_stat_in_view(gjc_os_pid_lookup *lookup)
{
    const gjc_os_pid_view *view = &lookup->view;
    if (view->list == GJC_OS_LIST_NONE)
        return GJC_OS_FAILURE(GJC_OS_ABSENT);
    const int number = view->list == GJC_OS_LIST_OURS ? lookup->pid : find_outer_pid(lookup->pin);
    if (number < 0)
        return number;
    char path[GJC_PROC_PATH_SIZE];
    /* qemu-user makes up the caller's own stat file, but not its first thread's, which has the same fields.
     */
    if (lookup->pid == view->own_pid)
        snprintf(path, sizeof path, "/proc/%d/task/%d/stat", number, number);
    else
        gjc_proc_path(path, number, "stat");
    uint64_t device = 0;
    const gjc_os_result result = gjc_proc_read_stat(GJC_OS_CWD, path, &lookup->facts, &device);
    lookup->listed_pid = number;
    return result == 0 && device != view->list_id ? GJC_OS_FAILURE(GJC_OS_ABSENT) : result;
}

static gjc_os_result read_stat(gjc_os_pid_lookup *lookup)
{
    gjc_os_result result = read_stat_in_view(lookup);
    /* /proc may have been replaced since the view was cached. */
    if (gjc_os_is(result, GJC_OS_ABSENT) && lookup->view.list == GJC_OS_LIST_OURS) {
        result = gjc_os_pid_view_renew(&lookup->view);
        if (result < 0)
            return result;
        result = read_stat_in_view(lookup);
    }
    lookup->has_facts = result == 0;
    if (result == 0 || !gjc_os_is_unlisted(result))
        return result;
    const char *defect = gjc_os_pid_view_defect(&lookup->view);
    lookup->reason = defect ? defect : "hidden";
    return 0;
}

static gjc_os_result look_up_pinned(gjc_os_pid_lookup *lookup)
{
    gjc_os_result result = read_stat(lookup);
    if (result == 0 && lookup->view.has_serials)
        result = gjc_os_pin_serial(lookup->pin, &lookup->serial);
    /* Check this last: if the process is still alive, it had its pid during the reads above. */
    const gjc_os_result exited = gjc_os_pin_has_exited(lookup->pin);
    if (exited > 0)
        conclude(lookup, GJC_OS_FOUND_NOTHING, "ended");
    return exited > 0 ? 0 : exited < 0 ? exited : result;
}

static gjc_os_result look_up_unpinned(gjc_os_pid_lookup *lookup)
{
    gjc_os_result leads = gjc_pid_leads(lookup->pid);
    /* One probe can miss while another thread calls exec and becomes the first thread. */
    if (leads == 0)
        leads = gjc_pid_leads(lookup->pid);
    const gjc_os_result result = leads < 0 ? leads : read_stat(lookup);
    if (result == 0 && leads && lookup->has_facts) {
        if (lookup->facts.is_zombie)
            conclude(lookup, GJC_OS_FOUND_NOTHING, "ended");
        return 0;
    }
    /* What /proc does not show may be hidden: only the kernel's ESRCH proves absence. */
    const gjc_os_result exists = gjc_pid_exists(lookup->pid);
    if (exists == 0)
        conclude(lookup, GJC_OS_FOUND_NOTHING, "no_such_process");
    else if (leads == 0)
        conclude(lookup, GJC_OS_FOUND_THREAD, "thread_id");
    return exists <= 0 ? exists : result;
}

static gjc_os_result look_up(gjc_os_pid_lookup *lookup)
{
    const gjc_os_handle pidfd = gjc_os_pin_open(lookup->pid);
    if (gjc_os_is(pidfd, GJC_OS_NO_PROCESS)) {
        conclude(lookup, GJC_OS_FOUND_NOTHING, "no_such_process");
        return 0;
    }
    if (pidfd < 0 && !gjc_os_is(pidfd, GJC_OS_UNSUPPORTED))
        return pidfd;
    lookup->pin = pidfd < 0 ? -1 : pidfd;
    const gjc_os_result result = gjc_os_pid_view_get(&lookup->view);
    if (result < 0)
        return result;
    return pidfd < 0 ? look_up_unpinned(lookup) : look_up_pinned(lookup);
}

gjc_os_pid_lookup gjc_os_pid_look_up(int64_t pid)
{
    gjc_os_pid_lookup lookup = {.found = GJC_OS_FOUND_PROCESS, .pin = -1};
    if (!gjc_os_pid_is_valid(pid)) {
        lookup.failure = GJC_OS_FAILURE(GJC_OS_INVALID);
        conclude(&lookup, GJC_OS_FOUND_FAILURE, "invalid_pid");
        return lookup;
    }
    lookup.pid = (int32_t)pid;
    lookup.failure = look_up(&lookup);
    if (lookup.failure < 0)
        conclude(&lookup, GJC_OS_FOUND_FAILURE, "query_failed");
    if (lookup.found == GJC_OS_FOUND_FAILURE || lookup.found == GJC_OS_FOUND_NOTHING)
        lookup.has_facts = false;
    return lookup;
}
