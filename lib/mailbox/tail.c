#include "mailbox/tail.h"

#include "base/path.h"
#include "mailbox/keys.h"
#include "mailbox/reader.h"

/* Tells the watches to report when the lock is free. Its holder may change nothing, and so wake nobody. */
static void note_wanted(const gjc_mailbox *mailbox)
{
    gjc_mail_state state;
    if (gjc_mailbox_read_state(mailbox, &state, NULL) == GJC_OK && !state.is_wanted)
        (void)gjc_mail_file_write_word(mailbox->state, GJC_STATE_WANTED_AT, 1, NULL);
}

gjc_status gjc_log_lock(gjc_mailbox *mailbox, const gjc_deadline *deadline, gjc_mail_hold *hold,
                        gjc_error **error)
{
    for (;;) {
        /* Taking a lock file would create the directory of a mailbox that has been deleted. */
        if (!gjc_mailbox_is_connected(mailbox) || mailbox->settings.has_lock_files)
            GJC_TRY(gjc_mailbox_connect(mailbox, error));
        const int64_t id = mailbox->settings.id;
        const gjc_status status = gjc_mail_hold_wait(mailbox, GJC_HOLD_LOG, deadline, hold, error);
        if (status == GJC_ERR_TIMEOUT)
            note_wanted(mailbox);
        GJC_TRY(status);
        GJC_TRY(gjc_mailbox_connect(mailbox, error));
        if (mailbox->settings.id == id)
            return GJC_OK;
        gjc_mail_hold_release(hold);
    }
}

gjc_status gjc_log_note_synced(const gjc_mailbox *mailbox, gjc_log_position end, gjc_error **error)
{
    gjc_mail_state state;
    GJC_TRY(gjc_mailbox_read_state(mailbox, &state, error));
    if (!gjc_log_is_before(state.synced, end))
        return GJC_OK;
    return gjc_mail_file_write_position(mailbox->state, GJC_STATE_SYNCED_AT, end, error);
}

gjc_status gjc_log_write_marker(const gjc_mailbox *mailbox, enum gjc_log_kind kind, gjc_log_position at,
                                gjc_error **error)
{
    char header[GJC_LOG_HEADER_SIZE];
    gjc_log_encode_header(&(gjc_log_record){.kind = kind, .at = at}, header);
    return gjc_mail_file_write(mailbox->last_segment.file, at.offset, header, sizeof header, error);
}

/* Goes on from a segment that does not exist: to the last one, or else to a new one. */
static gjc_status leave_missing(const gjc_log_reader *reader, gjc_log_position *at, gjc_error **error)
{
    const gjc_mailbox *mailbox = reader->mailbox;
    uint64_t first;
    uint64_t last;
    GJC_TRY(gjc_segments_find(mailbox, at->segment, &first, &last, error));
    if (last != 0) {
        *at = gjc_log_segment_start(last, at->bytes);
        return GJC_OK;
    }
    if (gjc_log_is_before(*at, reader->state.head))
        *at = reader->state.head;
    if (at->offset != 0)
        return gjc_segment_replace_missing(mailbox, at->segment, error);
    *at = gjc_log_segment_start(at->sequence ? at->sequence : 1, at->bytes);
    /* Nobody tidies a log that has no segment, so the head may be written without that lock. */
    if (at->segment == 1 && reader->state.head.segment == 0)
        GJC_TRY(gjc_mail_file_write_position(mailbox->state, GJC_STATE_HEAD_AT, *at, error));
    return gjc_segment_create(mailbox, *at, error);
}

/* Erases the records after a torn one. Another power cut could otherwise join them to the log again. */
static gjc_status erase_after(const gjc_mail_file *file, gjc_log_position torn, gjc_error **error)
{
    static const char zeros[GJC_LOG_WINDOW_SIZE];
    const uint64_t end = gjc_log_capacity(torn.segment);
    for (uint64_t offset = torn.offset + GJC_LOG_HEADER_SIZE; offset < end; offset += sizeof zeros)
        GJC_TRY(gjc_mail_file_write(
            file, offset, zeros, end - offset < sizeof zeros ? (size_t)(end - offset) : sizeof zeros, error));
    return gjc_mail_file_sync(file, error);
}

/* Goes on from a bad record that the state does not show as synced. The state may be out of date, so the rest
 * of the log is searched for proof that the record was. It is then damaged, and stays for a receiver to
 * report. Otherwise it is torn, and no send of it or of a later record has returned. */
static gjc_status leave_bad(gjc_log_reader *reader, gjc_log_position *at, gjc_error **error)
{
    const gjc_log_position bad = *at;
    gjc_log_record enclosing;
    /* The state of another log can lead into the middle of a message, which must not be overwritten. */
    GJC_TRY(gjc_log_find_enclosing(reader, bad, &enclosing, error));
    if (enclosing.kind == GJC_LOG_MESSAGE) {
        *at = gjc_log_after(&enclosing);
        return GJC_OK;
    }
    gjc_log_record later;
    GJC_TRY(gjc_log_find_next(reader, bad, &later, error));
    *at = later.at;
    const bool has_later = later.kind != GJC_LOG_BAD;
    while (later.kind != GJC_LOG_BAD) {
        if (later.synced > bad.sequence || later.deliveries > 0)
            return GJC_OK;
        GJC_TRY(gjc_log_find_next(reader, later.at, &later, error));
    }
    uint64_t first;
    uint64_t last;
    GJC_TRY(gjc_segments_find(reader->mailbox, bad.segment, &first, &last, error));
    *at = last != 0 ? gjc_log_segment_start(last, bad.bytes) : bad;
    if (last == 0 && gjc_log_is_before(bad, reader->state.head))
        *at = reader->state.head;
    if (gjc_log_is_before(bad, *at))
        return GJC_OK;
    const gjc_mail_file *file = reader->segment->file;
    gjc_os_stat status;
    /* Gives back the space of a large message. */
    if (bad.offset == 0 && gjc_os_stat_fd(file->handle.fd, &status) == 0 &&
        status.size > gjc_log_capacity(bad.segment))
        (void)gjc_os_truncate(file->handle.fd, gjc_log_capacity(bad.segment));
    if (has_later)
        GJC_TRY(erase_after(file, bad, error));
    gjc_log_reader_forget(reader);
    return gjc_log_write_marker(reader->mailbox, GJC_LOG_END, bad, error);
}

/* Sets *needs_note if the next sender should not have to take this step again. */
static gjc_status step(gjc_log_reader *reader, const gjc_log_record *record, gjc_log_position *at,
                       bool *needs_note, gjc_error **error)
{
    const bool has_key = gjc_log_has_key(record->key);
    *needs_note |= has_key || record->kind != GJC_LOG_MESSAGE;
    if (record->kind == GJC_LOG_MISSING)
        return leave_missing(reader, at, error);
    if (record->kind == GJC_LOG_BAD)
        return leave_bad(reader, at, error);
    /* A key must not outlive a message that a power cut takes back, nor a segment the seal before it. */
    if (has_key || record->kind == GJC_LOG_SEAL)
        GJC_TRY(gjc_mail_file_sync(reader->segment->file, error));
    if (has_key)
        GJC_TRY(gjc_mail_keys_add(reader->mailbox, record->key, record->at.sequence, error));
    *at = gjc_log_after(record);
    return GJC_OK;
}

/* No message goes into a segment before the state shows that the segment's name is durable. */
static gjc_status note_progress(const gjc_mailbox *mailbox, gjc_log_tail *tail, gjc_error **error)
{
    const bool is_new_segment = tail->end.segment != tail->state.synced.segment;
    if (is_new_segment)
        GJC_TRY(gjc_path_sync_or_fail(mailbox->path, error));
    GJC_TRY(gjc_mail_file_sync(mailbox->last_segment.file, error));
    GJC_TRY(gjc_log_note_synced(mailbox, tail->end, error));
    tail->state.synced = tail->end;
    return is_new_segment ? gjc_mail_file_sync(mailbox->state, error) : GJC_OK;
}

gjc_status gjc_log_find_tail(gjc_mailbox *mailbox, gjc_log_tail *tail, gjc_error **error)
{
    gjc_log_reader reader;
    GJC_TRY(gjc_log_reader_start(&reader, mailbox, &mailbox->last_segment, error));
    if (reader.state.is_wanted)
        GJC_TRY(gjc_mail_file_write_word(mailbox->state, GJC_STATE_WANTED_AT, 0, error));
    gjc_log_position at = reader.state.synced;
    bool needs_note = false;
    /* Each step moves on, or else repairs its place. A file system that drops the repair must not hang us. */
    for (int repeats = 0; repeats < 4;) {
        gjc_log_record record = {.kind = GJC_LOG_MISSING};
        if (at.segment != 0)
            GJC_TRY(gjc_log_read(&reader, at, &record, error));
        if (record.kind == GJC_LOG_END) {
            *tail = (gjc_log_tail){.end = record.at, .state = reader.state};
            return needs_note ? note_progress(mailbox, tail, error) : GJC_OK;
        }
        const gjc_log_position before = at;
        GJC_TRY(step(&reader, &record, &at, &needs_note, error));
        repeats = gjc_log_is_before(before, at) ? 0 : repeats + 1;
    }
    return gjc_fail(error, GJC_ERR_IO, mailbox->path, "%s does not keep what is written to it",
                    mailbox->path);
}
