/* Walking over the unacknowledged messages, oldest first.
 *
 * They form a list: the state's head leads to the first, and a record's `next` over the acknowledged ones
 * after it. A link may lag behind, and the walk then steps over those records. Links are written only under
 * the tidying lock, and made durable before a segment is removed. Under that lock, a missing segment is
 * therefore damage. Without it, it may have been removed since the link was read. */
#ifndef GJC_MAILBOX_WALK_H
#define GJC_MAILBOX_WALK_H

#include "mailbox/reader.h"

enum gjc_log_stop {
    GJC_STOP_END,
    GJC_STOP_MESSAGE,
    GJC_STOP_GAP,    /* the messages from `record.at` to before `resume` cannot be read */
    GJC_STOP_UNSURE, /* the end, if the record there is being written; only the log's lock can tell */
};

typedef struct gjc_log_walk {
    gjc_log_reader reader;
    enum gjc_log_stop stop;
    gjc_log_record record;
    gjc_log_position resume;
    gjc_log_position previous; /* the stop before this one, or unknown for the head */
    size_t steps;              /* since then, which a link would save */
    bool left_segment;         /* by one of those steps */
    uint64_t held_end;         /* of the run of locks that the last probe found taken */
} gjc_log_walk;

gjc_status gjc_log_walk_start(gjc_log_walk *walk, gjc_mailbox *mailbox, gjc_error **error);
gjc_status gjc_log_walk_next(gjc_log_walk *walk, gjc_error **error);

/* Reads the place of the last stop again, and goes on from there. */
gjc_status gjc_log_walk_again(gjc_log_walk *walk, gjc_error **error);

static inline bool gjc_log_walk_has_ended(const gjc_log_walk *walk)
{
    return walk->stop == GJC_STOP_END || walk->stop == GJC_STOP_UNSURE;
}

/* Whether a receiver has, or may have, the message at which the walk stands. */
gjc_status gjc_log_walk_is_held(gjc_log_walk *walk, bool *is_held, gjc_error **error);

#endif
