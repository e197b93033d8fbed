#include "file/read.h"

#include "file/lookup.h"
#include "file/place.h"
#include "os/system.h"

#define COMPARED_AT_ONCE ((size_t)64 * 1024)

static gjc_status check_rules(const gjc_os_stat *status, const char *path, uint32_t flags, gjc_error **error)
{
    if (status->type != GJC_OS_TYPE_FILE)
        return gjc_file_fail_type(error, path, status->type, GJC_OS_TYPE_FILE);
    /* A count of 0 is allowed: the file was replaced after it was opened. */
    if ((flags & GJC_FILE_ONE_LINK) && status->links > 1)
        return gjc_fail(error, GJC_ERR_REFUSED, path, "%s has another hard link", path);
    if ((flags & GJC_FILE_OWNED) && status->owner != gjc_os_user())
        return gjc_fail(error, GJC_ERR_REFUSED, path, "%s belongs to another user", path);
    if ((flags & GJC_FILE_OWNED) && (status->mode & 022))
        return gjc_fail(error, GJC_ERR_REFUSED, path, "%s may be written by other users", path);
    return GJC_OK;
}

gjc_status gjc_file_check_current(gjc_os_handle opened, const char *path, uint32_t flags, gjc_os_handle *fd,
                                  gjc_os_stat *status, gjc_error **error)
{
    if (gjc_os_is(opened, GJC_OS_NO_DEVICE))
        return gjc_file_fail_type(error, path, GJC_OS_TYPE_SPECIAL, GJC_OS_TYPE_FILE);
    if (gjc_os_is(opened, GJC_OS_SYMLINK) && (flags & GJC_FILE_NO_SYMLINKS))
        return gjc_file_fail_type(error, path, GJC_OS_TYPE_SYMLINK, GJC_OS_TYPE_FILE);
    GJC_AUTO_FD gjc_os_handle file = opened;
    gjc_os_result result = file;
    /* NFS and FUSE publish by a link, and their cache counts it for a while after it is gone. */
    if (result >= 0 && (flags & GJC_FILE_ONE_LINK) && status->links > 1)
        result = gjc_os_stat_origin(file, status, &(gjc_os_origin){0});
    if (result < 0)
        return gjc_file_fail_os(error, result, path, "cannot open %s", path);
    GJC_TRY(check_rules(status, path, flags, error));
    *fd = gjc_take_fd(&file);
    return GJC_OK;
}

gjc_status gjc_file_check_opened(gjc_os_handle opened, const char *path, uint32_t flags, gjc_os_handle *fd,
                                 gjc_os_stat *status, gjc_error **error)
{
    return gjc_file_check_current(gjc_file_with_stat(opened, status), path, flags, fd, status, error);
}

gjc_status gjc_file_open(gjc_os_handle directory, const char *name, const char *path, uint32_t flags,
                         gjc_os_handle *fd, gjc_os_stat *status, gjc_error **error)
{
    return gjc_file_check_current(gjc_file_open_current(directory, name, GJC_OS_READ, flags, status), path,
                                  flags, fd, status, error);
}

/* What one attempt to read gives, unless it fails. */
enum {
    READ_CHANGED,
    READ_WHOLE,
    READ_PAST_LIMIT
};

/* Asks for one byte more than is expected, so that a single read also shows that the file ends there. */
static gjc_os_result read_all(gjc_os_handle fd, uint64_t expected, size_t limit, gjc_buffer *content)
{
    if (expected > limit || expected >= SIZE_MAX / 2)
        return READ_PAST_LIMIT;
    for (size_t total = 0; total <= limit;) {
        const size_t wanted = total < expected ? (size_t)expected - total + 1 : total + 4096;
        char *room = gjc_buffer_reserve(content, wanted);
        if (!room)
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        const ptrdiff_t count = gjc_os_read_at(fd, room, wanted, total);
        if (count <= 0)
            return count < 0 ? (gjc_os_result)count : READ_WHOLE;
        gjc_buffer_set_length(content, content->length + (size_t)count);
        total += (size_t)count;
        if (total == expected)
            return READ_WHOLE;
    }
    return READ_PAST_LIMIT;
}

/* Gives 1 if the file still holds just those bytes. Timestamps alone would miss a write in the same tick of
 * the clock, one through a mapping, and one that had begun before the first look. */
static gjc_os_result reads_the_same(gjc_os_handle fd, const char *data, size_t size)
{
    const size_t room = size < COMPARED_AT_ONCE ? size + 1 : COMPARED_AT_ONCE;
    GJC_AUTO_FREE char *again = gjc_os_realloc(NULL, room);
    if (!again)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    for (size_t done = 0;;) {
        const ptrdiff_t count = gjc_os_read_at(fd, again, room, done);
        if (count <= 0)
            return count < 0 ? (gjc_os_result)count : done == size;
        if ((size_t)count > size - done || memcmp(again, data + done, (size_t)count) != 0)
            return 0;
        done += (size_t)count;
        if (done == size && (size_t)count < room)
            return 1;
    }
}

static gjc_os_result read_once(gjc_os_handle fd, size_t limit, uint32_t flags, gjc_buffer *content,
                               gjc_os_stat *status)
{
    const size_t start = content->length;
    gjc_os_result result = read_all(fd, status->size, limit, content);
    if (result != READ_WHOLE || !(flags & GJC_FILE_STABLE))
        return result;
    const gjc_os_result same = reads_the_same(fd, content->data + start, content->length - start);
    const gjc_os_stat before = *status;
    result = same < 0 ? same : gjc_os_stat_fd(fd, status);
    if (result < 0)
        return result;
    return same && gjc_file_is_untouched(&before, status) ? READ_WHOLE : READ_CHANGED;
}

gjc_status gjc_file_read_fd(gjc_os_handle fd, const char *path, size_t limit, uint32_t flags,
                            gjc_buffer *content, gjc_os_stat *status, gjc_error **error)
{
    const size_t start = content->length;
    for (int attempt = 0; attempt < GJC_FILE_ATTEMPTS; attempt++) {
        const gjc_os_result result = read_once(fd, limit, flags, content, status);
        if (result == READ_WHOLE)
            return attempt == 0 ? GJC_OK : check_rules(status, path, flags, error);
        gjc_buffer_set_length(content, start);
        if (result == READ_PAST_LIMIT)
            return gjc_fail(error, GJC_ERR_LIMIT, path, "%s is larger than the limit of %zu bytes", path,
                            limit);
        if (result < 0)
            return gjc_fail_os(error, result, path, "cannot read %s", path);
    }
    return gjc_file_fail_changing(error, path);
}

gjc_status gjc_file_read_with(gjc_file_open_function *open_file, gjc_os_handle directory, const char *name,
                              const char *path, size_t limit, uint32_t flags, gjc_buffer *content,
                              gjc_os_handle *fd, gjc_os_stat *status, gjc_error **error)
{
    for (int attempt = 1;; attempt++) {
        GJC_AUTO(gjc_error) caught = NULL;
        GJC_TRY(open_file(directory, name, path, flags, fd, status, error));
        if (gjc_file_read_fd(*fd, path, limit, flags, content, status, &caught) == GJC_OK)
            return GJC_OK;
        gjc_os_close(gjc_take_fd(fd));
        /* A server forgets a file that another client replaces, even while we have it open. */
        if (!gjc_os_is(gjc_error_failure(caught), GJC_OS_STALE) || attempt == GJC_FILE_LOOKUPS)
            return gjc_error_forward(error, &caught);
    }
}

gjc_status gjc_file_read(gjc_os_handle directory, const char *name, const char *path, size_t limit,
                         uint32_t flags, gjc_buffer *content, gjc_os_stat *status, gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat found = {0};
    GJC_TRY(
        gjc_file_read_with(gjc_file_open, directory, name, path, limit, flags, content, &fd, &found, error));
    if (status)
        *status = found;
    return GJC_OK;
}
