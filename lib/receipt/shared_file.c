#include "receipt/shared_file.h"

#include "base/path.h"
#include "file/read.h"

#define LOCK_SUFFIX ".gjc-lock"
#define OWNER_MAY_WRITE 0200

void gjc_shared_file_clear(gjc_shared_file *file)
{
    gjc_lock_free(file->lock);
    gjc_buffer_clear(&file->content);
}

gjc_status gjc_shared_file_read(gjc_shared_file *file, gjc_error **error)
{
    gjc_buffer_clear(&file->content);
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_read(GJC_OS_CWD, file->path, file->path, GJC_SHARED_FILE_MAX,
                                            GJC_FILE_NO_SYMLINKS, &file->content, &file->status, &caught);
    file->exists = status == GJC_OK;
    return status == GJC_OK || status == GJC_ERR_NOT_FOUND ? GJC_OK : gjc_error_forward(error, &caught);
}

gjc_status gjc_shared_file_check_replaceable(const gjc_shared_file *file, gjc_error **error)
{
    if (file->exists && file->status.links > 1)
        return gjc_fail(error, GJC_ERR_REFUSED, file->path,
                        "%s has another hard link, which replacing it would cut off; make that a symlink",
                        file->path);
    if (file->exists && !(file->status.mode & OWNER_MAY_WRITE))
        return gjc_fail(error, GJC_ERR_PERMISSION, file->path, "%s is read-only", file->path);
    return GJC_OK;
}

/* Gives NULL when memory runs out. */
static char *lock_path(const gjc_shared_file *file)
{
    char name[GJC_FILE_NAME_SIZE];
    gjc_file_private_name(gjc_path_name(file->path), LOCK_SUFFIX, name);
    return gjc_path_sibling(file->path, name);
}

bool gjc_shared_file_has_lock(const gjc_shared_file *file)
{
    GJC_AUTO_FREE char *path = lock_path(file);
    return !path || !gjc_os_is(gjc_os_stat_link(GJC_OS_CWD, path, &(gjc_os_stat){0}), GJC_OS_ABSENT);
}

gjc_status gjc_shared_file_lock(gjc_shared_file *file, int64_t timeout_ms, gjc_cancel *cancel,
                                gjc_error **error)
{
    GJC_AUTO_FREE char *path = lock_path(file);
    if (!path)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_lock_open(path, &file->lock, error));
    gjc_lock_set_cancel(file->lock, cancel);
    GJC_TRY(gjc_lock_acquire(file->lock, timeout_ms, error));
    GJC_AUTO_FD gjc_os_handle directory = -1;
    char name[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, file->path, file->path, GJC_OS_PIN, &directory, name, error));
    gjc_file_discard_staged(directory, name);
    return GJC_OK;
}

/* An editor takes no lock, so this comes last before the change, after the slow sync. */
static gjc_status check_unchanged(const gjc_shared_file *file, gjc_error **error)
{
    GJC_AUTO_SHARED_FILE now = {.path = file->path};
    GJC_TRY(gjc_shared_file_read(&now, error));
    const size_t length = file->content.length;
    if (now.exists != file->exists || now.content.length != length ||
        (now.exists && now.status.mode != file->status.mode) ||
        (length > 0 && memcmp(now.content.data, file->content.data, length) != 0))
        return gjc_fail(error, GJC_ERR_CONFLICT, file->path, "%s keeps being written by another process",
                        file->path);
    return GJC_OK;
}

struct replacement {
    const gjc_shared_file *file;
    const gjc_buffer *content;
};

static gjc_status stage_replacement(void *context, gjc_file_stage *stage, gjc_error **error)
{
    const struct replacement *replacement = context;
    const char *path = replacement->file->path;
    GJC_TRY(gjc_file_stage_write(stage, GJC_OS_CWD, path, path, replacement->content->data,
                                 replacement->content->length, 0644, GJC_FILE_LOCKED, error));
    return check_unchanged(replacement->file, error);
}

gjc_status gjc_shared_file_sync(const gjc_shared_file *file, gjc_error **error)
{
    const gjc_os_result result = gjc_path_sync_parent(file->path);
    return result < 0 && !gjc_os_is(result, GJC_OS_ABSENT)
               ? gjc_fail_os(error, result, file->path, "cannot sync the directory of %s", file->path)
               : GJC_OK;
}

gjc_status gjc_shared_file_replace(const gjc_shared_file *file, const gjc_buffer *content, gjc_error **error)
{
    GJC_TRY(gjc_shared_file_check_replaceable(file, error));
    if (content && content->failed)
        return gjc_fail_memory(error);
    if (content && content->length > GJC_SHARED_FILE_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, file->path, "%s would pass the limit of %zu bytes", file->path,
                        GJC_SHARED_FILE_MAX);
    if (content)
        return gjc_lock_stage_and_commit(file->lock, stage_replacement, &(struct replacement){file, content},
                                         error);
    GJC_TRY(gjc_lock_verify(file->lock, error));
    GJC_TRY(check_unchanged(file, error));
    const gjc_os_result result = gjc_os_unlink(GJC_OS_CWD, file->path);
    return result < 0 ? gjc_fail_os(error, result, file->path, "cannot remove %s", file->path)
                      : gjc_shared_file_sync(file, error);
}
