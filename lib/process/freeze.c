/* A suspended process cannot fork, so a snapshot taken while all members are suspended shows all their
 * children. We wait for the suspension, because a fork that began before the signal still finishes. */
#include "os/system.h"
#include "process/stop_set.h"

/* A process cannot be suspended while it waits for a frozen vfork() child or a hung mount. After this long it
 * counts as suspended, because it will be suspended before it returns to its program. */
#define BLOCKED_WAIT_NS (250 * GJC_MILLISECOND)

/* Signals a member that is not yet suspended. If we may not signal it, it counts as suspended, so that the
 * caller does not wait for it. */
static enum gjc_os_activity suspend(gjc_member *member)
{
    if (!gjc_member_is_pending(member) || member->kept)
        return GJC_OS_SUSPENDED;
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(member->target.id.pid);
    if (lookup.found == GJC_OS_FOUND_PROCESS && !lookup.has_facts) {
        member->unsearched = lookup.reason;
        return GJC_OS_SUSPENDED;
    }
    enum gjc_os_activity activity = GJC_OS_RUNNING;
    if (lookup.has_facts && lookup.facts.ticks == member->target.id.ticks)
        activity = gjc_os_process_activity(&lookup, member->is_frozen);
    if (activity == GJC_OS_SUSPENDED)
        return GJC_OS_SUSPENDED;
    if (gjc_member_signal(member, gjc_os_signals.suspend)) {
        member->is_frozen = true;
        return activity;
    }
    if (member->problem && !member->target.exit_reason)
        member->unsearched = member->problem;
    return GJC_OS_SUSPENDED;
}

static enum gjc_os_activity suspend_from(gjc_stop_set *set, size_t first, const char *reason)
{
    enum gjc_os_activity most = GJC_OS_SUSPENDED;
    for (size_t i = first; i < set->count; i++) {
        const enum gjc_os_activity activity = suspend(&set->members[i]);
        if (reason && activity != GJC_OS_SUSPENDED)
            set->members[i].unsearched = reason;
        most = activity > most ? activity : most;
    }
    return most;
}

static bool must_end(const gjc_stop_set *set, const gjc_deadline *deadline)
{
    return gjc_deadline_check(deadline) != GJC_OK || gjc_os_deferral_has_pending_signal(&set->deferral);
}

static bool await_suspension(gjc_stop_set *set, const gjc_deadline *deadline)
{
    int64_t last_running = gjc_os_monotonic_ns();
    for (int64_t pause = GJC_FIRST_PAUSE_NS;; pause = gjc_next_pause(pause)) {
        const bool is_over = must_end(set, deadline);
        const enum gjc_os_activity activity = suspend_from(set, 0, is_over ? "not_frozen" : NULL);
        const int64_t now = gjc_os_monotonic_ns();
        if (activity == GJC_OS_SUSPENDED ||
            (activity == GJC_OS_BLOCKED && now - last_running > BLOCKED_WAIT_NS))
            return true;
        if (is_over)
            return false;
        if (activity == GJC_OS_RUNNING)
            last_running = now;
        (void)gjc_deadline_wait(deadline, NULL, 0, pause);
    }
}

gjc_status gjc_stop_set_freeze(gjc_stop_set *set, const gjc_deadline *deadline, gjc_error **error)
{
    gjc_os_deferral_begin(&set->deferral);
    /* The first search does not wait, so that it meets descendants before their parents can exit. */
    bool were_suspended = suspend_from(set, 0, NULL) == GJC_OS_SUSPENDED;
    for (bool is_last = false;;) {
        const size_t known = set->count;
        GJC_TRY(gjc_stop_set_search(set, error));
        (void)suspend_from(set, known, is_last ? "not_frozen" : NULL);
        bool has_grown = false;
        for (size_t i = known; i < set->count; i++)
            has_grown = has_grown || !set->members[i].problem;
        if (is_last || (were_suspended && !has_grown))
            return GJC_OK;
        were_suspended = await_suspension(set, deadline);
        is_last = must_end(set, deadline);
    }
}

void gjc_stop_set_resume(gjc_stop_set *set, bool all)
{
    /* Children first. If a parent's exit orphans a process group with a suspended member, the kernel sends
     * a hangup signal to that whole group, strangers included. */
    for (size_t i = set->count; i-- > 0;) {
        gjc_member *member = &set->members[i];
        const char *problem = member->problem;
        if ((all || member->is_frozen) && gjc_member_signal(member, gjc_os_signals.resume))
            member->is_frozen = false;
        if (problem)
            member->problem = problem;
    }
    gjc_os_deferral_end(&set->deferral);
}
