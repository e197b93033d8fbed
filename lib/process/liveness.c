#include "process/liveness.h"

#include "os/fork.h"
#include "os/process.h"
#include "os/system.h"
#include "process/sighting.h"

#include <inttypes.h>
#include <stdio.h>

static struct {
    uint64_t epoch;
    char scope[GJC_PID_SCOPE_SIZE];
} cache;

enum gjc_pid_life gjc_pid_life(int64_t pid)
{
    if (!gjc_pid_is_valid(pid))
        return GJC_PID_UNKNOWN;
    GJC_AUTO_FD const gjc_os_handle pidfd = gjc_os_pidfd_open((int32_t)pid);
    if (!gjc_os_is(pidfd, GJC_OS_UNSUPPORTED)) {
        const gjc_os_result exited = gjc_os_is(pidfd, GJC_OS_NO_PROCESS) ? 1
                                     : pidfd < 0                         ? pidfd
                                                                         : gjc_os_pidfd_has_exited(pidfd);
        return exited < 0 ? GJC_PID_UNKNOWN : exited ? GJC_PID_GONE : GJC_PID_LIVE;
    }
    GJC_AUTO_SIGHTING sighting = gjc_sight(pid);
    if (sighting.what == GJC_SIGHTED_FAILURE)
        return GJC_PID_UNKNOWN;
    return sighting.what == GJC_SIGHTED_NOTHING ? GJC_PID_GONE : GJC_PID_LIVE;
}

/* Whether the process that /proc lists as `listed` is live with `pid` as its number further in. */
static enum gjc_pid_life life_within(int32_t listed, uint64_t pid, gjc_buffer *status)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, listed, "status");
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, path, status);
    const char *numbers = result == 0 ? gjc_proc_field(status, "\nNSpid:") : NULL;
    uint64_t number;
    if (!gjc_proc_next_number(&numbers, &number) || number == 0)
        return gjc_pid_life(listed) == GJC_PID_GONE ? GJC_PID_GONE : GJC_PID_UNKNOWN;
    while (gjc_proc_next_number(&numbers, &number))
        if (number == pid)
            return gjc_pid_life(listed);
    return GJC_PID_GONE;
}

enum gjc_pid_life gjc_pid_life_nested(int64_t pid, int32_t *outer)
{
    gjc_pid_view view;
    GJC_AUTO(gjc_os_listing) listing = NULL;
    if (!gjc_pid_is_valid(pid) || gjc_pid_view_renew(&view) < 0 || view.procfs != GJC_PROCFS_OURS ||
        gjc_os_listing_open(GJC_OS_CWD, "/proc", 0, &listing) < 0)
        return GJC_PID_UNKNOWN;

    bool is_whole = gjc_proc_hides(view.procfs_device) == 0;
    GJC_AUTO_BUFFER status = {0};
    gjc_os_entry entry;
    gjc_os_result more;
    while ((more = gjc_os_listing_next(listing, &entry)) > 0) {
        const int32_t listed = gjc_proc_pid_of(entry.name);
        const enum gjc_pid_life life = listed ? life_within(listed, (uint64_t)pid, &status) : GJC_PID_GONE;
        if (life == GJC_PID_LIVE) {
            if (outer)
                *outer = listed;
            return GJC_PID_LIVE;
        }
        is_whole = is_whole && life == GJC_PID_GONE;
    }
    return is_whole && more == 0 ? GJC_PID_GONE : GJC_PID_UNKNOWN;
}

static gjc_os_result find_pid_namespace(uint64_t *inode)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, "/proc/thread-self/ns/pid", &status);
    if (gjc_proc_is_unseen(result)) {
        /* A kernel without pid namespaces has the directory, but not the link. */
        if (gjc_os_is(result, GJC_OS_ABSENT) &&
            gjc_os_stat_path(GJC_OS_CWD, "/proc/thread-self/ns/mnt", &status) == 0) {
            *inode = GJC_INITIAL_PID_NAMESPACE;
            return 0;
        }
        GJC_AUTO_FD const gjc_os_handle pidfd = gjc_os_pidfd_open(gjc_os_pid());
        GJC_AUTO_FD const int space = pidfd < 0 ? pidfd : gjc_os_pidfd_namespace(pidfd);
        result = space < 0 ? space : gjc_os_stat_fd(space, &status);
    }
    if (result == 0)
        *inode = status.inode;
    return result;
}

static gjc_os_result find_scope(char scope[GJC_PID_SCOPE_SIZE])
{
    uint64_t inode = 0;
    const gjc_os_result result = find_pid_namespace(&inode);
    if (result < 0 || inode == GJC_INITIAL_PID_NAMESPACE)
        return result;

    GJC_AUTO_SIGHTING first = gjc_sight(1);
    const gjc_pid_realm *realm = &first.view.realm;
    if (!first.has_stat || !realm->boot[0])
        return first.failure < 0 ? first.failure : GJC_OS_FAILURE(GJC_OS_ABSENT);
    /* Every time namespace must get the same start. Part of a tick, or a start that the shift took below
     * zero, cannot be undone exactly. */
    const int64_t shift = (int64_t)realm->clock;
    if (shift % GJC_TICK_NS != 0 || first.stat.ticks > INT64_MAX / GJC_TICK_NS)
        return GJC_OS_FAILURE(GJC_OS_OUT_OF_RANGE);
    snprintf(scope, GJC_PID_SCOPE_SIZE, "%.16s.%" PRIx32 ".%" PRIx64, realm->boot, (uint32_t)inode,
             first.stat.ticks - (uint64_t)(shift / GJC_TICK_NS));
    return 0;
}

gjc_os_result gjc_pid_scope(char scope[GJC_PID_SCOPE_SIZE])
{
    const uint64_t epoch = gjc_os_fork_epoch();
    gjc_os_global_lock();
    const bool is_cached = cache.epoch == epoch;
    memcpy(scope, cache.scope, GJC_PID_SCOPE_SIZE);
    gjc_os_global_unlock();
    if (is_cached)
        return 0;

    memset(scope, 0, GJC_PID_SCOPE_SIZE);
    const gjc_os_result result = find_scope(scope);
    if (result == 0) {
        gjc_os_global_lock();
        cache.epoch = epoch;
        memcpy(cache.scope, scope, GJC_PID_SCOPE_SIZE);
        gjc_os_global_unlock();
    }
    return result;
}
