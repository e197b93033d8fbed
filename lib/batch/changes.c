/* Adding changes to a batch. A decided batch cannot be taken back, so whatever would make a change fail is
 * looked for here. New content is staged beside its file, which proves that the directory can be written. */
#include "base/ownership.h"
#include "batch/handle.h"
#include "file/identity.h"
#include "file/metadata.h"
#include "os/inode.h"
#include "os/protection.h"
#include "os/sync_data.h"
#include "os/system.h"

static gjc_batch_change *last_change(const gjc_batch *batch)
{
    return &batch->plan.changes[batch->plan.count - 1];
}

static gjc_status fail_staging(const gjc_batch *batch, gjc_os_result result, gjc_error **error)
{
    const char *path = batch->directory.path;
    return gjc_fail_os(error, result, path, "cannot write the new content of a file in %s", path);
}

static gjc_status end_put(gjc_batch *batch, gjc_error **error)
{
    if (!batch->is_writing)
        return GJC_OK;
    batch->is_writing = false;
    const gjc_os_handle fd = batch->unsynced[batch->unsynced_count - 1];
    gjc_file_facts *after = &last_change(batch)->after;
    const uint64_t written = after->status.size;
    gjc_sha256_finish(&batch->hash, after->sha256);
    const gjc_os_result result = gjc_os_stat_fd(fd, &after->status);
    after->status.size = written;
    gjc_os_start_sync(fd);
    return result < 0 ? fail_staging(batch, result, error) : GJC_OK;
}

gjc_status gjc_batch_sync_staged(gjc_batch *batch, gjc_error **error)
{
    GJC_TRY(end_put(batch, error));
    while (batch->unsynced_count > 0) {
        GJC_AUTO_FD gjc_os_handle fd = batch->unsynced[--batch->unsynced_count];
        gjc_os_result result = gjc_os_sync(fd);
        if (result >= 0)
            result = gjc_os_close_written(gjc_take_fd(&fd));
        if (result < 0)
            return fail_staging(batch, result, error);
    }
    return GJC_OK;
}

static gjc_status fail_repeated(const char *name, gjc_error **error)
{
    return gjc_fail(error, GJC_ERR_INVALID, name, "the batch already changes the file %s", name);
}

/* Explains why the entry's directory could not be opened. */
static gjc_status fail_parent(const gjc_batch_entry *entry, const char *name, gjc_error **error)
{
    size_t reached = 0;
    gjc_os_close(
        gjc_batch_open_subdirectory(entry->directory, name, gjc_batch_parent_length(name), &reached));
    GJC_AUTO_BUFFER step = {0};
    gjc_buffer_add(&step, name, reached);
    gjc_os_stat status;
    if (step.data && gjc_os_stat_link(entry->directory->fd, step.data, &status) == 0 &&
        status.type == GJC_OS_TYPE_SYMLINK)
        return gjc_fail(error, GJC_ERR_REFUSED, entry->path,
                        "%s is refused: %s is a symlink, which could leave the batch's directory",
                        entry->path, step.data);
    return gjc_file_fail_os(error, entry->parent, entry->path, "cannot open the directory of %s",
                            entry->path);
}

static gjc_status check_replaceable(gjc_batch *batch, const gjc_batch_entry *entry, gjc_os_handle fd,
                                    const gjc_file_facts *old, gjc_error **error)
{
    const char *path = entry->path;
    if (old->is_mount_root)
        return gjc_file_fail_mount(error, path);
    const uint32_t user = gjc_os_user();
    gjc_os_stat parent;
    gjc_os_result result = gjc_os_stat_fd(entry->parent, &parent);
    if (result == 0)
        result = gjc_os_is_protected(fd);
    if (result > 0 || (result == 0 && (parent.mode & 01000) && user != GJC_ROOT_USER &&
                       user != parent.owner && user != old->status.owner))
        result = GJC_OS_FAILURE(GJC_OS_NOT_PERMITTED);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot replace or remove %s", path);
    /* Two names can lead to one entry, as where letter case is ignored. */
    if (old->status.links != 1)
        return GJC_OK;
    gjc_map_entry *seen =
        gjc_map_put(&batch->inodes, (const uint64_t[]){old->status.device, old->status.inode});
    return !seen ? gjc_fail_memory(error) : seen->number++ > 0 ? fail_repeated(path, error) : GJC_OK;
}

/* Sets change->before, and checks it against the caller's conditions. */
static gjc_status examine_old(gjc_batch *batch, const gjc_batch_entry *entry, gjc_batch_change *change,
                              const gjc_file_identity *expected, uint32_t flags, gjc_error **error)
{
    const char *path = entry->path;
    const gjc_file_facts *wanted = expected ? gjc_file_identity_facts(expected) : &change->before;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) caught = NULL;
    gjc_file_facts old;
    const gjc_status status = gjc_batch_check(entry, entry->name, wanted, true, &fd, &old, &caught);
    if (status != GJC_OK)
        return status == GJC_ERR_NOT_FOUND && !expected ? GJC_OK : gjc_error_forward(error, &caught);
    if (flags & GJC_BATCH_ABSENT)
        return gjc_fail(error, GJC_ERR_EXISTS, path, "%s exists, and the batch requires that it does not",
                        path);
    if (old.status.type != GJC_OS_TYPE_FILE &&
        (change->after.known || old.status.type != GJC_OS_TYPE_SYMLINK))
        return gjc_file_fail_type(error, path, old.status.type, GJC_OS_TYPE_FILE);
    GJC_TRY(check_replaceable(batch, entry, fd, &old, error));
    if (!(old.known & GJC_FIELD_SHA256))
        GJC_TRY(gjc_file_add_hash(&batch->directory.hasher, fd, path, &old, error));
    change->before = old;
    change->is_conditional = expected != NULL;
    change->before.known &= expected ? UINT32_MAX : GJC_FIELDS_OF_CONTENT | GJC_FIELD_CTIME;
    return GJC_OK;
}

/* Where the system does not say which files are mount points, a link from one is refused. */
static gjc_status check_mount_by_link(const gjc_batch_entry *entry, gjc_error **error)
{
    gjc_os_result result = gjc_os_link(entry->parent, entry->name, entry->parent, entry->staged);
    if (result < 0)
        return gjc_os_is(result, GJC_OS_OTHER_MOUNT) ? gjc_file_fail_mount(error, entry->path) : GJC_OK;
    result = gjc_os_unlink(entry->parent, entry->staged);
    return result < 0 ? gjc_fail_os(error, result, entry->path, "cannot change %s", entry->path) : GJC_OK;
}

static gjc_status add_change(gjc_batch *batch, const char *name, bool is_put,
                             const gjc_file_identity *expected, uint32_t flags, gjc_batch_entry *entry,
                             gjc_error **error)
{
    GJC_REQUIRE(name, error);
    GJC_REQUIRE_FLAGS(flags, GJC_BATCH_ABSENT, error);
    GJC_REQUIRE_THAT(!expected || !flags, error, "a file cannot be expected and also required to be absent");
    if (batch->file_path)
        return gjc_fail(error, GJC_ERR_STATE, batch->file_path, "this batch is for %s alone",
                        batch->file_path);
    GJC_TRY(batch->unsynced_count == GJC_BATCH_UNSYNCED_MAX ? gjc_batch_sync_staged(batch, error)
                                                            : end_put(batch, error));
    gjc_batch_change *change = NULL;
    GJC_TRY(gjc_batch_plan_add(&batch->plan, name, &change, error));
    gjc_map_entry *seen = gjc_map_put(&batch->names, change->name);
    if (!seen || seen->number++ > 0)
        return seen ? fail_repeated(name, error) : gjc_fail_memory(error);
    if (is_put)
        change->after.known = GJC_FIELD_KIND | GJC_FIELD_SIZE | GJC_FIELD_SHA256 | GJC_FIELD_CTIME;

    gjc_batch_directory *directory = &batch->directory;
    const char *id = batch->plan.id;
    GJC_TRY(gjc_batch_locate(directory, id, change->name, entry, error));
    const bool lacks_parent = gjc_os_is(entry->parent, GJC_OS_ABSENT) && !expected;
    if (entry->parent < 0 && !lacks_parent)
        return fail_parent(entry, change->name, error);
    if (!lacks_parent)
        GJC_TRY(examine_old(batch, entry, change, expected, flags, error));
    if (!is_put && !change->before.known)
        return GJC_OK;
    GJC_TRY(gjc_batch_marker_prepare(&batch->marker, directory, id, change->name, lacks_parent, error));
    if (lacks_parent)
        GJC_TRY(gjc_batch_locate(directory, id, change->name, entry, error));
    if (entry->parent < 0)
        return fail_parent(entry, change->name, error);
    const bool may_be_mount =
        change->before.known && !change->before.tells_mount_root && directory->is_parent_local;
    return may_be_mount ? check_mount_by_link(entry, error) : GJC_OK;
}

static gjc_status create_staged(const gjc_batch_entry *entry, gjc_os_handle *fd, gjc_error **error)
{
    const gjc_os_result protection = gjc_os_is_protected(entry->parent);
    *fd = protection < 0   ? protection
          : protection > 0 ? GJC_OS_FAILURE(GJC_OS_NOT_PERMITTED)
                           : gjc_os_open(entry->parent, entry->staged, GJC_OS_CREATE, GJC_FILE_PRIVATE_MODE);
    if (gjc_os_is(*fd, GJC_OS_EXISTS))
        return fail_repeated(entry->path, error);
    return *fd < 0 ? gjc_file_fail_os(error, *fd, entry->path, "cannot change %s", entry->path) : GJC_OK;
}

gjc_status gjc_batch_inherit(gjc_os_handle directory, const char *name, const char *path,
                             const gjc_os_stat *old, gjc_os_handle fd, const gjc_os_stat *status,
                             uint32_t mode, gjc_error **error)
{
    gjc_os_stat parent;
    gjc_os_result result = old->owner == status->owner ? 1 : gjc_os_stat_fd(directory, &parent);
    if (result == 0 && gjc_ownership_may_be_planted(old, &parent))
        return gjc_fail(
            error, GJC_ERR_REFUSED, path,
            "%s is refused: it is in a shared sticky directory, and the user who owns it would get "
            "the new content",
            path);
    if (result >= 0) {
        gjc_os_copy_inode_flags(directory, name, fd);
        result = gjc_file_copy_metadata(path, old, fd, status, mode);
    }
    if (result == GJC_FILE_MORE_OPEN)
        return gjc_fail(error, GJC_ERR_REFUSED, path,
                        "%s is refused: this mount's fixed mode for new files, %03o, would let more users in",
                        path, (unsigned)status->mode);
    return result < 0 ? gjc_fail_os(error, result, path, "cannot keep the metadata of %s", path) : GJC_OK;
}

static gjc_status append(gjc_batch *batch, const void *data, size_t size, gjc_error **error)
{
    GJC_REQUIRE(data || size == 0, error);
    if (batch->file_path)
        return gjc_file_stage_add(&batch->stage, data, size, error);
    if (!batch->is_writing)
        return gjc_fail(error, GJC_ERR_STATE, NULL, "content can be added only after a put");
    uint64_t *written = &last_change(batch)->after.status.size;
    const gjc_os_result result =
        gjc_os_write_at(batch->unsynced[batch->unsynced_count - 1], data, size, *written);
    *written += size;
    gjc_sha256_add(&batch->hash, data, size);
    const char *path = batch->directory.entry_path.data;
    return result < 0 ? gjc_fail_os(error, result, path, "cannot write %s", path) : GJC_OK;
}

static gjc_status begin_put(gjc_batch *batch, const char *name, uint32_t mode,
                            const gjc_file_identity *expected, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE_THAT(mode == 0 || (mode <= 0777 && (mode & 0400)), error,
                     "the mode must be at most 0777 and let the owner read, which 0%lo does not",
                     (unsigned long)mode);
    gjc_batch_entry entry;
    gjc_os_handle fd;
    GJC_TRY(add_change(batch, name, true, expected, flags, &entry, error));
    GJC_TRY(create_staged(&entry, &fd, error));
    batch->unsynced[batch->unsynced_count++] = fd;
    batch->is_writing = true;
    gjc_sha256_begin(&batch->hash);

    const gjc_file_facts *before = &last_change(batch)->before;
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_fd(fd, &status);
    const uint32_t first_mode = mode && !before->known ? mode : GJC_FILE_PRIVATE_MODE;
    if (result >= 0)
        result = gjc_file_try_set_mode(fd, &status, first_mode);
    if (result > 0)
        status.mode = first_mode;
    if (result >= 0 && before->known)
        return gjc_batch_inherit(entry.parent, entry.name, entry.path, &before->status, fd, &status, mode,
                                 error);
    if (result >= 0)
        result = gjc_ownership_adopt(fd, &status, entry.parent, ".");
    return result < 0 ? gjc_fail_os(error, result, entry.path, "cannot create %s", entry.path) : GJC_OK;
}

gjc_status gjc_batch_put(gjc_batch *batch, const char *name, const void *data, size_t size, uint32_t mode,
                         const gjc_file_identity *expected, uint32_t flags, gjc_error **error)
{
    GJC_TRY(gjc_batch_enter(batch, error));
    GJC_TRY(begin_put(batch, name, mode, expected, flags, error));
    return gjc_batch_leave(batch, append(batch, data, size, error));
}

gjc_status gjc_batch_append(gjc_batch *batch, const void *data, size_t size, gjc_error **error)
{
    GJC_TRY(gjc_batch_enter(batch, error));
    return gjc_batch_leave(batch, append(batch, data, size, error));
}

/* Only trying shows it, since a server or a sandbox may have rules of its own. */
static gjc_status prove_writable(const gjc_batch_entry *entry, gjc_error **error)
{
    gjc_os_handle fd;
    GJC_TRY(create_staged(entry, &fd, error));
    gjc_os_close(fd);
    const gjc_os_result result = gjc_os_unlink(entry->parent, entry->staged);
    return result < 0 ? gjc_fail_os(error, result, entry->path, "cannot remove %s", entry->path) : GJC_OK;
}

gjc_status gjc_batch_remove(gjc_batch *batch, const char *name, const gjc_file_identity *expected,
                            uint32_t flags, gjc_error **error)
{
    gjc_batch_entry entry;
    GJC_TRY(gjc_batch_enter(batch, error));
    GJC_TRY(add_change(batch, name, false, expected, flags, &entry, error));
    return gjc_batch_leave(batch, last_change(batch)->before.known ? prove_writable(&entry, error) : GJC_OK);
}
