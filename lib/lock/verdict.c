#include "lock/verdict.h"

#include "base/deadline.h"
#include "base/error.h"
#include "base/path.h"
#include "file/lookup.h"
#include "os/mount.h"

/* How often a verdict is begun again because the name passed to another file meanwhile. */
#define MOST_LOOKS 16

/* Reading the process table takes milliseconds, which a waiter cannot spend at each look. */
#define RESCAN_NS (5000 * GJC_MILLISECOND)

/* A power cut can round a token up to a block of NULs. A longer file was never a lock. */
#define LONGEST_BLANK 65536

static const struct {
    int32_t state;
    const char *code;
    const char *sentence;
} reasons[] = {
    [GJC_REASON_NO_FILE] = {GJC_LOCK_FREE, "no_file", "there is no lock file"},
    [GJC_REASON_KERNEL_LOCK_HELD] = {GJC_LOCK_HELD, "kernel_lock_held",
                                     "its holder still has the kernel lock"},
    [GJC_REASON_PID_ALIVE] = {GJC_LOCK_HELD, "pid_alive", "a process with that pid is alive"},
    [GJC_REASON_KERNEL_LOCK_FREE] = {GJC_LOCK_STALE, "kernel_lock_free", "its holder's kernel lock is gone"},
    [GJC_REASON_PID_GONE] = {GJC_LOCK_STALE, "pid_gone", "that process is gone"},
    [GJC_REASON_NOT_A_FILE] = {GJC_LOCK_UNKNOWN, "not_regular_file", "it is not a regular file"},
    [GJC_REASON_UNREADABLE] = {GJC_LOCK_UNKNOWN, "unreadable", "we may not read it"},
    [GJC_REASON_EMPTY] = {GJC_LOCK_UNKNOWN, "empty",
                          "it is empty, so either its writer is still at work, or flock left it and it needs "
                          "the kernel mode (gjc-lock run --kernel)"},
    [GJC_REASON_MALFORMED] = {GJC_LOCK_UNKNOWN, "malformed", "its content is not a lock token"},
    [GJC_REASON_NO_HOST] = {GJC_LOCK_UNKNOWN, "no_host", "its token names no host"},
    [GJC_REASON_OTHER_SCOPE] = {GJC_LOCK_UNKNOWN, "other_scope",
                                "that pid belongs to another host or pid namespace"},
    [GJC_REASON_MAYBE_OUTSIDE_CONTAINER] = {GJC_LOCK_UNKNOWN, "other_scope",
                                            "no process in this container has that pid, but Gajae Code "
                                            "writes the same token outside the container"},
    [GJC_REASON_PID_UNPROVEN] = {GJC_LOCK_UNKNOWN, "pid_unproven",
                                 "we cannot see every process, so that pid may be alive"},
    [GJC_REASON_PID_IN_SANDBOX] = {GJC_LOCK_UNKNOWN, "pid_in_sandbox",
                                   "a process in a nested pid namespace has that pid"},
    [GJC_REASON_NO_KERNEL_LOCKS] =
        {GJC_LOCK_UNKNOWN, "no_kernel_locks",
         "its holder seems gone, but recovery needs kernel locks, which are missing here"},
    [GJC_REASON_REMOTE_FILE_SYSTEM] =
        {GJC_LOCK_UNKNOWN, "remote_file_system",
         "its holder seems gone, but this file system may be showing an old file"},
    [GJC_REASON_OTHER_MOUNT] = {GJC_LOCK_UNKNOWN, "remote_file_system",
                                "its holder seems gone, but it took the lock through another mount"},
    [GJC_REASON_KERNEL_MODE] = {GJC_LOCK_UNKNOWN, "kernel_mode",
                                "its file belongs to the kernel mode (gjc-lock run --kernel)"},
    [GJC_REASON_FILE_LOCKED] = {GJC_LOCK_HELD, "kernel_lock_held", "its file is locked in kernel mode"},
    [GJC_REASON_FILE_UNLOCKED] = {GJC_LOCK_FREE, "not_locked", "nobody has its file locked"},
    [GJC_REASON_SLOTS_TAKEN] = {GJC_LOCK_HELD, "slots_taken", "all of its slots are taken"},
    [GJC_REASON_QUEUED] = {GJC_LOCK_HELD, "queued", "others have waited longer for it"},
    [GJC_REASON_BEING_REMOVED] = {GJC_LOCK_UNKNOWN, "being_removed",
                                  "another process is in the middle of removing it"},
    [GJC_REASON_CHANGING] = {GJC_LOCK_UNKNOWN, "changing", "it changes hands faster than we can look"},
};

int32_t gjc_lock_reason_state(enum gjc_lock_reason reason)
{
    return reasons[reason].state;
}

const char *gjc_lock_reason_code(enum gjc_lock_reason reason)
{
    return reasons[reason].code;
}

const char *gjc_lock_reason_sentence(enum gjc_lock_reason reason)
{
    return reasons[reason].sentence;
}

bool gjc_lock_is_lock_file(const gjc_lock_snapshot *snapshot)
{
    return snapshot->token.pid != 0 || snapshot->is_blank || snapshot->is_record;
}

bool gjc_lock_same_snapshot(const gjc_lock_snapshot *a, const gjc_lock_snapshot *b)
{
    return gjc_os_same_file(&a->status, &b->status) && a->is_blank == b->is_blank && a->length == b->length &&
           memcmp(a->content, b->content, a->length) == 0;
}

void gjc_lock_view_close(gjc_lock_view *view)
{
    gjc_os_private_close(&view->file);
    gjc_os_private_close(&view->guard);
}

static bool is_all_nuls(const char *bytes, size_t length)
{
    return length == 0 || (bytes[0] == '\0' && memcmp(bytes, bytes + 1, length - 1) == 0);
}

static gjc_os_result find_whether_blank(gjc_lock_snapshot *snapshot, gjc_os_handle fd)
{
    snapshot->is_blank =
        snapshot->status.size <= LONGEST_BLANK && is_all_nuls(snapshot->content, snapshot->length);
    for (uint64_t offset = snapshot->length; snapshot->is_blank && offset < snapshot->status.size;) {
        char block[1024];
        const ptrdiff_t count = gjc_os_read_at(fd, block, sizeof block, offset);
        if (count < 0)
            return (gjc_os_result)count;
        snapshot->is_blank = count > 0 && is_all_nuls(block, (size_t)count);
        offset += (uint64_t)count;
    }
    return 0;
}

gjc_os_result gjc_lock_read_snapshot(gjc_lock_snapshot *snapshot, gjc_os_handle fd)
{
    while (snapshot->length < sizeof snapshot->content && snapshot->length < snapshot->status.size) {
        const ptrdiff_t count = gjc_os_read_at(fd, snapshot->content + snapshot->length,
                                               sizeof snapshot->content - snapshot->length, snapshot->length);
        if (count < 0)
            return (gjc_os_result)count;
        if (count == 0)
            break;
        snapshot->length += (size_t)count;
    }
    snapshot->is_record = gjc_lock_record_parse(snapshot->content, snapshot->length, &snapshot->token);
    if (!snapshot->is_record && snapshot->length < sizeof snapshot->content)
        gjc_token_parse(snapshot->content, snapshot->length, &snapshot->token);
    return find_whether_blank(snapshot, fd);
}

gjc_os_result gjc_lock_view_open(gjc_lock_view *view, gjc_os_handle directory, const char *name)
{
    gjc_lock_view_close(view);
    gjc_lock_snapshot *snapshot = &view->snapshot;
    *snapshot = (gjc_lock_snapshot){0};

    /* Only a regular file is really opened: opening a device can act on it. */
    gjc_os_stat named;
    gjc_os_result result = gjc_os_stat_link(directory, name, &named);
    if (result < 0)
        return result;
    const bool is_file = named.type == GJC_OS_TYPE_FILE;
    gjc_os_handle fd =
        is_file ? gjc_os_private_open(&view->file, directory, name, GJC_OS_NOFOLLOW | GJC_OS_AT_ONCE, 0) : -1;
    view->readable = fd >= 0;
    if (!is_file || gjc_os_is(fd, GJC_OS_SYMLINK) || gjc_os_is(fd, GJC_OS_DENIED) ||
        gjc_os_is(fd, GJC_OS_NOT_PERMITTED) || gjc_os_is(fd, GJC_OS_WOULD_WAIT) ||
        gjc_os_is(fd, GJC_OS_NO_DEVICE))
        fd = gjc_os_private_open(&view->file, directory, name, GJC_OS_NOFOLLOW | GJC_OS_PIN, 0);
    if ((result = fd < 0 ? fd : gjc_os_stat_fd(fd, &snapshot->status)) < 0)
        return result;
    view->readable = view->readable && snapshot->status.type == GJC_OS_TYPE_FILE;
    snapshot->is_blank = snapshot->status.type == GJC_OS_TYPE_FILE && snapshot->status.size == 0;
    return view->readable ? gjc_lock_read_snapshot(snapshot, fd) : 0;
}

static bool is_reusable(const gjc_lock_scan *scan, int64_t pid, int64_t now_ns)
{
    if (scan->pid != pid || scan->life == GJC_OS_PID_GONE || now_ns >= scan->good_until_ns)
        return false;
    return scan->life == GJC_OS_PID_UNKNOWN || gjc_os_pid_life(scan->outer) == GJC_OS_PID_LIVE;
}

static enum gjc_os_pid_life life_in_sandboxes(gjc_lock_snapshot *snapshot, gjc_lock_scan *last)
{
    gjc_lock_scan fresh = {0};
    gjc_lock_scan *scan = last ? last : &fresh;
    const int64_t now_ns = gjc_os_monotonic_ns();
    if (!is_reusable(scan, snapshot->token.pid, now_ns)) {
        *scan = (gjc_lock_scan){.pid = snapshot->token.pid, .good_until_ns = now_ns + RESCAN_NS};
        scan->life = gjc_os_pid_life_nested(scan->pid, &scan->outer);
    }
    snapshot->live_pid = scan->outer;
    return scan->life;
}

/* These give a gjc_lock_reason, or a failure. */

/* gjc writes the plain host name in a container too. A sandbox, a pod or the host itself can share that name,
 * and nothing records which pid namespace made a file, so a missing pid proves nothing here. */
static gjc_os_result judge_other_scope(gjc_lock_snapshot *snapshot)
{
    char host[GJC_OS_HOST_MAX];
    const gjc_os_result result = gjc_os_host_name(host);
    if (result < 0 || strcmp(host, snapshot->token.host) != 0)
        return result < 0 ? result : GJC_REASON_OTHER_SCOPE;
    const enum gjc_os_pid_life life = gjc_os_pid_life(snapshot->token.pid);
    if (life != GJC_OS_PID_LIVE)
        return life == GJC_OS_PID_GONE ? GJC_REASON_MAYBE_OUTSIDE_CONTAINER : GJC_REASON_OTHER_SCOPE;
    snapshot->live_pid = (int32_t)snapshot->token.pid;
    return GJC_REASON_PID_ALIVE;
}

static gjc_os_result judge_token(gjc_lock_snapshot *snapshot, gjc_lock_scan *last_scan)
{
    const gjc_token *token = &snapshot->token;
    if (token->pid == 0)
        return snapshot->length == 0 ? GJC_REASON_EMPTY : GJC_REASON_MALFORMED;
    snapshot->token.is_abandoned = token->is_abandoned || gjc_token_was_abandoned_here(token);
    if (token->is_abandoned)
        return GJC_REASON_PID_GONE;
    const gjc_os_result is_this_boot = gjc_token_may_be_of_this_boot(token);
    if (is_this_boot <= 0)
        return is_this_boot < 0 ? is_this_boot : GJC_REASON_OTHER_SCOPE;
    if (token->host[0] == '\0')
        return GJC_REASON_NO_HOST;
    char host[GJC_TOKEN_HOST_SIZE];
    const gjc_os_result scope = gjc_token_our_host(host);
    if (scope < 0)
        return scope;
    if (scope == GJC_SCOPE_UNKNOWN || strcmp(host, token->host) != 0)
        return judge_other_scope(snapshot);

    enum gjc_os_pid_life life = gjc_os_pid_life(token->pid);
    if (life == GJC_OS_PID_LIVE) {
        snapshot->live_pid = (int32_t)token->pid;
        return GJC_REASON_PID_ALIVE;
    }
    /* A gjc in a sandbox writes our host name with a pid of its own namespace. It writes no mount scope. */
    if (life == GJC_OS_PID_GONE && scope == GJC_SCOPE_MACHINE && !token->mount[0])
        life = life_in_sandboxes(snapshot, last_scan);
    return life == GJC_OS_PID_GONE   ? GJC_REASON_PID_GONE
           : life == GJC_OS_PID_LIVE ? GJC_REASON_PID_IN_SANDBOX
                                     : GJC_REASON_PID_UNPROVEN;
}

/* For a token whose pid is gone and whose kernel lock is free. That lock would show on the holder's own
 * mount, and the guards of those who recover it meet there. */
static gjc_os_result judge_mount(const gjc_lock_view *view, bool is_local)
{
    const gjc_token *token = &view->snapshot.token;
    if (!token->mount[0])
        return is_local ? GJC_REASON_PID_GONE : GJC_REASON_REMOTE_FILE_SYSTEM;
    char ours[GJC_OS_MOUNT_SCOPE_SIZE];
    gjc_os_result result = gjc_os_mount_scope(view->file.fd, ours);
    if (result == 0 && strcmp(ours, token->mount) == 0)
        result = gjc_token_was_abandoned_here(token) ? 1 : gjc_token_may_be_of_this_boot(token);
    return result < 0 ? result : result ? GJC_REASON_PID_GONE : GJC_REASON_OTHER_MOUNT;
}

static gjc_os_result judge_open(gjc_lock_view *view)
{
    if (!view->readable)
        return view->snapshot.status.type == GJC_OS_TYPE_FILE ? GJC_REASON_UNREADABLE : GJC_REASON_NOT_A_FILE;
    if (view->snapshot.is_record) {
        const gjc_os_result would_show = gjc_os_locks_reach_everyone(view->file.fd);
        view->snapshot.may_live_unseen = would_show == 0;
        return would_show < 0 ? would_show : GJC_REASON_KERNEL_MODE;
    }

    /* The mark was read before this test. A holder locks and then marks, so in the other order we could see
     * "unlocked" from before its lock and "marked" from after. */
    const gjc_os_result locked = gjc_os_file_is_held(view->file.fd);
    if (locked == 1)
        return GJC_REASON_KERNEL_LOCK_HELD;
    const gjc_os_result local =
        locked < 0 && !gjc_os_is(locked, GJC_OS_UNSUPPORTED) ? locked : gjc_os_is_local(view->file.fd);
    if (local < 0)
        return local;
    gjc_lock_snapshot *snapshot = &view->snapshot;
    const bool is_marked = gjc_os_has_holder_mark(&snapshot->status);
    if (locked == 0 && local && is_marked && gjc_lock_is_lock_file(snapshot))
        return GJC_REASON_KERNEL_LOCK_FREE;

    gjc_os_result reason = judge_token(snapshot, view->last_scan);
    /* The file system is local to whoever marked the file. That may be another machine with our host name. */
    if (reason == GJC_REASON_PID_GONE && is_marked && !local && !snapshot->token.is_abandoned)
        reason = GJC_REASON_OTHER_SCOPE;
    if (reason == GJC_REASON_PID_GONE)
        return locked < 0 ? GJC_REASON_NO_KERNEL_LOCKS : judge_mount(view, local);
    snapshot->may_live_unseen =
        snapshot->token.pid != 0 && (locked < 0 || !local || snapshot->token.mount[0]);
    return reason;
}

static gjc_os_result judge_once(gjc_lock_view *view, gjc_os_handle directory, const char *name)
{
    gjc_os_result result = gjc_lock_view_open(view, directory, name);
    if (result < 0)
        return result;
    const gjc_os_result reason = judge_open(view);
    if (reason < 0 || reason == GJC_REASON_KERNEL_LOCK_HELD)
        return reason;
    /* A file that was released normally since we opened it looks just like a dead holder's. */
    gjc_os_stat named;
    result = gjc_os_stat_link(directory, name, &named);
    return result < 0                                         ? result
           : gjc_os_same_file(&named, &view->snapshot.status) ? reason
                                                              : GJC_REASON_CHANGING;
}

gjc_os_result gjc_lock_judge(gjc_lock_view *view, gjc_os_handle directory, const char *name)
{
    gjc_os_result reason = GJC_REASON_CHANGING;
    for (int look = 0;
         look < MOST_LOOKS && (reason == GJC_REASON_CHANGING || gjc_os_is(reason, GJC_OS_STALE)); look++)
        reason = judge_once(view, directory, name);
    if (gjc_os_is(reason, GJC_OS_ABSENT)) {
        gjc_lock_view_close(view);
        view->snapshot = (gjc_lock_snapshot){.reason = GJC_REASON_NO_FILE};
        return 0;
    }
    if (reason < 0)
        return reason;
    view->snapshot.reason = (enum gjc_lock_reason)reason;
    return 0;
}

void gjc_lock_judge_kernel_mode(gjc_lock_view *view)
{
    gjc_lock_snapshot *snapshot = &view->snapshot;
    const gjc_os_handle fd = view->file.fd;
    if ((!snapshot->is_record && snapshot->reason != GJC_REASON_EMPTY &&
         snapshot->reason != GJC_REASON_MALFORMED) ||
        gjc_os_locks_reach_everyone(fd) != 1)
        return;
    const gjc_os_result locked = gjc_os_lock_file(fd, GJC_OS_EXCLUSIVE);
    if (gjc_os_is(locked, GJC_OS_WOULD_WAIT))
        snapshot->reason = GJC_REASON_FILE_LOCKED;
    if (locked < 0)
        return;
    /* Only a record that is read under the lock shows a death. */
    gjc_lock_snapshot now = {.status = snapshot->status};
    if (snapshot->is_record && gjc_lock_read_snapshot(&now, fd) == 0 && now.is_record) {
        now.reason =
            gjc_lock_record_is_taken(now.content) ? GJC_REASON_KERNEL_LOCK_FREE : GJC_REASON_FILE_UNLOCKED;
        *snapshot = now;
    }
    (void)gjc_os_lock_file(fd, GJC_OS_UNLOCKED);
}

/* The verdict reports whatever fails here. */
static void refresh_unless_local(const char *path)
{
    GJC_AUTO_FREE char *parent = gjc_path_parent(path);
    GJC_AUTO_FD const gjc_os_handle directory =
        parent ? gjc_os_open(GJC_OS_CWD, parent, GJC_OS_DIRECTORY | GJC_OS_PIN, 0) : -1;
    if (directory >= 0 && gjc_os_lookups_are_current(directory) == 0)
        (void)gjc_file_refresh_path(GJC_OS_CWD, path, GJC_FILE_NO_SYMLINKS);
}

gjc_status gjc_lock_judge_path(gjc_lock_view *view, const char *path, gjc_error **error)
{
    refresh_unless_local(path);
    const gjc_os_result result = gjc_lock_judge(view, GJC_OS_CWD, path);
    return result < 0 ? gjc_fail_os(error, result, path, "cannot inspect the lock %s", path) : GJC_OK;
}
