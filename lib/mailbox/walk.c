#include "mailbox/walk.h"

gjc_status gjc_log_walk_start(gjc_log_walk *walk, gjc_mailbox *mailbox, gjc_error **error)
{
    GJC_TRY(gjc_log_reader_start(&walk->reader, mailbox, &mailbox->walked_segment, error));
    walk->stop = GJC_STOP_END;
    walk->record = (gjc_log_record){0};
    walk->resume = walk->reader.state.head;
    walk->held_end = 0;
    if (walk->resume.segment != 0)
        return GJC_OK;
    uint64_t first;
    uint64_t last;
    GJC_TRY(gjc_segments_find(mailbox, 0, &first, &last, error));
    walk->resume = gjc_log_segment_start(first != 0 ? first : 1, 0);
    return GJC_OK;
}

static gjc_log_position after(const gjc_log_record *record)
{
    return record->next.segment != 0 ? record->next : gjc_log_after(record);
}

/* Where the log can be read again after a synced record that cannot. */
static gjc_status find_resumption(gjc_log_reader *reader, gjc_log_position bad, gjc_log_position *resume,
                                  gjc_error **error)
{
    gjc_log_record next;
    GJC_TRY(gjc_log_find_next(reader, bad, &next, error));
    *resume = next.at;
    if (next.kind == GJC_LOG_BAD) {
        uint64_t first;
        uint64_t last;
        GJC_TRY(gjc_segments_find(reader->mailbox, bad.segment, &first, &last, error));
        *resume = gjc_log_segment_start(first, bad.bytes);
    }
    if (resume->segment == 0 || !gjc_log_is_synced(reader, *resume))
        *resume = reader->state.synced;
    return GJC_OK;
}

/* Either moves `resume` on over a record that is of no interest, or sets *stops. */
static gjc_status judge(gjc_log_walk *walk, bool *stops, gjc_error **error)
{
    gjc_log_reader *reader = &walk->reader;
    const gjc_log_record *record = &walk->record;
    const bool is_synced = gjc_log_is_synced(reader, record->at);
    if (record->kind == GJC_LOG_MESSAGE) {
        walk->stop = GJC_STOP_MESSAGE;
        walk->resume = after(record);
        *stops = !record->is_acknowledged;
    } else if (record->kind == GJC_LOG_SEAL) {
        /* The next segment is made after the seal, and no link may lead to it before then. */
        if (!is_synced)
            GJC_TRY(gjc_segment_open(reader->mailbox, record->at.sequence, reader->segment, error));
        walk->stop = GJC_STOP_END;
        *stops = !reader->segment->file;
        walk->resume = *stops ? record->at : gjc_log_after(record);
    } else if (is_synced) {
        walk->stop = GJC_STOP_GAP;
        GJC_TRY(find_resumption(reader, record->at, &walk->resume, error));
        *stops = walk->resume.sequence > record->at.sequence;
    } else {
        walk->stop =
            record->kind == GJC_LOG_BAD || reader->state.synced.segment == 0 ? GJC_STOP_UNSURE : GJC_STOP_END;
        *stops = true;
    }
    return GJC_OK;
}

static gjc_status go_to_stop(gjc_log_walk *walk, gjc_error **error)
{
    for (;; walk->steps++) {
        bool stops;
        GJC_TRY(gjc_log_read(&walk->reader, walk->resume, &walk->record, error));
        GJC_TRY(judge(walk, &stops, error));
        if (stops)
            return GJC_OK;
        walk->left_segment |= walk->resume.segment != walk->record.at.segment;
    }
}

gjc_status gjc_log_walk_next(gjc_log_walk *walk, gjc_error **error)
{
    walk->previous = walk->record.at;
    walk->steps = 0;
    walk->left_segment = false;
    return go_to_stop(walk, error);
}

gjc_status gjc_log_walk_again(gjc_log_walk *walk, gjc_error **error)
{
    walk->resume = walk->record.at;
    gjc_log_reader_forget(&walk->reader);
    return go_to_stop(walk, error);
}

gjc_status gjc_log_walk_is_held(gjc_log_walk *walk, bool *is_held, gjc_error **error)
{
    const uint64_t slot = GJC_HOLD_MESSAGES + walk->record.at.sequence;
    if (slot >= walk->held_end)
        GJC_TRY(gjc_mail_hold_probe(walk->reader.mailbox, slot, &walk->held_end, error));
    *is_held = slot < walk->held_end;
    return GJC_OK;
}
