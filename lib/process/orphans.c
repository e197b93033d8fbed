/* Finding the members of a tree that have lost their parent, by their session and process group.
 *
 * A session or group is numbered by its leader's pid. The kernel hands that number out again only once the
 * leader is reaped and both are empty. So the number in a snapshot proves something only if the leader's own
 * use of it is seen to have lasted until after the snapshot. */
#include "process/crowd.h"

#include "base/error.h"
#include "os/system.h"
#include "process/table.h"

/* Whose a member's pid is now, as the number of a session or group. */
enum number_use {
    NOT_CHECKED,
    STILL_ITS,
    REUSED,
    UNKNOWN,
};

struct search {
    gjc_crowd *crowd;
    const gjc_process_table *table;
    size_t known;          /* how many members there were at the start */
    enum number_use *uses; /* one for each of those */
};

/* Gives an enum number_use or a failure. */
static gjc_os_result check_number(const gjc_member *leader)
{
    const gjc_target *target = &leader->target;
    gjc_proc_stat stat;
    const gjc_os_result result = gjc_proc_read_stat_of(target->id.pid, &stat);
    if (result < 0 && !gjc_proc_is_unseen(result))
        return result;
    if (result < 0)
        return target->pidfd >= 0 && gjc_os_pidfd_has_group(target->pidfd) ? STILL_ITS : UNKNOWN;
    if (target->exit_reason && !gjc_proc_is_zombie(&stat))
        return REUSED;
    return !target->id.has_ticks ? UNKNOWN : stat.ticks == target->id.ticks ? STILL_ITS : REUSED;
}

/* Where the use of `number` is remembered, or NULL if no member can have led the row under that number. */
static enum number_use *find_use(const struct search *search, const gjc_process_row *row, int32_t number)
{
    const gjc_member *leader = gjc_crowd_find(search->crowd, number);
    if (!leader || leader->is_unproven || (size_t)(leader - search->crowd->members) >= search->known)
        return NULL;
    const gjc_process_id *id = &leader->target.id;
    if (id->realm.pid_namespace != search->table->realm.pid_namespace ||
        (id->has_ticks && !gjc_started_no_later(id->ticks, row->stat.ticks)))
        return NULL;
    return &search->uses[leader - search->crowd->members];
}

/* Gives REUSED also for a number that was never a member's; or a failure. */
static gjc_os_result judge_number(const struct search *search, const gjc_process_row *row, int32_t number)
{
    enum number_use *use = find_use(search, row, number);
    if (!use)
        return REUSED;
    const gjc_os_result checked =
        *use == NOT_CHECKED ? check_number(gjc_crowd_find(search->crowd, number)) : (int)*use;
    if (checked >= 0)
        *use = (enum number_use)checked;
    return checked;
}

/* No process can return to a session that it has left. So one that was in a member's session, and still has
 * that number, has kept the number in use. */
static gjc_os_result recall_sessions(const struct search *search)
{
    for (size_t i = 0; i < search->known; i++) {
        const gjc_member *member = &search->crowd->members[i];
        const gjc_process_row *row = gjc_process_table_find(search->table, member->target.id.pid);
        if (!member->proven_session || !row)
            continue;
        gjc_os_result result = judge_number(search, row, member->proven_session);
        gjc_proc_stat now;
        if (result == UNKNOWN && (result = gjc_proc_read_stat_of(row->pid, &now)) == 0 &&
            now.ticks == member->target.id.ticks && now.session == member->proven_session)
            *find_use(search, row, now.session) = STILL_ITS;
        if (result < 0 && !gjc_proc_is_unseen(result))
            return result;
    }
    return 0;
}

/* A child starts in its parent's session, so a parent in another one has adopted it. */
static bool is_adopted(const gjc_process_table *table, const gjc_process_row *row)
{
    const gjc_process_row *parent = gjc_process_table_find(table, row->stat.parent);
    return row->pid != row->stat.session && (!parent || parent->stat.session != row->stat.session);
}

static bool is_ancestor(const gjc_process_table *table, int32_t ancestor, int32_t pid)
{
    /* Reused pids can make a loop. */
    const gjc_process_row *row = gjc_process_table_find(table, pid);
    for (size_t steps = 0; row && row->pid != ancestor && steps < table->count; steps++)
        row = gjc_process_table_find(table, row->stat.parent);
    return row && row->pid == ancestor;
}

/* A shell puts a pipeline's commands into the group of the first. If the row belongs to the command that the
 * caller runs under, this gives that command's first process; otherwise NULL. */
static const gjc_process_row *find_callers_command(const gjc_process_table *table, const gjc_process_row *row)
{
    for (size_t steps = 0; steps < table->count; steps++) {
        const gjc_process_row *parent = gjc_process_table_find(table, row->stat.parent);
        if (!parent || parent->stat.group != row->stat.group)
            break;
        row = parent;
    }
    return is_ancestor(table, row->pid, gjc_os_pid()) ? row : NULL;
}

/* A root that leads no group leaves its orphans in one that it shares with strangers. */
static bool may_be_orphan_of_root(const struct search *search, const gjc_process_row *row)
{
    const gjc_crowd *crowd = search->crowd;
    const gjc_process_row *earlier =
        crowd->first_snapshot ? gjc_process_table_find(crowd->first_snapshot, row->pid) : NULL;
    if ((earlier && earlier->stat.ticks == row->stat.ticks) || !row->stat.group ||
        !is_adopted(search->table, row))
        return false;
    for (const gjc_member *root = crowd->members; root < crowd->members + crowd->count && root->is_root;
         root++)
        if (root->group == row->stat.group && root->group != root->target.id.pid &&
            gjc_started_no_later(root->target.id.ticks, row->stat.ticks) &&
            !is_ancestor(search->table, row->pid, root->target.id.pid))
            return true;
    return false;
}

static gjc_os_result consider(const struct search *search, size_t index)
{
    const gjc_process_row *row = &search->table->rows[index];
    const gjc_process_id id = gjc_process_table_id(search->table, index);
    /* It is this namespace's init, or came from outside. */
    if (row->stat.parent == 0)
        return 0;
    const int session = judge_number(search, row, row->stat.session);
    if (session < 0)
        return session;
    if (!gjc_crowd_has(search->crowd, &id)) {
        const int group = judge_number(search, row, row->stat.group);
        if (group < 0)
            return group;
        if (session == REUSED && group == REUSED && !may_be_orphan_of_root(search, row))
            return 0;
        /* Only a descendant can be in a member's session, but any process of a session can join a group. */
        const gjc_process_row *command =
            session != STILL_ITS && group != REUSED ? find_callers_command(search->table, row) : NULL;
        if (command && session == REUSED && !is_adopted(search->table, command))
            return 0;
        const bool is_proven = session == STILL_ITS || (group == STILL_ITS && !command);
        if (!gjc_crowd_add(search->crowd, &id, is_proven))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    if (session == STILL_ITS)
        gjc_crowd_find(search->crowd, row->pid)->proven_session = row->stat.session;
    return 0;
}

gjc_os_result gjc_crowd_add_orphans(gjc_crowd *crowd, const gjc_process_table *table)
{
    GJC_AUTO_FREE enum number_use *uses = gjc_os_alloc((crowd->count + 1) * sizeof *uses);
    const struct search search = {crowd, table, crowd->count, uses};
    gjc_os_result result = uses ? recall_sessions(&search) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    for (size_t i = 0; result == 0 && i < table->count; i++)
        result = consider(&search, i);
    return result;
}
