#include "file/stage.h"

#include "base/ownership.h"
#include "base/path.h"
#include "base/text.h"
#include "file/follow.h"
#include "file/lookup.h"
#include "file/metadata.h"
#include "os/caches.h"
#include "os/holders.h"
#include "os/inode.h"
#include "os/mount.h"

#define FIRST_STAGED GJC_FILE_STAGED "-0000000000000000"
#define NUMBERED_NAMES 8 /* each costs every writer a lookup */
#define RANDOM_NAMES_TRIED 8

/* Begins the number of a file that is staged through a shared mount. The directory is local to the mount's
 * server, which may not see the writer's kernel lock. */
#define REMOTE_DIGITS "ffff"

static size_t number_offset(const char *staged_name)
{
    return gjc_file_private_prefix(staged_name, GJC_FILE_STAGED) + 1;
}

/* Takes the guard that every writer and remover of a staged name takes. Gives 1 if the name is now ours, or 0
 * if another process has the guard or has already replaced the file. */
static gjc_os_result guard_name(gjc_os_handle directory, const char *name, gjc_os_handle fd,
                                const gjc_os_stat *status)
{
    gjc_os_stat named;
    gjc_os_result result = gjc_os_guard_file(fd);
    if (result == 0)
        result = gjc_os_stat_link(directory, name, &named);
    if (gjc_os_is(result, GJC_OS_WOULD_WAIT) || gjc_os_is(result, GJC_OS_ABSENT))
        return 0;
    return result < 0 ? result : gjc_os_same_file(&named, status);
}

gjc_os_result gjc_file_reclaim_staged(gjc_os_handle directory, const char *staged_name, bool is_dry)
{
    gjc_os_stat status;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(directory, staged_name, GJC_OS_NOFOLLOW, 0);
    gjc_os_result result = fd < 0 ? fd : gjc_os_stat_fd(fd, &status);
    if (result == 0 && status.type == GJC_OS_TYPE_FILE &&
        !gjc_text_starts_with(staged_name + number_offset(staged_name), REMOTE_DIGITS))
        result = gjc_os_locks_reach_everyone(fd);
    if (result <= 0)
        return result < 0 ? result : GJC_FILE_WRITER_UNKNOWN;
    result = guard_name(directory, staged_name, fd, &status);
    if (result == 0)
        return GJC_FILE_WRITER_ALIVE;
    if (result > 0)
        result = is_dry ? 0 : gjc_os_unlink(directory, staged_name);
    return gjc_os_is(result, GJC_OS_UNSUPPORTED) ? GJC_FILE_WRITER_UNKNOWN : result;
}

/* The name may have existed only in the cache of a shared mount. */
static bool is_cleared(gjc_os_handle directory, const char *name)
{
    const gjc_os_result result = gjc_os_unlink(directory, name);
    return result == 0 || gjc_os_is(result, GJC_OS_ABSENT);
}

/* Gives GJC_OS_EXISTS if the name is a live writer's, or `is_shared` with other writers and cannot be
 * guarded. */
static gjc_os_result create(gjc_file_stage *stage, uint32_t mode, bool is_shared)
{
    const gjc_os_handle directory = stage->directory;
    const char *name = stage->staged_name;
    const bool is_locked = stage->flags & GJC_FILE_LOCKED;
    stage->fd = gjc_os_open(directory, name, GJC_OS_CREATE, mode);
    if (gjc_os_is(stage->fd, GJC_OS_EXISTS) &&
        (is_locked ? is_cleared(directory, name)
                   : gjc_file_reclaim_staged(directory, name, false) == GJC_FILE_WRITER_DEAD))
        stage->fd = gjc_os_open(directory, name, GJC_OS_CREATE, mode);
    if (stage->fd < 0)
        return stage->fd;
    stage->is_named = true;
    gjc_os_result result = gjc_os_stat_fd(stage->fd, &stage->status);
    if (result < 0 || is_locked)
        return result;
    result = guard_name(directory, name, stage->fd, &stage->status);
    if (result > 0 || (gjc_os_is(result, GJC_OS_UNSUPPORTED) && !is_shared))
        return 0;
    if (result < 0 && !gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return result;
    /* Another writer may treat our file as abandoned and replace it, so the name is not ours to remove. */
    stage->is_named = false;
    gjc_os_close(gjc_take_fd(&stage->fd));
    return GJC_OS_FAILURE(GJC_OS_EXISTS);
}

/* Takes the first free name of those that count up from the stage's, and clears what dead writers left at the
 * later ones. */
static gjc_os_result create_numbered(gjc_file_stage *stage, uint32_t mode)
{
    const size_t last_digit = strlen(stage->staged_name) - 1;
    int number = 0;
    gjc_os_result result = GJC_OS_FAILURE(GJC_OS_EXISTS);
    while (gjc_os_is(result, GJC_OS_EXISTS) && number < NUMBERED_NAMES) {
        stage->staged_name[last_digit] = (char)('0' + number++);
        result = create(stage, mode, true);
    }
    char later[GJC_FILE_NAME_SIZE];
    memcpy(later, stage->staged_name, sizeof later);
    while (result == 0 && number < NUMBERED_NAMES) {
        later[last_digit] = (char)('0' + number++);
        (void)gjc_file_reclaim_staged(stage->directory, later, false);
    }
    return result;
}

static gjc_status create_staged_file(gjc_file_stage *stage, uint32_t mode, gjc_error **error)
{
    const bool is_locked = stage->flags & GJC_FILE_LOCKED;
    gjc_os_result result = GJC_OS_FAILURE(GJC_OS_EXISTS);
    stage->is_remote = !is_locked && gjc_os_is_local(stage->directory) <= 0;
    /* Writers share a name only where each can see the others' locks. */
    if (!stage->is_remote) {
        gjc_file_private_name(stage->name, is_locked ? GJC_FILE_STAGED : FIRST_STAGED, stage->staged_name);
        result = is_locked ? create(stage, mode, true) : create_numbered(stage, mode);
    }
    for (int attempt = 0; gjc_os_is(result, GJC_OS_EXISTS) && !is_locked && attempt < RANDOM_NAMES_TRIED;
         attempt++) {
        GJC_TRY(gjc_file_random_name(stage->name, GJC_FILE_STAGED, stage->staged_name, error));
        if (stage->is_remote)
            memcpy(stage->staged_name + number_offset(stage->staged_name), REMOTE_DIGITS,
                   sizeof REMOTE_DIGITS - 1);
        result = create(stage, mode, false);
    }
    if (result == 0 && (stage->flags & GJC_FILE_EXACT_MODE)) {
        const gjc_os_result is_set = gjc_file_try_set_mode(stage->fd, &stage->status, mode);
        if (is_set < 0)
            return gjc_fail_os(error, is_set, stage->path, "cannot set the mode of %s", stage->path);
        stage->status.mode = is_set ? mode : stage->status.mode;
    }
    if (gjc_os_is(result, GJC_OS_EXISTS))
        return gjc_fail_os_as(error, GJC_ERR_IO, result, stage->path, "cannot clear %s, beside %s",
                              stage->staged_name, stage->path);
    return result < 0
               ? gjc_file_fail_os(error, result, stage->path, "cannot create a file beside %s", stage->path)
               : GJC_OK;
}

static gjc_status open_stage(gjc_file_stage *stage, gjc_os_handle directory, const char *name,
                             const char *path, uint32_t mode, uint32_t flags, gjc_error **error)
{
    if (!*gjc_path_name(name))
        return gjc_fail(error, GJC_ERR_INVALID, path, "the path '%s' must end in a file's own name", path);
    *stage = (gjc_file_stage){.flags = flags, .fd = -1, .path = path};
    /* Syncing needs a directory that is open for reading, and that should not fail after the commit. */
    GJC_AUTO(gjc_error) caught = NULL;
    stage->is_readable = !(flags & GJC_FILE_NO_SYNC) &&
                         gjc_file_open_parent(directory, name, path, GJC_OS_READ, &stage->directory,
                                              stage->name, &caught) == GJC_OK;
    if (caught && gjc_error_status(caught) != GJC_ERR_PERMISSION)
        return gjc_error_forward(error, &caught);
    if (!stage->is_readable)
        GJC_TRY(
            gjc_file_open_parent(directory, name, path, GJC_OS_PIN, &stage->directory, stage->name, error));
    stage->is_open = true;
    return create_staged_file(stage, mode, error);
}

static gjc_status begin_new(gjc_file_stage *stage, gjc_os_handle directory, const char *name,
                            const char *path, uint32_t mode, uint32_t flags, gjc_error **error)
{
    GJC_TRY(open_stage(stage, directory, name, path, mode, flags, error));
    const gjc_os_result result = gjc_ownership_adopt(stage->fd, &stage->status, stage->directory, ".");
    return result < 0 ? gjc_fail_os(error, result, path, "cannot give %s to the owner of its directory", path)
                      : GJC_OK;
}

gjc_status gjc_file_stage_inherit(const gjc_file_stage *stage, const char *old_path, const gjc_os_stat *old,
                                  uint32_t mode, gjc_error **error)
{
    const gjc_os_result result = gjc_file_copy_metadata(old_path, old, stage->fd, &stage->status, mode);
    if (result == GJC_FILE_MORE_OPEN)
        return gjc_fail(
            error, GJC_ERR_REFUSED, old_path,
            "%s is not replaced: its mount refuses chmod, and gives new files the mode %03o, which "
            "lets more users in",
            old_path, (unsigned)stage->status.mode);
    return result < 0 ? gjc_fail_os(error, result, old_path,
                                    "cannot keep the owner, permissions and attributes of %s", old_path)
                      : GJC_OK;
}

/* The old file's owner will own the new content. Refuse if any user could have planted the old file. */
static gjc_status check_old_owner(const gjc_file_stage *stage, const gjc_os_stat *old, gjc_error **error)
{
    if (old->owner == stage->status.owner)
        return GJC_OK;
    const char *path = stage->path;
    gjc_os_stat directory;
    gjc_os_stat present;
    gjc_os_result result = gjc_os_stat_fd(stage->directory, &directory);
    if (result == 0)
        result = gjc_os_stat_link(stage->directory, stage->name, &present);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_fail_os(error, result, path, "cannot replace %s", path);
    /* `old` was found by its path, which may have led to another directory then. */
    if (result != 0 || present.owner != old->owner)
        return gjc_fail(error, GJC_ERR_CONFLICT, path, "%s changed while it was being replaced", path);
    if (gjc_ownership_may_be_planted(old, &directory))
        return gjc_fail(error, GJC_ERR_REFUSED, path,
                        "%s is another user's file in a shared sticky directory, and that user would get the "
                        "new content; remove it first, or write it as that user",
                        path);
    return GJC_OK;
}

gjc_status gjc_file_stage_begin(gjc_file_stage *stage, gjc_os_handle directory, const char *name,
                                const char *path, uint32_t mode, uint32_t flags, gjc_error **error)
{
    GJC_AUTO_FREE char *target = NULL;
    gjc_os_stat old;
    gjc_os_result result = flags & (GJC_FILE_NO_REPLACE | GJC_FILE_FRESH)
                               ? GJC_OS_FAILURE(GJC_OS_ABSENT)
                               : gjc_file_stat_current(directory, name, flags | GJC_FILE_NO_SYMLINKS, &old);
    if (result == 0 && old.type == GJC_OS_TYPE_SYMLINK && (flags & GJC_FILE_FOLLOW)) {
        GJC_TRY(gjc_file_follow(path, &target, error));
        name = target;
        result = gjc_file_stat_name(directory, name, &old);
        if (result == 0 && old.type != GJC_OS_TYPE_FILE)
            return gjc_file_fail_type(error, target, old.type, GJC_OS_TYPE_FILE);
    }
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_fail_os(error, result, path, "cannot write %s", path);
    if (result < 0 || old.type != GJC_OS_TYPE_FILE)
        return begin_new(stage, directory, name, path, mode, flags, error);
    GJC_TRY(
        open_stage(stage, directory, name, path, GJC_FILE_PRIVATE_MODE, flags | GJC_FILE_EXACT_MODE, error));
    GJC_TRY(check_old_owner(stage, &old, error));
    return gjc_file_stage_inherit(stage, target ? target : path, &old, 0, error);
}

gjc_status gjc_file_stage_add(gjc_file_stage *stage, const void *data, size_t size, gjc_error **error)
{
    const gjc_os_result result = gjc_os_write_at(stage->fd, data, size, stage->size);
    stage->size += size;
    return result < 0 ? gjc_fail_os(error, result, stage->path, "cannot write %s", stage->path) : GJC_OK;
}

gjc_status gjc_file_stage_sync(gjc_file_stage *stage, gjc_error **error)
{
    const gjc_os_result result = stage->flags & GJC_FILE_NO_SYNC ? 0 : gjc_os_sync(stage->fd);
    return result < 0 ? gjc_fail_os(error, result, stage->path, "cannot sync %s", stage->path) : GJC_OK;
}

gjc_status gjc_file_stage_write(gjc_file_stage *stage, gjc_os_handle directory, const char *name,
                                const char *path, const void *data, size_t size, uint32_t mode,
                                uint32_t flags, gjc_error **error)
{
    GJC_TRY(gjc_file_stage_begin(stage, directory, name, path, mode, flags, error));
    GJC_TRY(gjc_file_stage_add(stage, data, size, error));
    return gjc_file_stage_sync(stage, error);
}

static gjc_status fail_unsynced(gjc_os_result result, const char *path, gjc_error **error)
{
    return gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, path,
                          "the change to %s was made but may not survive a power cut: cannot sync it", path);
}

gjc_status gjc_file_sync_change(gjc_os_handle directory, const char *path, uint32_t flags, gjc_error **error)
{
    const gjc_os_result result = flags & GJC_FILE_NO_SYNC ? 0 : gjc_path_sync_directory(directory, ".");
    return result < 0 ? fail_unsynced(result, path, error) : GJC_OK;
}

/* Explains a rename or link that failed, and whose file is not seen at its new name. */
static gjc_status fail_commit(gjc_os_result result, bool source_remains, const char *path, gjc_error **error)
{
    if (gjc_os_is(result, GJC_OS_EXISTS))
        return gjc_fail_os(error, result, path, "cannot publish %s", path);
    if (gjc_os_is(result, GJC_OS_UNSUPPORTED))
        return gjc_file_fail_os(error, result, path,
                                "cannot publish %s without hard links or a rename that never replaces", path);
    if (gjc_os_is(result, GJC_OS_OTHER_MOUNT))
        return gjc_file_fail_os(error, result, path,
                                "cannot move a file to %s from another mount, or from another directory in a "
                                "sandbox that forbids that",
                                path);
    if (source_remains || gjc_file_is_refusal(result))
        return gjc_file_fail_os(error, result, path, "cannot put %s in place", path);
    return gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, path,
                          "cannot tell whether %s was put in place", path);
}

/* Checks that the staged name is still our file. Another writer may reuse it once the caller's lock is
 * broken. */
static gjc_os_result check_staged_name(const gjc_file_stage *stage)
{
    gjc_os_stat found;
    if (stage->status.type == GJC_OS_TYPE_UNKNOWN)
        return 0;
    const gjc_os_result result = gjc_os_stat_link(stage->directory, stage->staged_name, &found);
    return result == 0 && !gjc_os_same_file(&found, &stage->status) ? GJC_OS_FAILURE(GJC_OS_ABSENT) : result;
}

/* NFS and FUSE may report a failed write only now, and would keep an open name as a hidden second link. */
static gjc_status close_remote(gjc_file_stage *stage, gjc_error **error)
{
    gjc_os_unguard_file(stage->fd);
    const gjc_os_result result = gjc_os_close_written(gjc_take_fd(&stage->fd));
    return result < 0 ? gjc_fail_os(error, result, stage->path, "cannot write %s", stage->path) : GJC_OK;
}

gjc_status gjc_file_stage_commit(gjc_file_stage *stage, gjc_error **error)
{
    const gjc_os_handle directory = stage->directory;
    gjc_os_result result = stage->flags & GJC_FILE_LOCKED ? check_staged_name(stage) : 0;
    if (result < 0)
        return gjc_fail_os_as(error, gjc_os_is(result, GJC_OS_ABSENT) ? GJC_ERR_CONFLICT : GJC_ERR_IO, result,
                              stage->path, "cannot find the content that was staged for %s", stage->path);
    if (stage->is_remote || (stage->flags & GJC_FILE_LOCKED && stage->flags & GJC_FILE_NO_REPLACE &&
                             gjc_os_checks_renames_on_client(directory)))
        GJC_TRY(close_remote(stage, error));
    result = stage->flags & GJC_FILE_NO_REPLACE
                 ? gjc_file_rename_new(directory, stage->staged_name, directory, stage->name)
                 : gjc_os_rename(directory, stage->staged_name, directory, stage->name, GJC_OS_REPLACE);
    stage->is_named = result < 0;
    if (gjc_file_is_held_by_mount(result, directory, stage->name))
        return gjc_file_fail_mount(error, stage->path);
    /* NFS repeats a request whose answer was lost, and the repeat fails. */
    if (result < 0 && !gjc_file_is_at(directory, stage->name, &stage->status))
        return fail_commit(result, gjc_file_is_at(directory, stage->staged_name, &stage->status), stage->path,
                           error);
    /* Our kernel lock must not linger on a public file, as it would in a child that was forked meanwhile. */
    if (!(stage->flags & GJC_FILE_LOCKED) && !stage->is_remote)
        gjc_os_unguard_file(stage->fd);
    if (!stage->is_readable || (stage->flags & GJC_FILE_NO_SYNC))
        return gjc_file_sync_change(directory, stage->path, stage->flags, error);
    result = gjc_os_sync_directory(directory);
    return result < 0 ? fail_unsynced(result, stage->path, error) : GJC_OK;
}

void gjc_file_stage_clear(gjc_file_stage *stage)
{
    if (!stage->is_open)
        return;
    if (stage->is_named && check_staged_name(stage) == 0)
        (void)gjc_os_unlink(stage->directory, stage->staged_name);
    gjc_os_close(gjc_take_fd(&stage->fd));
    gjc_os_close(stage->directory);
    stage->is_open = false;
}

gjc_status gjc_file_write(gjc_os_handle directory, const char *name, const char *path, const void *data,
                          size_t size, uint32_t mode, uint32_t flags, gjc_error **error)
{
    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(gjc_file_stage_write(&stage, directory, name, path, data, size, mode, flags, error));
    return gjc_file_stage_commit(&stage, error);
}

void gjc_file_discard_staged(gjc_os_handle directory, const char *name)
{
    char staged_name[GJC_FILE_NAME_SIZE];
    gjc_file_private_name(name, GJC_FILE_STAGED, staged_name);
    (void)gjc_os_unlink(directory, staged_name);
}

static gjc_status check_arguments(const char *path, const void *data, size_t size, uint32_t mode,
                                  uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE(path && (data || size == 0), error);
    GJC_REQUIRE_THAT(path[0], error, "the path is empty");
    GJC_REQUIRE_THAT(mode <= 0777, error, "the mode must be at most 0777, not 0%lo", (unsigned long)mode);
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_NO_SYNC, error);
    return GJC_OK;
}

gjc_status gjc_file_publish(const char *path, const void *data, size_t size, uint32_t mode, uint32_t flags,
                            gjc_error **error)
{
    GJC_TRY(check_arguments(path, data, size, mode, flags, error));
    return gjc_file_write(GJC_OS_CWD, path, path, data, size, mode ? mode : GJC_FILE_PRIVATE_MODE,
                          flags | GJC_FILE_NO_REPLACE | GJC_FILE_EXACT_MODE, error);
}

static gjc_os_result sync_source(gjc_os_handle directory, const char *name, const gjc_os_stat *status)
{
    if (status->type == GJC_OS_TYPE_DIRECTORY)
        return gjc_path_sync_directory(directory, name);
    if (status->type != GJC_OS_TYPE_FILE)
        return 0;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(directory, name, GJC_OS_NOFOLLOW, 0);
    return fd < 0 ? fd : gjc_os_sync(fd);
}

gjc_status gjc_file_publish_from(const char *path, const char *source, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE(path && source, error);
    GJC_REQUIRE_THAT(source[0], error, "the source's path is empty");
    GJC_REQUIRE_FLAGS(flags, GJC_FILE_NO_SYNC, error);
    GJC_AUTO_FD gjc_os_handle from = -1;
    GJC_AUTO_FD gjc_os_handle to = -1;
    char from_name[GJC_FILE_NAME_SIZE];
    char to_name[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, source, source, GJC_OS_PIN, &from, from_name, error));
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, path, path, GJC_OS_PIN, &to, to_name, error));

    gjc_os_stat status;
    gjc_os_result result = gjc_file_stat_name(from, from_name, &status);
    if (result == 0 && !(flags & GJC_FILE_NO_SYNC))
        result = sync_source(from, from_name, &status);
    if (result < 0)
        return gjc_file_fail_os(error, result, source, "cannot publish from %s", source);
    result = gjc_file_rename_new(from, from_name, to, to_name);
    if (gjc_file_is_held_by_mount(result, from, from_name))
        return gjc_file_fail_mount(error, source);
    if (result < 0) {
        const bool remains = gjc_file_is_at(from, from_name, &status);
        if (remains || gjc_os_is(result, GJC_OS_EXISTS) || !gjc_file_is_at(to, to_name, &status))
            return fail_commit(result, remains, path, error);
    }
    GJC_TRY(gjc_file_sync_change(to, path, flags, error));
    gjc_os_stat parent;
    if (gjc_os_stat_fd(from, &parent) == 0 && gjc_file_is_at(to, ".", &parent))
        return GJC_OK;
    return gjc_file_sync_change(from, path, flags, error);
}

gjc_status gjc_file_replace(const char *path, const void *data, size_t size, uint32_t mode, uint32_t flags,
                            gjc_error **error)
{
    GJC_TRY(check_arguments(path, data, size, mode, flags, error));
    gjc_os_stat old;
    const gjc_os_result result = gjc_file_stat_name(GJC_OS_CWD, path, &old);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_write(GJC_OS_CWD, path, path, data, size, mode ? mode : GJC_FILE_PRIVATE_MODE,
                              flags | GJC_FILE_EXACT_MODE | GJC_FILE_FRESH, error);
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot replace %s", path);
    if (old.type != GJC_OS_TYPE_FILE)
        return gjc_file_fail_type(error, path, old.type, GJC_OS_TYPE_FILE);

    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(open_stage(&stage, GJC_OS_CWD, path, path, GJC_FILE_PRIVATE_MODE, flags | GJC_FILE_EXACT_MODE,
                       error));
    GJC_TRY(check_old_owner(&stage, &old, error));
    gjc_os_copy_inode_flags(stage.directory, stage.name, stage.fd);
    GJC_TRY(gjc_file_stage_inherit(&stage, path, &old, mode, error));
    GJC_TRY(gjc_file_stage_add(&stage, data, size, error));
    GJC_TRY(gjc_file_stage_sync(&stage, error));
    return gjc_file_stage_commit(&stage, error);
}
