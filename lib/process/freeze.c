/* A process that is suspended cannot fork, so a snapshot taken while all members are shows all their
 * children. Sending SIGSTOP is not enough: a fork that has begun still finishes. */
#include "os/system.h"
#include "process/crowd.h"

/* The parent of a vfork() that we froze, or one on a hung mount, sleeps where no signal suspends it. After
 * this long it counts as still; it cannot return to its program without being suspended. */
#define BLOCKED_PATIENCE_NS (250 * GJC_MILLISECOND)

enum motion {
    STILL,
    BLOCKED,
    MOVING
};

static enum motion motion_of(char state, bool is_frozen)
{
    /* One that is held by its tracer may be let go, unless our signal is waiting for it. */
    if (state == 'T' || state == 'Z' || state == 'X' || (state == 't' && is_frozen))
        return STILL;
    return state == 'D' ? BLOCKED : MOVING;
}

static enum motion motion_of_threads(int32_t procfs_pid, bool is_frozen)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, procfs_pid, "task");
    GJC_AUTO(gjc_os_listing) threads = NULL;
    gjc_os_result more = gjc_os_listing_open(GJC_OS_CWD, path, 0, &threads);
    enum motion most = STILL;
    gjc_os_entry entry;
    while (more >= 0 && most != MOVING && (more = gjc_os_listing_next(threads, &entry)) > 0) {
        gjc_proc_stat stat;
        const bool is_read = gjc_proc_read_listed(gjc_os_listing_fd(threads), entry.name, &stat) == 0;
        const enum motion motion = is_read ? motion_of(stat.state, is_frozen) : MOVING;
        most = motion > most ? motion : most;
    }
    return more < 0 ? MOVING : most;
}

/* Suspends a member that is not. One that we may not signal is not waited for. */
static enum motion suspend(gjc_member *member)
{
    if (!gjc_member_is_in_play(member))
        return STILL;
    GJC_AUTO_SIGHTING sighting = gjc_sight(member->target.id.pid);
    if (sighting.what == GJC_SIGHTED_PROCESS && !sighting.has_stat) {
        member->unsearched = sighting.reason;
        return STILL;
    }
    enum motion motion = MOVING;
    if (sighting.has_stat && sighting.stat.ticks == member->target.id.ticks)
        motion = sighting.stat.threads == 1 ? motion_of(sighting.stat.state, member->is_frozen)
                                            : motion_of_threads(sighting.procfs_pid, member->is_frozen);
    if (motion == STILL)
        return STILL;
    if (gjc_member_signal(member, SIGSTOP)) {
        member->is_frozen = true;
        return motion;
    }
    if (member->trouble && !member->target.exit_reason)
        member->unsearched = member->trouble;
    return STILL;
}

static enum motion suspend_from(gjc_crowd *crowd, size_t first, const char *mark)
{
    enum motion most = STILL;
    for (size_t i = first; i < crowd->count; i++) {
        const enum motion motion = suspend(&crowd->members[i]);
        if (mark && motion != STILL)
            crowd->members[i].unsearched = mark;
        most = motion > most ? motion : most;
    }
    return most;
}

static bool must_end(const gjc_crowd *crowd, const gjc_deadline *deadline)
{
    return gjc_deadline_check(deadline) != GJC_OK || gjc_os_deferral_is_pressed(&crowd->deferral);
}

static bool await_stillness(gjc_crowd *crowd, const gjc_deadline *deadline)
{
    int64_t last_move = gjc_os_monotonic_ns();
    for (int64_t pause = GJC_FIRST_PAUSE_NS;; pause = gjc_next_pause(pause)) {
        const bool is_over = must_end(crowd, deadline);
        const enum motion motion = suspend_from(crowd, 0, is_over ? "not_frozen" : NULL);
        const int64_t now = gjc_os_monotonic_ns();
        if (motion == STILL || (motion == BLOCKED && now - last_move > BLOCKED_PATIENCE_NS))
            return true;
        if (is_over)
            return false;
        if (motion == MOVING)
            last_move = now;
        (void)gjc_deadline_wait(deadline, NULL, 0, pause);
    }
}

gjc_status gjc_crowd_freeze(gjc_crowd *crowd, const gjc_deadline *deadline, gjc_error **error)
{
    gjc_os_deferral_begin(&crowd->deferral);
    /* The first search does not wait, so that it meets descendants before their parents can exit. */
    bool was_still = suspend_from(crowd, 0, NULL) == STILL;
    for (bool is_last = false;;) {
        const size_t known = crowd->count;
        GJC_TRY(gjc_crowd_search(crowd, error));
        (void)suspend_from(crowd, known, is_last ? "not_frozen" : NULL);
        bool has_grown = false;
        for (size_t i = known; i < crowd->count; i++)
            has_grown = has_grown || !crowd->members[i].trouble;
        if (is_last || (was_still && !has_grown))
            return GJC_OK;
        was_still = await_stillness(crowd, deadline);
        is_last = must_end(crowd, deadline);
    }
}

void gjc_crowd_thaw(gjc_crowd *crowd, bool all)
{
    /* Children first. If a parent's exit orphans a process group with a suspended member, the kernel sends
     * SIGHUP to that whole group, strangers included. */
    for (size_t i = crowd->count; i-- > 0;) {
        gjc_member *member = &crowd->members[i];
        const char *trouble = member->trouble;
        if ((all || member->is_frozen) && gjc_member_signal(member, SIGCONT))
            member->is_frozen = false;
        if (trouble)
            member->trouble = trouble;
    }
    gjc_os_deferral_end(&crowd->deferral);
}
