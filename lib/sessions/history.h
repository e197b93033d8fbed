/* The events of an index, with only what the rows need of each. */
#ifndef GJC_SESSIONS_HISTORY_H
#define GJC_SESSIONS_HISTORY_H

#include "base/arena.h"
#include "base/json_split.h"
#include "base/map.h"

#define GJC_INDEX_VERSION 4

enum gjc_event_type {
    GJC_EVENT_OTHER, /* any other type, known or not; it leaves the session open */
    GJC_EVENT_REGISTERED,
    GJC_EVENT_HEARTBEAT,
    GJC_EVENT_CLOSED,
    GJC_EVENT_DELETED,
};

/* The first three strings are always there; a missing number is 0. */
typedef struct gjc_event {
    struct gjc_event *previous; /* of the same session */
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
    size_t text_index; /* if the history keeps texts */
    int64_t pid;
    double generation;
    double time_ms;
    double endpoint_mtime_ms;
    enum gjc_event_type type;
    bool is_known;          /* its type and its locator are those of current gjc */
    bool has_other_locator; /* of an older or later gjc; current gjc ignores the event */
    bool needs_worktree;    /* its locator names only a directory, somewhere in a worktree */
    bool has_endpoint_mtime;
    bool is_uncertain;
    bool is_forced;
} gjc_event;

typedef struct gjc_session_row {
    const gjc_event *event;
    const gjc_event *heartbeat; /* the last of the same identity, or NULL */
    int64_t appeared;           /* the sequence number that orders the rows */
    bool is_ambiguous;
} gjc_session_row;

/* One session's events, and what the projection made of them. */
typedef struct gjc_session {
    gjc_event *last;
    size_t event_count;
    bool is_changed; /* since it was projected */
    struct gjc_session *next_changed;

    gjc_session_row row;      /* its event is NULL if there is no row */
    size_t index;             /* of the row */
    const gjc_event **rivals; /* open events that may have lost to the row, and still occupy a worktree */
    size_t rival_count;
} gjc_session;

/* An event as it stands in its file, for a compaction. */
typedef struct gjc_event_text {
    gjc_json_span source; /* lent by the capture */
    bool is_dropped;
} gjc_event_text;

/* All zeros is empty. Events and sessions keep their addresses until it is cleared. */
typedef struct gjc_history {
    gjc_map sessions; /* by id */
    gjc_session *changed;
    bool is_older;       /* the last event, or else the snapshot, is of a version before ours */
    bool is_irregular;   /* it has a byte order mark or a line of white space, which gjc calls damage */
    int64_t last_in_log; /* the sequence number on the log's last line, or 0 */
    size_t other_locator_count; /* includes events that were left out */
    int64_t without_directory;  /* the last event that was left out since it names no directory, or 0 */
    int64_t sequence;           /* of the last event, even if it was left out */
    gjc_arena strings;

    bool keeps_texts;      /* the caller's: keep every heartbeat, and the text of every event */
    gjc_event_text *texts; /* in order, with those of events that were left out */
    size_t text_count;
    size_t text_capacity;
} gjc_history;

/* Appends an event whose checksum and sequence number are sound. Returns GJC_ERR_UNSUPPORTED if it does not
 * say which session it is about. */
gjc_status gjc_history_add(gjc_history *history, const json_t *value, gjc_json_span source, int64_t sequence,
                           const char *path, gjc_error **error);
gjc_session *gjc_history_find(const gjc_history *history, const char *session_id); /* or NULL */
void gjc_history_clear(gjc_history *history);

/* Whether both events have the same state root, generation, pid and incarnations. */
bool gjc_event_has_same_host(const gjc_event *a, const gjc_event *b);

static inline bool gjc_event_is_terminal(const gjc_event *event)
{
    return event->type == GJC_EVENT_CLOSED || event->type == GJC_EVENT_DELETED;
}

/* Whether it occupies its worktree for as long as its process may run. */
static inline bool gjc_event_is_open(const gjc_event *event)
{
    return !gjc_event_is_terminal(event) && !(event->is_uncertain && event->is_forced);
}

static inline const char *gjc_event_incarnation(const gjc_event *event)
{
    return event->host_incarnation ? event->host_incarnation : event->process_incarnation;
}

#endif
