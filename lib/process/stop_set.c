#include "process/stop_set.h"

#include "base/error.h"
#include "os/system.h"
#include "process/table.h"

#include <inttypes.h>

static void release(gjc_member *member)
{
    if (!member->borrows_pin)
        gjc_target_unpin(&member->target);
}

bool gjc_member_is_pending(const gjc_member *member)
{
    return !member->is_excluded && !member->target.exit_reason;
}

bool gjc_member_signal(gjc_member *member, int signal_number)
{
    if (!gjc_member_is_pending(member))
        return false;
    gjc_judgement doubt;
    const gjc_os_result result = gjc_target_signal(&member->target, signal_number, &doubt);
    release(member);
    member->problem = doubt.verdict == GJC_PROCESS_UNCERTAIN ? doubt.reason
                      : result >= 0                          ? NULL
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

void gjc_stop_set_clear(gjc_stop_set *set)
{
    gjc_os_free(set->members);
    gjc_map_clear(&set->positions);
    gjc_process_table_free(set->first_snapshot);
}

gjc_member *gjc_stop_set_find(gjc_stop_set *set, int32_t pid)
{
    const gjc_map_entry *entry = gjc_map_find(&set->positions, &pid);
    return entry ? &set->members[entry->number] : NULL;
}

bool gjc_stop_set_has(gjc_stop_set *set, const gjc_process_id *id)
{
    const gjc_member *member = gjc_stop_set_find(set, id->pid);
    return member && member->target.id.ticks == id->ticks;
}

static bool add_member(gjc_stop_set *set, gjc_member member, bool is_findable)
{
    if (!GJC_GROW(set->members, set->capacity, set->count + 1))
        return false;
    if (is_findable) {
        gjc_map_entry *entry = gjc_map_put(&set->positions, &member.target.id.pid);
        if (!entry)
            return false;
        entry->number = set->count;
    }
    set->members[set->count++] = member;
    return true;
}

static uint64_t own_clock(void)
{
    gjc_os_pid_view view;
    return gjc_os_pid_view_get(&view) == 0 ? view.context.clock : GJC_OS_CLOCK_UNKNOWN;
}

static bool has_new_owner(const gjc_os_pid_lookup *lookup, const gjc_process_id *id)
{
    return lookup->found == GJC_OS_FOUND_PROCESS &&
           gjc_process_id_match(id, lookup).verdict == GJC_PROCESS_EXITED;
}

static gjc_status add_root(gjc_stop_set *set, gjc_process *process, const gjc_target *target,
                           gjc_error **error)
{
    const int64_t pid = target->id.pid;
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    gjc_member member = {.target = *target,
                         .borrows_pin = target->pin >= 0,
                         .is_root = true,
                         .kept = target == &process->keeper ? process : NULL};
    const gjc_judgement judgement = gjc_target_judge_here(&member.target);
    release(&member);
    const bool is_alive = judgement.verdict == GJC_PROCESS_ALIVE;
    member.may_have_orphans = is_alive;
    if (is_alive) {
        if (pid == 1 || pid == gjc_os_pid())
            return gjc_fail(error, GJC_ERR_REFUSED, NULL, "will not stop process %" PRId64 ": it is %s", pid,
                            pid == gjc_os_pid() ? "the caller" : "the init of this pid namespace");
        if (lookup.failure < 0)
            return gjc_lookup_require_process(&lookup, pid, error);
        /* Snapshots will show it with the ticks of our time namespace. */
        if (lookup.has_facts) {
            member.target.id = gjc_process_id_from_lookup(&lookup);
            member.group = lookup.facts.group;
        }
        if (gjc_stop_set_has(set, &member.target.id))
            return GJC_OK;
    } else if (judgement.verdict == GJC_PROCESS_UNCERTAIN) {
        member.is_excluded = true;
        member.problem = judgement.reason;
    } else if (!member.kept && member.target.is_local && !has_new_owner(&lookup, &member.target.id)) {
        /* Its session and group may live on, since no other process has its pid. */
        member.may_have_orphans = true;
        member.group = process->first_group;
        const uint64_t clock = member.target.id.context.clock;
        if (clock == GJC_OS_CLOCK_UNKNOWN || clock != own_clock())
            member.target.id.has_ticks = false;
    }
    /* The orphans of a contained process go to its keeper, so none is left in a group that it shares. */
    if (gjc_process_is_contained(process))
        member.group = 0;
    return add_member(set, member, member.may_have_orphans) ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_stop_set_add_root(gjc_stop_set *set, gjc_process *process, gjc_error **error)
{
    if (gjc_process_is_contained(process))
        GJC_TRY(add_root(set, process, &process->keeper, error));
    return add_root(set, process, &process->target, error);
}

void gjc_stop_set_mark_unsearched(gjc_stop_set *set, const char *reason)
{
    for (size_t i = 0; i < set->count && set->members[i].is_root; i++)
        if (set->members[i].may_have_orphans)
            set->members[i].unsearched = reason;
}

bool gjc_stop_set_add(gjc_stop_set *set, const gjc_process_table *table, size_t index, bool is_proven)
{
    const gjc_process_id id = gjc_process_table_id(table, index);
    const bool is_caller = id.pid == gjc_os_pid();
    const gjc_member member = {.target = {.id = id, .is_local = true, .pin = -1},
                               .is_inner_keeper =
                                   strcmp(table->rows[index].facts.name, GJC_OS_KEEPER_NAME) == 0,
                               .is_caller = is_caller,
                               .is_unproven = !is_proven,
                               .is_excluded = is_caller || !is_proven,
                               .problem = is_proven ? NULL : "unproven_orphan"};
    return add_member(set, member, true);
}
