/* gjc fills a pending directory and renames it to the lock's name. It removes a lock by renaming it to
 * ".removing" first, and renames a wrong one back. So nobody holds the lock while ".removing" exists.
 *
 * A directory is cleared by unlinking `info` through its handle and then removing its name. That cannot harm
 * a successor at the same name, since a successor is never empty.
 */
#include "sessions/index_lock.h"

#include "base/json_reader.h"
#include "base/ownership.h"
#include "base/path.h"
#include "base/text.h"
#include "file/lookup.h"
#include "file/place.h"
#include "os/holders.h"
#include "os/mount.h"
#include "os/system.h"
#include "sessions/holder.h"

#include <inttypes.h>
#include <stdio.h>

#define INFO "info"
#define PENDING GJC_INDEX_LOCK ".pending."
#define REMOVING GJC_INDEX_LOCK ".removing"
#define REMOVER REMOVING ".owner" /* gjc's record of who is removing which directory */

#define FIRST_PAUSE_NS GJC_MILLISECOND
#define LONGEST_PAUSE_NS (32 * GJC_MILLISECOND)
#define RENAME_ATTEMPTS 100

static gjc_os_handle open_entry(const gjc_index_lock *lock, const char *name, gjc_os_stat *status)
{
    return gjc_file_open_current(lock->directory, name, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW,
                                 GJC_FILE_NO_SYMLINKS, status);
}

static bool clear_entry(const gjc_index_lock *lock, gjc_os_handle fd, const char *name)
{
    if (fd >= 0)
        (void)gjc_os_unlink(fd, INFO);
    return gjc_os_remove_directory(lock->directory, name) == 0;
}

static gjc_os_result move_entry(const gjc_index_lock *lock, const char *from, const char *to)
{
    return gjc_file_rename_new(lock->directory, from, lock->directory, to);
}

static bool is_gone(const gjc_holder_context *context, const json_t *record)
{
    return gjc_holder_judge(context, record).verdict == GJC_PROCESS_EXITED;
}

/* gjc empties `info` early in a removal, and then only its record beside the directory names anyone. */
static bool is_remover_gone(const gjc_index_lock *lock, const gjc_holder_context *context,
                            const gjc_os_stat *status)
{
    GJC_AUTO_JSON record = gjc_holder_read(lock->directory, REMOVER);
    uint64_t inode;
    return gjc_json_as_uint64(json_object_get(record, "rootIno"), &inode) && inode == status->inode &&
           is_gone(context, json_object_get(record, "owner"));
}

/* Finishes a removal that a dead process began. Tells whether it did. */
static bool finish_removal(const gjc_index_lock *lock, const gjc_holder_context *context)
{
    gjc_os_stat status;
    GJC_AUTO_FD const gjc_os_handle fd = open_entry(lock, REMOVING, &status);
    if (fd < 0)
        return false;
    GJC_AUTO_JSON info = gjc_holder_read(fd, INFO);
    const bool is_abandoned = is_gone(context, info) || is_remover_gone(lock, context, &status);
    return clear_entry(lock, is_abandoned ? fd : -1, REMOVING);
}

/* Those who take the name meanwhile see ".removing", and give it up again. */
static void put_back(const gjc_index_lock *lock)
{
    for (int i = 0; i < RENAME_ATTEMPTS; i++) {
        const gjc_os_result result = move_entry(lock, REMOVING, GJC_INDEX_LOCK);
        if (result == 0 || gjc_os_is(result, GJC_OS_ABSENT))
            return;
        (void)gjc_os_poll(NULL, 0, 10 * GJC_MILLISECOND);
    }
}

/* Removes the lock if its holder is proven gone. Tells whether it did. */
static bool evict(const gjc_index_lock *lock, const gjc_holder_context *context)
{
    gjc_os_stat status;
    GJC_AUTO_FD const gjc_os_handle fd = open_entry(lock, GJC_INDEX_LOCK, &status);
    GJC_AUTO_JSON info = fd < 0 ? NULL : gjc_holder_read(fd, INFO);
    if (fd < 0 || !is_gone(context, info))
        return false;
    /* The guard keeps out other evictors of this library. gjc's take none, hence the check after the move. */
    if (gjc_os_is(gjc_os_guard_file(fd), GJC_OS_WOULD_WAIT))
        return false;
    const bool is_moved = gjc_file_is_at(lock->directory, GJC_INDEX_LOCK, &status) &&
                          move_entry(lock, GJC_INDEX_LOCK, REMOVING) == 0;
    gjc_os_unguard_file(fd);
    if (is_moved && !gjc_file_is_at(lock->directory, REMOVING, &status)) {
        put_back(lock);
        return false;
    }
    return is_moved && clear_entry(lock, fd, REMOVING);
}

/* Removes the pending directories of dead processes. One without a record has only the pid in its name. */
static void sweep_pending(const gjc_index_lock *lock, const gjc_holder_context *context)
{
    GJC_AUTO_NAMES names = {0};
    (void)gjc_file_list(lock->directory, PENDING, SIZE_MAX, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.entries[i].name;
        const char *digits = name + strlen(PENDING);
        uint64_t pid;
        if (!gjc_text_to_uint64(digits, strcspn(digits, "."), &pid) || pid > INT32_MAX)
            continue;
        GJC_AUTO_FD const gjc_os_handle fd = open_entry(lock, name, &(gjc_os_stat){0});
        GJC_AUTO_JSON info = fd < 0 ? NULL : gjc_holder_read(fd, INFO);
        if (info ? is_gone(context, info)
                 : gjc_holder_judge_pid(context->origin, (int64_t)pid, NULL).verdict == GJC_PROCESS_EXITED)
            clear_entry(lock, fd, name);
    }
}

/* The record is synced, since gjc never recovers a lock that a power cut left without one. */
static gjc_status make_pending(gjc_index_lock *lock, const gjc_holder_context *context, gjc_error **error)
{
    char token[GJC_UUID_SIZE];
    GJC_AUTO_JSON_WRITER info = {0};
    GJC_TRY(gjc_holder_write(context, token, &info, error));
    snprintf(lock->pending_name, sizeof lock->pending_name, PENDING "%" PRId32 ".%s", lock->pid, token);
    gjc_os_result result = gjc_ownership_make_directory(lock->directory, lock->pending_name, 0700);
    if (result == 0)
        result = lock->own = open_entry(lock, lock->pending_name, &lock->own_status);
    GJC_AUTO_FD const gjc_os_handle fd =
        result < 0 ? result : gjc_ownership_create_file(lock->own, INFO, 0600);
    result = fd < 0 ? fd : gjc_os_write_at(fd, info.text.data, info.text.length, 0);
    if (result == 0)
        result = gjc_os_sync(fd);
    if (result == 0)
        result = gjc_os_sync_directory(lock->own);
    return result < 0
               ? gjc_fail_os(error, result, lock->path, "cannot lock the session index in %s", lock->path)
               : GJC_OK;
}

/* Gives 1 if the name exists, 0 if not, or a failure. */
static gjc_os_result has_entry(const gjc_index_lock *lock, const char *name, gjc_os_stat *status)
{
    const gjc_os_result result = gjc_file_stat_current(lock->directory, name, GJC_FILE_NO_SYMLINKS, status);
    return gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result < 0 ? result : 1;
}

/* Gives 1 if the name leads to our directory, 0 if not, or a failure. */
static gjc_os_result is_ours(const gjc_index_lock *lock, const char *name)
{
    gjc_os_stat status;
    const gjc_os_result result = has_entry(lock, name, &status);
    return result <= 0 ? result : gjc_os_same_file(&status, &lock->own_status);
}

/* Moves our directory back to its pending name. An evictor may have it at ".removing" by mistake. */
static gjc_os_result withdraw(gjc_index_lock *lock)
{
    static const char *const names[] = {GJC_INDEX_LOCK, REMOVING, GJC_INDEX_LOCK};
    gjc_os_result failure = 0;
    for (size_t i = 0; i < GJC_COUNT(names) && lock->is_held; i++) {
        gjc_os_result result = is_ours(lock, names[i]);
        if (result > 0 && (result = move_entry(lock, names[i], lock->pending_name)) == 0)
            lock->is_held = false;
        if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
            failure = result;
    }
    lock->is_held = lock->is_held && failure < 0;
    return lock->is_held ? failure : 0;
}

/* Sets `is_held` if it got the lock. Gives 0 or a failure. */
static gjc_os_result attempt(gjc_index_lock *lock)
{
    gjc_os_stat status;
    gjc_os_result result = has_entry(lock, REMOVING, &status);
    if (result != 0)
        return result < 0 ? result : 0;
    result = move_entry(lock, lock->pending_name, GJC_INDEX_LOCK);
    /* NFS repeats a request whose answer was lost, and the repeat fails. */
    if (result < 0 && is_ours(lock, GJC_INDEX_LOCK) <= 0)
        return gjc_os_is(result, GJC_OS_EXISTS) || gjc_os_is(result, GJC_OS_NOT_EMPTY) ? 0 : result;
    lock->is_held = true;
    result = has_entry(lock, REMOVING, &status);
    return result > 0 ? withdraw(lock) : result;
}

static gjc_status fail_waiting(const gjc_index_lock *lock, const gjc_holder_context *context,
                               gjc_status status, gjc_error **error)
{
    const char *name = has_entry(lock, REMOVING, &(gjc_os_stat){0}) > 0 ? REMOVING : GJC_INDEX_LOCK;
    GJC_AUTO_FREE char *path = gjc_path_join(lock->path, name);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_FD const gjc_os_handle fd = open_entry(lock, name, &(gjc_os_stat){0});
    GJC_AUTO_JSON info = fd < 0 ? NULL : gjc_holder_read(fd, INFO);
    const char *verb = status == GJC_ERR_TIMEOUT ? "timed out" : "cancelled";
    int64_t pid = 0;
    gjc_json_as_integer(json_object_get(info, "pid"), &pid);
    if (gjc_holder_judge(context, info).verdict == GJC_PROCESS_ALIVE)
        return gjc_fail(error, status, path, "%s while waiting for %s, which process %" PRId64 " holds", verb,
                        path, pid);
    return gjc_fail(
        error, status, path,
        "%s while waiting for %s, whose holder is not proven gone; if no Gajae Code with this index runs "
        "anywhere, remove that directory",
        verb, path);
}

static gjc_status open_directory(gjc_index_lock *lock, const char *agent_directory, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(agent_directory, GJC_INDEX_DIRECTORY);
    if (!path)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_path_make_directories(path, 0700, false, error));
    const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_TO_CHANGE, 0);
    if (fd < 0)
        return gjc_file_fail_os(error, fd, path, "cannot open %s", path);
    *lock = (gjc_index_lock){
        .is_open = true, .pid = gjc_os_pid(), .path = GJC_TAKE(path), .directory = fd, .own = -1};
    return GJC_OK;
}

gjc_status gjc_index_lock_acquire(gjc_index_lock *lock, const char *agent_directory, bool sees_all,
                                  const gjc_deadline *deadline, gjc_error **error)
{
    gjc_os_result result = gjc_index_lock_release(lock);
    if (result < 0)
        return gjc_fail_os(error, result, lock->path, "cannot release the lock in %s", lock->path);
    GJC_TRY(open_directory(lock, agent_directory, error));
    gjc_holder_context context = {.origin = sees_all ? GJC_PID_FROM_VISIBLE_PROCESS
                                            : gjc_os_is_local(lock->directory) == 1
                                                ? GJC_PID_FROM_THIS_MACHINE
                                                : GJC_PID_FROM_ANY_MACHINE};
    GJC_TRY(gjc_holder_find_host(agent_directory, &context, error));
    sweep_pending(lock, &context);
    GJC_TRY(make_pending(lock, &context, error));
    for (int64_t pause_ns = FIRST_PAUSE_NS; (result = attempt(lock)) == 0 && !lock->is_held;) {
        if (finish_removal(lock, &context) || evict(lock, &context))
            continue;
        const gjc_status waited = gjc_deadline_check(deadline);
        if (waited != GJC_OK)
            return fail_waiting(lock, &context, waited, error);
        if ((result = gjc_deadline_wait(deadline, NULL, 0, pause_ns)) < 0)
            break;
        pause_ns = pause_ns < LONGEST_PAUSE_NS ? 2 * pause_ns : pause_ns;
    }
    return result < 0 ? gjc_file_fail_os(error, result, lock->path, "cannot lock the session index in %s",
                                         lock->path)
                      : GJC_OK;
}

gjc_status gjc_index_lock_verify(const gjc_index_lock *lock, gjc_error **error)
{
    const gjc_os_result result = is_ours(lock, GJC_INDEX_LOCK);
    if (result < 0)
        return gjc_fail_os(error, result, lock->path, "cannot check the lock in %s", lock->path);
    return result > 0 ? GJC_OK
                      : gjc_fail(error, GJC_ERR_LOCK_LOST, lock->path,
                                 "another process took the session index's lock in %s", lock->path);
}

static void forget(gjc_index_lock *lock)
{
    if (lock->is_open) {
        gjc_os_close(lock->own);
        gjc_os_close(lock->directory);
        gjc_os_free(lock->path);
    }
    *lock = (gjc_index_lock){0};
}

gjc_os_result gjc_index_lock_release(gjc_index_lock *lock)
{
    if (lock->is_open && lock->pid == gjc_os_pid() && *lock->pending_name) {
        gjc_os_result result = withdraw(lock);
        if (result < 0 && (result = withdraw(lock)) < 0)
            return result;
        clear_entry(lock, lock->own, lock->pending_name);
    }
    forget(lock);
    return 0;
}

void gjc_index_lock_clear(gjc_index_lock *lock)
{
    (void)gjc_index_lock_release(lock);
    forget(lock);
}
