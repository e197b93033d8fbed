#include "os/darwin/membership.h"

#include "os/darwin/private.h"
#include "os/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int compare_pid(const void *pid, const void *row)
{
    return *(const int32_t *)pid - ((const gjc_membership_row *)row)->pid;
}

static const gjc_membership_row *find(const gjc_membership *membership, int32_t pid)
{
    return membership->count
               ? bsearch(&pid, membership->rows, membership->count, sizeof *membership->rows, compare_pid)
               : NULL;
}

static enum gjc_membership_kind kind_of(const gjc_membership *membership, int32_t pid)
{
    const gjc_membership_row *row = pid > 0 ? find(membership, pid) : NULL;
    return row ? row->kind : GJC_MEMBERSHIP_NEW;
}

static uint64_t coalition_of(int32_t pid)
{
    gjc_proc_coalition coalition;
    return gjc_darwin_ask(pid, GJC_PROC_COALITION, 0, &coalition, sizeof coalition) == 0 ? coalition.id : 0;
}

/* Nobody can join a session, so one that the first child began has only members, for as long as it has any.
 */
static bool is_childs_session(const gjc_membership *membership, int32_t session)
{
    for (size_t i = 0; session == membership->child && i < membership->count; i++)
        if (membership->rows[i].kind == GJC_MEMBERSHIP_MEMBER && getsid(membership->rows[i].pid) == session)
            return true;
    return false;
}

/* A session or process group has its leader's pid, which is not reused while either lasts. */
static enum gjc_membership_kind judge_orphan(const gjc_membership *membership,
                                             const struct kinfo_proc *process)
{
    const int32_t pid = process->kp_proc.p_pid;
    const int32_t session = getsid(pid);
    if (is_childs_session(membership, session) || kind_of(membership, session) == GJC_MEMBERSHIP_MEMBER ||
        kind_of(membership, process->kp_eproc.e_pgid) == GJC_MEMBERSHIP_MEMBER)
        return GJC_MEMBERSHIP_MEMBER;
    if (session != membership->first_session && kind_of(membership, session) == GJC_MEMBERSHIP_STRANGER)
        return GJC_MEMBERSHIP_STRANGER;
    const uint64_t coalition = coalition_of(pid);
    return coalition && membership->coalition && coalition != membership->coalition ? GJC_MEMBERSHIP_STRANGER
                                                                                    : GJC_MEMBERSHIP_DOUBTFUL;
}

static enum gjc_membership_kind judge(const gjc_membership *membership, const struct kinfo_proc *process)
{
    const int32_t parent = process->kp_eproc.e_ppid;
    const enum gjc_membership_kind kind = parent == membership->keeper ? GJC_MEMBERSHIP_MEMBER
                                          : parent == GJC_LAUNCHD      ? judge_orphan(membership, process)
                                          : parent == 0                ? GJC_MEMBERSHIP_STRANGER
                                                                       : kind_of(membership, parent);
    /* The parent that a debugged process had may be gone, so the group pipe counts under any parent. */
    return kind != GJC_MEMBERSHIP_MEMBER &&
                   gjc_group_pipe_is_held_by(process->kp_proc.p_pid, membership->group_pipe)
               ? GJC_MEMBERSHIP_MEMBER
               : kind;
}

int gjc_membership_update(gjc_membership *membership)
{
    struct kinfo_proc *processes = NULL;
    const int count = gjc_darwin_describe_all(&processes);
    gjc_membership_row *rows = count < 0 ? NULL : gjc_os_alloc((size_t)count * sizeof *rows);
    if (!rows) {
        gjc_os_free(processes);
        return count < 0 ? count : -ENOMEM;
    }
    for (int i = 0; i < count; i++) {
        const gjc_membership_row now = {.pid = processes[i].kp_proc.p_pid,
                                        .ticks = gjc_darwin_start(&processes[i]),
                                        .kind =
                                            membership->rows ? GJC_MEMBERSHIP_NEW : GJC_MEMBERSHIP_STRANGER};
        const gjc_membership_row *known = find(membership, now.pid);
        rows[i] = known && known->ticks == now.ticks ? *known : now;
        rows[i].is_alive = processes[i].kp_proc.p_stat != SZOMB;
    }
    gjc_os_free(membership->rows);
    membership->rows = rows;
    membership->count = (size_t)count;
    /* A doubt is looked at again, since a leader or a parent may be judged later. */
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = 0; i < count; i++) {
            const bool is_open = rows[i].kind == GJC_MEMBERSHIP_NEW ||
                                 (rows[i].kind == GJC_MEMBERSHIP_DOUBTFUL && rows[i].is_alive);
            const enum gjc_membership_kind kind =
                is_open ? judge(membership, &processes[i]) : GJC_MEMBERSHIP_NEW;
            if (kind != GJC_MEMBERSHIP_NEW && kind != rows[i].kind) {
                rows[i].kind = kind;
                has_changed = true;
            }
        }
    }
    gjc_os_free(processes);
    return 0;
}

int gjc_membership_begin(gjc_membership *membership, uint64_t group_pipe)
{
    *membership = (gjc_membership){.group_pipe = group_pipe,
                                   .coalition = coalition_of(getpid()),
                                   .keeper = getpid(),
                                   .first_session = getsid(0)};
    const int result = gjc_membership_update(membership);
    /* A list without launchd is one that a sandbox has filtered. */
    return result == 0 && !find(membership, GJC_LAUNCHD) ? -EPERM : result;
}

size_t gjc_membership_count(const gjc_membership *membership, enum gjc_membership_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < membership->count; i++)
        count += membership->rows[i].is_alive && membership->rows[i].kind == kind;
    return count;
}

/* The kernel collects these pids under one lock. */
bool gjc_membership_proves_empty(const gjc_membership *membership)
{
    const size_t room = membership->count + 64;
    int32_t *pids = gjc_os_alloc(room * sizeof *pids);
    const int count = pids ? proc_listallpids(pids, (int)(room * sizeof *pids)) : 0;
    bool is_proven = count > 0 && (size_t)count < room;
    for (int i = 0; is_proven && i < count; i++) {
        const gjc_membership_row *row = find(membership, pids[i]);
        is_proven = pids[i] == 0 || (row && (row->kind == GJC_MEMBERSHIP_STRANGER || !row->is_alive));
    }
    gjc_os_free(pids);
    return is_proven;
}
