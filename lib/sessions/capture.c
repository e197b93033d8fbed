/* gjc only ever appends to the log or renames a new file over one of the two, the snapshot first. So a log
 * that was opened while one snapshot stayed in place belongs to that snapshot, however much it grows after.
 */
#include "sessions/capture.h"

#include "base/json_reader.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "file/read.h"
#include "os/mount.h"
#include "os/system.h"
#include "process/identity.h"

#define FILE_MAX ((size_t)256 * 1024 * 1024)
#define LOCK_INFO_MAX 4096
#define POLL_NS (2 * GJC_MILLISECOND)

/* How long to wait for a writer without a lock, since gjc can take the lock from a live writer. */
#define UNLOCKED_GRACE_NS (100 * GJC_MILLISECOND)

static void close_file(gjc_index_file *file)
{
    gjc_os_close(gjc_take_fd(&file->fd));
    gjc_buffer_clear(&file->content);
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
    const gjc_os_handle opened = gjc_os_open(GJC_OS_CWD, file->path, GJC_OS_READ, 0);
    return gjc_os_is(opened, GJC_OS_ABSENT)
               ? require_absent(file->path, error)
               : gjc_file_check_opened(opened, file->path, 0, &file->fd, &file->status, error);
}

static gjc_status read_file(gjc_index_file *file, gjc_error **error)
{
    gjc_buffer_set_length(&file->content, 0);
    return file->fd < 0
               ? GJC_OK
               : gjc_file_read_fd(file->fd, file->path, FILE_MAX, 0, &file->content, &file->status, error);
}

/* Tells whether the path still names the open file, or is still missing, and if so updates the status. The
 * open handle keeps the inode number from being reused. */
static gjc_status check_in_place(gjc_index_file *file, bool *is_in_place, gjc_error **error)
{
    gjc_os_stat now;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, file->path, &now);
    if (result < 0 && !gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_file_fail_os(error, result, file->path, "cannot examine %s", file->path);
    *is_in_place = file->fd < 0 ? result < 0 : result == 0 && gjc_os_same_file(&now, &file->status);
    if (*is_in_place && result == 0)
        file->status = now;
    return GJC_OK;
}

/* Whether gjc's lock on the log exists and its holder is not proven gone. We cannot compare gjc's host id
 * with ours, so the holder counts as local only if the file system is. */
static bool may_have_writer(const gjc_index_file *log)
{
    GJC_AUTO_FREE char *lock = gjc_text_format("%s.lock", log->path);
    if (lock && gjc_os_is(gjc_os_stat_link(GJC_OS_CWD, lock, &(gjc_os_stat){0}), GJC_OS_ABSENT))
        return false;
    GJC_AUTO_FREE char *path = lock ? gjc_path_join(lock, "info") : NULL;
    GJC_AUTO_BUFFER content = {0};
    GJC_AUTO_JSON info = NULL;
    int64_t pid;
    return !path || gjc_file_read(GJC_OS_CWD, path, path, LOCK_INFO_MAX, 0, &content, NULL, NULL) != GJC_OK ||
           gjc_json_parse(content.data, content.length, path, &info, NULL) != GJC_OK ||
           (json_object_get(info, "owner_host_id") && gjc_os_is_local(log->fd) != 1) ||
           !gjc_json_as_integer(json_object_get(info, "pid"), &pid) ||
           gjc_pid_judge(pid, gjc_member_text(info, "process_incarnation")).verdict != GJC_PROCESS_EXITED;
}

static size_t whole_lines(const gjc_buffer *content)
{
    const char *last = content->length ? memrchr(content->data, '\n', content->length) : NULL;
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
    if (line_start == log->content.length)
        return GJC_OK;
    for (int64_t grace_end = gjc_os_monotonic_ns() + UNLOCKED_GRACE_NS;;) {
        /* Check the lock before the file: a writer that has released the lock has finished its line. */
        const bool has_writer = may_have_writer(log);
        const gjc_status waited = gjc_deadline_check(deadline);
        const int64_t now = gjc_os_monotonic_ns();
        GJC_TRY(check_in_place(log, is_in_place, error));
        if (!*is_in_place)
            return GJC_OK;
        if (log->status.size != log->content.length) {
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
    GJC_TRY(read_file(&capture->log, error));
    GJC_TRY(await_line(capture, deadline, is_done, error));
    return *is_done ? read_file(&capture->snapshot, error) : GJC_OK;
}

gjc_status gjc_index_capture_read(gjc_index_capture *capture, const char *agent_directory,
                                  const gjc_deadline *deadline, gjc_error **error)
{
    capture->snapshot.path = gjc_path_join(agent_directory, "sdk/sessions/index.snapshot.json");
    capture->log.path = gjc_path_join(agent_directory, "sdk/sessions/index.jsonl");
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
