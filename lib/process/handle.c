#include "process/handle.h"

#include "base/cancel.h"
#include "base/error.h"
#include "os/fork.h"

#include <inttypes.h>

gjc_process *gjc_process_new(void)
{
    gjc_process *process = gjc_os_alloc(sizeof *process);
    if (process)
        process->target.pin = process->exit_event = -1;
    return process;
}

void gjc_process_set_id(gjc_process *process, const gjc_process_id *id)
{
    process->target.id = *id;
    gjc_process_id_format(id, process->identity);
    gjc_process_id_incarnation(id, process->incarnation);
}

gjc_status gjc_process_adopt(gjc_os_pid_lookup *lookup, gjc_process **process, gjc_error **error)
{
    if (lookup->pin < 0 && !lookup->has_facts)
        return gjc_fail_uncertain(error, "open", lookup->pid, lookup->reason);
    gjc_process *made = gjc_process_new();
    if (!made)
        return gjc_fail_memory(error);
    const gjc_process_id id = gjc_process_id_from_lookup(lookup);
    gjc_process_set_id(made, &id);
    made->target.is_local = true;
    made->target.pin = gjc_take_fd(&lookup->pin);
    *process = made;
    return GJC_OK;
}

gjc_status gjc_process_open(int64_t pid, gjc_process **process, gjc_error **error)
{
    GJC_REQUIRE(process, error);
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    GJC_TRY(gjc_lookup_require_process(&lookup, pid, error));
    return gjc_process_adopt(&lookup, process, error);
}

gjc_status gjc_process_open_identity(const char *identity, gjc_process **process, gjc_error **error)
{
    GJC_REQUIRE(identity && process, error);
    gjc_process_id id;
    GJC_TRY(gjc_process_id_parse(identity, &id, error));
    gjc_process *made = gjc_process_new();
    if (!made)
        return gjc_fail_memory(error);
    gjc_process_set_id(made, &id);
    *process = made;
    return GJC_OK;
}

int64_t gjc_process_pid(const gjc_process *process)
{
    return process ? process->target.id.pid : 0;
}

const char *gjc_process_identity(const gjc_process *process)
{
    return process && process->identity[0] ? process->identity : NULL;
}

const char *gjc_process_incarnation(const gjc_process *process)
{
    return process && process->incarnation[0] ? process->incarnation : NULL;
}

void gjc_process_set_cancel(gjc_process *process, gjc_cancel *cancel)
{
    if (process)
        gjc_cancel_attach(&process->cancel, cancel);
}

int32_t gjc_process_verdict(gjc_process *process, const char **reason)
{
    const gjc_judgement judgement =
        process ? gjc_target_judge(&process->target)
                : (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = "invalid_pid"};
    if (reason)
        *reason = judgement.reason;
    return judgement.verdict;
}

gjc_status gjc_process_signal(gjc_process *process, int32_t signal_number, int32_t *delivery,
                              gjc_error **error)
{
    GJC_REQUIRE(process, error);
    if (signal_number < 0 || signal_number > gjc_os_signals.highest)
        return gjc_fail(error, GJC_ERR_INVALID, NULL, "%" PRId32 " is not a signal: give 0 to %" PRId32,
                        signal_number, gjc_os_signals.highest);
    gjc_judgement judgement;
    const gjc_os_result result = gjc_target_signal(&process->target, signal_number, &judgement);
    if (judgement.verdict == GJC_PROCESS_UNCERTAIN)
        return gjc_fail_judged(error, "signal", gjc_process_pid(process), judgement);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot signal process %" PRId64, gjc_process_pid(process));
    if (delivery)
        *delivery = (int32_t)result;
    return GJC_OK;
}

/* When reaping by pid, only the start time tells our zombie from a later child of the host with the same pid.
 * A system with serials reaps through the pin instead. */
static gjc_os_result is_pid_reused(const gjc_target *target)
{
    if ((target->pin >= 0 && target->id.serial) || !target->id.has_ticks)
        return 0;
    gjc_os_pid_view view;
    gjc_os_result result = gjc_os_pid_view_get(&view);
    if (result < 0 || view.list != GJC_OS_LIST_OURS)
        return result;
    gjc_os_process_facts facts;
    result = gjc_os_process_facts_of(target->id.pid, &facts);
    return result == 0 ? facts.ticks != target->id.ticks : gjc_os_is_unlisted(result) ? 0 : result;
}

static bool is_ours_to_reap(const gjc_process *process)
{
    const uint64_t spawner = process->target.spawner;
    return spawner && process->child == GJC_CHILD_UNREAPED && spawner == gjc_os_fork_epoch();
}

/* Reaps the process if it is this handle's child and has exited. Gives 0 or a failure. */
static gjc_os_result reap(gjc_process *process)
{
    gjc_target *target = &process->target;
    if (!is_ours_to_reap(process))
        return 0;
    gjc_os_result state = is_pid_reused(target);
    if (state >= 0)
        state = state ? GJC_OS_FAILURE(GJC_OS_NO_CHILD)
                      : gjc_os_child_state(target->id.pid, target->pin, &process->ending);
    if (state <= 0 && !gjc_os_is(state, GJC_OS_NO_CHILD))
        return state;
    process->child = state > 0 ? GJC_CHILD_REAPED : GJC_CHILD_LOST;
    if (!target->exit_reason)
        target->exit_reason = "ended";
    return 0;
}

bool gjc_process_reap(gjc_process *process, const gjc_deadline *deadline)
{
    /* After a failure, gjc_process_exit_status() and gjc_process_free() try again. */
    for (int64_t pause = GJC_FIRST_PAUSE_NS; reap(process) == 0 && is_ours_to_reap(process);
         pause = gjc_next_pause(pause)) {
        if (gjc_deadline_check(deadline) != GJC_OK)
            return false;
        (void)gjc_deadline_wait(deadline, NULL, 0, pause);
    }
    return true;
}

static const char *why_not_reaped(const gjc_process *process)
{
    return process->target.exit_reason ? "is still held by its tracer" : "still runs";
}

gjc_status gjc_process_wait(gjc_process *process, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(process, error);
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, process->cancel, error));
    const gjc_judgement judgement = gjc_target_wait(&process->target, &deadline);
    const int64_t pid = gjc_process_pid(process);
    if (judgement.verdict == GJC_PROCESS_EXITED && gjc_process_reap(process, &deadline))
        return GJC_OK;
    if (judgement.verdict == GJC_PROCESS_UNCERTAIN)
        return gjc_fail_judged(error, "wait for", pid, judgement);
    if (gjc_cancel_is_triggered(process->cancel))
        return gjc_fail(error, GJC_ERR_CANCELLED, NULL, "the wait for process %" PRId64 " was cancelled",
                        pid);
    return gjc_fail(error, GJC_ERR_TIMEOUT, NULL, "process %" PRId64 " %s after %" PRId64 " ms", pid,
                    why_not_reaped(process), timeout_ms);
}

gjc_status gjc_process_exit_status(gjc_process *process, int32_t *code, int32_t *signal_number,
                                   gjc_error **error)
{
    GJC_REQUIRE(process && code && signal_number, error);
    const int64_t pid = gjc_process_pid(process);
    const gjc_os_result result = reap(process);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot reap process %" PRId64, pid);
    if (process->child == GJC_CHILD_LOST)
        return gjc_fail(error, GJC_ERR_UNCERTAIN, NULL,
                        "process %" PRId64 " has exited, but its status is unknown: other code in this "
                        "process reaped it, or %s",
                        pid, gjc_os_process_terms.auto_reaping);
    if (process->child == GJC_CHILD_UNREAPED)
        return gjc_fail(error, GJC_ERR_STATE, NULL, "process %" PRId64 " %s", pid,
                        is_ours_to_reap(process) ? why_not_reaped(process)
                                                 : "was not spawned by this handle");
    *code = process->ending.code;
    *signal_number = process->ending.signal_number;
    return GJC_OK;
}

gjc_status gjc_process_fd(gjc_process *process, int32_t *fd, gjc_error **error)
{
    GJC_REQUIRE(process && fd, error);
    gjc_target *target = &process->target;
    const int64_t pid = gjc_process_pid(process);
    const gjc_judgement judgement = gjc_target_judge(target);
    if (target->pin >= 0) {
        *fd = (int32_t)target->pin;
        return GJC_OK;
    }
    if (judgement.verdict == GJC_PROCESS_UNCERTAIN)
        return gjc_fail_judged(error, "watch", pid, judgement);
    if (judgement.verdict == GJC_PROCESS_ALIVE)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, NULL,
                        "cannot watch process %" PRId64 " by descriptor: the system gave no %s", pid,
                        gjc_os_process_terms.pin);
    if (process->exit_event < 0) {
        const gjc_os_handle event = gjc_os_event_new();
        if (event < 0)
            return gjc_fail_os(error, event, NULL, "cannot watch process %" PRId64, pid);
        gjc_os_event_set(event);
        process->exit_event = event;
    }
    *fd = (int32_t)process->exit_event;
    return GJC_OK;
}

void gjc_process_free(gjc_process *process)
{
    if (!process)
        return;
    (void)reap(process);
    gjc_target_unpin(&process->target);
    gjc_os_close(process->exit_event);
    gjc_cancel_free(process->cancel);
    gjc_os_free(process);
}
