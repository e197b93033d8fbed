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

bool gjc_member_is_caller(const gjc_member *member)
{
    return member->is_untouchable && !member->is_root;
}

bool gjc_member_signal(gjc_member *member, int signal_number)
{
    if (!gjc_member_is_in_play(member))
        return false;
    const char *reason;
    const int result = gjc_target_signal(&member->target, signal_number, &reason);
    release(member);
    member->trouble = result >= 0                             ? NULL
                      : result == -EAGAIN                     ? reason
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
}

static bool has_member(const gjc_crowd *crowd, const gjc_process_id *id)
{
    for (size_t link = crowd->buckets ? crowd->buckets[id->pid % BUCKETS] : 0; link;) {
        const gjc_member *member = &crowd->members[link - 1];
        if (member->target.id.pid == id->pid && member->target.id.ticks == id->ticks)
            return true;
        link = member->next_in_bucket;
    }
    return false;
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
    const gjc_judgement judgement = gjc_target_judge(&member.target);
    release(&member);
    const bool is_alive = judgement.verdict == GJC_PROCESS_ALIVE;
    if (is_alive) {
        if (pid == 1 || pid == gjc_os_pid())
            return gjc_fail(error, GJC_ERR_REFUSED, NULL, "will not stop process %" PRId64 ": it is %s", pid,
                            pid == gjc_os_pid() ? "the caller" : "the init of this pid namespace");
        if (sighting.failure < 0)
            return gjc_sighting_require_process(&sighting, pid, error);
        /* Snapshots will show it with the ticks of our time namespace. */
        if (sighting.has_stat)
            member.target.id = gjc_process_id_sighted(&sighting);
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

/* Whether the rows that name this pid as their parent meant this process: the snapshot has it, and its pid
 * has not passed to another since. One that has just exited counts, or its orphans would be lost. */
static int is_parent_in(const gjc_process_table *table, const gjc_process_id *id)
{
    const gjc_process_row *row = gjc_process_table_find(table, id->pid);
    if (!row || !id->has_ticks || row->stat.ticks != id->ticks)
        return 0;
    GJC_AUTO_SIGHTING sighting = gjc_sight(id->pid);
    if (sighting.failure < 0)
        return sighting.failure;
    return sighting.what == GJC_SIGHTED_NOTHING ||
           gjc_process_id_match(id, &sighting).verdict == GJC_PROCESS_ALIVE;
}

static int add_children(gjc_crowd *crowd, gjc_process_id parent, const gjc_process_table *table,
                        const gjc_lineage *lineage)
{
    int is_parent = 0;
    size_t end;
    for (size_t i = gjc_lineage_children(lineage, parent.pid, &end); i < end; i++) {
        const gjc_process_id id = gjc_process_table_id(table, (size_t)(lineage->rows[i] - table->rows));
        if (has_member(crowd, &id) || !gjc_started_no_later(parent.ticks, id.ticks))
            continue;
        if (!is_parent)
            is_parent = is_parent_in(table, &parent);
        if (is_parent <= 0)
            return is_parent;
        const gjc_member child = {.target = {.id = id, .is_placed = true, .pidfd = -1},
                                  .is_untouchable = id.pid == gjc_os_pid()};
        if (!add_member(crowd, child, true))
            return -ENOMEM;
    }
    return 0;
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

    GJC_AUTO_LINEAGE lineage = {0};
    if (result == 0 && !gjc_lineage_make(&lineage, table))
        result = -ENOMEM;
    for (size_t i = 0; result == 0 && i < crowd->count; i++) {
        const gjc_member *member = &crowd->members[i];
        if (gjc_member_is_in_play(member) || gjc_member_is_caller(member))
            result = add_children(crowd, member->target.id, table, &lineage);
    }
    return result == 0 ? GJC_OK : gjc_fail_os(error, result, "/proc", "cannot search /proc for descendants");
}
