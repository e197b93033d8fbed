/* The body of a gjc_sessions: one row for each session. */
#ifndef GJC_SESSIONS_ROWS_H
#define GJC_SESSIONS_ROWS_H

#include "base/sha256.h"
#include "process/recorded_pid.h"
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
    const gjc_event **rivals; /* open events that lost to their session's row, and still occupy a worktree */
    size_t rival_count;
    size_t rival_capacity;
    enum gjc_pid_origin origin; /* where the sessions' processes may run */
};

GJC_DEFINE_AUTO(gjc_sessions);

/* Makes the rows from the history. */
gjc_status gjc_sessions_project(gjc_sessions *sessions, const char *agent_directory, gjc_error **error);

/* GJC_ERR_CORRUPT for a salvaged index, on which nothing may be decided. */
gjc_status gjc_sessions_require_sound(const gjc_sessions *sessions, gjc_error **error);

/* Gives a new, normalised path, or NULL when memory runs out. */
char *gjc_session_endpoint_path(const char *state_root, const char *session_id);

/* Whether the event records this file's device and inode as its endpoint's. */
bool gjc_session_has_endpoint_id(const gjc_event *event, const gjc_os_stat *status);

/* Writes gjc's endpoint incarnation, or "" where it is undefined. */
gjc_status gjc_session_endpoint_incarnation(const gjc_event *event, char hex[GJC_SHA256_HEX_SIZE],
                                            gjc_error **error);

#endif
