/* Replacing one file, which a single rename makes atomic. */
#include "base/path.h"
#include "base/text.h"
#include "batch/handle.h"
#include "file/follow.h"
#include "file/lookup.h"
#include "file/metadata.h"

static gjc_status find_target(const char *path, uint32_t flags, char **target, gjc_error **error)
{
    GJC_REQUIRE_THAT(path[0], error, "the path is empty");
    if (!*gjc_path_name(path))
        return gjc_fail(error, GJC_ERR_INVALID, path, "the path '%s' must end in a file's own name", path);
    return flags & GJC_BATCH_FOLLOW ? gjc_file_follow(path, target, error)
                                    : gjc_text_set(target, path, error);
}

/* Leaves the type unknown if nothing is there. */
static gjc_status look(gjc_os_handle directory, const char *name, const char *path, bool may_be_symlink,
                       gjc_os_stat *status, gjc_error **error)
{
    const gjc_os_result result = gjc_file_stat_name(directory, name, status);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        *status = (gjc_os_stat){0};
    else if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot examine %s", path);
    else if (status->type != GJC_OS_TYPE_FILE && !(may_be_symlink && status->type == GJC_OS_TYPE_SYMLINK))
        return gjc_file_fail_type(error, path, status->type, GJC_OS_TYPE_FILE);
    return GJC_OK;
}

static gjc_status begin_stage(gjc_file_stage *stage, const char *path, uint32_t mode, uint32_t flags,
                              gjc_error **error)
{
    const uint32_t staging = (flags & GJC_FILE_NO_SYNC) | GJC_FILE_FRESH | GJC_FILE_EXACT_MODE |
                             (flags & GJC_BATCH_ABSENT ? GJC_FILE_NO_REPLACE : 0);
    gjc_os_stat old = {0};
    if (!(flags & GJC_BATCH_ABSENT))
        GJC_TRY(look(GJC_OS_CWD, path, path, false, &old, error));
    const bool is_new = old.type == GJC_OS_TYPE_UNKNOWN;
    GJC_TRY(gjc_file_stage_begin(stage, GJC_OS_CWD, path, path, is_new && mode ? mode : GJC_FILE_PRIVATE_MODE,
                                 staging, error));
    if (is_new)
        return GJC_OK;
    /* Another user will own the new file, and the path may have led to another directory before. */
    if (old.owner != stage->status.owner)
        GJC_TRY(look(stage->directory, stage->name, path, false, &old, error));
    if (old.type == GJC_OS_TYPE_UNKNOWN)
        return gjc_fail(error, GJC_ERR_CONFLICT, path, "%s was removed while it was being replaced", path);
    return gjc_batch_inherit(stage->directory, stage->name, path, &old, stage->fd, &stage->status, mode,
                             error);
}

gjc_status gjc_batch_begin_file(const char *path, uint32_t mode, uint32_t flags, gjc_batch **batch,
                                gjc_error **error)
{
    GJC_REQUIRE(path && batch, error);
    GJC_REQUIRE_THAT(mode <= 0777, error, "the mode must be at most 0777, not 0%lo", (unsigned long)mode);
    GJC_REQUIRE_FLAGS(flags, GJC_BATCH_ABSENT | GJC_BATCH_FOLLOW | GJC_FILE_NO_SYNC, error);
    GJC_AUTO(gjc_batch) made = gjc_batch_new();
    if (!made)
        return gjc_fail_memory(error);
    GJC_TRY(find_target(path, flags, &made->file_path, error));
    GJC_TRY(begin_stage(&made->stage, made->file_path, mode, flags, error));
    *batch = GJC_TAKE(made);
    return GJC_OK;
}

/* A name in its open directory. */
struct place {
    const char *path;
    gjc_os_handle directory;
    char name[GJC_FILE_NAME_SIZE];
    gjc_os_stat status;
};

static void close_place(const struct place *place)
{
    gjc_os_close(place->directory);
}

static gjc_status open_place(struct place *place, gjc_error **error)
{
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, place->path, place->path, GJC_OS_PIN, &place->directory,
                                 place->name, error));
    return look(place->directory, place->name, place->path, true, &place->status, error);
}

/* A source that has or had another name is left alone, since that name would change too. */
static gjc_status inherit(gjc_os_handle source, const struct place *from, const struct place *to,
                          gjc_error **error)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_fd(source, &status);
    if (result == 0 &&
        (from->status.links > 1 || status.links > 1 || !gjc_os_same_file(&status, &from->status)))
        return GJC_OK;
    if (result < 0 || (result = gjc_file_try_set_mode(source, &status, GJC_FILE_PRIVATE_MODE)) < 0 ||
        (result = gjc_os_stat_fd(source, &status)) < 0)
        return gjc_fail_os(error, result, to->path, "cannot keep the metadata of %s", to->path);
    return gjc_batch_inherit(to->directory, to->name, to->path, &to->status, source, &status, 0, error);
}

/* A move to another device will fail, so its source is left unchanged. The directories are compared, because
 * files on an overlay can have their layers' devices. */
static bool is_on_one_device(const struct place *from, const struct place *to)
{
    gjc_os_stat first;
    gjc_os_stat second;
    return gjc_os_stat_fd(from->directory, &first) < 0 || gjc_os_stat_fd(to->directory, &second) < 0 ||
           first.device == second.device;
}

static gjc_status prepare_source(const struct place *from, const struct place *to, uint32_t flags,
                                 gjc_error **error)
{
    const bool is_file = from->status.type == GJC_OS_TYPE_FILE;
    const bool syncs = !(flags & GJC_FILE_NO_SYNC);
    const bool inherits = is_file && to->status.type == GJC_OS_TYPE_FILE && is_on_one_device(from, to);
    if (!syncs && !inherits)
        return GJC_OK;
    GJC_AUTO_FD const gjc_os_handle fd =
        is_file ? gjc_os_open(from->directory, from->name, GJC_OS_NOFOLLOW, 0) : -1;
    if (is_file && fd < 0)
        return gjc_fail_os(error, fd, from->path, "cannot open %s", from->path);
    if (inherits)
        GJC_TRY(inherit(fd, from, to, error));
    /* A symlink cannot be opened, and is written out with its directory. */
    const gjc_os_result result = !syncs    ? 0
                                 : is_file ? gjc_os_sync(fd)
                                           : gjc_path_sync_directory(from->directory, ".");
    return result < 0 ? gjc_fail_os(error, result, from->path, "cannot sync %s", from->path) : GJC_OK;
}

/* A source that stays must not be open to those who could read the old file. */
static void restore_source(const struct place *from)
{
    const gjc_os_stat *before = &from->status;
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(from->directory, from->name, GJC_OS_NOFOLLOW, 0);
    gjc_os_stat now;
    if (fd < 0 || gjc_os_stat_fd(fd, &now) < 0 || !gjc_os_same_file(&now, before))
        return;
    if (now.owner != before->owner || now.group != before->group)
        (void)gjc_os_try_set_owner(fd, before->owner, before->group);
    (void)gjc_file_try_set_mode(fd, &now, before->mode);
}

static gjc_status move_over(const struct place *from, const struct place *to, gjc_error **error)
{
    const gjc_os_result result =
        gjc_os_rename(from->directory, from->name, to->directory, to->name, GJC_OS_REPLACE);
    if (gjc_file_is_held_by_mount(result, to->directory, to->name))
        return gjc_file_fail_mount(error, to->path);
    /* NFS repeats a request whose answer was lost, and the repeat fails. */
    if (result >= 0 || gjc_file_is_at(to->directory, to->name, &from->status))
        return GJC_OK;
    const bool remains =
        gjc_file_is_refusal(result) || gjc_file_is_at(from->directory, from->name, &from->status);
    return gjc_fail_os_as(error, remains ? gjc_file_status_of(result) : GJC_ERR_MAYBE_COMMITTED, result,
                          to->path,
                          remains ? "cannot move %s over %s" : "cannot tell whether %s was moved over %s",
                          from->path, to->path);
}

gjc_status gjc_file_replace_from(const char *path, const char *source, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE(path && source, error);
    GJC_REQUIRE_THAT(source[0], error, "the source's path is empty");
    GJC_REQUIRE_FLAGS(flags, GJC_BATCH_FOLLOW | GJC_FILE_NO_SYNC, error);
    GJC_AUTO_FREE char *target = NULL;
    GJC_TRY(find_target(path, flags, &target, error));
    __attribute__((cleanup(close_place))) struct place from = {.path = source, .directory = -1};
    __attribute__((cleanup(close_place))) struct place to = {.path = target, .directory = -1};
    GJC_TRY(open_place(&from, error));
    if (from.status.type == GJC_OS_TYPE_UNKNOWN)
        return gjc_fail_os(error, GJC_OS_FAILURE(GJC_OS_ABSENT), source, "cannot move %s", source);
    GJC_TRY(open_place(&to, error));
    /* A symlink that is moved over its own target would destroy the content, and lead to itself. */
    gjc_os_stat reached = from.status;
    if (reached.type == GJC_OS_TYPE_SYMLINK && to.status.type == GJC_OS_TYPE_FILE) {
        const gjc_os_result result = gjc_os_stat_path(from.directory, from.name, &reached);
        if (result < 0 && !gjc_file_is_refusal(result))
            return gjc_fail_os(error, result, source, "cannot examine %s", source);
    }
    if (to.status.type != GJC_OS_TYPE_UNKNOWN && gjc_os_same_file(&reached, &to.status))
        return gjc_fail(error, GJC_ERR_INVALID, path, "%s and %s are the same file", source, path);
    if (from.status.type == GJC_OS_TYPE_FILE && to.status.type == GJC_OS_TYPE_SYMLINK)
        return gjc_file_fail_type(error, path, to.status.type, GJC_OS_TYPE_FILE);
    gjc_status status = prepare_source(&from, &to, flags, error);
    if (status == GJC_OK)
        status = move_over(&from, &to, error);
    if (status != GJC_OK && from.status.type == GJC_OS_TYPE_FILE)
        restore_source(&from);
    GJC_TRY(status);
    GJC_TRY(gjc_file_sync_change(to.directory, path, flags, error));
    gjc_os_stat parent;
    const bool is_beside =
        gjc_os_stat_fd(to.directory, &parent) == 0 && gjc_file_is_at(from.directory, ".", &parent);
    return is_beside ? GJC_OK : gjc_file_sync_change(from.directory, path, flags, error);
}
