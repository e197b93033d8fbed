#include "lock/evict.h"
#include "os/traits.h"

gjc_os_result gjc_lock_guard(const gjc_lock_place *place, gjc_lock_view *old, unsigned flags)
{
    const gjc_os_removal removal = {.directory = place->directory.fd,
                                    .name = place->name,
                                    .name_hash = place->name_hash,
                                    .file = old->readable ? old->file.fd : -1,
                                    .mode = old->snapshot.status.mode,
                                    .is_held_by_caller = flags & GJC_GUARD_OWN_FILE};
    gjc_os_result result = gjc_os_guard_removal(&removal, &old->guard);
    if (gjc_os_is(result, GJC_OS_WOULD_WAIT))
        return GJC_EVICT_BUSY;
    if (gjc_lock_is_gone(result))
        return GJC_EVICT_CHANGED;
    if (result < 0 && !gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return result;
    if (result < 0 && (flags & GJC_GUARD_REQUIRED))
        return GJC_EVICT_NO_GUARD;

    /* An evictor before us may have finished since our verdict. From here on none can. */
    GJC_AUTO_VIEW named = {0};
    if ((result = gjc_lock_place_refresh(place, place->directory.fd, place->name)) == 0)
        result = gjc_lock_view_open(&named, place->directory.fd, place->name);
    if (result < 0 && !gjc_lock_is_gone(result))
        return result;
    return result == 0 && gjc_lock_same_snapshot(&named.snapshot, &old->snapshot) ? 0 : GJC_EVICT_CHANGED;
}

static gjc_os_result move_to_lock(const gjc_own_file *own, const gjc_lock_place *place,
                                  enum gjc_os_rename how)
{
    return gjc_os_rename(place->directory.fd, own->staged_name, place->directory.fd, place->name, how);
}

/* Undoes an exchange. If that fails, our file stays and goes stale, and the other keeps the staged name. */
static gjc_os_result swap_back(gjc_own_file *own, const gjc_lock_place *place, gjc_os_result outcome)
{
    gjc_os_result result = gjc_own_is_at(own, place, place->directory.fd, place->name);
    if (result != 0)
        result = move_to_lock(own, place, GJC_OS_EXCHANGE);
    else if (gjc_os_is((result = move_to_lock(own, place, GJC_OS_NO_REPLACE)), GJC_OS_EXISTS))
        return outcome;
    if (result == 0)
        own->state = GJC_OWN_STAGED;
    return result < 0 ? result : outcome;
}

/* gjc's evictor swaps an empty file in and then moves whatever has the name away. If we put that file back
 * after the evictor has finished, it would block everyone. If we kept the name, it could remove our lock. */
static bool is_placeholder(const gjc_lock_snapshot *snapshot)
{
    return snapshot->status.type == GJC_OS_TYPE_FILE && snapshot->status.size == 0 &&
           snapshot->status.mode == 0600;
}

/* Only those who ignore the guard can have changed the name: gjc's evictor, or a holder whose lock is being
 * broken. */
static gjc_os_result check_what_came_out(gjc_own_file *own, const gjc_lock_place *place,
                                         const gjc_lock_view *old, bool keeps_old)
{
    GJC_AUTO_VIEW out = {0};
    gjc_os_result result = gjc_lock_view_open(&out, place->directory.fd, own->staged_name);
    if (result < 0)
        return swap_back(own, place, result);
    const bool is_old = gjc_lock_same_snapshot(&out.snapshot, &old->snapshot);
    if (!is_old && !is_placeholder(&out.snapshot))
        return swap_back(own, place, GJC_EVICT_CHANGED);

    if (!is_old || !keeps_old)
        (void)gjc_os_unlink(place->directory.fd, own->staged_name);
    if (is_old)
        return GJC_EVICTED;
    (void)gjc_own_unlink(own, place, place->name);
    return GJC_EVICT_BUSY;
}

static gjc_os_result swap_in(gjc_own_file *own, const gjc_lock_place *place, const gjc_lock_view *old,
                             bool keeps_old)
{
    gjc_os_result result = move_to_lock(own, place, GJC_OS_EXCHANGE);
    const bool exchanged = result == 0;
    if (gjc_own_may_fall_back(result)) {
        /* On a local file system the guard alone proves which file is replaced. gjc ignores the guard, but it
         * cannot evict without an exchange either. */
        if (!place->is_local || keeps_old)
            return GJC_EVICT_NO_EXCHANGE;
        result = move_to_lock(own, place, GJC_OS_REPLACE);
    }
    if (result < 0)
        return result;
    own->state = GJC_OWN_PUBLISHED;
    if (exchanged && (result = check_what_came_out(own, place, old, keeps_old)) != GJC_EVICTED)
        return result;
    /* Evictors share the staged name. If a slow one unlinked ours, we may have moved a third one's file in.
     */
    result = place->is_local ? gjc_own_is_at(own, place, place->directory.fd, place->name) : 1;
    return result == 1 ? GJC_EVICTED : result == 0 ? GJC_EVICT_CHANGED : result;
}

gjc_os_result gjc_lock_replace(gjc_own_file *own, const gjc_lock_place *place, const gjc_lock_view *old,
                               const char *aside)
{
    if (!GJC_OS_REPLACES_OPEN_FILES)
        return GJC_EVICT_NO_EXCHANGE;
    gjc_os_result result = gjc_own_stage(own, place);
    /* The exchange then puts the old at its final name, and never at a private one. */
    if (result == 0 && aside && gjc_own_may_fall_back(result = gjc_own_restage(own, place, aside)))
        result = GJC_EVICT_NO_EXCHANGE;
    if (result == 0)
        result = swap_in(own, place, old, aside != NULL);
    if (result != GJC_EVICTED)
        gjc_own_discard(own, place);
    return gjc_lock_is_gone(result) ? GJC_EVICT_CHANGED : result;
}
