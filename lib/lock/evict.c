#include "lock/evict.h"

#include "os/locking.h"

#define READABLE_BY_ALL 0444U

/* The queue's tickets lie below this. */
#define FIRST_TURN (INT64_C(1) << 62)

/* Not everyone can open this file to guard it, so its removers also take turns on the directory: each holds
 * the name's offset there, and gives way if another does. Unlike flock, that is nothing that a stranger uses.
 */
static gjc_os_result take_turn(const gjc_lock_place *place, gjc_lock_view *victim)
{
    int64_t offset = FIRST_TURN + (int64_t)(place->name_hash >> 3);
    const gjc_os_handle fd =
        gjc_os_private_open(&victim->turn, place->directory.fd, ".", GJC_OS_DIRECTORY, 0);
    gjc_os_result result = fd < 0 ? fd : gjc_os_hold_offset(fd, offset);
    if (result == 0)
        result = gjc_os_find_offset(fd, offset, offset + 1, &offset);
    return result == 1 ? GJC_OS_FAILURE(GJC_OS_WOULD_WAIT)
           : gjc_os_is(result, GJC_OS_DENIED) || gjc_os_is(result, GJC_OS_UNSUPPORTED) ||
                   gjc_os_is(result, GJC_OS_IN_USE)
               ? 0
               : result;
}

gjc_os_result gjc_lock_guard(const gjc_lock_place *place, gjc_lock_view *victim, bool need_guard)
{
    gjc_os_result result = 0;
    if (!victim->readable || (victim->sight.status.mode & READABLE_BY_ALL) != READABLE_BY_ALL)
        result = take_turn(place, victim);
    if (result == 0)
        result = victim->readable ? gjc_os_guard_file(victim->file.fd) : GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    if (gjc_os_is(result, GJC_OS_WOULD_WAIT))
        return GJC_EVICT_BUSY;
    if (result < 0 && (!gjc_os_is(result, GJC_OS_UNSUPPORTED) || need_guard))
        return gjc_os_is(result, GJC_OS_UNSUPPORTED) ? GJC_EVICT_NO_GUARD : result;

    /* An evictor before us may have finished since our verdict. From here on none can. */
    GJC_AUTO_VIEW named = {0};
    result = gjc_lock_view_open(&named, place->directory.fd, place->name);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT) && !gjc_os_is(result, GJC_OS_STALE))
        return result;
    return result == 0 && gjc_lock_same_sight(&named.sight, &victim->sight) ? 0 : GJC_EVICT_CHANGED;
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
        own->stage = GJC_OWN_STAGED;
    return result < 0 ? result : outcome;
}

/* gjc's evictor swaps an empty file in and then moves whatever has the name away. Swapping that file back
 * after it has gone on would wedge both sides, and keeping the name would let it rob us. */
static bool is_placeholder(const gjc_lock_sight *sight)
{
    return sight->status.type == GJC_OS_TYPE_FILE && sight->status.size == 0 && sight->status.mode == 0600;
}

/* Only those who ignore the guard can have changed the name: gjc's evictor, or a holder whose lock is being
 * broken. */
static gjc_os_result check_what_came_out(gjc_own_file *own, const gjc_lock_place *place,
                                         const gjc_lock_view *victim, bool keeps_victim)
{
    GJC_AUTO_VIEW out = {0};
    gjc_os_result result = gjc_lock_view_open(&out, place->directory.fd, own->staged_name);
    if (result < 0)
        return swap_back(own, place, result);
    const bool is_victim = gjc_lock_same_sight(&out.sight, &victim->sight);
    if (!is_victim && !is_placeholder(&out.sight))
        return swap_back(own, place, GJC_EVICT_CHANGED);

    if (!is_victim || !keeps_victim)
        (void)gjc_os_unlink(place->directory.fd, own->staged_name);
    if (is_victim)
        return GJC_EVICTED;
    if (gjc_own_is_at(own, place, place->directory.fd, place->name) == 1)
        (void)gjc_os_unlink(place->directory.fd, place->name);
    return GJC_EVICT_BUSY;
}

static gjc_os_result swap_in(gjc_own_file *own, const gjc_lock_place *place, const gjc_lock_view *victim,
                             bool keeps_victim)
{
    gjc_os_result result = move_to_lock(own, place, GJC_OS_EXCHANGE);
    const bool exchanged = result == 0;
    if (gjc_own_may_fall_back(result)) {
        /* Where this kernel sees every rename, the guard alone proves what is replaced; and gjc cannot evict
         * without an exchange. */
        if (!place->is_local || keeps_victim)
            return gjc_os_is(result, GJC_OS_UNSUPPORTED) || keeps_victim ? GJC_EVICT_NO_EXCHANGE : result;
        result = move_to_lock(own, place, GJC_OS_REPLACE);
    }
    if (result < 0)
        return result;
    own->stage = GJC_OWN_PUBLISHED;
    if (exchanged && (result = check_what_came_out(own, place, victim, keeps_victim)) != GJC_EVICTED)
        return result;
    /* Locally the staged name is used again, so after a late unlink another evictor's file may have gone in.
     */
    result = place->is_local ? gjc_own_is_at(own, place, place->directory.fd, place->name) : 1;
    return result == 1 ? GJC_EVICTED : result == 0 ? GJC_EVICT_CHANGED : result;
}

gjc_os_result gjc_lock_replace(gjc_own_file *own, const gjc_lock_place *place, const gjc_lock_view *victim,
                               const char *aside)
{
    gjc_os_result result = gjc_own_stage(own, place);
    /* The exchange then puts the victim at its final name, and never at a private one. */
    if (result == 0 && aside && gjc_own_may_fall_back(result = gjc_own_restage(own, place, aside)))
        result = GJC_EVICT_NO_EXCHANGE;
    if (result == 0)
        result = swap_in(own, place, victim, aside != NULL);
    if (result != GJC_EVICTED)
        gjc_own_discard(own, place);
    return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_STALE) ? GJC_EVICT_CHANGED : result;
}
