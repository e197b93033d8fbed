#include "process/handle.h"

#include "base/cancel.h"
#include "base/error.h"
#include "os/fork.h"
#include "os/system.h"

#include <inttypes.h>

gjc_process *gjc_process_new(void)
{
    gjc_process *process = gjc_os_alloc(sizeof *process);
    if (process)
        process->target.pin = process->keeper.pin = process->exit_event = -1;
    return process;
}

void gjc_process_set_id(gjc_process *process, const gjc_process_id *id)
{
    process->target.id = *id;
    process->keeper.id = gjc_process_id_keeper(id);
    gjc_process_id_format(id, process->identity);
    gjc_process_id_incarnation(id, process->incarnation);
}

static gjc_os_result copy_target(gjc_target *to, const gjc_target *from)
{
    const bool has_pin = from->pin >= 0;
    const gjc_os_handle pin = has_pin ? gjc_os_duplicate(from->pin) : -1;
    *to = *from;
    to->pin = pin < 0 ? -1 : pin;
    return has_pin ? pin : 0;
}

gjc_status gjc_process_copy(const gjc_process *process, gjc_process **copy, gjc_error **error)
{
    gjc_process *made = gjc_process_new();
    if (!made)
        return gjc_fail_memory(error);
    made->child = GJC_CHILD_LOST;
    made->first_group = process->first_group;
    made->is_group_gone = process->is_group_gone;
    gjc_os_result result = copy_target(&made->target, &process->target);
    if (result >= 0)
        result = copy_target(&made->keeper, &process->keeper);
    if (result < 0) {
        gjc_process_free_without_stop(made);
        return gjc_fail_os(error, result, NULL, "cannot keep hold of process %" PRId64,
                           gjc_process_pid(process));
    }
    *copy = made;
    return GJC_OK;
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
        process ? gjc_process_judge(process)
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
    if (gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, NULL, "this system has no signal %" PRId32,
                        signal_number);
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

static bool is_ours_to_reap(gjc_process *process)
{
    const uint64_t spawner = gjc_process_outermost(process)->spawner;
    return spawner && process->child == GJC_CHILD_UNREAPED && spawner == gjc_os_fork_epoch();
}

/* Reaps the process if it is this handle's child and has exited. Gives 0 or a failure. */
static gjc_os_result reap(gjc_process *process)
{
    gjc_target *target = gjc_process_outermost(process);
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
    if (gjc_process_is_contained(process))
        return "or a descendant of it still runs";
    return process->target.exit_reason ? "is still held by its tracer" : "still runs";
}

gjc_status gjc_process_wait(gjc_process *process, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(process, error);
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, process->cancel, error));
    gjc_judgement judgement = gjc_target_wait(gjc_process_outermost(process), &deadline);
    if (judgement.verdict == GJC_PROCESS_EXITED && gjc_process_is_contained(process)) {
        /* The child may have outlived a keeper that was killed. */
        if (gjc_process_judge(process).verdict == GJC_PROCESS_ALIVE)
            (void)gjc_target_wait(&process->target, &deadline);
        judgement = gjc_process_judge(process);
    }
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

/* The keeper reaps a contained child, and passes its status on. */
static gjc_status get_contained_ending(gjc_process *process, gjc_os_ending *ending, gjc_error **error)
{
    const int64_t pid = gjc_process_pid(process);
    const bool has_exited = gjc_target_judge(&process->target).verdict == GJC_PROCESS_EXITED;
    const gjc_deadline deadline = {.end_ns = has_exited ? gjc_os_monotonic_ns() + GJC_KEEPER_WAIT_NS : 0};
    bool is_keeper_gone;
    gjc_os_result result;
    for (int64_t pause = GJC_FIRST_PAUSE_NS;; pause = gjc_next_pause(pause)) {
        is_keeper_gone = gjc_target_judge(&process->keeper).verdict == GJC_PROCESS_EXITED;
        result = gjc_os_launch_read_exits(&process->launch);
        if (result < 0 || is_keeper_gone || process->launch.has_ending ||
            gjc_deadline_check(&deadline) != GJC_OK)
            break;
        (void)gjc_deadline_wait(&deadline, NULL, 0, pause);
    }
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot get the status of process %" PRId64, pid);
    *ending = process->launch.ending;
    if (process->launch.has_ending)
        return GJC_OK;
    return is_keeper_gone
               ? gjc_fail_uncertain(error, "get the status of", pid, "keeper_killed")
               : gjc_fail(error, GJC_ERR_STATE, NULL, "process %" PRId64 " %s", pid,
                          has_exited ? "has exited, but its keeper has not told how" : "still runs");
}

static gjc_status get_ending(gjc_process *process, gjc_os_ending *ending, gjc_error **error)
{
    const int64_t pid = gjc_process_pid(process);
    const gjc_os_result result = reap(process);
    if (result < 0)
        return gjc_fail_os(error, result, NULL, "cannot reap process %" PRId64, pid);
    if (gjc_process_is_contained(process) && gjc_process_has_launched(process))
        return get_contained_ending(process, ending, error);
    if (process->child == GJC_CHILD_LOST)
        return gjc_fail(error, GJC_ERR_UNCERTAIN, NULL,
                        "process %" PRId64 " has exited, but its status is unknown: other code in this "
                        "process reaped it, or %s",
                        pid, gjc_os_process_terms.auto_reaping);
    if (process->child == GJC_CHILD_UNREAPED)
        return gjc_fail(error, GJC_ERR_STATE, NULL, "process %" PRId64 " %s", pid,
                        is_ours_to_reap(process) ? why_not_reaped(process)
                                                 : "was not spawned by this handle");
    *ending = process->ending;
    return GJC_OK;
}

gjc_status gjc_process_exit_status(gjc_process *process, int32_t *code, int32_t *signal_number,
                                   gjc_error **error)
{
    GJC_REQUIRE(process && code && signal_number, error);
    gjc_os_ending ending = {0};
    GJC_TRY(get_ending(process, &ending, error));
    *code = ending.code;
    *signal_number = ending.signal_number;
    return GJC_OK;
}

gjc_status gjc_process_fd(gjc_process *process, int32_t *fd, gjc_error **error)
{
    GJC_REQUIRE(process && fd, error);
    gjc_target *target = gjc_process_outermost(process);
    const int64_t pid = gjc_process_pid(process);
    gjc_judgement judgement = gjc_target_judge(target);
    /* The exit of a keeper that was killed is not its group's, and the child may still run. */
    if (judgement.verdict == GJC_PROCESS_EXITED && gjc_process_is_contained(process)) {
        judgement = gjc_process_judge(process);
        if (judgement.verdict == GJC_PROCESS_UNCERTAIN)
            return gjc_fail_judged(error, "watch", pid, judgement);
        if (judgement.verdict == GJC_PROCESS_ALIVE) {
            target = &process->target;
            judgement = gjc_target_judge(target);
        }
    }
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

/* Freed handles whose keepers still ran. The caller knows nothing of a keeper, and so cannot reap it. The
 * global lock guards the list. */
static gjc_process *unreaped;

static void free_unless_unreaped(gjc_process *process)
{
    if (!gjc_process_is_contained(process) || !is_ours_to_reap(process)) {
        gjc_os_free(process);
        return;
    }
    gjc_os_global_lock();
    process->next_unreaped = unreaped;
    unreaped = process;
    gjc_os_global_unlock();
}

void gjc_process_reap_keepers(void)
{
    gjc_os_global_lock();
    gjc_process *process = GJC_TAKE(unreaped);
    gjc_os_global_unlock();
    for (gjc_process *next; process; process = next) {
        next = process->next_unreaped;
        if (gjc_os_child_state(process->keeper.id.pid, -1, NULL) != 0)
            (void)reap(process);
        free_unless_unreaped(process);
    }
}

void gjc_process_free_without_stop(gjc_process *process)
{
    if (!process)
        return;
    if (process->launcher && gjc_os_launch_close(&process->launch))
        process->child = GJC_CHILD_REAPED;
    (void)reap(process);
    gjc_target_unpin(&process->target);
    gjc_target_unpin(&process->keeper);
    gjc_os_close(process->exit_event);
    gjc_cancel_free(process->cancel);
    gjc_os_free(process->program);
    free_unless_unreaped(process);
}
