/* gjc only ever appends to the log or renames a new file over one of the two, the snapshot first. So a log
 * that was opened while one snapshot stayed in place belongs to that snapshot, however much it grows after.
 */
#include "sessions/capture.h"

#include "base/json_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "file/lookup.h"
#include "file/place.h"
#include "file/read.h"
#include "os/mount.h"
#include "os/system.h"
#include "sessions/holder.h"

#define POLL_NS (2 * GJC_MILLISECOND)

/* How long to wait for a writer without a lock, since gjc can take the lock from a live writer. */
#define UNLOCKED_GRACE_NS (100 * GJC_MILLISECOND)

char *gjc_index_path(const char *agent_directory, const char *name)
{
    gjc_buffer path = {0};
    gjc_buffer_add_text(&path, agent_directory);
    gjc_path_add(&path, GJC_INDEX_DIRECTORY);
    gjc_path_add(&path, name);
    return gjc_buffer_take(&path);
}

static void close_file(gjc_index_file *file)
{
    gjc_os_close(gjc_take_fd(&file->fd));
    gjc_buffer_clear(&file->content);
    file->start = 0;
}

/* A file behind a dangling symlink may exist on a disk that is not mounted, so it is not known to be absent.
 */
static gjc_status require_absent(const char *path, gjc_error **error)
{
    GJC_AUTO_FREE char *nearest = gjc_text_copy(path);
    if (!nearest)
        return gjc_fail_memory(error);
    gjc_os_stat status;
    gjc_os_result result;
    while (gjc_os_is((result = gjc_os_stat_link(GJC_OS_CWD, nearest, &status)), GJC_OS_ABSENT) &&
           gjc_path_ascend(nearest))
        continue;
    if (result == 0 && status.type == GJC_OS_TYPE_SYMLINK)
        result = gjc_os_stat_path(GJC_OS_CWD, nearest, &status);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_fail(error, GJC_ERR_NOT_FOUND, nearest,
                        "cannot read the session index, since %s is a dangling symlink", nearest);
    return result < 0 ? gjc_fail_os(error, result, nearest, "cannot examine %s", nearest) : GJC_OK;
}

static gjc_status open_file(gjc_index_file *file, gjc_error **error)
{
    close_file(file);
    const gjc_os_handle opened = gjc_file_open_current(GJC_OS_CWD, file->path, GJC_OS_READ, 0, &file->status);
    return gjc_os_is(opened, GJC_OS_ABSENT)
               ? require_absent(file->path, error)
               : gjc_file_check_current(opened, file->path, 0, &file->fd, &file->status, error);
}

/* Reads from the start to the size that the file was last seen to have. */
static gjc_os_result read_part(gjc_index_file *file)
{
    gjc_buffer *content = &file->content;
    while (file->start + content->length < file->status.size) {
        const uint64_t offset = file->start + content->length;
        const size_t wanted = (size_t)(file->status.size - offset);
        char *room = gjc_buffer_reserve(content, wanted);
        const ptrdiff_t count =
            room ? gjc_os_read_at(file->fd, room, wanted, offset) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        if (count <= 0)
            return (gjc_os_result)count;
        gjc_buffer_set_length(content, content->length + (size_t)count);
    }
    return 0;
}

static gjc_status read_file(gjc_index_file *file, gjc_error **error)
{
    gjc_buffer_set_length(&file->content, 0);
    if (file->fd < 0)
        return GJC_OK;
    if (file->start == 0 || file->status.size > GJC_INDEX_FILE_MAX)
        return gjc_file_read_fd(file->fd, file->path, GJC_INDEX_FILE_MAX, 0, &file->content, &file->status,
                                error);
    const gjc_os_result result = read_part(file);
    return result < 0 ? gjc_fail_os(error, result, file->path, "cannot read %s", file->path) : GJC_OK;
}

static bool is_same_or_grown(const gjc_index_file *file, const gjc_file_position *position, bool may_grow)
{
    if (file->fd < 0 || !position->exists)
        return file->fd < 0 && !position->exists;
    return gjc_os_same_file(&file->status, &position->status) &&
           (gjc_file_is_untouched(&position->status, &file->status) ||
            (may_grow && file->status.size > position->status.size));
}

static bool starts_with_tail(const gjc_index_file *file, const gjc_file_position *position)
{
    return position->tail_length == 0 ||
           (file->content.length >= position->tail_length &&
            memcmp(file->content.data, position->tail, position->tail_length) == 0);
}

static gjc_file_position position_of(const gjc_index_file *file)
{
    const size_t length = file->content.length;
    gjc_file_position position = {
        .exists = file->fd >= 0, .status = file->status, .length = file->start + length};
    position.tail_length = length < sizeof position.tail ? length : sizeof position.tail;
    if (length > 0)
        memcpy(position.tail, file->content.data + length - position.tail_length, position.tail_length);
    return position;
}

gjc_index_position gjc_index_capture_position(const gjc_index_capture *capture)
{
    return (gjc_index_position){position_of(&capture->snapshot), position_of(&capture->log)};
}

/* Tells whether the path still names the open file, or is still missing, and if so updates the status. The
 * open handle keeps the inode number from being reused. */
static gjc_status check_in_place(gjc_index_file *file, bool *is_in_place, gjc_error **error)
{
    gjc_os_stat now;
    const gjc_os_result result = gjc_file_stat_current(GJC_OS_CWD, file->path, 0, &now);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_fail_os(error, result, file->path, "cannot examine %s", file->path);
    *is_in_place = file->fd < 0 ? result < 0 : result == 0 && gjc_os_same_file(&now, &file->status);
    if (*is_in_place && result == 0)
        file->status = now;
    return GJC_OK;
}

/* Whether gjc's lock on the log exists and its holder is not proven gone. A holder with a host id
 * counts as local only if the file system is. */
static bool may_have_writer(const gjc_index_file *log)
{
    GJC_AUTO_FREE char *lock = gjc_text_format("%s.lock", log->path);
    if (lock && gjc_os_is(gjc_os_stat_link(GJC_OS_CWD, lock, &(gjc_os_stat){0}), GJC_OS_ABSENT))
        return false;
    GJC_AUTO_FREE char *path = lock ? gjc_path_join(lock, "info") : NULL;
    GJC_AUTO_JSON info = path ? gjc_holder_read(GJC_OS_CWD, path) : NULL;
    int64_t pid;
    return (json_object_get(info, "owner_host_id") && gjc_os_is_local(log->fd) != 1) ||
           !gjc_json_as_integer(json_object_get(info, "pid"), &pid) ||
           gjc_pid_judge(pid, gjc_member_text(info, "process_incarnation")).verdict != GJC_PROCESS_EXITED;
}

static size_t whole_lines(const gjc_buffer *content)
{
    const char *last = gjc_text_find_last(content->data, content->length, '\n');
    return last ? (size_t)(last + 1 - content->data) : 0;
}

static gjc_status fail_waiting(gjc_status status, const gjc_index_file *log, gjc_error **error)
{
    return gjc_fail(error, status, log->path,
                    "%s while waiting for a writer of %s; its last line is unfinished, or it keeps being "
                    "replaced",
                    status == GJC_ERR_TIMEOUT ? "timed out" : "cancelled", log->path);
}

/* Waits until the log's last line is finished, is abandoned, or has been replaced along with the log. */
static gjc_status await_line(gjc_index_capture *capture, const gjc_deadline *deadline, bool *is_in_place,
                             gjc_error **error)
{
    gjc_index_file *log = &capture->log;
    const size_t line_start = whole_lines(&log->content);
    if (line_start == log->content.length || capture->is_locked)
        return GJC_OK;
    for (int64_t grace_end = gjc_os_monotonic_ns() + UNLOCKED_GRACE_NS;;) {
        /* Check the lock before the file: a writer that has released the lock has finished its line. */
        const bool has_writer = may_have_writer(log);
        const gjc_status waited = gjc_deadline_check(deadline);
        const int64_t now = gjc_os_monotonic_ns();
        GJC_TRY(check_in_place(log, is_in_place, error));
        if (!*is_in_place)
            return GJC_OK;
        if (log->status.size != log->start + log->content.length) {
            GJC_TRY(read_file(log, error));
            grace_end = now + UNLOCKED_GRACE_NS;
        }
        if (whole_lines(&log->content) > line_start) {
            /* Drop any further unfinished line: it was begun after this read started. */
            gjc_buffer_set_length(&log->content, whole_lines(&log->content));
            return GJC_OK;
        }
        if (waited == GJC_ERR_TIMEOUT ? !has_writer || capture->accepts_unfinished
                                      : !has_writer && now >= grace_end)
            return GJC_OK;
        if (waited != GJC_OK)
            return fail_waiting(waited, log, error);
        const gjc_os_result result = gjc_deadline_wait(deadline, NULL, 0, POLL_NS);
        if (result < 0)
            return gjc_fail_os(error, result, log->path, "cannot wait for a writer of %s", log->path);
    }
}

static gjc_status attempt(gjc_index_capture *capture, const gjc_deadline *deadline, bool *is_done,
                          gjc_error **error)
{
    GJC_TRY(open_file(&capture->snapshot, error));
    GJC_TRY(open_file(&capture->log, error));
    GJC_TRY(check_in_place(&capture->snapshot, is_done, error));
    if (!*is_done)
        return GJC_OK;
    const gjc_index_position *since = capture->since;
    if (since && is_same_or_grown(&capture->snapshot, &since->snapshot, false) &&
        is_same_or_grown(&capture->log, &since->log, true)) {
        capture->snapshot.start = since->snapshot.length - since->snapshot.tail_length;
        capture->log.start = since->log.length - since->log.tail_length;
    } else {
        since = capture->since = NULL;
    }
    GJC_TRY(read_file(&capture->log, error));
    GJC_TRY(await_line(capture, deadline, is_done, error));
    if (!*is_done)
        return GJC_OK;
    GJC_TRY(read_file(&capture->snapshot, error));
    if (since && !(starts_with_tail(&capture->snapshot, &since->snapshot) &&
                   starts_with_tail(&capture->log, &since->log))) {
        capture->since = NULL;
        *is_done = false;
    }
    return GJC_OK;
}

gjc_status gjc_index_capture_read(gjc_index_capture *capture, const char *agent_directory,
                                  const gjc_deadline *deadline, gjc_error **error)
{
    capture->snapshot.path = gjc_index_path(agent_directory, GJC_INDEX_SNAPSHOT);
    capture->log.path = gjc_index_path(agent_directory, GJC_INDEX_LOG);
    if (!capture->snapshot.path || !capture->log.path)
        return gjc_fail_memory(error);
    for (int attempts_left = GJC_FILE_ATTEMPTS;;) {
        bool is_done = false;
        GJC_TRY(attempt(capture, deadline, &is_done, error));
        if (is_done)
            return GJC_OK;
        /* A retry does not wait, so even a timeout of 0 allows it a few times. */
        const gjc_status waited = gjc_deadline_check(deadline);
        if (waited != GJC_OK && --attempts_left == 0)
            return fail_waiting(waited, &capture->log, error);
    }
}

void gjc_index_capture_clear(gjc_index_capture *capture)
{
    close_file(&capture->snapshot);
    close_file(&capture->log);
    gjc_os_free(capture->snapshot.path);
    gjc_os_free(capture->log.path);
}
