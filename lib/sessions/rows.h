/* Inside a gjc_sessions. */
#ifndef GJC_SESSIONS_ROWS_H
#define GJC_SESSIONS_ROWS_H

#include "base/sha256.h"
#include "process/identity.h"
#include "sessions/history.h"

#include <gjc/sessions.h>

typedef struct gjc_session_row {
    const gjc_event *event;
    const gjc_event *heartbeat; /* the last of the same identity, or NULL */
    int64_t appeared;           /* the sequence number that orders the rows */
    size_t rank;                /* by id */
    bool is_ambiguous;
} gjc_session_row;

struct gjc_sessions {
    gjc_history history;
    gjc_error *damage;
    gjc_session_row *rows;
    size_t count;
    const gjc_session_row **by_id;
};

GJC_DEFINE_AUTO(gjc_sessions);

/* Makes the rows from the history. */
gjc_status gjc_sessions_project(gjc_sessions *sessions, const char *agent_directory, gjc_error **error);

/* GJC_ERR_CORRUPT for a salvaged index, on which nothing may be decided. */
gjc_status gjc_sessions_require_sound(const gjc_sessions *sessions, gjc_error **error);

/* Judges a row's process. *processes starts as NULL and is the caller's to free; it saves later calls a look
 * at all processes. */
gjc_status gjc_session_judge(const gjc_event *event, gjc_process_table **processes, gjc_judgement *judgement,
                             gjc_error **error);

/* Writes gjc's endpoint incarnation, or "" where it is undefined. */
gjc_status gjc_session_endpoint_incarnation(const gjc_event *event, char hex[GJC_SHA256_HEX_SIZE],
                                            gjc_error **error);

#endif
