#include "lock/kernel_file.h"

#include "base/text.h"

#define EXECUTABLE 0111

/* A script can have the size of a record. */
static bool is_program(const char *path, const gjc_os_stat *named)
{
    if (named->size == 0 || !(named->mode & EXECUTABLE))
        return false;
    GJC_AUTO_VIEW view = {0};
    return gjc_lock_view_open(&view, GJC_OS_CWD, path) == 0 && !view.snapshot.is_record &&
           !view.snapshot.is_blank;
}

static gjc_os_result open_named(gjc_kernel_file *file, const char *path, const gjc_os_stat *named)
{
    /* A data file is not even opened for writing, which would wake its watchers and keep it from being run.
     */
    file->is_writable = !file->is_behind_symlink && named->type == GJC_OS_TYPE_FILE &&
                        (named->size == 0 || named->size == GJC_LOCK_RECORD_SIZE) && !is_program(path, named);
    const unsigned flags = GJC_OS_NO_ACCESS_TIME | (file->is_behind_symlink ? 0 : GJC_OS_NOFOLLOW);
    if (file->is_writable) {
        const gjc_os_handle fd = gjc_os_private_open(&file->file, GJC_OS_CWD, path, flags | GJC_OS_WRITE, 0);
        if (!gjc_os_is(fd, GJC_OS_DENIED) && !gjc_os_is(fd, GJC_OS_NOT_PERMITTED) &&
            !gjc_os_is(fd, GJC_OS_READ_ONLY))
            return fd;
        file->is_writable = false;
    }
    return gjc_os_private_open(&file->file, GJC_OS_CWD, path, flags, 0);
}

gjc_os_result gjc_kernel_file_open(gjc_kernel_file *file, const char *path)
{
    if (file->file.is_open)
        return GJC_KERNEL_DONE;
    gjc_kernel_file_close(file);
    gjc_os_stat named;
    gjc_os_result result = gjc_os_identify(GJC_OS_CWD, path, &named);
    if (result < 0)
        return gjc_os_is(result, GJC_OS_ABSENT) ? GJC_KERNEL_MISSING : result;
    file->is_behind_symlink = named.type == GJC_OS_TYPE_SYMLINK;
    if (file->is_behind_symlink && (result = gjc_os_stat_path(GJC_OS_CWD, path, &named)) < 0)
        return result;
    if (named.type == GJC_OS_TYPE_SPECIAL)
        return GJC_KERNEL_NOT_A_FILE;

    const gjc_os_handle fd = open_named(file, path, &named);
    if (fd < 0)
        return gjc_lock_is_gone(fd) ? GJC_KERNEL_REPLACED : fd;
    if ((result = gjc_os_identify(fd, "", &file->identity)) == 0 &&
        (result = gjc_os_locks_reach_everyone(fd)) >= 0)
        result = !result                             ? GJC_KERNEL_UNSUPPORTED
                 : file->identity.type != named.type ? GJC_KERNEL_REPLACED
                                                     : GJC_KERNEL_DONE;
    if (result != GJC_KERNEL_DONE)
        gjc_kernel_file_close(file);
    return result;
}

gjc_os_result gjc_kernel_file_is_at(const gjc_kernel_file *file, const char *path, gjc_os_stat *status)
{
    const gjc_os_result result = file->is_behind_symlink ? gjc_os_stat_path(GJC_OS_CWD, path, status)
                                                         : gjc_os_identify(GJC_OS_CWD, path, status);
    if (result == 0)
        return gjc_os_same_file(status, &file->identity);
    return gjc_lock_is_gone(result) || gjc_os_is(result, GJC_OS_NOT_DIRECTORY) ? 0 : result;
}

gjc_os_result gjc_kernel_file_read(gjc_kernel_file *file, const char *path, gjc_lock_snapshot *snapshot)
{
    *snapshot = (gjc_lock_snapshot){.reason = GJC_REASON_FILE_LOCKED};
    gjc_os_result result = gjc_kernel_file_is_at(file, path, &snapshot->status);
    if (result == 1 && snapshot->status.type == GJC_OS_TYPE_FILE && snapshot->status.size < GJC_TOKEN_SIZE)
        result = gjc_lock_read_snapshot(snapshot, file->file.fd);
    else if (result >= 0)
        result = result ? GJC_KERNEL_DONE : GJC_KERNEL_REPLACED;
    if (result != GJC_KERNEL_DONE)
        gjc_kernel_file_close(file);
    return result;
}

gjc_os_result gjc_kernel_file_lock(gjc_kernel_file *file, const char *path, enum gjc_os_file_lock kind,
                                   gjc_lock_snapshot *snapshot)
{
    gjc_os_result result = gjc_os_lock_file(file->file.fd, kind);
    if (result < 0 && !gjc_os_is(result, GJC_OS_WOULD_WAIT))
        return gjc_os_is(result, GJC_OS_UNSUPPORTED) ? GJC_KERNEL_UNSUPPORTED : result;
    file->is_locked = result == 0;
    result = gjc_kernel_file_read(file, path, snapshot);
    /* Where locks bind readers, another program's lock on the whole file hides its content. */
    if (gjc_os_is(result, GJC_OS_WOULD_WAIT))
        return GJC_KERNEL_BUSY;
    return result == GJC_KERNEL_DONE && !file->is_locked ? GJC_KERNEL_BUSY : result;
}

void gjc_kernel_file_judge_special(gjc_lock_snapshot *snapshot, const char *path)
{
    if (snapshot->reason != GJC_REASON_NOT_A_FILE)
        return;
    gjc_kernel_file file = {0};
    if (gjc_kernel_file_open(&file, path) == GJC_KERNEL_DONE &&
        gjc_os_is(gjc_os_lock_file(file.file.fd, GJC_OS_EXCLUSIVE), GJC_OS_WOULD_WAIT))
        snapshot->reason = GJC_REASON_FILE_LOCKED;
    gjc_kernel_file_close(&file);
}

static gjc_os_result format_record(gjc_kernel_file *file, int64_t pid)
{
    char token[GJC_TOKEN_SIZE];
    const gjc_os_result length = gjc_token_format(pid, "", file->nonce, token);
    if (length >= 0)
        gjc_lock_record_format(token, (size_t)length, file->record);
    return length < 0 ? length : 0;
}

gjc_os_result gjc_kernel_file_sign(gjc_kernel_file *file, const gjc_lock_snapshot *found)
{
    file->was_empty = found->status.size == 0;
    if (!file->is_writable || (!file->was_empty && !found->is_record))
        return 0;
    gjc_os_result result = 0;
    if (!file->nonce[0] && (result = gjc_hex_random(file->nonce, GJC_TOKEN_NONCE_DIGITS)) >= 0)
        result = format_record(file, gjc_os_pid());
    if (result >= 0)
        result = gjc_os_write_at(file->file.fd, file->record, sizeof file->record, 0);
    if (result < 0 && file->was_empty)
        (void)gjc_os_truncate(file->file.fd, 0);
    file->has_our_record = result == 0;
    return result;
}

/* Gives the file's length up to one byte beyond the record, or 0 if it does not start with ours. */
static gjc_os_result measure_if_signed(const gjc_kernel_file *file)
{
    char content[GJC_LOCK_RECORD_SIZE + 1];
    const ptrdiff_t length =
        file->has_our_record ? gjc_os_read_at(file->file.fd, content, sizeof content, 0) : 0;
    if (length < GJC_LOCK_RECORD_SIZE)
        return length < 0 ? (gjc_os_result)length : 0;
    if (memcmp(content, file->record, sizeof file->record) == 0)
        return (gjc_os_result)length;
    /* A process that shares the lock may have put its own pid there. */
    gjc_token token = {0};
    gjc_lock_record_parse(content, GJC_LOCK_RECORD_SIZE, &token);
    return strcmp(token.nonce, file->nonce) == 0 ? (gjc_os_result)length : 0;
}

gjc_os_result gjc_kernel_file_rewrite(const gjc_kernel_file *file, const char record[GJC_LOCK_RECORD_SIZE])
{
    const gjc_os_result length = measure_if_signed(file);
    return length <= 0 ? length : gjc_os_write_at(file->file.fd, record, GJC_LOCK_RECORD_SIZE, 0);
}

gjc_os_result gjc_kernel_file_set_pid(gjc_kernel_file *file, int64_t pid)
{
    const gjc_os_result result = file->has_our_record ? format_record(file, pid) : 0;
    return result < 0 ? result : gjc_kernel_file_rewrite(file, file->record);
}

gjc_os_result gjc_kernel_file_clear(const gjc_kernel_file *file)
{
    if (file->was_empty && measure_if_signed(file) == GJC_LOCK_RECORD_SIZE &&
        gjc_os_truncate(file->file.fd, 0) == 0)
        return 0;
    char record[GJC_LOCK_RECORD_SIZE];
    gjc_lock_record_format("", 0, record);
    return gjc_kernel_file_rewrite(file, record);
}

void gjc_kernel_file_unlock(gjc_kernel_file *file)
{
    if (file->is_locked && gjc_os_lock_file(file->file.fd, GJC_OS_UNLOCKED) < 0)
        gjc_kernel_file_close(file);
    file->is_locked = false;
    file->has_our_record = false;
}

void gjc_kernel_file_close(gjc_kernel_file *file)
{
    gjc_os_private_close(&file->file);
    file->is_locked = false;
    file->has_our_record = false;
    file->nonce[0] = '\0';
}
