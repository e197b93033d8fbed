/* Verdicts on a contained group, and its members. */
#include "base/error.h"
#include "process/handle.h"
#include "process/table.h"

gjc_process_id gjc_process_id_keeper(const gjc_process_id *id)
{
    if (!id->group.keeper)
        return *id;
    return (gjc_process_id){.pid = id->group.keeper,
                            .has_ticks = id->has_ticks,
                            .ticks = id->group.ticks,
                            .serial = id->group.serial,
                            .context = id->context};
}

gjc_judgement gjc_group_judge(const gjc_process_id *id, gjc_judgement keeper)
{
    if (keeper.verdict != GJC_PROCESS_EXITED || strcmp(keeper.reason, "other_boot") == 0)
        return keeper;
    const gjc_os_result end = gjc_os_group_end(id->group.name);
    if (end < 0)
        return gjc_judgement_failed(end);
    if (end == GJC_OS_GROUP_EMPTIED)
        return (gjc_judgement){.verdict = GJC_PROCESS_EXITED, .reason = "ended"};
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(id->pid);
    const gjc_judgement child = gjc_process_id_match(id, &lookup);
    if (child.verdict == GJC_PROCESS_ALIVE)
        return child;
    return (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN,
                           .reason = end == GJC_OS_GROUP_ABANDONED ? "keeper_killed" : "keeper_gone"};
}

gjc_judgement gjc_process_judge(gjc_process *process)
{
    const gjc_judgement judgement = gjc_target_judge(gjc_process_outermost(process));
    if (!gjc_process_is_contained(process) || judgement.verdict != GJC_PROCESS_EXITED)
        return judgement;
    if (!process->is_group_gone && gjc_process_has_launched(process))
        process->is_group_gone =
            gjc_os_launch_take_news(&process->launch) == 0 && process->launch.is_group_empty;
    if (process->is_group_gone)
        return judgement;
    const gjc_judgement group = gjc_group_judge(&process->target.id, judgement);
    process->is_group_gone = group.verdict == GJC_PROCESS_EXITED;
    return group;
}

gjc_status gjc_process_members(gjc_process *process, gjc_process_table **members, gjc_error **error)
{
    GJC_REQUIRE(process && members, error);
    GJC_REQUIRE_THAT(gjc_process_is_contained(process), error,
                     "the process was not spawned contained, so only its present descendants can be listed");
    GJC_AUTO(gjc_process_table) all = NULL;
    GJC_TRY(gjc_process_table_read(&all, error));
    /* If the keeper is alive now, it had its pid throughout the snapshot. */
    const gjc_judgement keeper = gjc_target_judge_here(&process->keeper);
    if (keeper.verdict == GJC_PROCESS_ALIVE)
        return gjc_process_table_descendants(all, process->keeper.id.pid, members, error);
    gjc_judgement group = keeper.verdict == GJC_PROCESS_EXITED ? gjc_process_judge(process) : keeper;
    if (group.verdict == GJC_PROCESS_ALIVE)
        group.reason = "keeper_killed";
    if (group.verdict != GJC_PROCESS_EXITED)
        return gjc_fail_judged(error, "list the group of", gjc_process_pid(process), group);
    gjc_process_table *none = gjc_process_table_new(&all->context, NULL);
    if (!none)
        return gjc_fail_memory(error);
    *members = none;
    return GJC_OK;
}
