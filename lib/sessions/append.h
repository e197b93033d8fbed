/* Adding events to the index, under gjc's lock. */
#ifndef GJC_SESSIONS_APPEND_H
#define GJC_SESSIONS_APPEND_H

#include "base/json_writer.h"
#include "sessions/rows.h"

/* Runs under the lock once the events are in the log. The rows are still those from before. */
typedef gjc_status gjc_event_follow_up(void *context, gjc_error **error);

/* The lines of one append. */
typedef struct gjc_new_events {
    gjc_buffer lines;
    uint64_t offset;  /* in the log, where they go */
    int64_t sequence; /* of the last event so far */
    bool has_long_line;
    gjc_event_follow_up *follow_up; /* or NULL; it gets the source's context */
} gjc_new_events;

/* Starts an event of this type in an empty writer, about the session, place and host of `subject`. */
void gjc_event_begin(gjc_json_writer *writer, const char *type, const gjc_event *subject);

/* Numbers the event, adds its checksum, and moves it from the writer to the lines. */
void gjc_event_finish(gjc_json_writer *writer, gjc_new_events *events);

/* Looks at the rows, which are current and sound, and adds any number of events. */
typedef gjc_status gjc_event_source(const gjc_sessions *sessions, void *context, gjc_new_events *events,
                                    gjc_error **error);

/* Locks the index, compacts it if that is due, refreshes the rows, calls `source`, appends its events
 * durably, and unlocks. */
gjc_status gjc_sessions_append(gjc_sessions *sessions, int64_t timeout_ms, gjc_event_source *source,
                               void *context, gjc_error **error);

#endif
