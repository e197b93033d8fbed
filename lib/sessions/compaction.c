/* An event is kept, byte for byte, unless one of two rules drops it: a later heartbeat replaces an earlier
 * one, and the old events of a session go once their hosts have ended. */
#include "sessions/compaction.h"

#include "base/error.h"
#include "os/system.h"
#include "sessions/replay.h"

#include <inttypes.h>

#define RETENTION_MS (30 * 24 * 3600 * 1000.0) /* as in gjc */

struct compaction {
    const gjc_sessions *sessions;
    gjc_history history;
    gjc_pid_index pids;
    double oldest_time_ms; /* an event is old if it is earlier than this */
    size_t oldest_index;   /* or if its text comes before this one */
};

static void clear_compaction(struct compaction *compaction)
{
    gjc_history_clear(&compaction->history);
    gjc_pid_index_clear(&compaction->pids);
}

static gjc_status drop_heartbeats(gjc_history *history, const gjc_session *session, gjc_error **error)
{
    GJC_AUTO_MAP next_by_root = {0};
    for (gjc_event *event = session->last; event; event = event->previous) {
        /* A heartbeat after a deletion may not count, so it replaces none from before. */
        if (event->type == GJC_EVENT_DELETED)
            gjc_map_clear(&next_by_root);
        if (event->type != GJC_EVENT_HEARTBEAT || !event->is_known)
            continue;
        gjc_map_entry *next = gjc_map_put(&next_by_root, event->state_root);
        if (!next)
            return gjc_fail_memory(error);
        history->texts[event->text_index].is_dropped =
            next->pointer && gjc_event_has_same_host(next->pointer, event);
        next->pointer = event;
    }
    return GJC_OK;
}

static size_t find_oldest_index(const gjc_history *history, size_t most_events)
{
    size_t index = history->text_count;
    for (size_t kept = 0; index > 0 && kept < most_events;)
        kept += !history->texts[--index].is_dropped;
    return index;
}

/* The index's last event always stays, since it carries the sequence number. */
static bool is_old(const struct compaction *compaction, const gjc_event *event)
{
    return event->sequence < compaction->history.sequence &&
           (event->time_ms < compaction->oldest_time_ms || event->text_index < compaction->oldest_index);
}

/* Whether `later`, which registers or closes in the same state root, ends what `event` says of its host. */
static bool is_ended_by(const gjc_event *event, const gjc_event *later)
{
    gjc_event in_that_generation = *event;
    in_that_generation.generation = later->generation;
    return later->generation >= event->generation && gjc_event_has_same_host(&in_that_generation, later);
}

/* Sets *has_ended if the event cannot stand for a host that may still run the session. Call it from the
 * session's last event to its first, with one map. */
static gjc_status judge_event(struct compaction *compaction, gjc_event *event, gjc_map *next_by_root,
                              bool *has_ended, gjc_error **error)
{
    gjc_map_entry *next = gjc_map_put(next_by_root, event->state_root);
    if (!next)
        return gjc_fail_memory(error);
    *has_ended = event->type == GJC_EVENT_HEARTBEAT || event->type == GJC_EVENT_CLOSED ||
                 (next->pointer && is_ended_by(event, next->pointer));
    if (event->type == GJC_EVENT_REGISTERED || event->type == GJC_EVENT_CLOSED)
        next->pointer = event;
    if (*has_ended || !is_old(compaction, event))
        return GJC_OK;
    gjc_judgement judgement;
    GJC_TRY(gjc_recorded_pid_judge(event->pid, gjc_event_incarnation(event),
                                   compaction->sessions->index.origin, &compaction->pids, &judgement, error));
    *has_ended = judgement.verdict == GJC_PROCESS_EXITED;
    return GJC_OK;
}

/* Gives how many of the session's last events must stay: none, all, or those from a registration on. */
static gjc_status count_needed(struct compaction *compaction, const gjc_session *session, size_t *needed,
                               gjc_error **error)
{
    GJC_AUTO_MAP next_by_root = {0};
    size_t count = 0;
    bool lacks_registration = false;
    *needed = 0;
    for (gjc_event *event = session->last; event; event = event->previous) {
        /* A deletion keeps late events from reviving the session. */
        if (!event->is_known || event->type == GJC_EVENT_DELETED) {
            *needed = session->event_count;
            return GJC_OK;
        }
        count++;
        bool has_ended = false;
        GJC_TRY(judge_event(compaction, event, &next_by_root, &has_ended, error));
        if (lacks_registration || !has_ended || !is_old(compaction, event)) {
            *needed = count;
            lacks_registration = event->type != GJC_EVENT_REGISTERED;
        }
    }
    return GJC_OK;
}

static gjc_status drop_ended(struct compaction *compaction, const gjc_session *session, gjc_error **error)
{
    size_t needed = 0;
    GJC_TRY(count_needed(compaction, session, &needed, error));
    bool may_drop = needed == 0;
    if (needed > 0 && needed < session->event_count)
        GJC_TRY(gjc_session_compare_rows(session, needed, compaction->sessions->options.agent_directory,
                                         &may_drop, error));
    size_t count = 0;
    for (const gjc_event *event = session->last; may_drop && event; event = event->previous)
        compaction->history.texts[event->text_index].is_dropped |= ++count > needed;
    return GJC_OK;
}

static gjc_status drop_events(struct compaction *compaction, gjc_error **error)
{
    gjc_history *history = &compaction->history;
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&history->sessions, entry));)
        GJC_TRY(drop_heartbeats(history, entry->pointer, error));
    compaction->oldest_time_ms = (double)gjc_os_wall_clock_ms() - RETENTION_MS;
    compaction->oldest_index = find_oldest_index(history, compaction->sessions->retained_events);
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&history->sessions, entry));)
        GJC_TRY(drop_ended(compaction, entry->pointer, error));
    return GJC_OK;
}

static void write_snapshot(const gjc_history *history, gjc_buffer *snapshot)
{
    gjc_buffer_format(snapshot, "{\"version\":%d,\"indexSeq\":%" PRId64 ",\"events\":[", GJC_INDEX_VERSION,
                      history->sequence);
    const char *separator = "";
    for (size_t i = 0; i < history->text_count; i++) {
        const gjc_event_text *event = &history->texts[i];
        if (event->is_dropped)
            continue;
        gjc_buffer_add_text(snapshot, separator);
        gjc_buffer_add(snapshot, event->source.text, event->source.length);
        separator = ",";
    }
    gjc_buffer_add_text(snapshot, "]}");
}

gjc_status gjc_compaction_compose(const gjc_sessions *sessions, const gjc_deadline *deadline,
                                  gjc_buffer *snapshot, gjc_error **error)
{
    GJC_AUTO_CAPTURE capture = GJC_NO_CAPTURE;
    capture.is_locked = true;
    GJC_TRY(gjc_index_capture_read(&capture, sessions->options.agent_directory, deadline, error));
    __attribute__((cleanup(clear_compaction))) struct compaction compaction = {.sessions = sessions,
                                                                               .history.keeps_texts = true};
    GJC_AUTO(gjc_error) damage = NULL;
    GJC_TRY(gjc_index_replay(&capture, &compaction.history, &damage, error));
    if (damage)
        return gjc_error_forward(error, &damage);
    if (compaction.history.is_irregular)
        return gjc_fail(error, GJC_ERR_CORRUPT, capture.log.path, "the session index has stray characters");
    GJC_TRY(drop_events(&compaction, error));
    write_snapshot(&compaction.history, snapshot);
    if (snapshot->failed)
        return gjc_fail_memory(error);
    if (snapshot->length > GJC_INDEX_FILE_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, capture.snapshot.path, "%s would pass the limit of %zu bytes",
                        capture.snapshot.path, GJC_INDEX_FILE_MAX);
    return GJC_OK;
}
