#include "sessions/append.h"

#include "base/ownership.h"
#include "base/path.h"
#include "file/follow.h"
#include "file/place.h"
#include "file/read.h"
#include "file/stage.h"
#include "os/system.h"
#include "sessions/compaction.h"

/* A kill can end a write at a multiple of this, the smallest size of a page. */
#define TEARING_UNIT 4096
#define COPYING_UNIT 65536

#define fail_written_without_lock(error, path) \
    gjc_fail(error, GJC_ERR_LOCK_LOST, path, "%s was written by a process without its lock", path)

void gjc_event_begin(gjc_json_writer *writer, const char *type, const gjc_event *subject)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_text(writer, "type", type);
    gjc_session_write_host(subject, writer);
    if (subject->host_incarnation)
        gjc_json_text(writer, "hostIncarnation", subject->host_incarnation);
}

/* Half a line would damage the index, and only gjc repairs it. So empty lines, which readers skip, keep a
 * line from lying across a place where the write can end. */
static void pad_for_line(gjc_new_events *events, size_t length)
{
    const size_t room = TEARING_UNIT - (size_t)((events->offset + events->lines.length) % TEARING_UNIT);
    events->has_long_line |= length > TEARING_UNIT;
    for (size_t i = 0; length > room && length <= TEARING_UNIT && i < room; i++)
        gjc_buffer_add_char(&events->lines, '\n');
}

void gjc_event_finish(gjc_json_writer *writer, gjc_new_events *events)
{
    gjc_json_integer(writer, "version", GJC_INDEX_VERSION);
    gjc_json_integer(writer, "indexSeq", ++events->sequence);
    gjc_json_integer(writer, "ts", gjc_os_wall_clock_ms());
    gjc_json_end_object(writer);
    char checksum[GJC_SHA256_HEX_SIZE];
    if (gjc_sha256_of_buffer(&writer->text, checksum, NULL) == GJC_OK) {
        gjc_buffer *line = &writer->text;
        gjc_buffer_set_length(line, line->length - 1);
        gjc_buffer_format(line, ",\"checksum\":\"%s\"}\n", checksum);
        pad_for_line(events, line->length);
        gjc_buffer_add(&events->lines, line->data, line->length);
        events->lines.failed |= line->failed;
    } else {
        events->lines.failed = true;
    }
    gjc_json_writer_clear(writer);
}

static gjc_status require_writable(const gjc_sessions *sessions, gjc_error **error)
{
    const char *path = sessions->lock.path;
    GJC_TRY(gjc_sessions_require_sound(sessions, error));
    if (sessions->index.history.is_older)
        return gjc_fail_coded(
            error, GJC_ERR_UNSUPPORTED, "unsupported_state_version", path,
            "the session index in %s was last written by an older Gajae Code, which could not read "
            "it after an event of version %d",
            path, GJC_INDEX_VERSION);
    if (sessions->index.history.is_irregular)
        return gjc_fail(
            error, GJC_ERR_CORRUPT, path,
            "the session index in %s has a byte order mark or a line of only white space; Gajae Code "
            "takes that for damage, and would drop a new event",
            path);
    return GJC_OK;
}

/* Opens the very log that the rows were read from, or creates the one that was missing. */
static gjc_status open_log(const gjc_sessions *sessions, const char *path, gjc_os_handle *fd,
                           gjc_error **error)
{
    const gjc_file_position *log = &sessions->index.position.log;
    const gjc_os_handle directory = sessions->lock.directory;
    gjc_os_stat status;
    const unsigned how = GJC_OS_WRITE | GJC_OS_NOFOLLOW;
    gjc_os_handle opened = log->exists ? gjc_os_open(directory, GJC_INDEX_LOG, how, 0)
                                       : gjc_ownership_create_file(directory, GJC_INDEX_LOG, 0600);
    if (gjc_os_is(opened, GJC_OS_SYMLINK)) {
        GJC_AUTO_FREE char *target = NULL;
        GJC_TRY(gjc_file_follow(path, &target, error));
        opened = gjc_os_open(GJC_OS_CWD, target, how, 0);
    }
    GJC_TRY(gjc_file_check_opened(opened, path, 0, fd, &status, error));
    /* Whoever made an empty log, or the directories above it, may not have synced them. */
    if (log->length == 0)
        GJC_TRY(gjc_path_sync_ancestors(path, SIZE_MAX, error));
    GJC_TRY(gjc_index_lock_verify(&sessions->lock, error));
    const gjc_os_result result = gjc_os_stat_fd(*fd, &status);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot examine %s", path);
    if (status.size != log->length || (log->exists && !gjc_os_same_file(&status, &log->status)))
        return fail_written_without_lock(error, path);
    return GJC_OK;
}

/* A line that is longer than a page cannot be appended whole, so a copy of the log with that line replaces
 * the log. */
static gjc_status replace_log(const gjc_sessions *sessions, gjc_os_handle *fd, const char *path,
                              const gjc_new_events *events, gjc_error **error)
{
    GJC_AUTO_FREE char *piece = gjc_os_alloc(COPYING_UNIT);
    if (!piece)
        return gjc_fail_memory(error);
    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(
        gjc_file_stage_begin(&stage, GJC_OS_CWD, path, path, 0600, GJC_FILE_LOCKED | GJC_FILE_FOLLOW, error));
    while (stage.size < events->offset) {
        const ptrdiff_t count = gjc_os_read_at(*fd, piece, COPYING_UNIT, stage.size);
        if (count < 0)
            return gjc_fail_os(error, (gjc_os_result)count, path, "cannot read %s", path);
        if (count == 0 || stage.size + (uint64_t)count > events->offset)
            return fail_written_without_lock(error, path);
        GJC_TRY(gjc_file_stage_add(&stage, piece, (size_t)count, error));
    }
    /* Not every system can replace a file that is open. */
    gjc_os_close(gjc_take_fd(fd));
    GJC_TRY(gjc_file_stage_add(&stage, events->lines.data, events->lines.length, error));
    GJC_TRY(gjc_file_stage_sync(&stage, error));
    GJC_TRY(gjc_index_lock_verify(&sessions->lock, error));
    return gjc_file_stage_commit(&stage, error);
}

static gjc_status append_to_log(gjc_os_handle fd, const char *path, const gjc_new_events *events,
                                gjc_error **error)
{
    const gjc_buffer *lines = &events->lines;
    gjc_os_result result =
        lines->length > 0 ? gjc_os_write_at(fd, lines->data, lines->length, events->offset) : 0;
    /* A full disk may have taken half a line, which would damage the index. */
    if (result < 0 && gjc_os_truncate(fd, events->offset) == 0)
        return gjc_fail_os(error, result, path, "cannot append to %s", path);
    /* Sync even with nothing to add: this may be the retry of a call that died before its sync. */
    if (result == 0)
        result = gjc_os_sync(fd);
    return result < 0 ? gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, path,
                                       "cannot tell whether the event is on disk in %s", path)
                      : GJC_OK;
}

static gjc_status write_lines(const gjc_sessions *sessions, const gjc_new_events *events, gjc_error **error)
{
    const gjc_buffer *lines = &events->lines;
    GJC_AUTO_FREE char *path = gjc_path_join(sessions->lock.path, GJC_INDEX_LOG);
    if (!path || lines->failed)
        return gjc_fail_memory(error);
    if (lines->length == 0 && events->offset == 0)
        return GJC_OK;
    if (events->offset + lines->length > GJC_INDEX_FILE_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, path,
                        "%s would pass the limit of %zu bytes, and could not be compacted", path,
                        GJC_INDEX_FILE_MAX);
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_TRY(open_log(sessions, path, &fd, error));
    return events->has_long_line ? replace_log(sessions, &fd, path, events, error)
                                 : append_to_log(fd, path, events, error);
}

static gjc_status sync_log(const gjc_sessions *sessions, const char *log_path, gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_TRY(open_log(sessions, log_path, &fd, error));
    const gjc_os_result result = gjc_os_sync(fd);
    return result < 0 ? gjc_fail_os(error, result, log_path, "cannot sync %s", log_path) : GJC_OK;
}

/* Replaces one of the index's files, if the lock is still ours and the log is still as it was read. */
static gjc_status replace_file(const gjc_sessions *sessions, const char *name, const gjc_buffer *content,
                               const char *log_path, gjc_error **error)
{
    GJC_AUTO_FREE char *path = gjc_path_join(sessions->lock.path, name);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO_STAGE stage = {0};
    GJC_TRY(gjc_file_stage_write(&stage, GJC_OS_CWD, path, path, content->data, content->length, 0600,
                                 GJC_FILE_LOCKED | GJC_FILE_FOLLOW, error));
    GJC_AUTO_FD gjc_os_handle log = -1;
    GJC_TRY(open_log(sessions, log_path, &log, error));
    gjc_os_close(gjc_take_fd(&log));
    return gjc_file_stage_commit(&stage, error);
}

/* The log is emptied only once the snapshot is durable. Until then, readers skip the lines that both have. */
static gjc_status move_log_to_snapshot(const gjc_sessions *sessions, const char *log_path,
                                       const gjc_deadline *deadline, gjc_error **error)
{
    GJC_AUTO_BUFFER snapshot = {0};
    GJC_TRY(gjc_compaction_compose(sessions, deadline, &snapshot, error));
    GJC_TRY(replace_file(sessions, GJC_INDEX_SNAPSHOT, &snapshot, log_path, error));
    return replace_file(sessions, GJC_INDEX_LOG, &(gjc_buffer){0}, log_path, error);
}

static gjc_status read_for_writing(gjc_sessions *sessions, const gjc_deadline *deadline, gjc_error **error)
{
    GJC_TRY(gjc_sessions_catch_up(sessions, deadline, error));
    return require_writable(sessions, error);
}

/* It comes before the append, so that the new log has a line. A gjc that has read an empty log notices a
 * compaction only by the gap before that line's sequence number. */
static gjc_status compact(gjc_sessions *sessions, const gjc_deadline *deadline, gjc_error **error)
{
    GJC_AUTO_FREE char *log_path = gjc_path_join(sessions->lock.path, GJC_INDEX_LOG);
    if (!log_path)
        return gjc_fail_memory(error);
    /* A writer may have died before its sync, and a log that ends before the snapshot is damaged. */
    GJC_TRY(sync_log(sessions, log_path, error));
    /* A disk with room for a line but not for a snapshot must not keep a session from ending. The next write
     * tries again, and the full read below reports any damage. */
    (void)move_log_to_snapshot(sessions, log_path, deadline, NULL);
    sessions->index.is_complete = false;
    return read_for_writing(sessions, deadline, error);
}

static gjc_status lock_and_append(gjc_sessions *sessions, const gjc_deadline *deadline,
                                  gjc_event_source *source, void *context, gjc_new_events *events,
                                  gjc_error **error)
{
    GJC_TRY(gjc_sessions_check_directory(sessions, error));
    GJC_TRY(gjc_index_lock_acquire(&sessions->lock, sessions->options.agent_directory,
                                   sessions->options.flags & GJC_SESSIONS_ALL_VISIBLE, deadline, error));
    GJC_TRY(read_for_writing(sessions, deadline, error));
    if (sessions->index.position.log.length >= sessions->compacted_log_size)
        GJC_TRY(compact(sessions, deadline, error));
    events->sequence = sessions->index.history.sequence;
    events->offset = sessions->index.position.log.length;
    GJC_TRY(source(sessions, context, events, error));
    if (events->sequence > GJC_JSON_SAFE_INTEGER)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the session index has used up its sequence numbers");
    GJC_TRY(write_lines(sessions, events, error));
    if (events->follow_up && events->follow_up(context, error) != GJC_OK)
        return gjc_error_restate(error, GJC_ERR_MAYBE_COMMITTED);
    return GJC_OK;
}

gjc_status gjc_sessions_append(gjc_sessions *sessions, int64_t timeout_ms, gjc_event_source *source,
                               void *context, gjc_error **error)
{
    GJC_LIMIT_RETRIES(timeout_ms, sessions->options.cancel);
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, sessions->options.cancel, error));
    gjc_new_events events = {0};
    const gjc_status status = lock_and_append(sessions, &deadline, source, context, &events, error);
    gjc_buffer_clear(&events.lines);
    const gjc_os_result result = gjc_index_lock_release(&sessions->lock);
    if (status != GJC_OK || result == 0)
        return status;
    return gjc_fail_os_as(error, GJC_ERR_MAYBE_COMMITTED, result, sessions->lock.path,
                          "the event is in the session index, but the lock in %s cannot be released",
                          sessions->lock.path);
}
