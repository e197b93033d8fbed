#include "lock/takeover.h"

#include "base/text.h"

/* Locks first and compares afterwards: whoever took the file over before us wrote under that lock. */
static gjc_os_result hold_if_unchanged(gjc_own_file *own, const gjc_lock_place *place,
                                       const gjc_lock_snapshot *old, bool is_our_token)
{
    const gjc_os_handle fd =
        gjc_os_private_open(&own->file, place->directory.fd, place->name, GJC_OS_WRITE | GJC_OS_NOFOLLOW, 0);
    gjc_os_result result = fd < 0 ? fd : gjc_os_stat_fd(fd, &own->identity);
    if (result < 0 || !gjc_os_same_file(&own->identity, &old->status))
        return result < 0 ? result : GJC_EVICT_CHANGED;
    own->is_locked = (result = gjc_os_hold_file(fd)) == 0;
    if (result < 0 && !(is_our_token && gjc_os_is(result, GJC_OS_UNSUPPORTED)))
        return gjc_os_is(result, GJC_OS_WOULD_WAIT) ? GJC_EVICT_BUSY : result;
    char content[GJC_TOKEN_SIZE];
    const ptrdiff_t length = gjc_os_read_at(fd, content, sizeof content, 0);
    if (length < 0)
        return (gjc_os_result)length;
    own->length = (size_t)length;
    own->is_marked = false;
    return own->length == old->length && memcmp(content, old->content, old->length) == 0 ? 0
                                                                                         : GJC_EVICT_CHANGED;
}

/* The mark goes first, so that a record never has it. A death in between leaves a token with a dead pid. */
static gjc_os_result write_record(gjc_own_file *own)
{
    const gjc_os_result result = gjc_os_set_holder_mark(own->file.fd, false);
    return result < 0 ? result : gjc_own_rewrite(own, own->record, sizeof own->record);
}

static gjc_os_result write_our_token(gjc_own_file *own, const gjc_lock_place *place, const gjc_token *dead)
{
    /* A holder that died just after its link left the staged name on this file. */
    gjc_lock_private_name(place, dead->nonce, own->staged_name);
    (void)gjc_os_unlink(place->directory.fd, own->staged_name);

    memcpy(own->mount, dead->mount, sizeof own->mount);
    /* A waiter may have seen the file unheld just before our hold. Its guard then finds other content. */
    if (place->is_local && own->is_locked && !own->is_record && !own->mount[0])
        (void)gjc_os_set_holder_mark(own->file.fd, true);
    gjc_os_result result = own->is_record ? write_record(own) : gjc_own_set_pid(own, gjc_os_pid());
    /* A breaker on another client must read the new token as soon as our guard ends. */
    if (result == 0 && (result = gjc_os_sync(own->file.fd)) == 0)
        result = gjc_own_is_at(own, place, place->directory.fd, place->name);
    if (result < 0)
        gjc_own_disown(own);
    return result == 1 ? GJC_EVICTED : result == 0 ? GJC_EVICT_CHANGED : result;
}

static gjc_os_result take_over(gjc_own_file *own, const gjc_lock_place *place, const gjc_lock_view *old,
                               bool is_our_token)
{
    gjc_own_discard(own, place);
    gjc_os_result result = gjc_hex_random(own->nonce, GJC_TOKEN_NONCE_DIGITS);
    if (result >= 0 && (result = hold_if_unchanged(own, place, &old->snapshot, is_our_token)) == 0)
        result = write_our_token(own, place, &old->snapshot.token);
    if (result == GJC_EVICTED)
        own->state = GJC_OWN_PUBLISHED;
    else
        gjc_own_discard(own, place);
    return gjc_lock_is_gone(result) ? GJC_EVICT_CHANGED : result;
}

gjc_os_result gjc_lock_take_over(gjc_own_file *own, const gjc_lock_place *place, gjc_lock_view *old)
{
    const gjc_os_result result = take_over(own, place, old, false);
    /* An SMB client may use one handle for our file and the guard, and drop both locks when either is closed.
     * The pid in the token keeps the lock held in between. */
    gjc_lock_view_close(old);
    if (result == GJC_EVICTED)
        (void)gjc_os_hold_file(own->file.fd);
    return result;
}

gjc_os_result gjc_lock_take_back(gjc_own_file *own, const gjc_lock_place *place, const gjc_lock_view *old)
{
    if (!gjc_token_reclaim_abandoned(&old->snapshot.token))
        return GJC_EVICT_NO_GUARD;
    const gjc_os_result result = take_over(own, place, old, true);
    if (result != GJC_EVICTED)
        gjc_token_remember_abandoned(old->snapshot.token.nonce);
    return result;
}
