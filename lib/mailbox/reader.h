/* Reading records, with no lock.
 *
 * A reader takes the state first and the log afterwards. What lies before `state.synced` was complete by
 * then, so a bad record there is damage. A bad record after it may still be being written. */
#ifndef GJC_MAILBOX_READER_H
#define GJC_MAILBOX_READER_H

#include "mailbox/segments.h"

#define GJC_LOG_WINDOW_SIZE 4096

typedef struct gjc_log_reader {
    gjc_mailbox *mailbox;
    gjc_open_segment *segment; /* one of the handle's two; it is that of the record last read */
    gjc_mail_state state;
    uint64_t window_segment; /* 0 while the window is empty */
    uint64_t window_offset;
    char window[GJC_LOG_WINDOW_SIZE];
} gjc_log_reader;

gjc_status gjc_log_reader_start(gjc_log_reader *reader, gjc_mailbox *mailbox, gjc_open_segment *segment,
                                gjc_error **error);

/* Makes the next read go to the file again. */
static inline void gjc_log_reader_forget(gjc_log_reader *reader)
{
    reader->window_segment = 0;
}

static inline bool gjc_log_is_synced(const gjc_log_reader *reader, gjc_log_position at)
{
    return gjc_log_is_before(at, reader->state.synced);
}

/* Always sets record->at. It checks the body only of a message that may not have been written completely. */
gjc_status gjc_log_read(gjc_log_reader *reader, gjc_log_position at, gjc_log_record *record,
                        gjc_error **error);

/* Gives a new block with the body of the record last read, and a NUL. */
gjc_status gjc_log_read_body(gjc_log_reader *reader, const gjc_log_record *record, char **body,
                             bool *is_sound, gjc_error **error);

/* Finds the first sound header after `at`, in its segment, of a later message or a seal. Gives GJC_LOG_BAD if
 * there is none. */
gjc_status gjc_log_find_next(gjc_log_reader *reader, gjc_log_position at, gjc_log_record *record,
                             gjc_error **error);

/* Finds a message with a sound header that covers the offset of `at`, but does not start there with its
 * sequence number. Gives GJC_LOG_BAD if there is none, as for every position that was stored for this log. */
gjc_status gjc_log_find_enclosing(gjc_log_reader *reader, gjc_log_position at, gjc_log_record *record,
                                  gjc_error **error);

#endif
