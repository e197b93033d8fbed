/* Removing a lock at the user's request, without proof that it is stale. */
#include "base/deadline.h"
#include "base/error.h"
#include "base/path.h"
#include "file/place.h"
#include "lock/evict.h"
#include "lock/info.h"
#include "lock/kernel_file.h"
#include "lock/sweep.h"

#define RETRY_NS GJC_MILLISECOND

static gjc_status check_allowed(const gjc_lock_place *place, const gjc_lock_info *info,
                                const gjc_lock_snapshot *now, bool forced, gjc_error **error)
{
    const gjc_lock_snapshot *inspected = &info->snapshot;
    if ((now->reason == GJC_REASON_KERNEL_LOCK_HELD || now->reason == GJC_REASON_FILE_LOCKED) &&
        gjc_os_same_file(&inspected->status, &now->status))
        return gjc_lock_fail_with_verdict(error, GJC_ERR_CONFLICT, "cannot break it", place->path, now);
    /* No name was chosen for data that another program had locked when it was inspected. */
    if (!gjc_lock_same_snapshot(inspected, now) || (!gjc_lock_is_lock_file(now) && !info->aside))
        return gjc_lock_fail_with_verdict(
            error, GJC_ERR_MISMATCH, "not broken, since it changed after it was inspected", place->path, now);
    /* A mark on a file that we cannot open says that there may be a kernel lock, which we cannot test. */
    const bool may_be_locked = now->reason == GJC_REASON_UNREADABLE && gjc_os_has_holder_mark(&now->status);
    if (!forced && (now->reason == GJC_REASON_PID_ALIVE || may_be_locked || now->may_live_unseen))
        return gjc_lock_fail_with_verdict(error, GJC_ERR_CONFLICT, "breaking it needs force (--force)",
                                          place->path, now);
    if (!forced && !gjc_lock_is_lock_file(now))
        return gjc_lock_fail_with_verdict(error, GJC_ERR_REFUSED, "not broken", place->path, now);
    return GJC_OK;
}

/* For where the file cannot be exchanged. The guard still keeps other evictors out. */
static gjc_os_result vacate_directly(const gjc_lock_place *place, const char *aside)
{
    const gjc_os_handle directory = place->directory.fd;
    if (!aside)
        return gjc_lock_place_unlink(place);
    gjc_os_result result = gjc_os_rename(directory, place->name, directory, aside, GJC_OS_NO_REPLACE);
    if (!gjc_own_may_fall_back(result))
        return result;
    if (!gjc_os_is((result = gjc_os_stat_link(directory, aside, &(gjc_os_stat){0})), GJC_OS_ABSENT))
        return result == 0 ? GJC_OS_FAILURE(GJC_OS_EXISTS) : result;
    return gjc_os_rename(directory, place->name, directory, aside, GJC_OS_REPLACE);
}

/* Deletes the file, or with `aside` gives it that name. Gives a gjc_eviction or a failure. */
static gjc_os_result remove_guarded(const gjc_lock_place *place, const gjc_lock_view *old, const char *aside)
{
    gjc_own_file own = {0};
    gjc_os_result outcome = gjc_lock_replace(&own, place, old, aside);
    /* A break must also work on a full disk, and where names cannot be exchanged. */
    if (outcome == GJC_EVICT_NO_EXCHANGE || gjc_os_is(outcome, GJC_OS_NO_SPACE))
        return vacate_directly(place, aside);
    if (outcome != GJC_EVICTED)
        return outcome;
    gjc_lock_sweep_staged(place, &own);
    gjc_lock_sweep_spare(place);
    outcome = gjc_own_unlink(&own, place, place->name);
    gjc_own_discard(&own, place);
    return outcome;
}

static gjc_status fail_to_break(const gjc_lock_place *place, const gjc_lock_info *info, gjc_os_result result,
                                gjc_error **error)
{
    if (!info->aside)
        return gjc_fail_os(error, result, place->path, "cannot break the lock %s", place->path);
    if (gjc_file_is_at(place->directory.fd, gjc_path_name(info->aside), &info->snapshot.status))
        return gjc_fail_os(error, result, place->path,
                           "%s was renamed to %s, but a stale lock is left in its place", place->path,
                           info->aside);
    return gjc_fail_os(error, result, place->path, "cannot rename %s to %s", place->path, info->aside);
}

static gjc_status break_in(gjc_lock_place *place, const gjc_lock_info *info, bool forced,
                           const gjc_deadline *deadline, gjc_error **error)
{
    GJC_TRY(gjc_lock_place_init(place, info->path, error));
    GJC_TRY(gjc_lock_place_open(place, false, error));
    for (;;) {
        GJC_AUTO_VIEW view = {0};
        gjc_os_result outcome = gjc_lock_place_refresh(place, place->directory.fd, place->name);
        if (outcome == 0)
            outcome = gjc_lock_judge(&view, place->directory.fd, place->name);
        if (outcome == 0 && view.snapshot.reason == GJC_REASON_NO_FILE)
            return GJC_OK;
        if (outcome == 0) {
            /* A lock that has come since the inspection may be another breaker's guard, so we wait for it. */
            if (info->snapshot.reason == GJC_REASON_FILE_LOCKED)
                gjc_lock_judge_kernel_mode(&view);
            gjc_kernel_file_judge_special(&view.snapshot, place->path);
            GJC_TRY(check_allowed(place, info, &view.snapshot, forced, error));
            if ((outcome = gjc_lock_guard(place, &view, 0)) == 0)
                outcome = remove_guarded(place, &view, info->aside ? gjc_path_name(info->aside) : NULL);
        }
        if (outcome == GJC_EVICTED) {
            gjc_os_queue_wake(gjc_lock_queue(place), &(gjc_os_ticket){0});
            return GJC_OK;
        }
        if (outcome == GJC_EVICT_CHANGED)
            return gjc_fail(error, GJC_ERR_MISMATCH, place->path,
                            "the lock %s was not broken, since it changed after it was inspected",
                            place->path);
        /* Drop the guard before sleeping, or two breakers block each other. */
        gjc_lock_view_close(&view);
        view.snapshot.reason = GJC_REASON_BEING_REMOVED;
        if (outcome > 0 && gjc_deadline_check(deadline) != GJC_OK)
            return gjc_lock_fail_with_verdict(error, GJC_ERR_TIMEOUT, "timed out", place->path,
                                              &view.snapshot);
        if (outcome < 0 || (outcome = gjc_deadline_wait(deadline, NULL, 0, RETRY_NS)) < 0)
            return fail_to_break(place, info, outcome, error);
    }
}

gjc_status gjc_lock_break(const gjc_lock_info *info, uint32_t flags, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(info, error);
    GJC_REQUIRE_FLAGS(flags, GJC_LOCK_BREAK_FORCE, error);
    GJC_LIMIT_RETRIES(timeout_ms, NULL);
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, NULL, error));
    if (info->snapshot.reason == GJC_REASON_NO_FILE)
        return GJC_OK;
    if (info->pin < 0)
        return gjc_fail(error, GJC_ERR_INVALID, info->path,
                        "only what gjc_lock_inspect() gave can be broken");
    gjc_lock_place place = {0};
    const gjc_status status = break_in(&place, info, flags & GJC_LOCK_BREAK_FORCE, &deadline, error);
    gjc_lock_place_clear(&place);
    return status;
}
