#include "process/stop.h"

#include "base/cancel.h"
#include "base/error.h"
#include "base/report.h"
#include "os/system.h"
#include "process/stop_set.h"

#include <inttypes.h>
#include <stdio.h>

/* During the grace period, searching for new descendants takes at most a fifth of the time. */
#define SHORTEST_PAUSE_NS (20 * GJC_MILLISECOND)
#define PAUSE_PER_SEARCH 4

enum outcome {
    GONE,
    TERMINATED,
    KILLED,
    SPARED,
    SURVIVED,
    UNSEARCHED
};
static const char *const outcomes[] = {"gone",     "terminated", "killed", "spared",
                                       "survived", "unsearched", NULL};

struct stop {
    gjc_stop_set *set;
    bool is_tree;
    bool has_only_groups;
    int64_t grace_ms;
    gjc_deadline deadline; /* for all waiting but the grace period, which moves it */
};

static gjc_deadline sooner(gjc_deadline deadline, int64_t from_now_ns)
{
    const int64_t now = gjc_os_monotonic_ns();
    if (deadline.end_ns - now > from_now_ns)
        deadline.end_ns = now + from_now_ns;
    return deadline;
}

static gjc_deadline half_of(gjc_deadline deadline)
{
    return deadline.end_ns == GJC_FOREVER ? deadline
                                          : sooner(deadline, (deadline.end_ns - gjc_os_monotonic_ns()) / 2);
}

/* Uses at most half of the remaining time, so that the wait after the kill gets some too. */
static gjc_status freeze(struct stop *stop, gjc_error **error)
{
    const gjc_deadline half = half_of(stop->deadline);
    return gjc_stop_set_freeze(stop->set, &half, error);
}

/* Gives the first member, from `next` on, that is still alive when the deadline ends; or the count. */
static size_t await_exits(gjc_stop_set *set, size_t next, const gjc_deadline *deadline)
{
    for (; next < set->count; next++)
        if (gjc_member_is_pending(&set->members[next]) &&
            gjc_member_wait(&set->members[next], deadline).verdict != GJC_PROCESS_EXITED)
            break;
    return next;
}

/* Searches once more after all members have exited. Gives whether it found a process to stop. */
static bool finds_orphans(gjc_stop_set *set)
{
    const size_t known = set->count;
    if (gjc_stop_set_search(set, NULL) != GJC_OK)
        gjc_stop_set_mark_unsearched(set, "query_failed");
    for (size_t i = known; i < set->count; i++)
        if (gjc_member_is_pending(&set->members[i]))
            return true;
    return false;
}

/* Gives whether all have exited. */
static bool spend_grace(struct stop *stop)
{
    const int64_t start = gjc_os_monotonic_ns();
    gjc_deadline grace;
    (void)gjc_deadline_start(&grace, stop->grace_ms, stop->deadline.cancel, NULL);
    gjc_stop_set *set = stop->set;
    size_t next = 0;
    bool is_done = false;
    for (int64_t pause = SHORTEST_PAUSE_NS;;) {
        const gjc_deadline slice = sooner(grace, pause);
        next = await_exits(set, next, &slice);
        const bool are_all_gone = next == set->count;
        is_done = are_all_gone && !(stop->is_tree && finds_orphans(set));
        if (is_done || gjc_deadline_check(&grace) != GJC_OK)
            break;
        if (are_all_gone)
            continue;
        /* An uncertain verdict ends await_exits() early. Sleep for the rest, so that the member still gets
         * its grace period. */
        (void)gjc_deadline_wait(&slice, NULL, 0, GJC_FOREVER);
        const int64_t before = gjc_os_monotonic_ns();
        if (stop->is_tree)
            (void)gjc_stop_set_search(set, NULL);
        pause = SHORTEST_PAUSE_NS + (gjc_os_monotonic_ns() - before) * PAUSE_PER_SEARCH;
    }
    const int64_t spent = gjc_os_monotonic_ns() - start;
    stop->deadline.end_ns =
        stop->deadline.end_ns < GJC_FOREVER - spent ? stop->deadline.end_ns + spent : GJC_FOREVER;
    return is_done;
}

/* Gives false if every running member refuses our signals, since waiting would then be useless. */
static bool terminate_all(gjc_stop_set *set)
{
    bool may_any_exit = false;
    for (size_t i = 0; i < set->count; i++) {
        gjc_member *member = &set->members[i];
        if (member->kept) {
            may_any_exit = may_any_exit || gjc_member_is_pending(member);
            continue;
        }
        member->got_term = gjc_member_signal(member, gjc_os_signals.terminate);
        const bool is_denied = member->problem && strcmp(member->problem, "permission_denied") == 0;
        may_any_exit = may_any_exit || (!is_denied && gjc_member_is_pending(member));
    }
    return may_any_exit;
}

static void kill_member(gjc_member *member, int signal_number)
{
    member->got_kill = gjc_member_signal(member, signal_number) || member->got_kill;
    member->is_frozen = member->is_frozen && !(member->got_kill && signal_number == gjc_os_signals.kill);
}

/* A keeper is told to kill its group, which also reaches those that no search found. It then exits by itself,
 * and only that proves the group empty. */
static void kill_the_rest(struct stop *stop)
{
    gjc_stop_set *set = stop->set;
    for (size_t i = set->count; i-- > 0;) {
        gjc_member *member = &set->members[i];
        const bool is_keeper = member->kept || member->is_inner_keeper;
        kill_member(member, is_keeper ? gjc_os_signals.kill_group : gjc_os_signals.kill);
        if (member->kept)
            (void)gjc_member_signal(member, gjc_os_signals.resume);
    }
    gjc_stop_set_resume(set, false);
    /* Any process can give itself a keeper's name. */
    const gjc_deadline keeper_deadline = sooner(half_of(stop->deadline), GJC_KEEPER_WAIT_NS);
    for (size_t i = set->count; i-- > 0;)
        if (set->members[i].is_inner_keeper && set->members[i].got_kill &&
            gjc_member_wait(&set->members[i], &keeper_deadline).verdict != GJC_PROCESS_EXITED)
            kill_member(&set->members[i], gjc_os_signals.kill);
    for (size_t i = 0; i < set->count; i++)
        if (set->members[i].got_kill)
            (void)gjc_member_wait(&set->members[i], &stop->deadline);
}

static gjc_status run_stop(struct stop *stop, gjc_error **error)
{
    gjc_stop_set *set = stop->set;
    const gjc_cancel *cancel = stop->deadline.cancel;
    /* A failure here ends the stop: once the roots are gone, no second try could find their descendants. */
    if (stop->is_tree && !stop->has_only_groups && !gjc_cancel_is_triggered(cancel))
        GJC_TRY(freeze(stop, error));
    /* A keeper needs no search to end its group. */
    if (stop->has_only_groups && !gjc_cancel_is_triggered(cancel) && freeze(stop, NULL) != GJC_OK)
        gjc_stop_set_mark_unsearched(set, "query_failed");
    if (gjc_cancel_is_triggered(cancel))
        return GJC_OK;
    if (terminate_all(set) && stop->grace_ms != 0) {
        gjc_stop_set_resume(set, true);
        if (spend_grace(stop))
            return GJC_OK;
        if (stop->is_tree && !gjc_cancel_is_triggered(cancel) && freeze(stop, NULL) != GJC_OK)
            gjc_stop_set_mark_unsearched(set, "query_failed");
    }
    if (!gjc_cancel_is_triggered(cancel))
        kill_the_rest(stop);
    return GJC_OK;
}

static enum outcome outcome_of(gjc_member *member, const char **reason)
{
    *reason = member->problem;
    if (member->is_caller)
        return SPARED;
    if (member->is_excluded && member->is_root)
        return SURVIVED;
    const gjc_judgement judgement = gjc_member_wait(member, &(gjc_deadline){0});
    if (judgement.verdict != GJC_PROCESS_EXITED) {
        if (!*reason)
            *reason = judgement.verdict == GJC_PROCESS_ALIVE ? "still_running" : judgement.reason;
        return SURVIVED;
    }
    if (member->kept && gjc_process_verdict(member->kept, reason) != GJC_PROCESS_EXITED) {
        *reason = strcmp(*reason, "same_process") == 0 ? "keeper_killed" : *reason;
        return UNSEARCHED;
    }
    *reason = member->unsearched;
    return member->unsearched ? UNSEARCHED : member->got_kill ? KILLED : member->got_term ? TERMINATED : GONE;
}

/* Keepers are named only when they are the problem. With `are_groups_empty`, all are known to be gone, so an
 * incomplete search is not reported. */
static gjc_status fill_report(gjc_stop_set *set, bool are_groups_empty, gjc_report *report, gjc_error **error)
{
    for (size_t i = 0; i < set->count; i++) {
        gjc_member *member = &set->members[i];
        if (are_groups_empty) {
            member->unsearched = NULL;
            if (member->is_root) {
                member->is_excluded = false;
                member->target.exit_reason = "ended";
            }
        }
        const char *reason;
        const enum outcome outcome = outcome_of(member, &reason);
        if ((member->kept && outcome < SURVIVED) || (are_groups_empty && member->is_unproven))
            continue;
        char pid[sizeof "-2147483648"];
        snprintf(pid, sizeof pid, "%" PRId32, member->target.id.pid);
        GJC_TRY(gjc_report_add(report, outcome, pid, reason, error));
    }
    return GJC_OK;
}

static gjc_status judge_report(const gjc_report *report, const gjc_cancel *cancel, gjc_error **error)
{
    const size_t survivors = gjc_report_count_of(report, SURVIVED);
    if (survivors + gjc_report_count_of(report, UNSEARCHED) == 0)
        return GJC_OK;
    size_t first = 0;
    while (strcmp(gjc_report_outcome(report, first), outcomes[survivors ? SURVIVED : UNSEARCHED]) != 0)
        first++;
    const char *pid = gjc_report_path(report, first);
    const char *why = gjc_process_reason_in_words(gjc_report_reason(report, first));

    const gjc_status status = gjc_cancel_is_triggered(cancel) ? GJC_ERR_CANCELLED : GJC_ERR_INCOMPLETE;
    const char *prefix = status == GJC_ERR_CANCELLED ? "the stop was cancelled, and " : "";
    if (survivors > 1)
        gjc_error_make(error, status, 0, NULL, "%s%zu processes were not stopped, such as %s: %s", prefix,
                       survivors, pid, why);
    else if (survivors)
        gjc_error_make(error, status, 0, NULL, "%sprocess %s was not stopped: %s", prefix, pid, why);
    else
        gjc_error_make(error, status, 0, NULL,
                       "%sprocess %s has exited, but descendants of it may survive: %s", prefix, pid, why);
    gjc_error_set_report(error, report);
    return status;
}

static bool have_all_exited(const gjc_stop_request *request)
{
    for (size_t i = 0; i < request->count; i++)
        if (gjc_process_verdict(request->processes[i], NULL) != GJC_PROCESS_EXITED)
            return false;
    return true;
}

size_t gjc_stop_count_groups(const gjc_stop_request *request)
{
    size_t groups = 0;
    for (size_t i = 0; i < request->count; i++)
        groups += gjc_process_is_contained(request->processes[i]);
    return groups;
}

gjc_status gjc_stop_now(const gjc_stop_request *request, gjc_report **report, gjc_error **error)
{
    gjc_process *const *processes = request->processes;
    const size_t count = request->count;
    const bool has_only_groups = count > 0 && gjc_stop_count_groups(request) == count;
    GJC_AUTO_STOP_SET set = GJC_STOP_SET_EMPTY;
    struct stop stop = {.set = &set,
                        .is_tree = request->is_tree || has_only_groups,
                        .has_only_groups = has_only_groups,
                        .grace_ms = request->grace_ms};
    const gjc_cancel *cancel = count ? processes[0]->cancel : NULL;
    GJC_TRY(gjc_deadline_start(&stop.deadline, request->timeout_ms, cancel, error));
    GJC_AUTO(gjc_report) made = NULL;
    GJC_TRY(gjc_report_new(outcomes, &made, error));
    for (size_t i = 0; i < count; i++)
        GJC_TRY(gjc_stop_set_add_root(&set, processes[i], error));

    gjc_status status = has_only_groups && have_all_exited(request) ? GJC_OK : run_stop(&stop, error);
    gjc_stop_set_resume(&set, false);
    if (status == GJC_OK)
        status = fill_report(&set, has_only_groups && have_all_exited(request), made, error);
    for (size_t i = 0; i < count; i++) {
        gjc_target *outermost = gjc_process_outermost(processes[i]);
        if (outermost->spawner && gjc_target_judge(outermost).verdict == GJC_PROCESS_EXITED)
            (void)gjc_process_reap(processes[i], &stop.deadline);
    }
    GJC_TRY(status);
    GJC_TRY(judge_report(made, cancel, error));
    if (report)
        *report = GJC_TAKE(made);
    return GJC_OK;
}
