/* Verdicts on a contained group, and its members. */
#include "base/error.h"
#include "process/handle.h"
#include "process/table.h"

gjc_judgement gjc_process_judge(gjc_process *process)
{
    const gjc_judgement judgement = gjc_target_judge(gjc_process_outermost(process));
    if (!gjc_process_is_contained(process) || judgement.verdict != GJC_PROCESS_EXITED)
        return judgement;
    if (!process->is_group_gone && gjc_process_has_launched(process))
        process->is_group_gone =
            gjc_os_launch_read_exits(&process->launch) == 0 && process->launch.is_group_empty;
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
        return gjc_fail_judged(error, "list the group of", process->target.id.pid, group);
    gjc_process_table *none = gjc_process_table_new(&all->context, NULL);
    if (!none)
        return gjc_fail_memory(error);
    *members = none;
    return GJC_OK;
}
