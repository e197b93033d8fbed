/* What a pid without a start time can prove. */
#include "os/fork.h"
#include "os/linux/procfs.h"
#include "os/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

static struct {
    uint64_t epoch;
    char scope[GJC_OS_PID_SCOPE_SIZE];
} cache;

enum gjc_os_pid_life gjc_os_pid_life(int64_t pid)
{
    if (!gjc_os_pid_is_valid(pid))
        return GJC_OS_PID_UNKNOWN;
    GJC_PROC_FD pidfd = gjc_os_pin_open((int32_t)pid);
    if (!gjc_os_is(pidfd, GJC_OS_UNSUPPORTED)) {
        const gjc_os_result exited = gjc_os_is(pidfd, GJC_OS_NO_PROCESS) ? 1
                                     : pidfd < 0                         ? pidfd
                                                                         : gjc_os_pin_has_exited(pidfd);
        return exited < 0 ? GJC_OS_PID_UNKNOWN : exited ? GJC_OS_PID_GONE : GJC_OS_PID_LIVE;
    }
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    if (lookup.found == GJC_OS_FOUND_FAILURE)
        return GJC_OS_PID_UNKNOWN;
    return lookup.found == GJC_OS_FOUND_NOTHING ? GJC_OS_PID_GONE : GJC_OS_PID_LIVE;
}

/* Whether the process that /proc lists as `listed` is live with `pid` as its number further in. */
static enum gjc_os_pid_life life_within(int32_t listed, uint64_t pid, gjc_proc_text *status)
{
    const gjc_os_result result = gjc_proc_read_of(listed, "status", status);
    const char *numbers = result == 0 ? gjc_proc_field(status, "\nNSpid:") : NULL;
    uint64_t number;
    if (!gjc_proc_next_number(&numbers, &number) || number == 0)
        return gjc_os_pid_life(listed) == GJC_OS_PID_GONE ? GJC_OS_PID_GONE : GJC_OS_PID_UNKNOWN;
    while (gjc_proc_next_number(&numbers, &number))
        if (number == pid)
            return gjc_os_pid_life(listed);
    return GJC_OS_PID_GONE;
}

enum gjc_os_pid_life gjc_os_pid_life_nested(int64_t pid, int32_t *outer)
{
    gjc_os_pid_view view;
    GJC_PROC_LISTING listing = NULL;
    if (!gjc_os_pid_is_valid(pid) || gjc_os_pid_view_renew(&view) < 0 || view.list != GJC_OS_LIST_OURS ||
        gjc_os_listing_open(GJC_OS_CWD, "/proc", 0, &listing) < 0)
        return GJC_OS_PID_UNKNOWN;

    bool is_whole = gjc_proc_hides(view.list_id) == 0;
    GJC_PROC_TEXT status = {0};
    gjc_os_entry entry;
    gjc_os_result more;
    while ((more = gjc_os_listing_next(listing, &entry)) > 0) {
        const int32_t listed = gjc_proc_pid_of(entry.name);
        const enum gjc_os_pid_life life =
            listed ? life_within(listed, (uint64_t)pid, &status) : GJC_OS_PID_GONE;
        if (life == GJC_OS_PID_LIVE) {
            if (outer)
                *outer = listed;
            return GJC_OS_PID_LIVE;
        }
        is_whole = is_whole && life == GJC_OS_PID_GONE;
    }
    return is_whole && more == 0 ? GJC_OS_PID_GONE : GJC_OS_PID_UNKNOWN;
}

static gjc_os_result find_pid_namespace(uint64_t *inode)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_proc_read_namespace("/proc/thread-self/ns/pid", inode);
    if (gjc_os_is_unlisted(result)) {
        /* A kernel without pid namespaces has the directory, but not the link. */
        if (gjc_os_is(result, GJC_OS_ABSENT) &&
            gjc_os_stat_path(GJC_OS_CWD, "/proc/thread-self/ns/mnt", &status) == 0) {
            *inode = GJC_OS_INITIAL_PID_NAMESPACE;
            return 0;
        }
        GJC_PROC_FD pidfd = gjc_os_pin_open(gjc_os_pid());
        GJC_PROC_FD space = pidfd < 0 ? pidfd : gjc_pidfd_namespace(pidfd);
        result = space < 0 ? space : gjc_os_stat_fd(space, &status);
        if (result == 0)
            *inode = status.inode;
    }
    return result;
}

static gjc_os_result find_scope(char scope[GJC_OS_PID_SCOPE_SIZE])
{
    uint64_t inode = 0;
    const gjc_os_result result = find_pid_namespace(&inode);
    if (result < 0 || inode == GJC_OS_INITIAL_PID_NAMESPACE)
        return result;

    GJC_AUTO_LOOKUP first = gjc_os_pid_look_up(1);
    const gjc_os_pid_context *context = &first.view.context;
    if (!first.has_facts || !context->boot[0])
        return first.failure < 0 ? first.failure : GJC_OS_FAILURE(GJC_OS_ABSENT);
    /* Every time namespace must get the same start. Part of a tick, or a start that the shift took below
     * zero, cannot be undone exactly. */
    const int64_t shift = (int64_t)context->clock;
    if (shift % GJC_TICK_NS != 0 || first.facts.ticks > INT64_MAX / GJC_TICK_NS)
        return -ERANGE;
    snprintf(scope, GJC_OS_PID_SCOPE_SIZE, "%.16s.%" PRIx32 ".%" PRIx64, context->boot,
             (uint32_t)context->pid_namespace, first.facts.ticks - (uint64_t)(shift / GJC_TICK_NS));
    return 0;
}

gjc_os_result gjc_os_pid_scope(char scope[GJC_OS_PID_SCOPE_SIZE])
{
    const uint64_t epoch = gjc_os_fork_epoch();
    gjc_os_global_lock();
    const bool is_cached = cache.epoch == epoch;
    memcpy(scope, cache.scope, GJC_OS_PID_SCOPE_SIZE);
    gjc_os_global_unlock();
    if (is_cached)
        return 0;

    memset(scope, 0, GJC_OS_PID_SCOPE_SIZE);
    const gjc_os_result result = find_scope(scope);
    if (result == 0) {
        gjc_os_global_lock();
        cache.epoch = epoch;
        memcpy(cache.scope, scope, GJC_OS_PID_SCOPE_SIZE);
        gjc_os_global_unlock();
    }
    return result;
}
