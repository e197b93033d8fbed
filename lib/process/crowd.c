#include "process/crowd.h"

#include "base/error.h"
#include "os/system.h"
#include "process/table.h"

#include <inttypes.h>
#include <stdlib.h>

#define BUCKETS 4096

static void release(gjc_member *member)
{
    if (!member->borrows_pidfd)
        gjc_target_unpin(&member->target);
}

bool gjc_member_is_in_play(const gjc_member *member)
{
    return !member->is_untouchable && !member->target.exit_reason;
}

bool gjc_member_signal(gjc_member *member, int signal_number)
{
    if (!gjc_member_is_in_play(member))
        return false;
    gjc_judgement doubt;
    const int result = gjc_target_signal(&member->target, signal_number, &doubt);
    release(member);
    member->trouble = result >= 0                             ? NULL
                      : result == -EAGAIN                     ? doubt.reason
                      : result == -EPERM || result == -EACCES ? "permission_denied"
                                                              : "signal_failed";
    return result >= 0 && result != GJC_SIGNAL_GONE;
}

gjc_judgement gjc_member_wait(gjc_member *member, const gjc_deadline *deadline)
{
    const gjc_judgement judgement = gjc_target_wait(&member->target, deadline);
    release(member);
    return judgement;
}

void gjc_crowd_clear(gjc_crowd *crowd)
{
    gjc_os_free(crowd->members);
    gjc_os_free(crowd->buckets);
    gjc_process_table_free(crowd->first_snapshot);
}

/* The latest member with this pid, or NULL. */
static const gjc_member *find_member(const gjc_crowd *crowd, int32_t pid)
{
    for (size_t link = crowd->buckets ? crowd->buckets[pid % BUCKETS] : 0; link;) {
        const gjc_member *member = &crowd->members[link - 1];
        if (member->target.id.pid == pid)
            return member;
        link = member->next_in_bucket;
    }
    return NULL;
}

static bool has_member(const gjc_crowd *crowd, const gjc_process_id *id)
{
    const gjc_member *member = find_member(crowd, id->pid);
    return member && member->target.id.ticks == id->ticks;
}

static bool add_member(gjc_crowd *crowd, gjc_member member, bool is_findable)
{
    if (!crowd->buckets)
        crowd->buckets = gjc_os_alloc(BUCKETS * sizeof *crowd->buckets);
    if (!crowd->buckets || !GJC_GROW(crowd->members, crowd->capacity, crowd->count + 1))
        return false;
    if (is_findable) {
        size_t *bucket = &crowd->buckets[member.target.id.pid % BUCKETS];
        member.next_in_bucket = *bucket;
        *bucket = crowd->count + 1;
    }
    crowd->members[crowd->count++] = member;
    return true;
}

gjc_status gjc_crowd_add_root(gjc_crowd *crowd, gjc_process *process, gjc_error **error)
{
    const int64_t pid = gjc_process_pid(process);
    GJC_AUTO_SIGHTING sighting = gjc_sight(pid);
    gjc_member member = {
        .target = process->target, .borrows_pidfd = process->target.pidfd >= 0, .is_root = true};
    const gjc_judgement judgement = gjc_target_judge_here(&member.target);
    release(&member);
    const bool is_alive = judgement.verdict == GJC_PROCESS_ALIVE;
    if (is_alive) {
        if (pid == 1 || pid == gjc_os_pid())
            return gjc_fail(error, GJC_ERR_REFUSED, NULL, "will not stop process %" PRId64 ": it is %s", pid,
                            pid == gjc_os_pid() ? "the caller" : "the init of this pid namespace");
        if (sighting.failure < 0)
            return gjc_sighting_require_process(&sighting, pid, error);
        /* Snapshots will show it with the ticks of our time namespace. */
        if (sighting.has_stat) {
            member.target.id = gjc_process_id_sighted(&sighting);
            member.group = sighting.stat.group;
        }
        if (has_member(crowd, &member.target.id))
            return GJC_OK;
    } else if (judgement.verdict == GJC_PROCESS_UNCERTAIN) {
        member.is_untouchable = true;
        member.trouble = judgement.reason;
    }
    return add_member(crowd, member, is_alive) ? GJC_OK : gjc_fail_memory(error);
}

void gjc_crowd_mark_unsearched(gjc_crowd *crowd, const char *reason)
{
    for (size_t i = 0; i < crowd->count && crowd->members[i].is_root; i++)
        if (crowd->members[i].target.is_placed && !crowd->members[i].is_untouchable &&
            (crowd->members[i].got_term || !crowd->members[i].target.exit_reason))
            crowd->members[i].unsearched = reason;
}

static bool add_row(gjc_crowd *crowd, const gjc_process_id *id, const char *doubt)
{
    const bool is_caller = id->pid == gjc_os_pid();
    const gjc_member member = {.target = {.id = *id, .is_placed = true, .pidfd = -1},
                               .is_caller = is_caller,
                               .is_untouchable = is_caller || doubt,
                               .trouble = doubt};
    return add_member(crowd, member, true);
}

/* Whether the rows that name this pid as their parent meant this process: the snapshot has it, and its pid
 * has not passed to another since. One that has just exited counts, or its orphans would be lost. */
static int is_parent_in(const gjc_process_table *table, gjc_member *member)
{
    const gjc_process_id *id = &member->target.id;
    const gjc_process_row *row = gjc_process_table_find(table, id->pid);
    if (!row || !id->has_ticks || row->stat.ticks != id->ticks)
        return 0;
    GJC_AUTO_SIGHTING sighting = gjc_sight(id->pid);
    if (sighting.failure < 0)
        return sighting.failure;
    const gjc_judgement judgement = gjc_process_id_match(id, &sighting);
    if (judgement.verdict == GJC_PROCESS_UNCERTAIN)
        member->unsearched = judgement.reason;
    return sighting.what == GJC_SIGHTED_NOTHING || judgement.verdict == GJC_PROCESS_ALIVE;
}

static int add_children(gjc_crowd *crowd, size_t index, const gjc_process_table *table,
                        const gjc_lineage *lineage)
{
    const gjc_process_id parent = crowd->members[index].target.id;
    int is_parent = 0;
    size_t end;
    for (size_t i = gjc_lineage_children(lineage, parent.pid, &end); i < end; i++) {
        const gjc_process_id id = gjc_process_table_id(table, (size_t)(lineage->rows[i] - table->rows));
        if (has_member(crowd, &id) || !gjc_started_no_later(parent.ticks, id.ticks))
            continue;
        if (!is_parent)
            is_parent = is_parent_in(table, &crowd->members[index]);
        if (is_parent <= 0)
            return is_parent;
        if (!add_row(crowd, &id, NULL))
            return -ENOMEM;
    }
    return 0;
}

static int add_descendants(gjc_crowd *crowd, size_t first, const gjc_process_table *table,
                           const gjc_lineage *lineage)
{
    int result = 0;
    for (size_t i = first; result == 0 && i < crowd->count; i++)
        if (gjc_member_is_in_play(&crowd->members[i]) || crowd->members[i].is_caller)
            result = add_children(crowd, i, table, lineage);
    return result;
}

/* A child starts in its parent's session, so a parent in another one has adopted it. */
static bool is_new_orphan(const gjc_crowd *crowd, const gjc_process_table *table, const gjc_process_row *row)
{
    const gjc_process_row *earlier = gjc_process_table_find(crowd->first_snapshot, row->pid);
    if ((earlier && earlier->stat.ticks == row->stat.ticks) || row->stat.parent == 0)
        return false;
    const gjc_process_row *parent = gjc_process_table_find(table, row->stat.parent);
    return !parent || parent->stat.session != row->stat.session;
}

/* The member whose pid is the number of a session or group, unless that is seen to be another's now. */
static const gjc_member *find_leader(const gjc_crowd *crowd, const gjc_process_table *table, int32_t number)
{
    const gjc_member *member = find_member(crowd, number);
    if (!member || member->is_untouchable)
        return NULL;
    const gjc_process_row *row = gjc_process_table_find(table, number);
    return !row || row->stat.ticks == member->target.id.ticks ? member : NULL;
}

static int compare_groups(const void *first, const void *second)
{
    return *(const int32_t *)first - *(const int32_t *)second;
}

/* Gives the roots' groups in order, or NULL when memory runs out. */
static int32_t *list_groups(const gjc_crowd *crowd, size_t *count)
{
    int32_t *groups = gjc_os_alloc((crowd->count + 1) * sizeof *groups);
    if (!groups)
        return NULL;
    *count = 0;
    for (size_t i = 0; i < crowd->count; i++)
        if (crowd->members[i].group)
            groups[(*count)++] = crowd->members[i].group;
    qsort(groups, *count, sizeof *groups, compare_groups);
    return groups;
}

/* A session can only be inherited, so all in it descend from its leader. That is proof while the leader, or
 * its zombie, keeps the number. A group is never proof: others share it. */
static int add_orphans(gjc_crowd *crowd, const gjc_process_table *table)
{
    size_t group_count;
    GJC_AUTO_FREE int32_t *groups = list_groups(crowd, &group_count);
    if (!groups)
        return -ENOMEM;
    for (size_t i = 0; i < table->count; i++) {
        const gjc_process_row *row = &table->rows[i];
        const gjc_process_id id = gjc_process_table_id(table, i);
        if (!is_new_orphan(crowd, table, row) || has_member(crowd, &id))
            continue;
        const gjc_member *leader = find_leader(crowd, table, row->stat.session);
        if (!leader && !find_leader(crowd, table, row->stat.group) &&
            !bsearch(&row->stat.group, groups, group_count, sizeof *groups, compare_groups))
            continue;
        const bool is_proven = leader && gjc_proc_started_at(row->stat.session, leader->target.id.ticks) == 1;
        if (!add_row(crowd, &id, is_proven ? NULL : "unproven_orphan"))
            return -ENOMEM;
    }
    return 0;
}

static int add_from(gjc_crowd *crowd, const gjc_process_table *table)
{
    GJC_AUTO_LINEAGE lineage = {0};
    int result = gjc_lineage_make(&lineage, table) ? add_descendants(crowd, 0, table, &lineage) : -ENOMEM;
    const size_t first_orphan = crowd->count;
    if (result == 0 && crowd->first_snapshot)
        result = add_orphans(crowd, table);
    return result == 0 ? add_descendants(crowd, first_orphan, table, &lineage) : result;
}

gjc_status gjc_crowd_search(gjc_crowd *crowd, gjc_error **error)
{
    GJC_AUTO(gjc_process_table) table = NULL;
    const char *defect = NULL;
    int result = gjc_process_table_take(&table, &defect);
    if (result == 0 && (defect || table->reason))
        gjc_crowd_mark_unsearched(crowd, defect ? defect : table->reason);
    if (defect)
        return GJC_OK;
    if (result == 0)
        result = add_from(crowd, table);
    if (!crowd->first_snapshot)
        crowd->first_snapshot = GJC_TAKE(table);
    return result == 0 ? GJC_OK : gjc_fail_os(error, result, "/proc", "cannot search /proc for descendants");
}
