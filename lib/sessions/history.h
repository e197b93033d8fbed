/* The events of an index, with only what the rows need of each. */
#ifndef GJC_SESSIONS_HISTORY_H
#define GJC_SESSIONS_HISTORY_H

#include "base/arena.h"
#include "base/json_reader.h"

enum gjc_event_type {
    GJC_EVENT_OTHER, /* any other type, known or not; it leaves the session open */
    GJC_EVENT_REGISTERED,
    GJC_EVENT_HEARTBEAT,
    GJC_EVENT_CLOSED,
    GJC_EVENT_DELETED,
};

/* The first three strings are always there; a missing number is 0. */
typedef struct gjc_event {
    const char *session_id;
    const char *state_root;
    const char *directory;
    const char *worktree;
    const char *host_incarnation;
    const char *process_incarnation;
    const char *endpoint_file_id;
    const char *request_id;
    const char *unregistered_reason;
    const char *activity_json;
    const char *master_role_json;
    int64_t sequence;
    int64_t pid;
    double generation;
    double time_ms;
    double endpoint_mtime_ms;
    enum gjc_event_type type;
    bool has_other_locator; /* of an older or later gjc; current gjc ignores the event */
    bool needs_worktree;    /* its locator names only a directory, somewhere in a worktree */
    bool has_endpoint_mtime;
    bool is_uncertain;
    bool is_forced;
} gjc_event;

/* All zeros is empty. */
typedef struct gjc_history {
    gjc_event *events;
    size_t count;
    size_t capacity;
    size_t other_locator_count; /* includes events that were left out */
    int64_t without_directory;  /* the last event that was left out since it names no directory, or 0 */
    int64_t sequence;           /* of the last event, even if it was left out */
    gjc_arena strings;
} gjc_history;

/* Appends an event whose checksum and sequence number are sound. Returns GJC_ERR_UNSUPPORTED if it does not
 * say which session it is about. */
gjc_status gjc_history_add(gjc_history *history, const json_t *value, int64_t sequence, const char *path,
                           gjc_error **error);
void gjc_history_clear(gjc_history *history);

static inline bool gjc_event_is_terminal(const gjc_event *event)
{
    return event->type == GJC_EVENT_CLOSED || event->type == GJC_EVENT_DELETED;
}

static inline const char *gjc_event_incarnation(const gjc_event *event)
{
    return event->host_incarnation ? event->host_incarnation : event->process_incarnation;
}

#endif
