/* The files of the log. Each is named after the sequence number that it starts with. */
#ifndef GJC_MAILBOX_SEGMENTS_H
#define GJC_MAILBOX_SEGMENTS_H

#include "mailbox/handle.h"

/* Makes `open` that segment. Its file becomes NULL if the segment is proven absent. */
gjc_status gjc_segment_open(const gjc_mailbox *mailbox, uint64_t number, gjc_open_segment *open,
                            gjc_error **error);

/* Makes an empty segment at its full size, so that a later sync has only data to write. */
gjc_status gjc_segment_create(const gjc_mailbox *mailbox, gjc_log_position start, gjc_error **error);

/* Puts an empty file in the place of a segment that should exist and was not found. A shared mount can hide a
 * new name from a lookup, but not from a creation, so only after this are its messages known to be lost. */
gjc_status gjc_segment_replace_missing(const gjc_mailbox *mailbox, uint64_t number, gjc_error **error);

/* The first and the last segment with a number above `above`. Both are 0 if there is none. */
gjc_status gjc_segments_find(const gjc_mailbox *mailbox, uint64_t above, uint64_t *first, uint64_t *last,
                             gjc_error **error);

/* Removes the segments whose numbers lie strictly between the two. */
gjc_status gjc_segments_remove(const gjc_mailbox *mailbox, uint64_t above, uint64_t below, gjc_error **error);

#endif
