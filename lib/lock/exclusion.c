#include "lock/exclusion.h"

#include "base/error.h"
#include "lock/takeover.h"
#include "os/traits.h"

#define STICKY 01000

static gjc_status conclude(gjc_lock_look *look, enum gjc_lock_look_outcome outcome)
{
    look->outcome = outcome;
    return GJC_OK;
}

gjc_status gjc_lock_fail_with_obstacle(const gjc_lock_look *look, const gjc_lock_place *place,
                                       gjc_error **error)
{
    return gjc_fail_os(error, look->obstacle, place->path, "cannot create the lock %s", place->path);
}

static gjc_status fail_to_evict(const gjc_lock_place *place, gjc_os_result result, gjc_error **error)
{
    gjc_os_stat directory;
    if (gjc_os_is(result, GJC_OS_NOT_PERMITTED) && gjc_os_stat_fd(place->directory.fd, &directory) == 0 &&
        (directory.mode & STICKY))
        return gjc_fail_os(
            error, result, place->path,
            "cannot replace the stale lock %s, because only its owner may remove it from a sticky "
            "directory (users can share a lock there in kernel mode: gjc-lock run --kernel)",
            place->path);
    return gjc_fail_os(error, result, place->path, "cannot replace the stale lock %s", place->path);
}

/* Gives a gjc_eviction or a failure. */
static gjc_os_result displace(gjc_own_file *own, const gjc_lock_place *place, gjc_lock_view *old)
{
    if (old->snapshot.reason == GJC_REASON_NO_KERNEL_LOCKS)
        return gjc_lock_take_back(own, place, old);
    gjc_os_result eviction = gjc_lock_guard(place, old, GJC_GUARD_REQUIRED);
    if (eviction == 0)
        eviction = gjc_lock_replace(own, place, old, NULL);
    /* A token with a mount scope is stale only to those on that mount. */
    const bool may_take_over =
        old->snapshot.token.mount[0] || (!GJC_OS_REPLACES_OPEN_FILES && place->is_local);
    return eviction == GJC_EVICT_NO_EXCHANGE && may_take_over ? gjc_lock_take_over(own, place, old)
                                                              : eviction;
}

static gjc_status evict(gjc_lock_look *look, gjc_own_file *own, const gjc_lock_place *place,
                        gjc_error **error)
{
    gjc_lock_snapshot stale = look->view.snapshot;
    if (gjc_lock_reason_state(stale.reason) != GJC_LOCK_STALE)
        stale.reason = GJC_REASON_PID_GONE;
    /* Allocate first, so that running out of memory cannot hide a recovery from the caller. */
    GJC_AUTO(gjc_lock_info) dead_holder = gjc_lock_info_new(place->path, &stale);
    if (!dead_holder)
        return gjc_fail_memory(error);

    /* The file of a kernel-mode lock passes the death on to whoever locks it first. */
    if (own->is_record) {
        gjc_own_discard(own, place);
        gjc_lock_record_format(stale.token.pid ? stale.content : "?", stale.token.pid ? stale.length : 1,
                               own->record);
    }
    const gjc_os_result eviction = displace(own, place, &look->view);
    if (eviction < 0)
        return fail_to_evict(place, eviction, error);
    if (eviction == GJC_EVICTED) {
        look->recovered = GJC_TAKE(dead_holder);
        return conclude(look, GJC_LOOK_ACQUIRED);
    }
    if (eviction == GJC_EVICT_BUSY)
        look->view.snapshot.reason = GJC_REASON_BEING_REMOVED;
    if (eviction == GJC_EVICT_NO_GUARD)
        look->view.snapshot.reason = GJC_REASON_NO_KERNEL_LOCKS;
    return conclude(look, eviction == GJC_EVICT_CHANGED ? GJC_LOOK_CHANGED : GJC_LOOK_BLOCKED);
}

gjc_status gjc_lock_look_once(gjc_lock_look *look, gjc_own_file *own, const gjc_lock_place *place,
                              bool may_take, gjc_error **error)
{
    /* With a file that is ready, trying the name costs less than judging what has it. */
    if (may_take && (look->seems_vacant || own->state == GJC_OWN_UNNAMED)) {
        const gjc_os_result result = gjc_own_publish(own, place);
        if (result == 0)
            return conclude(look, GJC_LOOK_ACQUIRED);
        look->obstacle = result < 0 && !gjc_os_is(result, GJC_OS_EXISTS) ? result : 0;
        if (result == GJC_OWN_SPARE_LOST || gjc_os_is(result, GJC_OS_ABSENT))
            return conclude(look, GJC_LOOK_CHANGED);
    }

    gjc_os_result judged = gjc_lock_place_refresh(place, place->directory.fd, place->name);
    if (judged == 0)
        judged = gjc_lock_judge(&look->view, place->directory.fd, place->name);
    if (judged < 0)
        return gjc_fail_os(error, judged, place->path, "cannot read the lock %s", place->path);
    const enum gjc_lock_reason reason = look->view.snapshot.reason;
    const int32_t state = gjc_lock_reason_state(reason);
    look->seems_vacant = state == GJC_LOCK_FREE;
    if (look->obstacle && !gjc_os_is(look->obstacle, GJC_OS_ABSENT) && state != GJC_LOCK_HELD)
        return gjc_lock_fail_with_obstacle(look, place, error);

    /* On a remote file system the eviction completes the proof: its exchange shows which file had the name.
     */
    const bool may_evict =
        state == GJC_LOCK_STALE || reason == GJC_REASON_REMOTE_FILE_SYSTEM ||
        (reason == GJC_REASON_NO_KERNEL_LOCKS && gjc_token_was_abandoned_here(&look->view.snapshot.token));
    if (state != GJC_LOCK_FREE && !may_evict)
        return conclude(look, GJC_LOOK_BLOCKED);
    if (!may_take)
        return conclude(look, GJC_LOOK_AVAILABLE);
    return state == GJC_LOCK_FREE ? conclude(look, GJC_LOOK_CHANGED) : evict(look, own, place, error);
}
