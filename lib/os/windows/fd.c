#include "os/fd.h"

#include "os/common/seam.h"
#include "os/sync_data.h"
#include "os/uncached.h"
#include "os/windows/file.h"

#define LARGEST_TRANSFER ((size_t)1 << 24)

void gjc_os_close(gjc_os_handle fd)
{
    if (fd < 0)
        return;
    const gjc_os_handle kept = gjc_win_take_kept(fd);
    (void)gjc_os_injected("close", NULL);
    CloseHandle(gjc_win_handle(fd));
    if (kept >= 0)
        CloseHandle(gjc_win_handle(kept));
}

/* Closing reports nothing, so a write that the network had delayed is forced out first. */
gjc_os_result gjc_os_close_written(gjc_os_handle fd)
{
    const gjc_os_result result = gjc_os_sync(fd);
    gjc_os_close(fd);
    return result;
}

gjc_os_result gjc_os_duplicate(gjc_os_handle fd)
{
    HANDLE copy = NULL;
    const gjc_os_result result =
        GJC_WIN_CALL("duplicate", NULL,
                     DuplicateHandle(GetCurrentProcess(), gjc_win_handle(fd), GetCurrentProcess(), &copy, 0,
                                     FALSE, DUPLICATE_SAME_ACCESS));
    return result < 0 ? result : gjc_win_from_handle(copy);
}

/* A child gets no lock through a handle that it inherits. */
gjc_os_result gjc_os_keep_across_exec(gjc_os_handle fd)
{
    (void)fd;
    return GJC_OS_FAILURE(GJC_OS_UNSUPPORTED);
}

static OVERLAPPED position(uint64_t offset)
{
    return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

static DWORD transfer_size(size_t size)
{
    return (DWORD)(size < LARGEST_TRANSFER ? size : LARGEST_TRANSFER);
}

static ptrdiff_t read_from(gjc_os_handle fd, void *data, size_t size, OVERLAPPED *start)
{
    DWORD count = 0;
    const gjc_os_result result =
        GJC_WIN_CALL("read", NULL, ReadFile(gjc_win_handle(fd), data, transfer_size(size), &count, start));
    if (gjc_win_is(result, ERROR_INVALID_FUNCTION) &&
        gjc_win_type_of(fd, &(DWORD){0}) == GJC_OS_TYPE_DIRECTORY)
        return GJC_OS_FAILURE(GJC_OS_IS_DIRECTORY);
    if (result == 0 || gjc_win_is(result, ERROR_HANDLE_EOF) || gjc_win_is(result, ERROR_BROKEN_PIPE))
        return (ptrdiff_t)count;
    return gjc_os_is(result, GJC_OS_ABSENT) ? GJC_OS_FAILURE(GJC_OS_STALE) : result;
}

ptrdiff_t gjc_os_read(gjc_os_handle fd, void *data, size_t size)
{
    return read_from(fd, data, size, NULL);
}

ptrdiff_t gjc_os_read_at(gjc_os_handle fd, void *data, size_t size, uint64_t offset)
{
    OVERLAPPED start = position(offset);
    return read_from(fd, data, size, &start);
}

gjc_os_result gjc_os_write_at(gjc_os_handle fd, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        OVERLAPPED start = position(offset + done);
        DWORD count = 0;
        const gjc_os_result result = GJC_WIN_CALL("write", NULL,
                                                  WriteFile(gjc_win_handle(fd), (const char *)data + done,
                                                            transfer_size(size - done), &count, &start));
        if (count == 0)
            return result < 0 ? result : GJC_OS_FAILURE(GJC_OS_FAILED);
        done += count;
    }
    return 0;
}

/* SMB keeps its clients' caches of content coherent, by leases. */
ptrdiff_t gjc_os_read_uncached(gjc_os_handle fd, void *data, size_t size, uint64_t offset)
{
    return gjc_os_read_at(fd, data, size, offset);
}

gjc_os_result gjc_os_write_uncached(gjc_os_handle fd, const void *data, size_t size, uint64_t offset)
{
    return gjc_os_write_at(fd, data, size, offset);
}

/* A scanner that has the file mapped keeps it from shrinking. */
gjc_os_result gjc_os_truncate(gjc_os_handle fd, uint64_t size)
{
    FILE_END_OF_FILE_INFO end = {.EndOfFile.QuadPart = (LONGLONG)size};
    for (gjc_win_retries retries = {0};;) {
        const gjc_os_result result =
            GJC_WIN_CALL("truncate", NULL,
                         SetFileInformationByHandle(gjc_win_handle(fd), FileEndOfFileInfo, &end, sizeof end));
        if (!gjc_win_is(result, ERROR_USER_MAPPED_FILE) || !gjc_win_pause(&retries))
            return result;
    }
}

static gjc_os_result flush(gjc_os_handle fd)
{
    return GJC_WIN_CALL("sync", NULL, FlushFileBuffers(gjc_win_handle(fd)));
}

/* Flushing needs one of two rights. On a directory they are those to add a file and to add a directory. */
static gjc_os_result flush_as_writer(gjc_os_handle directory, const char *path)
{
    gjc_os_handle fd =
        gjc_win_open(directory, path, (gjc_win_opening){.call = "open", .access = FILE_WRITE_DATA});
    if (gjc_os_is(fd, GJC_OS_DENIED))
        fd = gjc_win_open(directory, path, (gjc_win_opening){.call = "open", .access = FILE_APPEND_DATA});
    const gjc_os_result result = fd < 0 ? fd : flush(fd);
    gjc_os_close(fd);
    return result;
}

gjc_os_result gjc_os_sync(gjc_os_handle fd)
{
    const gjc_os_result result = flush(fd);
    return gjc_os_is(result, GJC_OS_DENIED) ? flush_as_writer(fd, ".") : result;
}

gjc_os_result gjc_os_sync_data(gjc_os_handle fd)
{
    return gjc_os_sync(fd);
}

/* No call starts a flush without waiting for it. */
void gjc_os_start_sync(gjc_os_handle fd)
{
    (void)fd;
}

/* Only an administrator may flush a volume. */
gjc_os_result gjc_os_try_sync_volume(gjc_os_handle directory)
{
    (void)directory;
    return 0;
}

gjc_os_result gjc_os_sync_unreadable_directory(gjc_os_handle directory, const char *path)
{
    const gjc_os_result result = flush_as_writer(directory, path);
    return gjc_win_is_missing(result) ? 0 : result;
}

gjc_os_result gjc_os_sync_directory(gjc_os_handle fd)
{
    return gjc_os_sync_unreadable_directory(fd, ".");
}

gjc_os_result gjc_os_event_new(void)
{
    return GJC_WIN_MAKE("event_new", NULL, CreateEventW(NULL, TRUE, FALSE, NULL));
}

void gjc_os_event_set(gjc_os_handle fd)
{
    SetEvent(gjc_win_handle(fd));
}

gjc_os_result gjc_os_poll(const gjc_os_handle *fds, size_t count, int64_t timeout_ns)
{
    if (count > GJC_OS_POLL_MAX)
        return GJC_OS_FAILURE(GJC_OS_INVALID);
    HANDLE handles[GJC_OS_POLL_MAX];
    size_t indexes[GJC_OS_POLL_MAX];
    DWORD used = 0;
    for (size_t i = 0; i < count; i++) {
        indexes[used] = i;
        handles[used] = gjc_win_handle(fds[i]);
        used += fds[i] >= 0;
    }
    if (!gjc_win_may_call("poll", NULL))
        return gjc_win_last_failure();
    if (used == 0) {
        Sleep(gjc_win_milliseconds(timeout_ns));
        return 0;
    }
    const DWORD first = WaitForMultipleObjects(used, handles, FALSE, gjc_win_milliseconds(timeout_ns));
    return first < used ? 1 << indexes[first] : first == WAIT_TIMEOUT ? 0 : gjc_win_last_failure();
}
