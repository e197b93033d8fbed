/* The body of a gjc_sessions: one row for each session. */
#ifndef GJC_SESSIONS_ROWS_H
#define GJC_SESSIONS_ROWS_H

#include "base/json_writer.h"
#include "base/sha256.h"
#include "process/recorded_pid.h"
#include "sessions/capture.h"
#include "sessions/history.h"
#include "sessions/index_lock.h"

#include <gjc/sessions.h>

/* What a read needs, and each later one again. */
struct gjc_sessions_options {
    char *agent_directory;
    uint32_t flags;
    gjc_cancel *cancel;
};

/* What one full read, and the refreshes that continued it, have found. All zeros is empty. */
typedef struct gjc_index_state {
    gjc_history history;
    gjc_error *damage;
    gjc_index_position position;
    bool is_complete; /* the rows are those of the files up to `position`, and they are sound */
    gjc_session **rows;
    size_t count;
    size_t capacity;
    const gjc_event **rivals; /* those of all sessions */
    size_t rival_count;
    enum gjc_pid_origin origin; /* where the sessions' processes may run */
} gjc_index_state;

struct gjc_sessions {
    gjc_sessions_options options; /* with the agent directory that was found */
    bool must_exist;              /* somebody named that directory */
    gjc_index_state index;
    gjc_index_lock lock; /* held between calls only if it could not be released */

    /* gjc's limits for compacting. Only tests lower them. */
    uint64_t compacted_log_size; /* a write first compacts a log that has reached this size */
    size_t retained_events;      /* this many last events stay for 30 days, even if their hosts have ended */
};

GJC_DEFINE_AUTO(gjc_sessions);

/* Brings the rows of the history's changed sessions up to date. After a failure each row is still usable. */
gjc_status gjc_sessions_project(gjc_index_state *index, const char *agent_directory, gjc_error **error);

/* Tells whether the session's last `count` events, one or more, give the same row and rivals as all do. */
gjc_status gjc_session_compare_rows(const gjc_session *session, size_t count, const char *agent_directory,
                                    bool *is_same, gjc_error **error);

/* Fails if the agent directory was named and is missing. */
gjc_status gjc_sessions_check_directory(const gjc_sessions *sessions, gjc_error **error);

/* As gjc_sessions_refresh(). It never waits while the handle holds the lock. */
gjc_status gjc_sessions_catch_up(gjc_sessions *sessions, const gjc_deadline *deadline, gjc_error **error);

/* As gjc_sessions_occupant(), but passes over the session `except`, unless that is NULL. */
gjc_status gjc_sessions_find_occupant(const gjc_sessions *sessions, const char *worktree, const char *except,
                                      const char **session_id, const char **reason, gjc_error **error);

/* GJC_ERR_CORRUPT for a salvaged index, on which nothing may be decided. */
gjc_status gjc_sessions_require_sound(const gjc_sessions *sessions, gjc_error **error);

/* Writes the members that a row and an event share: the session, its place, its process and its endpoint. */
void gjc_session_write_host(const gjc_event *event, gjc_json_writer *writer);

/* Writes gjc's endpoint incarnation, or "" where it is undefined. */
gjc_status gjc_session_endpoint_incarnation(const gjc_event *event, char hex[GJC_SHA256_HEX_SIZE],
                                            gjc_error **error);

#endif
