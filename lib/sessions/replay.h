/* From the index's two files to its events: versions, checksums and sequence numbers. */
#ifndef GJC_SESSIONS_REPLAY_H
#define GJC_SESSIONS_REPLAY_H

#include "sessions/capture.h"
#include "sessions/history.h"

/* Damage is no failure here: *damage becomes an error about the first, and the history ends before it.
 * If the capture continues an earlier one, `history` must be that one's, and the lines are counted from
 * there. */
gjc_status gjc_index_replay(const gjc_index_capture *capture, gjc_history *history, gjc_error **damage,
                            gjc_error **error);

#endif
