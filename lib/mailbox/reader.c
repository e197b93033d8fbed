#include "mailbox/reader.h"

#include "base/checksum.h"

gjc_status gjc_log_reader_start(gjc_log_reader *reader, gjc_mailbox *mailbox, gjc_open_segment *segment,
                                gjc_error **error)
{
    reader->mailbox = mailbox;
    reader->segment = segment;
    reader->window_offset = 0;
    gjc_log_reader_forget(reader);
    return gjc_mailbox_read_state(mailbox, &reader->state, error);
}

static const char *in_window(const gjc_log_reader *reader, uint64_t segment, uint64_t offset, size_t size)
{
    const bool is_inside = reader->window_segment == segment && offset >= reader->window_offset &&
                           offset + size <= reader->window_offset + GJC_LOG_WINDOW_SIZE;
    return is_inside ? reader->window + (offset - reader->window_offset) : NULL;
}

static gjc_status read_header(gjc_log_reader *reader, uint64_t segment, uint64_t offset,
                              gjc_log_record *record, gjc_error **error)
{
    GJC_TRY(gjc_segment_open(reader->mailbox, segment, reader->segment, error));
    *record = (gjc_log_record){.kind = GJC_LOG_MISSING};
    if (!reader->segment->file)
        return GJC_OK;
    if (!in_window(reader, segment, offset, GJC_LOG_HEADER_SIZE)) {
        gjc_log_reader_forget(reader);
        GJC_TRY(
            gjc_mail_file_read(reader->segment->file, offset, reader->window, GJC_LOG_WINDOW_SIZE, error));
        reader->window_segment = segment;
        reader->window_offset = offset;
    }
    *record = gjc_log_decode_header(reader->window + (offset - reader->window_offset), segment, offset);
    return GJC_OK;
}

/* A state that points into a message is from another log. A sender would write over the message. */
static void forget_synced_inside(gjc_log_reader *reader, const gjc_log_record *message)
{
    if (!gjc_log_is_synced(reader, message->at) ||
        !gjc_log_is_before(reader->state.synced, gjc_log_after(message)))
        return;
    reader->state.synced = (gjc_log_position){0};
    (void)gjc_mail_file_write_position(reader->mailbox->state, GJC_STATE_SYNCED_AT, reader->state.synced,
                                       NULL);
}

static gjc_status read_record(gjc_log_reader *reader, gjc_log_position at, gjc_log_record *record,
                              gjc_error **error)
{
    GJC_TRY(read_header(reader, at.segment, at.offset, record, error));
    bool is_sound = record->at.sequence == at.sequence;
    if (is_sound && record->kind == GJC_LOG_MESSAGE)
        forget_synced_inside(reader, record);
    /* A message is synced before its first delivery. */
    if (is_sound && record->kind == GJC_LOG_MESSAGE && !gjc_log_is_synced(reader, at) &&
        record->deliveries == 0 && !record->is_acknowledged) {
        GJC_AUTO_FREE char *body = NULL;
        GJC_TRY(gjc_log_read_body(reader, record, &body, &is_sound, error));
    }
    if (!is_sound)
        *record = (gjc_log_record){.kind = record->kind == GJC_LOG_MISSING ? GJC_LOG_MISSING : GJC_LOG_BAD,
                                   .at = at};
    return GJC_OK;
}

/* On a shared mount, another machine may remove a segment while it is open here. */
static gjc_status excuse_removal(gjc_log_position at, gjc_log_record *record, gjc_error **caught,
                                 gjc_error **error)
{
    if (!gjc_os_is(gjc_error_failure(*caught), GJC_OS_STALE))
        return gjc_error_forward(error, caught);
    *record = (gjc_log_record){.kind = GJC_LOG_MISSING, .at = at};
    return GJC_OK;
}

gjc_status gjc_log_read(gjc_log_reader *reader, gjc_log_position at, gjc_log_record *record,
                        gjc_error **error)
{
    GJC_AUTO(gjc_error) caught = NULL;
    return read_record(reader, at, record, &caught) == GJC_OK ? GJC_OK
                                                              : excuse_removal(at, record, &caught, error);
}

gjc_status gjc_log_read_body(gjc_log_reader *reader, const gjc_log_record *record, char **body,
                             bool *is_sound, gjc_error **error)
{
    GJC_AUTO_FREE char *data = gjc_os_alloc((size_t)record->size + 1);
    if (!data)
        return gjc_fail_memory(error);
    const uint64_t offset = record->at.offset + GJC_LOG_HEADER_SIZE;
    const char *cached = in_window(reader, record->at.segment, offset, record->size);
    if (cached)
        memcpy(data, cached, record->size);
    else
        GJC_TRY(gjc_mail_file_read(reader->segment->file, offset, data, record->size, error));
    *is_sound = gjc_checksum(0, data, record->size) == record->body_checksum;
    *body = GJC_TAKE(data);
    return GJC_OK;
}

gjc_status gjc_log_find_next(gjc_log_reader *reader, gjc_log_position at, gjc_log_record *record,
                             gjc_error **error)
{
    for (uint64_t offset = at.offset + GJC_LOG_HEADER_SIZE; offset < gjc_log_capacity(at.segment);
         offset += GJC_LOG_ALIGNMENT) {
        GJC_AUTO(gjc_error) caught = NULL;
        if (read_header(reader, at.segment, offset, record, &caught) != GJC_OK)
            GJC_TRY(excuse_removal(at, record, &caught, error));
        if (record->kind == GJC_LOG_MISSING)
            break;
        if ((record->kind == GJC_LOG_MESSAGE || record->kind == GJC_LOG_SEAL) &&
            record->at.sequence > at.sequence)
            return GJC_OK;
    }
    *record = (gjc_log_record){.kind = GJC_LOG_BAD};
    return GJC_OK;
}

gjc_status gjc_log_find_enclosing(gjc_log_reader *reader, gjc_log_position at, gjc_log_record *record,
                                  gjc_error **error)
{
    for (uint64_t offset = 0; offset <= at.offset;) {
        GJC_AUTO(gjc_error) caught = NULL;
        if (read_header(reader, at.segment, offset, record, &caught) != GJC_OK)
            GJC_TRY(excuse_removal(at, record, &caught, error));
        if (record->kind == GJC_LOG_MISSING)
            break;
        const bool is_message = record->kind == GJC_LOG_MESSAGE;
        const bool is_expected = offset == at.offset && record->at.sequence == at.sequence;
        offset = is_message ? gjc_log_after(record).offset : offset + GJC_LOG_ALIGNMENT;
        if (is_message && !is_expected && offset > at.offset)
            return GJC_OK;
    }
    *record = (gjc_log_record){.kind = GJC_LOG_BAD};
    return GJC_OK;
}
