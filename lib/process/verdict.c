/* Is a recorded process still there? */
#include "base/error.h"
#include "base/text.h"
#include "process/identity.h"

static gjc_judgement uncertain(const char *reason)
{
    return (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = reason};
}

static gjc_judgement not_identified(const gjc_os_pid_lookup *lookup)
{
    gjc_judgement judgement = uncertain(lookup->reason);
    judgement.failure = lookup->found == GJC_OS_FOUND_FAILURE ? lookup->failure : 0;
    return judgement;
}

static gjc_judgement exited(const char *reason)
{
    return (gjc_judgement){.verdict = GJC_PROCESS_EXITED, .reason = reason};
}

/* Compares what two identities with one boot, pid namespace and pid tell of the process behind it. */
static gjc_judgement compare(const gjc_process_id *a, const gjc_process_id *b)
{
    const bool by_serial = a->serial && b->serial;
    const bool by_ticks = a->has_ticks && b->has_ticks && a->context.clock == b->context.clock &&
                          a->context.clock != GJC_OS_CLOCK_UNKNOWN;
    if ((by_serial && a->serial != b->serial) || (by_ticks && a->ticks != b->ticks))
        return exited("pid_reused");
    if (by_serial || by_ticks)
        return (gjc_judgement){.verdict = GJC_PROCESS_ALIVE, .reason = "same_process"};
    return uncertain(a->has_ticks && b->has_ticks ? "other_time_namespace" : "hidden");
}

bool gjc_process_id_shares_pid(const gjc_process_id *a, const gjc_process_id *b)
{
    return gjc_process_id_keeper(a).pid == gjc_process_id_keeper(b).pid &&
           a->context.pid_namespace == b->context.pid_namespace &&
           strcmp(a->context.boot, b->context.boot) == 0;
}

bool gjc_process_id_same(const gjc_process_id *a, const gjc_process_id *b)
{
    const gjc_process_id first = gjc_process_id_keeper(a);
    const gjc_process_id second = gjc_process_id_keeper(b);
    return gjc_process_id_shares_pid(a, b) && compare(&first, &second).verdict == GJC_PROCESS_ALIVE;
}

gjc_os_result gjc_process_id_is_from_other_boot(const gjc_process_id *id)
{
    gjc_os_pid_view view;
    const gjc_os_result result = gjc_os_pid_view_get(&view);
    return result < 0 ? result : view.context.boot[0] && strcmp(view.context.boot, id->context.boot) != 0;
}

gjc_judgement gjc_process_id_match(const gjc_process_id *id, const gjc_os_pid_lookup *lookup)
{
    if (lookup->found == GJC_OS_FOUND_NOTHING)
        return exited(lookup->reason);
    if (lookup->found == GJC_OS_FOUND_FAILURE)
        return not_identified(lookup);
    const gjc_process_id current = gjc_process_id_from_lookup(lookup);
    const gjc_judgement judgement = compare(id, &current);
    if (judgement.verdict == GJC_PROCESS_EXITED)
        return judgement;
    if (lookup->found == GJC_OS_FOUND_THREAD ||
        (judgement.verdict == GJC_PROCESS_UNCERTAIN && lookup->reason))
        return uncertain(lookup->reason);
    return judgement;
}

gjc_judgement gjc_process_id_judge_origin(const gjc_process_id *id)
{
    gjc_os_pid_view view;
    const gjc_os_result result = gjc_os_pid_view_get(&view);
    if (result < 0)
        return gjc_judgement_failed(result);
    const gjc_os_pid_context *ours = &view.context;
    if (!ours->boot[0])
        return uncertain(view.list == GJC_OS_LIST_NONE ? gjc_os_process_terms.no_list_reason : "no_boot_id");
    if (strcmp(id->context.boot, ours->boot) != 0)
        return gjc_os_started_before_reboot(&id->context, id->ticks, ours) ? exited("other_boot")
                                                                           : uncertain("other_machine");
    /* A namespace's number is reused only after all its processes have exited, which the lookup will show. */
    return uncertain(id->context.pid_namespace == ours->pid_namespace ? NULL : "other_pid_namespace");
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

gjc_judgement gjc_process_id_judge(const gjc_process_id *id)
{
    const gjc_judgement origin = gjc_process_id_judge_origin(id);
    if (origin.reason)
        return origin;
    const gjc_process_id outermost = gjc_process_id_keeper(id);
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(outermost.pid);
    const gjc_judgement judgement = gjc_process_id_match(&outermost, &lookup);
    return id->group.keeper ? gjc_group_judge(id, judgement) : judgement;
}

/* What follows "<system>:" in an incarnation, or NULL if it is not that system's. */
static const char *start_in(const char *incarnation, const char *system)
{
    const size_t length = strlen(system);
    return gjc_text_starts_with(incarnation, system) && incarnation[length] == ':' ? incarnation + length + 1
                                                                                   : NULL;
}

gjc_judgement gjc_pid_judge(int64_t pid, const char *incarnation)
{
    incarnation = incarnation ? incarnation : "";
    const char *start = start_in(incarnation, gjc_os_process_terms.system);
    if (!start && (start_in(incarnation, "linux") || start_in(incarnation, "darwin") ||
                   start_in(incarnation, "windows")))
        return uncertain("other_machine");
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    if (lookup.found == GJC_OS_FOUND_NOTHING)
        return exited(lookup.reason);
    if (lookup.reason)
        return not_identified(&lookup);

    gjc_process_id id = {.pid = lookup.pid, .has_ticks = true};
    if (!start || !gjc_os_start_parse(start, &id.ticks))
        return uncertain(*incarnation ? "malformed_incarnation" : "no_incarnation");
    /* Equal ticks were read by our clock. Unequal ones may have been read in another time namespace. */
    if (id.ticks == lookup.facts.ticks)
        id.context.clock = lookup.view.context.clock;
    return gjc_process_id_match(&id, &lookup);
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
