#include "os/darwin/census.h"

#include "os/darwin/private.h"
#include "os/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int compare_pid(const void *pid, const void *row)
{
    return *(const int32_t *)pid - ((const gjc_census_row *)row)->pid;
}

static const gjc_census_row *find(const gjc_census *census, int32_t pid)
{
    return census->count ? bsearch(&pid, census->rows, census->count, sizeof *census->rows, compare_pid)
                         : NULL;
}

static enum gjc_census_kind kind_of(const gjc_census *census, int32_t pid)
{
    const gjc_census_row *row = pid > 0 ? find(census, pid) : NULL;
    return row ? row->kind : GJC_CENSUS_NEW;
}

static uint64_t coalition_of(int32_t pid)
{
    gjc_proc_coalition coalition;
    return gjc_darwin_ask(pid, GJC_PROC_COALITION, 0, &coalition, sizeof coalition) == 0 ? coalition.id : 0;
}

/* Nobody can join a session, so one that the first child began has only members, for as long as it has any.
 */
static bool is_childs_session(const gjc_census *census, int32_t session)
{
    for (size_t i = 0; session == census->child && i < census->count; i++)
        if (census->rows[i].kind == GJC_CENSUS_MEMBER && getsid(census->rows[i].pid) == session)
            return true;
    return false;
}

/* A session or process group has its leader's pid, which is not reused while either lasts. */
static enum gjc_census_kind judge_orphan(const gjc_census *census, const struct kinfo_proc *process)
{
    const int32_t pid = process->kp_proc.p_pid;
    const int32_t session = getsid(pid);
    if (is_childs_session(census, session) || kind_of(census, session) == GJC_CENSUS_MEMBER ||
        kind_of(census, process->kp_eproc.e_pgid) == GJC_CENSUS_MEMBER)
        return GJC_CENSUS_MEMBER;
    if (session != census->first_session && kind_of(census, session) == GJC_CENSUS_STRANGER)
        return GJC_CENSUS_STRANGER;
    const uint64_t coalition = coalition_of(pid);
    return coalition && census->coalition && coalition != census->coalition ? GJC_CENSUS_STRANGER
                                                                            : GJC_CENSUS_DOUBTFUL;
}

static enum gjc_census_kind judge(const gjc_census *census, const struct kinfo_proc *process)
{
    const int32_t parent = process->kp_eproc.e_ppid;
    const enum gjc_census_kind kind = parent == census->keeper ? GJC_CENSUS_MEMBER
                                      : parent == GJC_LAUNCHD  ? judge_orphan(census, process)
                                      : parent == 0            ? GJC_CENSUS_STRANGER
                                                               : kind_of(census, parent);
    /* The parent that a debugged process had may be gone, so the badge counts under any parent. */
    return kind != GJC_CENSUS_MEMBER && gjc_group_has_badge(process->kp_proc.p_pid, census->badge)
               ? GJC_CENSUS_MEMBER
               : kind;
}

int gjc_census_update(gjc_census *census)
{
    struct kinfo_proc *processes = NULL;
    const int count = gjc_darwin_describe_all(&processes);
    gjc_census_row *rows = count < 0 ? NULL : gjc_os_alloc((size_t)count * sizeof *rows);
    if (!rows) {
        gjc_os_free(processes);
        return count < 0 ? count : -ENOMEM;
    }
    for (int i = 0; i < count; i++) {
        const gjc_census_row now = {.pid = processes[i].kp_proc.p_pid,
                                    .ticks = gjc_darwin_start(&processes[i]),
                                    .kind = census->rows ? GJC_CENSUS_NEW : GJC_CENSUS_STRANGER};
        const gjc_census_row *known = find(census, now.pid);
        rows[i] = known && known->ticks == now.ticks ? *known : now;
        rows[i].is_alive = processes[i].kp_proc.p_stat != SZOMB;
    }
    gjc_os_free(census->rows);
    census->rows = rows;
    census->count = (size_t)count;
    /* A doubt is looked at again, since a leader or a parent may be judged later. */
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (int i = 0; i < count; i++) {
            const bool is_open =
                rows[i].kind == GJC_CENSUS_NEW || (rows[i].kind == GJC_CENSUS_DOUBTFUL && rows[i].is_alive);
            const enum gjc_census_kind kind = is_open ? judge(census, &processes[i]) : GJC_CENSUS_NEW;
            if (kind != GJC_CENSUS_NEW && kind != rows[i].kind) {
                rows[i].kind = kind;
                has_changed = true;
            }
        }
    }
    gjc_os_free(processes);
    return 0;
}

int gjc_census_begin(gjc_census *census, uint64_t badge)
{
    *census = (gjc_census){
        .badge = badge, .coalition = coalition_of(getpid()), .keeper = getpid(), .first_session = getsid(0)};
    const int result = gjc_census_update(census);
    /* A list without launchd is one that a sandbox has filtered. */
    return result == 0 && !find(census, GJC_LAUNCHD) ? -EPERM : result;
}

size_t gjc_census_count(const gjc_census *census, enum gjc_census_kind kind)
{
    size_t count = 0;
    for (size_t i = 0; i < census->count; i++)
        count += census->rows[i].is_alive && census->rows[i].kind == kind;
    return count;
}

/* The kernel collects these pids under one lock. */
bool gjc_census_proves_empty(const gjc_census *census)
{
    const size_t room = census->count + 64;
    int32_t *pids = gjc_os_alloc(room * sizeof *pids);
    const int count = pids ? proc_listallpids(pids, (int)(room * sizeof *pids)) : 0;
    bool is_proven = count > 0 && (size_t)count < room;
    for (int i = 0; is_proven && i < count; i++) {
        const gjc_census_row *row = find(census, pids[i]);
        is_proven = pids[i] == 0 || (row && (row->kind == GJC_CENSUS_STRANGER || !row->is_alive));
    }
    gjc_os_free(pids);
    return is_proven;
}
