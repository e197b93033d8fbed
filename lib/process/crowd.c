#include "process/crowd.h"

#include "base/error.h"
#include "os/system.h"
#include "process/table.h"

#include <inttypes.h>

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
    const gjc_os_result result = gjc_target_signal(&member->target, signal_number, &doubt);
    release(member);
    member->trouble = result >= 0                            ? NULL
                      : gjc_os_is(result, GJC_OS_WOULD_WAIT) ? doubt.reason
                      : gjc_os_is(result, GJC_OS_NOT_PERMITTED) || gjc_os_is(result, GJC_OS_DENIED)
                          ? "permission_denied"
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

gjc_member *gjc_crowd_find(gjc_crowd *crowd, int32_t pid)
{
    for (size_t link = crowd->buckets ? crowd->buckets[pid % BUCKETS] : 0; link;) {
        gjc_member *member = &crowd->members[link - 1];
        if (member->target.id.pid == pid)
            return member;
        link = member->next_in_bucket;
    }
    return NULL;
}

bool gjc_crowd_has(gjc_crowd *crowd, const gjc_process_id *id)
{
    const gjc_member *member = gjc_crowd_find(crowd, id->pid);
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

static uint64_t own_clock(void)
{
    gjc_pid_view view;
    return gjc_pid_view_get(&view) == 0 ? view.realm.clock : GJC_CLOCK_UNKNOWN;
}

static bool has_new_owner(const gjc_sighting *sighting, const gjc_process_id *id)
{
    return sighting->what == GJC_SIGHTED_PROCESS &&
           gjc_process_id_match(id, sighting).verdict == GJC_PROCESS_EXITED;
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
    member.may_have_orphans = is_alive;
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
        if (gjc_crowd_has(crowd, &member.target.id))
            return GJC_OK;
    } else if (judgement.verdict == GJC_PROCESS_UNCERTAIN) {
        member.is_untouchable = true;
        member.trouble = judgement.reason;
    } else if (member.target.is_placed && !has_new_owner(&sighting, &member.target.id)) {
        /* Its session and group may live on, since no other process has its pid. */
        member.may_have_orphans = true;
        member.group = process->first_group;
        const uint64_t clock = member.target.id.realm.clock;
        if (clock == GJC_CLOCK_UNKNOWN || clock != own_clock())
            member.target.id.has_ticks = false;
    }
    return add_member(crowd, member, member.may_have_orphans) ? GJC_OK : gjc_fail_memory(error);
}

void gjc_crowd_mark_unsearched(gjc_crowd *crowd, const char *reason)
{
    for (size_t i = 0; i < crowd->count && crowd->members[i].is_root; i++)
        if (crowd->members[i].may_have_orphans)
            crowd->members[i].unsearched = reason;
}

bool gjc_crowd_add(gjc_crowd *crowd, const gjc_process_id *id, bool is_proven)
{
    const bool is_caller = id->pid == gjc_os_pid();
    const gjc_member member = {.target = {.id = *id, .is_placed = true, .pidfd = -1},
                               .is_caller = is_caller,
                               .is_unproven = !is_proven,
                               .is_untouchable = is_caller || !is_proven,
                               .trouble = is_proven ? NULL : "unproven_orphan"};
    return add_member(crowd, member, true);
}

/* Whether the rows that name this pid as their parent meant this process: the snapshot has it, and its pid
 * has not passed to another since. One that has just exited counts, or its orphans would be lost. */
static gjc_os_result is_parent_in(const gjc_process_table *table, gjc_member *member)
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

static gjc_os_result add_children(gjc_crowd *crowd, size_t index, const gjc_process_table *table,
                                  const gjc_lineage *lineage)
{
    const gjc_process_id parent = crowd->members[index].target.id;
    gjc_os_result is_parent = 0;
    size_t end;
    for (size_t i = gjc_lineage_children(lineage, parent.pid, &end); i < end; i++) {
        const gjc_process_id id = gjc_process_table_id(table, (size_t)(lineage->rows[i] - table->rows));
        if (gjc_crowd_has(crowd, &id) || !gjc_started_no_later(parent.ticks, id.ticks))
            continue;
        if (!is_parent)
            is_parent = is_parent_in(table, &crowd->members[index]);
        if (is_parent <= 0)
            return is_parent;
        if (!gjc_crowd_add(crowd, &id, !crowd->members[index].is_unproven))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    return 0;
}

static gjc_os_result add_descendants(gjc_crowd *crowd, size_t first, const gjc_process_table *table,
                                     const gjc_lineage *lineage)
{
    gjc_os_result result = 0;
    for (size_t i = first; result == 0 && i < crowd->count; i++)
        if (gjc_member_is_in_play(&crowd->members[i]) || crowd->members[i].is_caller ||
            crowd->members[i].is_unproven)
            result = add_children(crowd, i, table, lineage);
    return result;
}

static gjc_os_result add_from(gjc_crowd *crowd, const gjc_process_table *table)
{
    GJC_AUTO_LINEAGE lineage = {0};
    gjc_os_result result = gjc_lineage_make(&lineage, table) ? add_descendants(crowd, 0, table, &lineage)
                                                             : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    const size_t first_orphan = crowd->count;
    if (result == 0)
        result = gjc_crowd_add_orphans(crowd, table);
    return result == 0 ? add_descendants(crowd, first_orphan, table, &lineage) : result;
}

gjc_status gjc_crowd_search(gjc_crowd *crowd, gjc_error **error)
{
    GJC_AUTO(gjc_process_table) table = NULL;
    const char *defect = NULL;
    gjc_os_result result = gjc_process_table_take(&table, &defect);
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
