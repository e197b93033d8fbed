#include "mailbox/files.h"

#include "base/path.h"
#include "file/lookup.h"
#include "file/read.h"
#include "os/sync_data.h"
#include "os/uncached.h"

static gjc_os_result open_private(gjc_mail_file *file, unsigned how)
{
    /* This gets past stale caches, so that the open below finds the file that has the name now. */
    gjc_os_result result = file->is_local ? 0 : gjc_file_stat_name(GJC_OS_CWD, file->path, &(gjc_os_stat){0});
    if (result == 0)
        result = gjc_os_private_open(&file->handle, GJC_OS_CWD, file->path, how | GJC_OS_NOFOLLOW, 0);
    /* No file of a mailbox is ever replaced, so one that went stale has been removed. */
    return gjc_os_is(result, GJC_OS_STALE) ? GJC_OS_FAILURE(GJC_OS_ABSENT) : result;
}

gjc_status gjc_mail_file_open(const char *directory, const char *name, unsigned how, bool is_local,
                              gjc_mail_file **file, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, name);
    GJC_AUTO_FREE gjc_mail_file *made = path ? gjc_os_alloc(sizeof *made + strlen(path) + 1) : NULL;
    if (!made)
        return gjc_fail_memory(error);
    memcpy(made->path, path, strlen(path) + 1);
    made->references = 1;
    made->is_local = is_local;
    const gjc_os_result result = open_private(made, how);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail_os(error, result, path, "cannot open %s", path);
    *file = result < 0 ? NULL : GJC_TAKE(made);
    return GJC_OK;
}

gjc_status gjc_mail_file_provide(const char *directory, const char *name, size_t size, bool is_local,
                                 gjc_mail_file **file, gjc_error **error)
{
    GJC_TRY(gjc_mail_file_open(directory, name, GJC_OS_WRITE, is_local, file, error));
    if (*file)
        return GJC_OK;
    GJC_AUTO_FREE char *zeros = gjc_os_alloc(size + 1);
    if (!zeros)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_mail_file_create(directory, name, zeros, size, GJC_FILE_NO_SYNC, error));
    GJC_TRY(gjc_mail_file_open(directory, name, GJC_OS_WRITE, is_local, file, error));
    return *file ? GJC_OK : gjc_fail(error, GJC_ERR_NOT_FOUND, directory, "%s was deleted", directory);
}

gjc_mail_file *gjc_mail_file_share(gjc_mail_file *file)
{
    file->references++;
    return file;
}

void gjc_mail_file_free(gjc_mail_file *file)
{
    if (!file || --file->references > 0)
        return;
    gjc_os_private_close(&file->handle);
    gjc_os_free(file);
}

gjc_status gjc_mail_file_read(const gjc_mail_file *file, uint64_t offset, char *data, size_t size,
                              gjc_error **error)
{
    const gjc_os_handle fd = file->handle.fd;
    bool knows_size = file->is_local;
    size_t done = 0;
    while (done < size) {
        ptrdiff_t count = (file->is_local ? gjc_os_read_at : gjc_os_read_uncached)(
            fd, data + done, size - done, offset + done);
        if (count == 0 && knows_size)
            break;
        /* A shared mount may end the read at a size that it has cached. */
        if (count == 0) {
            count = gjc_file_refresh_content(fd, &(gjc_os_stat){0});
            knows_size = true;
        }
        if (count < 0)
            return gjc_fail_os(error, (gjc_os_result)count, file->path, "cannot read %s", file->path);
        done += (size_t)count;
    }
    memset(data + done, 0, size - done);
    return GJC_OK;
}

gjc_status gjc_mail_file_write(const gjc_mail_file *file, uint64_t offset, const char *data, size_t size,
                               gjc_error **error)
{
    const gjc_os_result result =
        (file->is_local ? gjc_os_write_at : gjc_os_write_uncached)(file->handle.fd, data, size, offset);
    return result < 0 ? gjc_fail_os(error, result, file->path, "cannot write %s", file->path) : GJC_OK;
}

gjc_status gjc_mail_file_write_word(const gjc_mail_file *file, uint64_t offset, uint64_t word,
                                    gjc_error **error)
{
    char bytes[GJC_LOG_WORD];
    gjc_log_store(bytes, word);
    return gjc_mail_file_write(file, offset, bytes, sizeof bytes, error);
}

gjc_status gjc_mail_file_write_position(const gjc_mail_file *file, uint64_t offset, gjc_log_position position,
                                        gjc_error **error)
{
    char bytes[GJC_LOG_POSITION_SIZE];
    gjc_log_encode_position(position, bytes);
    return gjc_mail_file_write(file, offset, bytes, sizeof bytes, error);
}

gjc_status gjc_mail_file_sync(const gjc_mail_file *file, gjc_error **error)
{
    const gjc_os_result result = gjc_os_sync_data(file->handle.fd);
    return result < 0 ? gjc_fail_os(error, result, file->path, "cannot sync %s", file->path) : GJC_OK;
}

gjc_status gjc_mail_file_commit_new(gjc_file_stage *stage, gjc_error **error)
{
    GJC_TRY(gjc_file_stage_sync(stage, error));
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = gjc_file_stage_commit(stage, &caught);
    if (status == GJC_OK || status == GJC_ERR_EXISTS)
        return GJC_OK;
    gjc_error_forward(error, &caught);
    return status == GJC_ERR_MAYBE_COMMITTED ? gjc_error_restate(error, GJC_ERR_IO) : status;
}

gjc_status gjc_mail_file_create(const char *directory, const char *name, const void *data, size_t size,
                                uint32_t flags, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(directory, name);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(gjc_file_stage_begin(&stage, GJC_OS_CWD, path, path, 0600, flags | GJC_FILE_NO_REPLACE, error));
    GJC_TRY(gjc_file_stage_add(&stage, data, size, error));
    return gjc_mail_file_commit_new(&stage, error);
}

gjc_status gjc_mail_list_directory(const char *directory, gjc_file_names *names, gjc_error **error)
{
    GJC_AUTO_FD const gjc_os_handle fd =
        gjc_file_open_current(GJC_OS_CWD, directory, GJC_OS_DIRECTORY, 0, &(gjc_os_stat){0});
    const gjc_os_result result = fd < 0 ? fd : gjc_file_list_to_examine(fd, SIZE_MAX, names);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_fail_os(error, result, directory, "cannot list %s", directory);
    return GJC_OK;
}
