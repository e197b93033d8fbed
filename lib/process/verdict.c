/* Is a recorded process still there? */
#include "base/error.h"
#include "base/text.h"
#include "process/identity.h"

static gjc_judgement uncertain(const char *reason)
{
    return (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = reason};
}

static gjc_judgement unsighted(const gjc_sighting *sighting)
{
    gjc_judgement judgement = uncertain(sighting->reason);
    judgement.failure = sighting->what == GJC_SIGHTED_FAILURE ? sighting->failure : 0;
    return judgement;
}

static gjc_judgement exited(const char *reason)
{
    return (gjc_judgement){.verdict = GJC_PROCESS_EXITED, .reason = reason};
}

/* Compares what two identities with one boot, pid namespace and pid tell of the process behind it. */
static gjc_judgement compare(const gjc_process_id *a, const gjc_process_id *b)
{
    const bool by_inode = a->inode && b->inode;
    const bool by_ticks = a->has_ticks && b->has_ticks && a->realm.clock == b->realm.clock &&
                          a->realm.clock != GJC_CLOCK_UNKNOWN;
    if ((by_inode && a->inode != b->inode) || (by_ticks && a->ticks != b->ticks))
        return exited("pid_reused");
    if (by_inode || by_ticks)
        return (gjc_judgement){.verdict = GJC_PROCESS_ALIVE, .reason = "same_process"};
    return uncertain(a->has_ticks && b->has_ticks ? "other_time_namespace" : "hidden");
}

bool gjc_process_id_shares_pid(const gjc_process_id *a, const gjc_process_id *b)
{
    return a->pid == b->pid && a->realm.pid_namespace == b->realm.pid_namespace &&
           strcmp(a->realm.boot, b->realm.boot) == 0;
}

bool gjc_process_id_same(const gjc_process_id *a, const gjc_process_id *b)
{
    return gjc_process_id_shares_pid(a, b) && compare(a, b).verdict == GJC_PROCESS_ALIVE;
}

gjc_os_result gjc_process_id_is_from_other_boot(const gjc_process_id *id)
{
    gjc_pid_view view;
    const gjc_os_result result = gjc_pid_view_get(&view);
    return result < 0 ? result : view.realm.boot[0] && strcmp(view.realm.boot, id->realm.boot) != 0;
}

gjc_judgement gjc_process_id_match(const gjc_process_id *id, const gjc_sighting *sighting)
{
    if (sighting->what == GJC_SIGHTED_NOTHING)
        return exited(sighting->reason);
    if (sighting->what == GJC_SIGHTED_FAILURE)
        return unsighted(sighting);
    const gjc_process_id current = gjc_process_id_sighted(sighting);
    const gjc_judgement judgement = compare(id, &current);
    if (judgement.verdict == GJC_PROCESS_EXITED)
        return judgement;
    if (sighting->what == GJC_SIGHTED_THREAD ||
        (judgement.verdict == GJC_PROCESS_UNCERTAIN && sighting->reason))
        return uncertain(sighting->reason);
    return judgement;
}

gjc_judgement gjc_process_id_place(const gjc_process_id *id)
{
    gjc_pid_view view;
    const gjc_os_result result = gjc_pid_view_get(&view);
    if (result < 0)
        return gjc_judgement_failed(result);
    const gjc_pid_realm *ours = &view.realm;
    if (!ours->boot[0])
        return uncertain(view.procfs == GJC_PROCFS_NONE ? "no_procfs" : "no_boot_id");
    if (strcmp(id->realm.boot, ours->boot) != 0)
        return ours->machine && ours->machine == id->realm.machine ? exited("other_boot")
                                                                   : uncertain("other_machine");
    /* A namespace's number is used again only when all its processes are gone, and their pids will say so. */
    return uncertain(id->realm.pid_namespace == ours->pid_namespace ? NULL : "other_pid_namespace");
}

gjc_judgement gjc_process_id_judge(const gjc_process_id *id)
{
    const gjc_judgement placed = gjc_process_id_place(id);
    if (placed.reason)
        return placed;
    GJC_AUTO_SIGHTING sighting = gjc_sight(id->pid);
    return gjc_process_id_match(id, &sighting);
}

gjc_judgement gjc_pid_judge(int64_t pid, const char *incarnation)
{
    incarnation = incarnation ? incarnation : "";
    if (gjc_text_starts_with(incarnation, "darwin:") || gjc_text_starts_with(incarnation, "windows:"))
        return uncertain("other_machine");
    GJC_AUTO_SIGHTING sighting = gjc_sight(pid);
    if (sighting.what == GJC_SIGHTED_NOTHING)
        return exited(sighting.reason);
    if (sighting.reason)
        return unsighted(&sighting);

    gjc_process_id id = {.pid = sighting.pid, .has_ticks = true};
    const size_t prefix = strlen("linux:");
    if (!gjc_text_starts_with(incarnation, "linux:") ||
        !gjc_text_to_uint64(incarnation + prefix, strlen(incarnation + prefix), &id.ticks))
        return uncertain(*incarnation ? "malformed_incarnation" : "no_incarnation");
    /* Ticks that agree were read by our clock. Others may have been read outside our time namespace. */
    if (id.ticks == sighting.stat.ticks)
        id.realm.clock = sighting.view.realm.clock;
    return gjc_process_id_match(&id, &sighting);
}

static gjc_status give(gjc_judgement judgement, int32_t *verdict, const char **reason)
{
    *verdict = judgement.verdict;
    if (reason)
        *reason = judgement.reason;
    return GJC_OK;
}

gjc_status gjc_process_check(const char *identity, int32_t *verdict, const char **reason, gjc_error **error)
{
    GJC_REQUIRE(identity && verdict, error);
    gjc_process_id id;
    GJC_TRY(gjc_process_id_parse(identity, &id, error));
    return give(gjc_process_id_judge(&id), verdict, reason);
}

gjc_status gjc_process_check_pid(int64_t pid, const char *incarnation, int32_t *verdict, const char **reason,
                                 gjc_error **error)
{
    GJC_REQUIRE(verdict, error);
    return give(gjc_pid_judge(pid, incarnation), verdict, reason);
}

const char *gjc_process_verdict_name(int32_t verdict)
{
    return verdict == GJC_PROCESS_ALIVE ? "alive" : verdict == GJC_PROCESS_EXITED ? "exited" : "uncertain";
}
