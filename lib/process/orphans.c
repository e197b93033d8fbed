/* Finding the members of a tree that have lost their parent, by their session and process group.
 *
 * A session or group is numbered by its leader's pid. The kernel hands that number out again only once the
 * leader is reaped and both are empty. So the number in a snapshot proves something only if the leader's own
 * use of it is seen to have lasted until after the snapshot. */
#include "process/stop_set.h"

#include "base/error.h"
#include "os/system.h"
#include "process/table.h"

/* Whether a session or group that is numbered by a member's pid still belongs to that member. */
enum number_use {
    NOT_CHECKED,
    STILL_OWNED,
    REUSED,
    UNKNOWN,
};

struct search {
    gjc_stop_set *set;
    const gjc_process_table *table;
    size_t known;          /* how many members there were at the start */
    enum number_use *uses; /* one for each of those */
};

/* A group that still has members has kept its number from the start. */
static bool has_group(const gjc_target *leader)
{
    if (leader->pin >= 0)
        return gjc_os_pin_has_group(leader->pin);
    GJC_AUTO_FD const gjc_os_handle pin = leader->id.serial ? gjc_os_pin_reopen(leader->id.serial) : -1;
    return pin >= 0 && gjc_os_pin_has_group(pin);
}

/* Gives an enum number_use or a failure. */
static gjc_os_result check_number(const gjc_member *leader)
{
    const gjc_target *target = &leader->target;
    gjc_os_process_facts facts;
    const gjc_os_result result = gjc_os_process_facts_of(target->id.pid, &facts);
    if (result < 0 && !gjc_os_is_unlisted(result))
        return result;
    if (result < 0)
        return has_group(target) ? STILL_OWNED : UNKNOWN;
    if (target->exit_reason && !facts.is_zombie)
        return REUSED;
    return !target->id.has_ticks ? UNKNOWN : facts.ticks == target->id.ticks ? STILL_OWNED : REUSED;
}

/* Where the use of `number` is remembered, or NULL if no member can have led the row under that number. */
static enum number_use *find_use(const struct search *search, const gjc_process_row *row, int32_t number)
{
    const gjc_member *leader = gjc_stop_set_find(search->set, number);
    if (!leader || leader->is_unproven || (size_t)(leader - search->set->members) >= search->known)
        return NULL;
    const gjc_process_id *id = &leader->target.id;
    if (id->context.pid_namespace != search->table->context.pid_namespace ||
        (id->has_ticks && !gjc_os_started_no_later(id->ticks, row->facts.ticks)))
        return NULL;
    return &search->uses[leader - search->set->members];
}

/* Gives REUSED also for a number that was never a member's; or a failure. */
static gjc_os_result judge_number(const struct search *search, const gjc_process_row *row, int32_t number)
{
    enum number_use *use = find_use(search, row, number);
    if (!use)
        return REUSED;
    const gjc_os_result checked =
        *use == NOT_CHECKED ? check_number(gjc_stop_set_find(search->set, number)) : (gjc_os_result)*use;
    if (checked >= 0)
        *use = (enum number_use)checked;
    return checked;
}

/* Whether the row is known to have been in a session while that was a member's. A later session with that
 * number, and so each of its processes, would have started after the member did. */
static bool was_in_members_session(const struct search *search, const gjc_process_row *row)
{
    const gjc_member *known = gjc_stop_set_find(search->set, row->pid);
    if (known && known->proven_session && known->proven_session == row->facts.session &&
        known->target.id.ticks == row->facts.ticks)
        return true;
    const gjc_member *leader = gjc_stop_set_find(search->set, row->facts.session);
    return leader && leader->target.id.has_ticks && leader->target.id.ticks == row->facts.ticks;
}

/* A process cannot rejoin a session. If it was in a member's session and its session number is unchanged,
 * that number cannot have been reused. */
static gjc_os_result recall_sessions(const struct search *search)
{
    for (size_t i = 0; i < search->table->count; i++) {
        const gjc_process_row *row = &search->table->rows[i];
        if (!was_in_members_session(search, row))
            continue;
        gjc_os_result result = judge_number(search, row, row->facts.session);
        gjc_os_process_facts now;
        if (result == UNKNOWN && (result = gjc_os_process_facts_of(row->pid, &now)) == 0 &&
            now.ticks == row->facts.ticks && now.session == row->facts.session)
            *find_use(search, row, now.session) = STILL_OWNED;
        if (result < 0 && !gjc_os_is_unlisted(result))
            return result;
    }
    return 0;
}

/* A child starts in its parent's session, so a parent in another one has adopted it. */
static bool is_adopted(const gjc_process_table *table, const gjc_process_row *row)
{
    const gjc_process_row *parent = gjc_process_table_find(table, row->facts.parent);
    return row->pid != row->facts.session && (!parent || parent->facts.session != row->facts.session);
}

/* A shell puts a pipeline's commands into the group of the first. If the row belongs to the command that the
 * caller runs under, this gives that command's first process; otherwise NULL. */
static const gjc_process_row *find_callers_command(const gjc_process_table *table, const gjc_process_row *row)
{
    for (size_t steps = 0; steps < table->count; steps++) {
        const gjc_process_row *parent = gjc_process_table_find(table, row->facts.parent);
        if (!parent || parent->facts.group != row->facts.group)
            break;
        row = parent;
    }
    return gjc_process_table_is_ancestor(table, row->pid, gjc_os_pid()) ? row : NULL;
}

/* If a root is not a group leader, its orphans share a group with unrelated processes. */
static bool may_be_orphan_of_root(const struct search *search, const gjc_process_row *row)
{
    const gjc_stop_set *set = search->set;
    const gjc_process_row *earlier =
        set->first_snapshot ? gjc_process_table_find(set->first_snapshot, row->pid) : NULL;
    if ((earlier && earlier->facts.ticks == row->facts.ticks) || !row->facts.group ||
        !is_adopted(search->table, row))
        return false;
    for (const gjc_member *root = set->members; root < set->members + set->count && root->is_root; root++)
        if (root->group == row->facts.group && root->group != root->target.id.pid &&
            gjc_os_started_no_later(root->target.id.ticks, row->facts.ticks) &&
            !gjc_process_table_is_ancestor(search->table, row->pid, root->target.id.pid))
            return true;
    return false;
}

static gjc_os_result consider(const struct search *search, size_t index)
{
    const gjc_process_row *row = &search->table->rows[index];
    const gjc_process_id id = gjc_process_table_id(search->table, index);
    /* It is this namespace's init, or came from outside. */
    if (row->facts.parent == 0)
        return 0;
    const gjc_os_result session = judge_number(search, row, row->facts.session);
    if (session < 0)
        return session;
    if (!gjc_stop_set_has(search->set, &id)) {
        const gjc_os_result group = judge_number(search, row, row->facts.group);
        if (group < 0)
            return group;
        if (session == REUSED && group == REUSED && !may_be_orphan_of_root(search, row))
            return 0;
        /* Only a descendant can be in a member's session, but any process of a session can join a group. */
        const gjc_process_row *command =
            session != STILL_OWNED && group != REUSED ? find_callers_command(search->table, row) : NULL;
        if (command && session == REUSED && !is_adopted(search->table, command))
            return 0;
        const bool is_proven = session == STILL_OWNED || (group == STILL_OWNED && !command);
        if (!gjc_stop_set_add(search->set, search->table, index, is_proven))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    if (session == STILL_OWNED)
        gjc_stop_set_find(search->set, row->pid)->proven_session = row->facts.session;
    return 0;
}

gjc_os_result gjc_stop_set_add_orphans(gjc_stop_set *set, const gjc_process_table *table)
{
    GJC_AUTO_FREE enum number_use *uses = gjc_os_alloc((set->count + 1) * sizeof *uses);
    const struct search search = {set, table, set->count, uses};
    gjc_os_result result = uses ? recall_sessions(&search) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    for (size_t i = 0; result == 0 && i < table->count; i++)
        result = consider(&search, i);
    return result;
}
