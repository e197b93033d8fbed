/* Judging, signalling and awaiting one process, with a pin or without. */
#include "os/fork.h"
#include "process/handle.h"

static const gjc_judgement alive = {.verdict = GJC_PROCESS_ALIVE, .reason = "same_process"};
static const gjc_judgement ended = {.verdict = GJC_PROCESS_EXITED, .reason = "ended"};

/* A forked child may use a handle in another pid namespace. The reason is NULL unless that is detected. */
static gjc_judgement check_namespace(const gjc_target *target)
{
    gjc_os_pid_view view;
    const gjc_os_result result = gjc_os_pid_view_get(&view);
    if (result < 0)
        return gjc_judgement_failed(result);
    const uint64_t ours = view.context.pid_namespace;
    const uint64_t its = target->id.context.pid_namespace;
    return (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN,
                           .reason = ours && its && ours != its ? "other_pid_namespace" : NULL};
}

static gjc_judgement judge_unpinned(gjc_target *target)
{
    const gjc_judgement origin =
        target->is_local ? check_namespace(target) : gjc_process_id_judge_origin(&target->id);
    if (origin.reason)
        return origin;
    target->is_local = true;
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(target->id.pid);
    gjc_judgement judgement = gjc_process_id_match(&target->id, &lookup);
    /* Our own child keeps its pid until it is reaped, whatever the lookup shows. But the host may have reaped
     * it and forked again, so a lookup that merely failed is not overruled. */
    if (judgement.verdict != GJC_PROCESS_EXITED && target->spawner == gjc_os_fork_epoch()) {
        const gjc_os_result state = gjc_os_child_state(target->id.pid, -1, NULL);
        if (state > 0 || gjc_os_is(state, GJC_OS_NO_CHILD))
            judgement = ended;
        else if (state == 0 && lookup.found != GJC_OS_FOUND_FAILURE)
            judgement = alive;
    }
    if (judgement.verdict == GJC_PROCESS_ALIVE) {
        target->pin = gjc_take_fd(&lookup.pin);
        if (lookup.serial)
            target->id.serial = lookup.serial;
    }
    return judgement;
}

gjc_judgement gjc_target_judge(gjc_target *target)
{
    if (target->exit_reason)
        return (gjc_judgement){.verdict = GJC_PROCESS_EXITED, .reason = target->exit_reason};
    gjc_judgement judgement;
    if (target->pin >= 0) {
        const gjc_os_result exited = gjc_os_pin_has_exited(target->pin);
        judgement = exited == 0 ? alive : exited > 0 ? ended : gjc_judgement_failed(exited);
    } else {
        judgement = judge_unpinned(target);
    }
    if (judgement.verdict == GJC_PROCESS_EXITED)
        target->exit_reason = judgement.reason;
    return judgement;
}

gjc_judgement gjc_target_judge_here(gjc_target *target)
{
    const gjc_judgement judgement = gjc_target_judge(target);
    const gjc_judgement doubt = judgement.verdict == GJC_PROCESS_ALIVE ? check_namespace(target) : judgement;
    return doubt.reason ? doubt : judgement;
}

gjc_os_result gjc_target_signal(gjc_target *target, int signal_number, gjc_judgement *judgement)
{
    *judgement = gjc_target_judge(target);
    if (judgement->verdict != GJC_PROCESS_ALIVE)
        return GJC_SIGNAL_GONE;

    gjc_os_result delivery = GJC_SIGNAL_SENT;
    gjc_os_result result = target->pin >= 0 ? gjc_os_pin_signal(target->pin, signal_number)
                                            : GJC_OS_FAILURE(GJC_OS_NO_SUCH_CALL);
    /* A sandbox may allow pins and still refuse signals through them. A true denial is the same by pid. */
    if (gjc_os_is(result, GJC_OS_NO_SUCH_CALL) || gjc_os_is(result, GJC_OS_NOT_PERMITTED) ||
        gjc_os_is(result, GJC_OS_INVALID)) {
        if (target->pin >= 0)
            *judgement = gjc_target_judge_here(target);
        if (judgement->verdict != GJC_PROCESS_ALIVE)
            return GJC_SIGNAL_GONE;
        delivery = GJC_SIGNAL_SENT_BY_PID;
        if (!gjc_os_is(result, GJC_OS_INVALID))
            result = gjc_os_signal(target->id.pid, signal_number);
    }
    if (gjc_os_is(result, GJC_OS_NO_PROCESS)) {
        target->exit_reason = ended.reason;
        return GJC_SIGNAL_GONE;
    }
    return result == 0 ? delivery : result;
}

gjc_judgement gjc_target_wait(gjc_target *target, const gjc_deadline *deadline)
{
    for (int64_t pause = GJC_FIRST_PAUSE_NS;; pause = gjc_next_pause(pause)) {
        const gjc_judgement judgement = gjc_target_judge(target);
        if (judgement.verdict != GJC_PROCESS_ALIVE || gjc_deadline_check(deadline) != GJC_OK)
            return judgement;
        const gjc_os_result result =
            gjc_deadline_wait(deadline, &target->pin, 1, target->pin >= 0 ? GJC_FOREVER : pause);
        if (result < 0)
            return gjc_judgement_failed(result);
    }
}

void gjc_target_unpin(gjc_target *target)
{
    gjc_os_close(gjc_take_fd(&target->pin));
}
