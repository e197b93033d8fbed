/* Several locks taken together. */
#include "lock/attempt.h"

#include "base/error.h"
#include "base/spelling.h"

#include <stdlib.h>

struct member {
    gjc_lock *lock;
    gjc_os_stat directory;
};

static int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* Paths differ between processes, through links and mounts; a name and its directory's inode do not. */
static int compare_members(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    char space[2][GJC_SPELLING_SIZE];
    int order = strcmp(gjc_spelling_fold(a->lock->place.name, a->lock->place.ignored, space[0]),
                       gjc_spelling_fold(b->lock->place.name, b->lock->place.ignored, space[1]));
    if (order == 0)
        order = compare_numbers(a->directory.inode, b->directory.inode);
    return order != 0 ? order : compare_numbers(a->directory.device, b->directory.device);
}

static gjc_status identify(gjc_lock *lock, struct member *member, gjc_error **error)
{
    GJC_REQUIRE(lock, error);
    GJC_TRY(gjc_lock_require_idle(lock, error));
    /* Open the directory in a copy, since a parked file needs the handle's own to stay as it is. */
    gjc_lock_place place = lock->place;
    place.directory = (gjc_os_private_fd){0};
    GJC_TRY(gjc_lock_place_open(&place, true, error));
    const gjc_os_result result = gjc_os_stat_fd(place.directory.fd, &member->directory);
    gjc_os_private_close(&place.directory);
    member->lock = lock;
    return result < 0 ? gjc_fail_os(error, result, place.path, "cannot find the directory of the lock %s",
                                    place.path)
                      : GJC_OK;
}

/* A recovered lock gets its dead holder's token back and is left stale, so that the next holder is told. */
static void undo(gjc_lock *lock)
{
    if (!lock->recovered) {
        (void)gjc_lock_release(lock, NULL);
        return;
    }
    const gjc_lock_snapshot *dead = &lock->recovered->snapshot;
    (void)(gjc_lock_is_kernel(lock)
               ? gjc_kernel_file_rewrite(gjc_kernel_record_file(&lock->kernel), dead->content)
               : gjc_own_rewrite(&lock->own, dead->content, dead->length));
    gjc_lock_info_free(GJC_TAKE(lock->recovered));
    gjc_lock_close_files(lock);
}

static gjc_status take(gjc_lock *lock, int64_t timeout_ms, const gjc_deadline *deadline, gjc_error **error)
{
    GJC_TRY(gjc_lock_begin_wait(lock, timeout_ms, true, error));
    lock->wait.deadline.end_ns = deadline->end_ns;
    return gjc_lock_continue_wait(lock, true, error);
}

gjc_status gjc_lock_acquire_all(gjc_lock *const *locks, size_t count, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE_THAT(locks || count == 0, error, "the list of locks is NULL, but its count is not 0");
    GJC_LIMIT_RETRIES(timeout_ms, NULL);
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, NULL, error));
    if (count == 0)
        return GJC_OK;
    GJC_AUTO_FREE struct member *members = NULL;
    size_t capacity = 0;
    if (!GJC_GROW(members, capacity, count))
        return gjc_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        GJC_TRY(identify(locks[i], &members[i], error));

    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 1; i < count; i++) {
        const char *path = members[i].lock->place.path;
        if (compare_members(&members[i - 1], &members[i]) == 0)
            return gjc_fail(error, GJC_ERR_INVALID, path,
                            "the lock %s is given twice, and would wait for itself", path);
    }
    for (size_t i = 0; i < count; i++) {
        const gjc_status status = take(members[i].lock, timeout_ms, &deadline, error);
        if (status != GJC_OK) {
            while (i-- > 0)
                undo(members[i].lock);
            return status;
        }
    }
    return GJC_OK;
}
