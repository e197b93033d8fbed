/* Listing processes, and reading single facts about those that were listed. */
#include "os/linux/procfs.h"

#include <errno.h>
#include <stdlib.h>

#define INITIAL_USER_NAMESPACE UINT64_C(0xEFFFFFFD)
#define TRACE_CAPABILITY 19

/* hidepid does not apply to whoever may trace every process. */
static bool sees_everything(void)
{
    gjc_os_stat space;
    GJC_PROC_TEXT status = {0};
    if (gjc_os_stat_path(GJC_OS_CWD, "/proc/thread-self/ns/user", &space) < 0 ||
        space.inode != INITIAL_USER_NAMESPACE ||
        gjc_proc_read(GJC_OS_CWD, "/proc/thread-self/status", &status) < 0)
        return false;
    const char *capabilities = gjc_proc_field(&status, "\nCapEff:");
    return capabilities && (strtoull(capabilities, NULL, 16) >> TRACE_CAPABILITY & 1);
}

gjc_os_result gjc_os_list_processes(const gjc_os_pid_view *view, gjc_os_process_visit *visit, void *context,
                                    const char **gap)
{
    gjc_os_result result = gjc_proc_hides(view->list_id);
    if (result > 0 && !sees_everything())
        *gap = "hidden";
    GJC_PROC_LISTING listing = NULL;
    if (result >= 0)
        result = gjc_os_listing_open(GJC_OS_CWD, "/proc", 0, &listing);
    gjc_os_entry entry;
    while (result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0) {
        const int32_t pid = gjc_proc_pid_of(entry.name);
        if (!pid)
            continue;
        gjc_os_process_facts facts;
        result = gjc_proc_read_listed(gjc_os_listing_fd(listing), entry.name, &facts);
        if (gjc_os_is_unlisted(result)) {
            if (!*gap && gjc_os_pid_life(pid) != GJC_OS_PID_GONE)
                *gap = "hidden";
            result = 0;
        } else if (result == 0 && !facts.is_zombie) {
            result = visit(context, pid, &facts);
        }
    }
    return result;
}

gjc_os_result gjc_os_process_pids(int32_t pid, int64_t pids[GJC_OS_NAMESPACE_DEPTH])
{
    GJC_PROC_TEXT status = {0};
    const gjc_os_result result = gjc_proc_read_of(pid, "status", &status);
    if (result < 0)
        return result;
    const char *numbers = gjc_proc_pids_field(&status);
    gjc_os_result count = 0;
    for (uint64_t number; gjc_proc_next_number(&numbers, &number); pids[count++] = (int64_t)number)
        if (count == GJC_OS_NAMESPACE_DEPTH)
            return -ERANGE;
    return count;
}

gjc_os_result gjc_os_process_has_shifted_clock(int32_t pid)
{
    GJC_PROC_TEXT content = {0};
    const gjc_os_result result = gjc_proc_read_of(pid, "timens_offsets", &content);
    if (result < 0)
        return gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result; /* a kernel without time namespaces */
    const char *offset = gjc_proc_field(&content, "boottime");
    return offset && offset[strspn(offset, " \t0")] != '\n';
}

static enum gjc_os_activity activity_of(char state, bool was_signalled)
{
    /* 't' means held by a tracer. */
    if (state == 'T' || state == 'Z' || state == 'X' || (state == 't' && was_signalled))
        return GJC_OS_SUSPENDED;
    return state == 'D' ? GJC_OS_BLOCKED : GJC_OS_RUNNING;
}

static enum gjc_os_activity activity_of_threads(int32_t listed_pid, bool was_signalled)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, listed_pid, "task");
    GJC_PROC_LISTING threads = NULL;
    gjc_os_result more = gjc_os_listing_open(GJC_OS_CWD, path, 0, &threads);
    enum gjc_os_activity most = GJC_OS_SUSPENDED;
    gjc_os_entry entry;
    while (more >= 0 && most != GJC_OS_RUNNING && (more = gjc_os_listing_next(threads, &entry)) > 0) {
        gjc_os_process_facts facts;
        const bool is_read = gjc_proc_read_listed(gjc_os_listing_fd(threads), entry.name, &facts) == 0;
        const enum gjc_os_activity activity =
            is_read ? activity_of(facts.state, was_signalled) : GJC_OS_RUNNING;
        most = activity > most ? activity : most;
    }
    return more < 0 ? GJC_OS_RUNNING : most;
}

enum gjc_os_activity gjc_os_process_activity(const gjc_os_pid_lookup *lookup, bool was_signalled)
{
    return lookup->facts.threads == 1 ? activity_of(lookup->facts.state, was_signalled)
                                      : activity_of_threads(lookup->listed_pid, was_signalled);
}
