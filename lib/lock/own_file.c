#include "lock/own_file.h"

#include "base/ownership.h"
#include "base/text.h"
#include "file/lookup.h"
#include "lock/verdict.h"
#include "os/caches.h"
#include "os/holders.h"

/* Other users' waiters must be able to open the file, to test its kernel lock. */
#define FILE_MODE 0644

bool gjc_own_may_fall_back(gjc_os_result result)
{
    return gjc_os_is(result, GJC_OS_UNSUPPORTED) || gjc_os_is(result, GJC_OS_NOT_PERMITTED) ||
           gjc_os_is(result, GJC_OS_DENIED) || gjc_os_is(result, GJC_OS_NO_SUCH_CALL);
}

/* Gives 1 if the kernel lock of a file is seen under another name, as the mark promises, else 0 or a failure.
 * Some file systems keep locks for each name. Those that can make an unnamed file are spared this test. */
static gjc_os_result lock_is_seen_afresh(const gjc_lock_place *place, const char *name)
{
    const gjc_os_handle directory = place->directory.fd;
    char second_name[GJC_LOCK_PRIVATE_NAME_SIZE];
    gjc_os_result result = gjc_lock_random_name(place, second_name);
    if (result < 0)
        return result;
    const bool is_linked = name != place->name && gjc_os_link(directory, name, directory, second_name) == 0;
    gjc_os_private_fd again = {0};
    const gjc_os_handle fd =
        gjc_os_private_open(&again, directory, is_linked ? second_name : name, GJC_OS_NOFOLLOW, 0);
    result = fd < 0 ? fd : gjc_os_file_is_held(fd);
    gjc_os_private_close(&again);
    if (is_linked)
        (void)gjc_os_unlink(directory, second_name);
    return gjc_own_may_fall_back(result) ? 0 : result;
}

static gjc_os_result write_first_content(gjc_own_file *own)
{
    if (own->is_record)
        return gjc_os_write_at(own->file.fd, own->record, sizeof own->record, 0);
    const gjc_os_result length = gjc_token_format(gjc_os_pid(), own->mount, own->nonce, own->first_content);
    if (length < 0)
        return length;
    own->length = (size_t)length;
    return gjc_os_write_at(own->file.fd, own->first_content, own->length, 0);
}

/* Locks, marks and writes a new file, in that order: a marked file must never be seen before its lock. */
static gjc_os_result fill(gjc_own_file *own, const gjc_lock_place *place, const char *name)
{
    const gjc_os_handle fd = own->file.fd;
    const gjc_os_result locked = gjc_os_hold_file(fd);
    /* If another program locked the file just after its creation, we go on without the mark. */
    if (locked < 0 && !gjc_os_is(locked, GJC_OS_UNSUPPORTED) && !gjc_os_is(locked, GJC_OS_WOULD_WAIT))
        return locked;
    gjc_os_result result = locked == 0 && place->is_local && !own->is_record;
    if (result && own->state != GJC_OWN_UNNAMED && (result = lock_is_seen_afresh(place, name)) < 0)
        return result;
    if ((result = gjc_os_set_holder_mark(fd, result)) < 0 && !gjc_own_may_fall_back(result))
        return result;

    own->mount[0] = '\0';
    if ((!place->is_local && (result = gjc_os_mount_scope(fd, own->mount)) < 0) ||
        (result = write_first_content(own)) < 0 || (result = gjc_os_identify(fd, "", &own->identity)) < 0 ||
        (result = gjc_ownership_adopt(fd, &own->identity, place->directory.fd, ".")) < 0)
        return result;
    own->is_locked = locked == 0;
    own->is_marked = gjc_os_has_holder_mark(&own->identity);
    return 0;
}

/* A file that is made at the lock's name is empty at first, so the kernel mode may take it for its own. Its
 * maker therefore fills it under the file's lock, and gives GJC_OS_EXISTS if it came second. */
static gjc_os_result fill_in_place(gjc_own_file *own, const gjc_lock_place *place)
{
    gjc_os_stat status = {0};
    gjc_os_result result = place->is_local ? gjc_os_lock_file(own->file.fd, GJC_OS_EXCLUSIVE)
                                           : GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    if (gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return fill(own, place, place->name);
    if (result < 0 || (result = gjc_os_stat_fd(own->file.fd, &status)) < 0 || status.size != 0)
        return result < 0 && !gjc_os_is(result, GJC_OS_WOULD_WAIT) ? result : GJC_OS_FAILURE(GJC_OS_EXISTS);
    result = fill(own, place, place->name);
    return result < 0 ? result : gjc_os_lock_file(own->file.fd, GJC_OS_UNLOCKED);
}

/* Makes the file at the name that `state` stands for. */
static gjc_os_result create(gjc_own_file *own, const gjc_lock_place *place, enum gjc_own_state state)
{
    gjc_own_discard(own, place);
    gjc_os_result result = gjc_hex_random(own->nonce, GJC_TOKEN_NONCE_DIGITS);
    if (result < 0)
        return result;
    gjc_lock_private_name(place, own->nonce, own->staged_name);
    const bool unnamed = state == GJC_OWN_UNNAMED;
    const char *name = unnamed ? "." : state == GJC_OWN_STAGED ? own->staged_name : place->name;
    result = gjc_os_private_open(&own->file, place->directory.fd, name,
                                 unnamed ? GJC_OS_UNNAMED | GJC_OS_NO_ACCESS_TIME : GJC_OS_CREATE, FILE_MODE);
    if (result < 0) {
        /* A missing feature gives various errors. Any other cause will be reported for the named file. */
        own->lacks_unnamed = own->lacks_unnamed || unnamed;
        return unnamed ? 0 : result;
    }
    own->state = state;
    if ((result = state == GJC_OWN_PUBLISHED ? fill_in_place(own, place) : fill(own, place, name)) == 0)
        return 0;
    if (state == GJC_OWN_PUBLISHED && !gjc_os_is(result, GJC_OS_EXISTS))
        (void)gjc_os_unlink(place->directory.fd, place->name);
    gjc_own_discard(own, place);
    return result;
}

gjc_os_result gjc_own_prepare(gjc_own_file *own, const gjc_lock_place *place)
{
    if (own->state == GJC_OWN_UNNAMED)
        return 0;
    gjc_own_discard(own, place);
    return own->lacks_unnamed || !place->is_local ? 0 : create(own, place, GJC_OWN_UNNAMED);
}

/* Prefers the fixed name: a file that is left there can be found without listing the directory. */
static gjc_os_result link_to_stage(gjc_own_file *own, const gjc_lock_place *place)
{
    gjc_lock_private_name(place, GJC_LOCK_EVICTION, own->staged_name);
    const gjc_os_result result = gjc_os_link_unnamed(own->file.fd, place->directory.fd, own->staged_name);
    if (!gjc_os_is(result, GJC_OS_EXISTS))
        return result;
    gjc_lock_private_name(place, own->nonce, own->staged_name);
    return gjc_os_link_unnamed(own->file.fd, place->directory.fd, own->staged_name);
}

/* Gives GJC_OS_UNSUPPORTED if the file must be made with a name instead. */
static gjc_os_result name_unnamed(gjc_own_file *own, const gjc_lock_place *place, enum gjc_own_state state)
{
    gjc_os_result result = gjc_own_prepare(own, place);
    if (result < 0 || own->state != GJC_OWN_UNNAMED)
        return result < 0 ? result : GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    result = state == GJC_OWN_STAGED ? link_to_stage(own, place)
                                     : gjc_os_link_unnamed(own->file.fd, place->directory.fd, place->name);
    if (result == 0)
        own->state = state;
    /* Absent: the means to refer to an unnamed file may be missing, as in a chroot. */
    if (!gjc_os_is(result, GJC_OS_ABSENT) && !gjc_own_may_fall_back(result))
        return result;
    own->lacks_unnamed = true;
    return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
}

gjc_os_result gjc_own_stage(gjc_own_file *own, const gjc_lock_place *place)
{
    const gjc_os_result result = name_unnamed(own, place, GJC_OWN_STAGED);
    return gjc_os_is(result, GJC_OS_UNSUPPORTED) ? create(own, place, GJC_OWN_STAGED) : result;
}

gjc_os_result gjc_own_restage(gjc_own_file *own, const gjc_lock_place *place, const char *name)
{
    const gjc_os_handle directory = place->directory.fd;
    const gjc_os_result result =
        gjc_os_rename(directory, own->staged_name, directory, name, GJC_OS_NO_REPLACE);
    if (result == 0)
        memcpy(own->staged_name, name, strlen(name) + 1);
    return result;
}

static gjc_os_result rename_to_lock(gjc_own_file *own, const gjc_lock_place *place, const char *from)
{
    /* The server would replace the lock of another client that won the race. It does refuse a link. */
    if (!place->is_local && gjc_os_checks_renames_on_client(place->directory.fd))
        return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    const gjc_os_result result =
        gjc_os_rename(place->directory.fd, from, place->directory.fd, place->name, GJC_OS_NO_REPLACE);
    if (result == 0)
        own->state = GJC_OWN_PUBLISHED;
    /* gVisor's overlay, which has no unnamed files, refuses this rename to a name that was deleted. */
    if (gjc_os_is(result, GJC_OS_EXISTS) && (own->lacks_unnamed || !place->is_local) &&
        gjc_os_is(gjc_os_stat_link(place->directory.fd, place->name, &(gjc_os_stat){0}), GJC_OS_ABSENT))
        return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
    return result;
}

static gjc_os_result link_to_lock(gjc_own_file *own, const gjc_lock_place *place)
{
    const gjc_os_handle directory = place->directory.fd;
    const gjc_os_result result = gjc_os_link(directory, own->staged_name, directory, place->name);
    /* Over NFS the answer can be lost although the link was made. */
    if (result < 0 && (place->is_local || gjc_own_is_at(own, place, directory, place->name) != 1))
        return result;
    own->state = GJC_OWN_PUBLISHED;
    /* NFS and FUSE keep a hidden link to a name that is open, and gjc evicts only a file with one link. The
     * file is unmarked there, so it is safe to drop its kernel lock for a moment. */
    if (!place->is_local)
        gjc_os_private_close(&own->file);
    (void)gjc_os_unlink(directory, own->staged_name);
    if (!place->is_local)
        own->is_locked =
            gjc_os_private_open(&own->file, directory, place->name, GJC_OS_WRITE | GJC_OS_NOFOLLOW, 0) >= 0 &&
            gjc_os_hold_file(own->file.fd) == 0;
    return 0;
}

gjc_os_result gjc_own_publish(gjc_own_file *own, const gjc_lock_place *place)
{
    gjc_os_result result;
    if (own->state == GJC_OWN_PARKED) {
        /* The spare was checked by its path. Only this rename proves that the directory we have open is still
         * the one on that path, so try no other way before following the path again. */
        if ((result = rename_to_lock(own, place, place->spare_name)) == 0 || gjc_os_is(result, GJC_OS_EXISTS))
            return result;
        gjc_own_discard(own, place);
        return GJC_OWN_SPARE_LOST;
    }
    if (!gjc_os_is((result = name_unnamed(own, place, GJC_OWN_PUBLISHED)), GJC_OS_UNSUPPORTED))
        return result;

    if ((result = create(own, place, GJC_OWN_STAGED)) < 0)
        return result;
    if (gjc_own_may_fall_back(result = rename_to_lock(own, place, own->staged_name)) &&
        gjc_own_may_fall_back(result = link_to_lock(own, place)))
        return create(own, place, GJC_OWN_PUBLISHED);
    if (result < 0)
        gjc_own_discard(own, place);
    return result;
}

static gjc_os_result holds_our_nonce(const gjc_own_file *own, gjc_os_handle directory, const char *name)
{
    GJC_AUTO_VIEW view = {0};
    const gjc_os_result result = gjc_lock_view_open(&view, directory, name);
    return result < 0 ? result : strcmp(view.snapshot.token.nonce, own->nonce) == 0;
}

gjc_os_result gjc_own_is_at(const gjc_own_file *own, const gjc_lock_place *place, gjc_os_handle directory,
                            const char *name)
{
    gjc_os_result result;
    gjc_os_stat named;
    /* On a remote file system an inode number may be made up for each name, and a stat may come from a cache.
     */
    if (!place->is_local) {
        if ((result = gjc_lock_place_refresh(place, directory, name)) == 0)
            result = holds_our_nonce(own, directory, name);
        /* An SMB server rejects the open for a while if this machine has had the previous holder's file open.
         * The lookup waits for that to pass. */
        if (gjc_os_is(result, GJC_OS_INVALID)) {
            GJC_AUTO_FD const gjc_os_handle fd =
                gjc_file_open_current(directory, name, GJC_OS_NOFOLLOW, 0, &named);
            result = fd < 0 ? fd : holds_our_nonce(own, directory, name);
        }
    } else if ((result = gjc_os_identify(directory, name, &named)) == 0) {
        result = gjc_os_same_file(&named, &own->identity);
    }
    return gjc_lock_is_gone(result) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY) ? 0 : result;
}

gjc_os_result gjc_own_is_at_path(const gjc_own_file *own, const gjc_lock_place *place)
{
    return gjc_own_is_at(own, place, GJC_OS_CWD, place->path);
}

gjc_os_result gjc_own_unlink(const gjc_own_file *own, const gjc_lock_place *place, const char *name)
{
    const gjc_os_result is_ours = gjc_own_is_at(own, place, place->directory.fd, name);
    return is_ours == 1 ? gjc_os_unlink(place->directory.fd, name) : is_ours;
}

/* A copy made over the file, as by "cp -a", can leave its size, mode and times as they were. */
static bool has_first_content(const gjc_own_file *own)
{
    char content[GJC_TOKEN_SIZE];
    return gjc_os_read_at(own->file.fd, content, own->length, 0) == (ptrdiff_t)own->length &&
           memcmp(content, own->first_content, own->length) == 0;
}

static bool spare_is_intact(const gjc_own_file *own, const gjc_lock_place *place)
{
    /* With a second link it could be in the directory that we have open and in one that has replaced it. */
    gjc_os_stat spare;
    return gjc_os_identify(GJC_OS_CWD, place->spare_path, &spare) == 0 &&
           gjc_os_same_file(&spare, &own->identity) && spare.links == 1 && gjc_os_has_holder_mark(&spare) &&
           spare.size == own->length && has_first_content(own);
}

bool gjc_own_confirm_place(gjc_own_file *own, const gjc_lock_place *place)
{
    if (own->state == GJC_OWN_PARKED) {
        if (spare_is_intact(own, place))
            return true;
        gjc_own_discard(own, place);
    }
    if (gjc_lock_place_is_current(place))
        return true;
    gjc_own_discard(own, place);
    own->lacks_unnamed = false;
    return false;
}

gjc_os_result gjc_own_park(gjc_own_file *own, const gjc_lock_place *place)
{
    const gjc_os_handle directory = place->directory.fd;
    const gjc_os_result result =
        gjc_os_rename(directory, place->name, directory, place->spare_name, GJC_OS_NO_REPLACE);
    if (result == 0)
        own->state = GJC_OWN_PARKED;
    return result;
}

gjc_os_result gjc_own_rewrite(gjc_own_file *own, const char *content, size_t length)
{
    /* Readers trim spaces, so padding keeps the token valid until the truncation, or where a sandbox forbids
     * that. */
    char padded[GJC_TOKEN_SIZE];
    memset(padded, ' ', sizeof padded);
    memcpy(padded, content, length);
    const size_t written = length > own->length ? length : own->length;
    const gjc_os_result result = gjc_os_write_at(own->file.fd, padded, written, 0);
    if (result == 0)
        own->length = written > length && gjc_os_truncate(own->file.fd, length) < 0 ? written : length;
    return result;
}

gjc_os_result gjc_own_set_pid(gjc_own_file *own, int64_t pid)
{
    char token[GJC_TOKEN_SIZE];
    const gjc_os_result length = gjc_token_format(pid, own->mount, own->nonce, token);
    return length < 0 ? length : gjc_own_rewrite(own, token, (size_t)length);
}

gjc_os_result gjc_own_abandon(gjc_own_file *own)
{
    const gjc_os_result result = own->file.is_open ? gjc_own_set_pid(own, GJC_TOKEN_ABANDONED + gjc_os_pid())
                                                   : GJC_OS_FAILURE(GJC_OS_BAD_HANDLE);
    if (result < 0)
        gjc_token_remember_abandoned(own->nonce);
    return result;
}

void gjc_own_disown(gjc_own_file *own)
{
    if (own->is_locked)
        (void)gjc_own_abandon(own);
    else
        gjc_token_remember_abandoned(own->nonce);
}

void gjc_own_discard(gjc_own_file *own, const gjc_lock_place *place)
{
    const char *name = own->state == GJC_OWN_PARKED   ? place->spare_name
                       : own->state == GJC_OWN_STAGED ? own->staged_name
                                                      : NULL;
    const bool is_used_once = name && gjc_text_ends_with(name, own->nonce);
    /* A name that others use too stays ours only while we have the kernel lock. */
    if (name && !is_used_once)
        (void)gjc_own_unlink(own, place, name);
    gjc_os_private_close(&own->file);
    const gjc_os_result removed = is_used_once ? gjc_os_unlink(place->directory.fd, name) : 0;
    /* Without a mark, a sweep would keep the file for as long as this process lives. */
    if (removed < 0 && !gjc_lock_is_gone(removed))
        gjc_token_remember_abandoned(own->nonce);
    own->state = GJC_OWN_NONE;
}
