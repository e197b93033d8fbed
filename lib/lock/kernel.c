#include "lock/kernel.h"

#include "base/error.h"
#include "base/text.h"

#include <inttypes.h>

static gjc_status fail_on(const char *path, gjc_os_result outcome, gjc_error **error)
{
    if (outcome == GJC_KERNEL_UNSUPPORTED)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, path,
                        "cannot take the lock %s in kernel mode, because kernel locks on this mount are not "
                        "known to reach everyone; use a lock file, which is the default",
                        path);
    if (outcome == GJC_KERNEL_NOT_A_FILE)
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, path,
                        "cannot lock %s: it is neither a regular file nor a directory", path);
    return gjc_fail_os(error, outcome, path, "cannot lock %s", path);
}

/* Gives 0 once the name is taken, by our file or by another. */
static gjc_os_result make_file(gjc_own_file *own, const gjc_lock_place *place)
{
    if (!place->is_local)
        return GJC_KERNEL_UNSUPPORTED;
    gjc_lock_record_format("", 0, own->record);
    const gjc_os_result result = gjc_own_publish(own, place);
    gjc_own_discard(own, place);
    return gjc_os_is(result, GJC_OS_EXISTS) || gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result;
}

static gjc_os_result open_or_make(gjc_kernel_file *file, gjc_own_file *own, gjc_lock_place *place)
{
    gjc_os_result result = gjc_kernel_file_open(file, place->path);
    if (result != GJC_KERNEL_MISSING || (result = gjc_lock_place_classify(place)) < 0 ||
        (result = make_file(own, place)) != 0)
        return result;
    result = gjc_kernel_file_open(file, place->path);
    return result == GJC_KERNEL_MISSING ? GJC_KERNEL_REPLACED : result;
}

static gjc_os_result name_slot(gjc_kernel_lock *kernel, const gjc_lock_place *place, uint32_t number)
{
    gjc_kernel_file_close(&kernel->slot);
    gjc_os_free(kernel->slot_path);
    const int prefix = (int)(place->spare_name - place->spare_path) + (int)GJC_LOCK_PREFIX_LENGTH;
    kernel->slot_path = gjc_text_format("%.*sslot-%" PRIu32, prefix, place->spare_path, number);
    return kernel->slot_path ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

static bool tells_of_death(const gjc_lock_snapshot *snapshot)
{
    return snapshot->is_record && gjc_lock_record_is_taken(snapshot->content);
}

/* Locks the first slot whose holder died, so that the death is told at once. Slots are made in order, so the
 * search ends at one that is missing. */
static gjc_os_result lock_stale_slot(gjc_kernel_lock *kernel, const gjc_lock_place *place,
                                     gjc_lock_snapshot *found)
{
    for (uint32_t number = 0; number < kernel->slots; number++) {
        gjc_os_result result = name_slot(kernel, place, number);
        if (result < 0 ||
            (result = gjc_kernel_file_open(&kernel->slot, kernel->slot_path)) != GJC_KERNEL_DONE)
            return result < 0 ? result : GJC_KERNEL_BUSY;
        if ((result = gjc_kernel_file_read(&kernel->slot, kernel->slot_path, found)) < 0)
            return result;
        if (result == GJC_KERNEL_DONE && tells_of_death(found) &&
            (result = gjc_kernel_file_lock(&kernel->slot, kernel->slot_path, GJC_OS_EXCLUSIVE, found)) <= 0)
            return result;
    }
    return GJC_KERNEL_BUSY;
}

/* Without `own`, a slot that has no file yet gives GJC_KERNEL_MISSING. */
static gjc_os_result lock_any_slot(gjc_kernel_lock *kernel, gjc_own_file *own, const gjc_lock_place *place,
                                   gjc_lock_snapshot *found)
{
    gjc_os_result result = GJC_KERNEL_BUSY;
    for (uint32_t number = 0; number < kernel->slots && result == GJC_KERNEL_BUSY; number++) {
        if ((result = name_slot(kernel, place, number)) < 0)
            return result;
        gjc_lock_place slot_place = *place;
        slot_place.path = kernel->slot_path;
        slot_place.name = kernel->slot_path + (place->spare_name - place->spare_path);
        result = own ? open_or_make(&kernel->slot, own, &slot_place)
                     : gjc_kernel_file_open(&kernel->slot, slot_place.path);
        if (result == GJC_KERNEL_DONE)
            result = gjc_kernel_file_lock(&kernel->slot, slot_place.path, GJC_OS_EXCLUSIVE, found);
    }
    return result;
}

static bool is_other_kind(const gjc_lock_snapshot *found)
{
    return !found->is_record &&
           (found->token.pid != 0 || (found->is_blank && gjc_os_has_holder_mark(&found->status)));
}

/* A lock file is waited for as usual. Once it is gone or stale, a file with a record takes its place. */
static gjc_status look_at_lock_file(gjc_lock_look *look, gjc_own_file *own, gjc_lock_place *place,
                                    bool may_take, gjc_error **error)
{
    const gjc_os_result result = gjc_lock_place_classify(place);
    if (result < 0)
        return fail_on(place->path, result, error);
    gjc_lock_record_format("", 0, own->record);
    look->seems_vacant = false;
    const gjc_status status = gjc_lock_look_once(look, own, place, may_take, error);
    gjc_own_discard(own, place);
    gjc_lock_info_free(GJC_TAKE(look->recovered));
    if (look->outcome == GJC_LOOK_ACQUIRED || look->view.snapshot.is_record)
        look->outcome = GJC_LOOK_CHANGED;
    gjc_lock_view_close(&look->view);
    return status;
}

/* A reader is told of a death but leaves the record, so each holder is told until a writer has released. */
static gjc_os_result note_death(gjc_lock_look *look, const gjc_lock_place *place, gjc_lock_snapshot *found)
{
    if (look->recovered || !tells_of_death(found))
        return 0;
    found->reason = GJC_REASON_KERNEL_LOCK_FREE;
    look->recovered = gjc_lock_info_new(place->path, found);
    return look->recovered ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

static gjc_os_result take_slot(gjc_lock_look *look, gjc_kernel_lock *kernel, gjc_own_file *own,
                               const gjc_lock_place *place)
{
    gjc_lock_snapshot found;
    gjc_os_result result = lock_stale_slot(kernel, place, &found);
    if (result == GJC_KERNEL_BUSY)
        result = lock_any_slot(kernel, own, place, &found);
    if (result == GJC_KERNEL_BUSY) {
        look->view.snapshot.reason = GJC_REASON_SLOTS_TAKEN;
        look->view.snapshot.token = found.token;
    }
    if (result != GJC_KERNEL_DONE || (result = note_death(look, place, &found)) < 0)
        return result;
    return gjc_kernel_file_sign(&kernel->slot, &found);
}

/* With the lock's file locked, and read under that lock. */
static gjc_os_result finish_taking(gjc_lock_look *look, gjc_kernel_lock *kernel, gjc_own_file *own,
                                   const gjc_lock_place *place)
{
    gjc_lock_snapshot *found = &look->view.snapshot;
    const gjc_os_result result = note_death(look, place, found);
    if (result < 0 || kernel->kind == GJC_KIND_READER)
        return result;
    return kernel->kind == GJC_KIND_SLOT ? take_slot(look, kernel, own, place)
                                         : gjc_kernel_file_sign(&kernel->main, found);
}

static enum gjc_os_file_lock lock_for(const gjc_kernel_lock *kernel)
{
    return gjc_kernel_admits_several(kernel) ? GJC_OS_SHARED : GJC_OS_EXCLUSIVE;
}

gjc_status gjc_kernel_look_once(gjc_lock_look *look, gjc_kernel_lock *kernel, gjc_own_file *own,
                                gjc_lock_place *place, bool may_take, gjc_error **error)
{
    gjc_lock_snapshot *found = &look->view.snapshot;

    gjc_os_result result = open_or_make(&kernel->main, own, place);
    /* The slots' files are named after the path, so a symlink would have a second set of them. */
    if (result == GJC_KERNEL_DONE && kernel->kind == GJC_KIND_SLOT && kernel->main.is_behind_symlink)
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, place->path,
                        "cannot take a slot of %s: it is a symlink; give the path that it leads to",
                        place->path);
    /* Out of turn, only a lock that nobody holds is available. A writer ahead may be waiting for readers. */
    if (result == GJC_KERNEL_DONE)
        result = gjc_kernel_file_lock(&kernel->main, place->path,
                                      may_take ? lock_for(kernel) : GJC_OS_EXCLUSIVE, found);
    if ((result == GJC_KERNEL_DONE || result == GJC_KERNEL_BUSY) && is_other_kind(found) &&
        !kernel->main.is_behind_symlink) {
        gjc_kernel_close(kernel);
        return look_at_lock_file(look, own, place, may_take, error);
    }
    if (result == GJC_KERNEL_DONE && may_take &&
        (result = finish_taking(look, kernel, own, place)) == GJC_KERNEL_DONE) {
        look->outcome = GJC_LOOK_ACQUIRED;
        return GJC_OK;
    }
    gjc_kernel_unlock(kernel);
    gjc_lock_info_free(GJC_TAKE(look->recovered));
    if (result == GJC_KERNEL_REPLACED)
        gjc_kernel_close(kernel);
    else if (result != GJC_KERNEL_DONE && result != GJC_KERNEL_BUSY)
        return fail_on(place->path, result, error);
    if (!may_take && (result == GJC_KERNEL_DONE || !tells_of_death(found)))
        found->reason = GJC_REASON_QUEUED;
    look->outcome = result == GJC_KERNEL_DONE   ? GJC_LOOK_AVAILABLE
                    : result == GJC_KERNEL_BUSY ? GJC_LOOK_BLOCKED
                                                : GJC_LOOK_CHANGED;
    return GJC_OK;
}

bool gjc_kernel_may_be_free(gjc_kernel_lock *kernel, const gjc_lock_place *place)
{
    gjc_lock_snapshot found;
    gjc_os_result result = gjc_kernel_file_open(&kernel->main, place->path);
    if (result == GJC_KERNEL_DONE)
        result = gjc_kernel_file_lock(&kernel->main, place->path, lock_for(kernel), &found);
    if (result == GJC_KERNEL_DONE && kernel->kind == GJC_KIND_SLOT)
        result = lock_any_slot(kernel, NULL, place, &found);
    gjc_kernel_unlock(kernel);
    return result != GJC_KERNEL_BUSY;
}

gjc_os_result gjc_kernel_is_at_path(const gjc_kernel_lock *kernel, const gjc_lock_place *place)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_kernel_file_is_at(&kernel->main, place->path, &status);
    return result == 1 && kernel->kind == GJC_KIND_SLOT
               ? gjc_kernel_file_is_at(&kernel->slot, kernel->slot_path, &status)
               : result;
}

void gjc_kernel_unlock(gjc_kernel_lock *kernel)
{
    gjc_kernel_file_unlock(&kernel->slot);
    gjc_kernel_file_close(&kernel->slot);
    gjc_kernel_file_unlock(&kernel->main);
}

void gjc_kernel_close(gjc_kernel_lock *kernel)
{
    gjc_kernel_file_close(&kernel->slot);
    gjc_kernel_file_close(&kernel->main);
}

void gjc_kernel_leave_share(gjc_kernel_lock *kernel, const gjc_lock_place *place)
{
    gjc_kernel_file *file = gjc_kernel_record_file(kernel);
    const char *path = file == &kernel->slot ? kernel->slot_path : place->path;
    const gjc_kernel_file before = *file;
    gjc_kernel_close(kernel);
    gjc_lock_snapshot found;
    if (before.has_our_record && gjc_kernel_file_open(file, path) == GJC_KERNEL_DONE &&
        gjc_kernel_file_lock(file, path, GJC_OS_EXCLUSIVE, &found) == GJC_KERNEL_DONE) {
        memcpy(file->nonce, before.nonce, sizeof file->nonce);
        file->has_our_record = true;
        (void)gjc_kernel_file_clear(file);
    }
    gjc_kernel_close(kernel);
}
