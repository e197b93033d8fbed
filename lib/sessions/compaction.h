/* Which events a compaction keeps, and the snapshot that holds them. */
#ifndef GJC_SESSIONS_COMPACTION_H
#define GJC_SESSIONS_COMPACTION_H

#include "sessions/rows.h"

/* Reads and checks the whole index again, and gives the text of a snapshot that can replace both files. The
 * handle must hold the lock. It changes no file, and fails if the index is damaged. */
gjc_status gjc_compaction_compose(const gjc_sessions *sessions, const gjc_deadline *deadline,
                                  gjc_buffer *snapshot, gjc_error **error);

#endif
