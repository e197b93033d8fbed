/* Finding the descendants of a stop's members in a snapshot. */
#include "base/error.h"
#include "os/system.h"
#include "process/stop_set.h"
#include "process/table.h"

/* Whether rows with this parent pid are the member's children: the member is in the snapshot, and its pid has
 * not been reused since. A member that has just exited counts, or its orphans would be lost. */
static gjc_os_result is_parent_in(const gjc_process_table *table, gjc_member *member)
{
    const gjc_process_id *id = &member->target.id;
    const gjc_process_row *row = gjc_process_table_find(table, id->pid);
    if (!row || !id->has_ticks || row->facts.ticks != id->ticks)
        return 0;
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(id->pid);
    if (lookup.failure < 0)
        return lookup.failure;
    const gjc_judgement judgement = gjc_process_id_match(id, &lookup);
    if (judgement.verdict == GJC_PROCESS_UNCERTAIN)
        member->unsearched = judgement.reason;
    return lookup.found == GJC_OS_FOUND_NOTHING || judgement.verdict == GJC_PROCESS_ALIVE;
}

static gjc_os_result add_children(gjc_stop_set *set, size_t index, const gjc_process_table *table,
                                  const gjc_child_index *by_parent)
{
    const gjc_process_id parent = set->members[index].target.id;
    gjc_os_result is_parent = 0;
    size_t end;
    for (size_t i = gjc_child_index_find(by_parent, parent.pid, &end); i < end; i++) {
        const size_t row = (size_t)(by_parent->rows[i] - table->rows);
        const gjc_process_id id = gjc_process_table_id(table, row);
        if (gjc_stop_set_has(set, &id) || !gjc_os_started_no_later(parent.ticks, id.ticks))
            continue;
        if (!is_parent)
            is_parent = is_parent_in(table, &set->members[index]);
        if (is_parent <= 0)
            return is_parent;
        if (!gjc_stop_set_add(set, table, row, !set->members[index].is_unproven))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    return 0;
}

static gjc_os_result add_descendants(gjc_stop_set *set, size_t first, const gjc_process_table *table,
                                     const gjc_child_index *by_parent)
{
    gjc_os_result result = 0;
    for (size_t i = first; result == 0 && i < set->count; i++)
        if (gjc_member_is_pending(&set->members[i]) || set->members[i].is_caller ||
            set->members[i].is_unproven)
            result = add_children(set, i, table, by_parent);
    return result;
}

/* A keeper stays for as long as the caller is in its group, and must not be told to kill that group. */
static void spare_keepers_of_caller(gjc_stop_set *set, const gjc_process_table *table)
{
    for (gjc_member *member = set->members; member < set->members + set->count; member++)
        if ((member->kept || member->is_inner_keeper) && gjc_member_is_pending(member) &&
            gjc_process_table_is_ancestor(table, member->target.id.pid, gjc_os_pid()))
            member->is_caller = member->is_excluded = true;
}

static gjc_os_result add_from(gjc_stop_set *set, const gjc_process_table *table)
{
    GJC_AUTO_CHILD_INDEX by_parent = {0};
    gjc_os_result result = gjc_child_index_make(&by_parent, table)
                               ? add_descendants(set, 0, table, &by_parent)
                               : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    const size_t first_orphan = set->count;
    if (result == 0)
        result = gjc_stop_set_add_orphans(set, table);
    return result == 0 ? add_descendants(set, first_orphan, table, &by_parent) : result;
}

gjc_status gjc_stop_set_search(gjc_stop_set *set, gjc_error **error)
{
    GJC_AUTO(gjc_process_table) table = NULL;
    const char *defect = NULL;
    gjc_os_result result = gjc_process_table_take(&table, &defect);
    if (result == 0 && (defect || table->reason))
        gjc_stop_set_mark_unsearched(set, defect ? defect : table->reason);
    if (defect)
        return GJC_OK;
    if (result == 0)
        result = add_from(set, table);
    if (table)
        spare_keepers_of_caller(set, table);
    if (!set->first_snapshot)
        set->first_snapshot = GJC_TAKE(table);
    return result == 0 ? GJC_OK
                       : gjc_fail_os(error, result, gjc_os_process_terms.list,
                                     "cannot search %s for descendants", gjc_os_process_terms.list);
}
