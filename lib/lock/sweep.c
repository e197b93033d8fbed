#include "lock/sweep.h"

#include "lock/verdict.h"

/* The directory's own size in bytes: some hundreds of names. */
#define SMALL_DIRECTORY 16384

/* A file whose maker died before writing it cannot be judged. Removing a live maker's does no harm: such a
 * file's name is used once, so the maker finds it gone and stages another. */
static bool sweep_name(const gjc_lock_place *place, const char *name, bool even_unknown)
{
    GJC_AUTO_VIEW view = {0};
    if (gjc_lock_judge(&view, place->directory.fd, name) < 0)
        return false;
    const int32_t state = gjc_lock_reason_state(view.snapshot.reason);
    if (state == GJC_LOCK_STALE ||
        (state == GJC_LOCK_UNKNOWN && even_unknown && gjc_lock_is_lock_file(&view.snapshot)))
        return gjc_os_unlink(place->directory.fd, name) == 0;
    return state == GJC_LOCK_FREE;
}

bool gjc_lock_sweep_spare(const gjc_lock_place *place)
{
    return sweep_name(place, place->spare_name, false);
}

/* Gives 0 once it has seen every name, or a failure. */
static gjc_os_result sweep_random_names(const gjc_lock_place *place)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(place->directory.fd, ".", GJC_OS_READ, &listing);
    for (gjc_os_entry entry; result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;)
        if (strncmp(entry.name, place->spare_name, GJC_LOCK_PREFIX_LENGTH) == 0 &&
            strlen(entry.name) == GJC_LOCK_PREFIX_LENGTH + GJC_TOKEN_NONCE_DIGITS)
            sweep_name(place, entry.name, true);
    return result;
}

static bool is_large(const gjc_lock_place *place)
{
    gjc_os_stat directory;
    return gjc_os_stat_fd(place->directory.fd, &directory) == 0 && directory.size > SMALL_DIRECTORY;
}

void gjc_lock_sweep_staged(const gjc_lock_place *place, const gjc_own_file *own)
{
    char eviction[GJC_LOCK_PRIVATE_NAME_SIZE];
    gjc_lock_private_name(place, GJC_LOCK_EVICTION, eviction);
    if (place->is_local && !own->lacks_unnamed && is_large(place) &&
        gjc_os_is(gjc_os_stat_link(place->directory.fd, eviction, &(gjc_os_stat){0}), GJC_OS_ABSENT))
        return;
    /* Remove the fixed name last: it is the sign that there may be random names to sweep. */
    const gjc_os_result result = sweep_random_names(place);
    if (result == 0 || gjc_os_is(result, GJC_OS_DENIED))
        sweep_name(place, eviction, true);
}
