/* Walking up from a process, one lookup at a time. */
#include "base/error.h"
#include "os/system.h"
#include "process/handle.h"
#include "process/info.h"
#include "process/table.h"

#include <inttypes.h>

#define DEPTH_LIMIT 65536
#define ATTEMPTS 16 /* at one step, while parents keep exiting */

struct walk {
    gjc_os_pid_lookup at;
    size_t depth;
    const char *reason; /* why it stopped before the top */
};

static void walk_clear(struct walk *walk)
{
    gjc_os_pid_lookup_clear(&walk->at);
}

static gjc_status walk_start(struct walk *walk, int64_t pid, gjc_error **error)
{
    walk->at = gjc_os_pid_look_up(pid);
    GJC_TRY(gjc_lookup_require_process(&walk->at, pid, error));
    const char *defect = walk->at.has_facts ? gjc_os_pid_view_defect(&walk->at.view) : walk->at.reason;
    return defect ? gjc_fail_uncertain(error, "find the ancestors of", pid, defect) : GJC_OK;
}

static gjc_os_result stop_for(struct walk *walk, const char *reason)
{
    walk->reason = reason;
    return 0;
}

/* Gives 1 after a step to the parent, 0 at the end, or a failure. */
static gjc_os_result walk_up(struct walk *walk)
{
    const gjc_process_id child = gjc_process_id_from_lookup(&walk->at);
    int32_t parent_pid = walk->at.facts.parent;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (parent_pid == 0)
            return 0;
        if (walk->depth == DEPTH_LIMIT)
            return stop_for(walk, "too_deep");
        /* A child is reparented before its parent's pid becomes free. If the child still has that parent pid
         * after our lookup, the process that we found is its parent. */
        GJC_AUTO_LOOKUP parent = gjc_os_pid_look_up(parent_pid);
        GJC_AUTO_LOOKUP again = gjc_os_pid_look_up(child.pid);
        if (parent.failure < 0 || again.failure < 0)
            return parent.failure < 0 ? parent.failure : again.failure;
        if (!again.has_facts || gjc_process_id_match(&child, &again).verdict != GJC_PROCESS_ALIVE)
            break;
        if (again.facts.parent == parent_pid && parent.found == GJC_OS_FOUND_PROCESS) {
            if (!parent.has_facts)
                return stop_for(walk, "hidden");
            gjc_os_pid_lookup_clear(&walk->at);
            walk->at = parent;
            parent.pin = -1;
            walk->depth++;
            return 1;
        }
        parent_pid = again.facts.parent;
    }
    return stop_for(walk, "parent_changed");
}

static gjc_status fail_walk(gjc_error **error, gjc_os_result result, int64_t pid)
{
    return gjc_fail_os(error, result, NULL, "cannot find the ancestors of process %" PRId64, pid);
}

gjc_status gjc_process_ancestors(int64_t pid, gjc_process_table **ancestors, gjc_error **error)
{
    GJC_REQUIRE(ancestors, error);
    __attribute__((cleanup(walk_clear))) struct walk walk = {0};
    GJC_TRY(walk_start(&walk, pid, error));
    GJC_AUTO(gjc_process_table) table = gjc_process_table_new(&walk.at.view.context, NULL);
    if (!table)
        return gjc_fail_memory(error);
    gjc_os_result result;
    while ((result = walk_up(&walk)) > 0)
        if (!gjc_process_table_add(table, &(gjc_process_row){walk.at.pid, walk.at.serial, walk.at.facts}))
            return gjc_fail_memory(error);
    if (result < 0)
        return fail_walk(error, result, pid);
    table->reason = walk.reason;
    *ancestors = GJC_TAKE(table);
    return GJC_OK;
}

bool gjc_ancestors_may_cross_namespaces(const gjc_process_table *ancestors, int64_t pid, bool only_listed)
{
    const uint64_t ours = ancestors->context.pid_namespace;
    if (pid != gjc_os_pid() && gjc_os_pid_namespace_of((int32_t)pid) != ours)
        return true;
    return !only_listed && ours != GJC_OS_INITIAL_PID_NAMESPACE;
}

bool gjc_process_id_is_in_other_namespace(const gjc_process_id *id, const gjc_process_table *table)
{
    return id->context.pid_namespace != table->context.pid_namespace &&
           strcmp(id->context.boot, table->context.boot) == 0;
}

gjc_status gjc_process_find_ancestor(int64_t pid, const char *program, gjc_process **ancestor,
                                     gjc_error **error)
{
    GJC_REQUIRE(program && ancestor, error);
    if (!*program)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "the name of the program to look for is empty");
    __attribute__((cleanup(walk_clear))) struct walk walk = {0};
    GJC_TRY(walk_start(&walk, pid, error));
    gjc_os_result result;
    while ((result = walk_up(&walk)) > 0) {
        result = gjc_process_runs(&walk.at, program);
        if (result == GJC_PROGRAM_MATCHES)
            return gjc_process_adopt(&walk.at, ancestor, error);
        if (result != GJC_PROGRAM_DIFFERS)
            break;
    }
    if (result == GJC_PROGRAM_UNREADABLE || gjc_os_is(result, GJC_OS_DENIED))
        walk.reason = "unreadable_ancestor";
    else if (gjc_os_is(result, GJC_OS_NO_PROCESS))
        walk.reason = "parent_changed";
    else if (result < 0)
        return fail_walk(error, result, pid);
    /* In any namespace but the initial one, the topmost process has a parent outside it. */
    if (!walk.reason && walk.at.view.context.pid_namespace != GJC_OS_INITIAL_PID_NAMESPACE)
        walk.reason = "outer_pid_namespace";
    const gjc_status status = walk.reason ? GJC_ERR_UNCERTAIN : GJC_ERR_NOT_FOUND;
    gjc_process_explain(error, status, "find that ancestor of", pid,
                        walk.reason ? walk.reason : "reached_root", 0);
    return status;
}
