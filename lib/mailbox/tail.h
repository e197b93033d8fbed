/* The end of the log, and the lock under which it moves. */
#ifndef GJC_MAILBOX_TAIL_H
#define GJC_MAILBOX_TAIL_H

#include "mailbox/handle.h"

typedef struct gjc_log_tail {
    gjc_log_position end; /* in the handle's last_segment */
    gjc_mail_state state;
} gjc_log_tail;

/* Connects, takes the log's lock, and makes sure that the handle has the settings of that moment. */
gjc_status gjc_log_lock(gjc_mailbox *mailbox, const gjc_deadline *deadline, gjc_mail_hold *hold,
                        gjc_error **error);

/* Under that lock, finds the end, and finishes whatever a dead sender or a power cut left unfinished: it
 * records keys, makes the segment after a seal, and discards a torn record. */
gjc_status gjc_log_find_tail(gjc_mailbox *mailbox, gjc_log_tail *tail, gjc_error **error);

/* Moves the state's `synced` position forward, and needs no lock. Two callers may race and leave the older of
 * their positions, which is still true. */
gjc_status gjc_log_note_synced(const gjc_mailbox *mailbox, gjc_log_position end, gjc_error **error);

/* Writes a record of GJC_LOG_END or GJC_LOG_SEAL into the handle's last segment. */
gjc_status gjc_log_write_marker(const gjc_mailbox *mailbox, enum gjc_log_kind kind, gjc_log_position at,
                                gjc_error **error);

#endif
