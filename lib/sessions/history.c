#include "sessions/history.h"

#include "base/error.h"
#include "base/json_writer.h"

#include <inttypes.h>

struct copier {
    gjc_history *history;
    bool failed;
};

static const char *copy_text(struct copier *copier, const char *text)
{
    if (!text)
        return NULL;
    const char *copy = gjc_arena_copy(&copier->history->strings, text, strlen(text) + 1);
    copier->failed = copier->failed || !copy;
    return copy;
}

static const char *copy_member(struct copier *copier, const json_t *object, const char *key)
{
    return copy_text(copier, gjc_member_text(object, key));
}

/* Whoever has a session's abortCapability can abort it, so no row may show it. */
static void drop_secrets(json_t *value)
{
    json_object_del(value, "abortCapability");
    for (void *each = json_object_iter(value); each; each = json_object_iter_next(value, each))
        drop_secrets(json_object_iter_value(each));
    for (size_t i = 0; i < json_array_size(value); i++)
        drop_secrets(json_array_get(value, i));
}

static const char *copy_json(struct copier *copier, json_t *value)
{
    if (!value)
        return NULL;
    drop_secrets(value);
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_value(&writer, NULL, value);
    copier->failed = copier->failed || writer.text.failed;
    return copy_text(copier, writer.text.data);
}

static bool is_type(const char *type, const char *name)
{
    return type && strcmp(type, name) == 0;
}

static enum gjc_event_type type_of(const char *type)
{
    if (is_type(type, "host_heartbeat"))
        return GJC_EVENT_HEARTBEAT;
    if (is_type(type, "host_registered"))
        return GJC_EVENT_REGISTERED;
    if (is_type(type, "host_unregistered") || is_type(type, "session_closed"))
        return GJC_EVENT_CLOSED;
    return is_type(type, "session_deleted") ? GJC_EVENT_DELETED : GJC_EVENT_OTHER;
}

static bool is_filled(const char *text)
{
    return text && *text;
}

/* Borrows the locator's strings. Gives false if it names no directory. */
static bool read_locator(const json_t *locator, gjc_event *event)
{
    const json_t *worktree = json_object_get(locator, "worktreeRoot");
    const char *cwd = gjc_member_text(locator, "cwd");
    const char *state_root = gjc_member_text(locator, "stateRoot");
    event->directory = cwd ? cwd : gjc_member_text(locator, "repo");
    event->state_root = state_root ? state_root : "";
    event->worktree = gjc_json_as_text(worktree);
    event->needs_worktree = !event->worktree && !json_is_null(worktree);
    event->has_other_locator =
        json_object_size(locator) != 3 || !is_filled(cwd) || !is_filled(state_root) || event->needs_worktree;
    return is_filled(event->directory);
}

/* Reads what only an event that can become a row needs. */
static void read_state(struct copier *copier, const json_t *value, gjc_event *event)
{
    const json_t *mtime = json_object_get(value, "endpointMtimeMs");
    event->has_endpoint_mtime = json_is_number(mtime);
    event->endpoint_mtime_ms = json_number_value(mtime);
    event->endpoint_file_id = copy_member(copier, value, "endpointFileId");
    event->request_id = copy_member(copier, value, "lifecycleRequestId");
    event->unregistered_reason = copy_member(copier, value, "hostUnregisteredReason");
    event->master_role_json = copy_json(copier, json_object_get(value, "masterRole"));
    event->is_uncertain = event->is_uncertain || json_is_true(json_object_get(value, "terminalUncertain"));
    event->is_forced = json_is_true(json_object_get(value, "forcedStaleRelease"));
    gjc_json_as_integer(json_object_get(value, "pid"), &event->pid);
}

static bool is_same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool gjc_event_has_same_host(const gjc_event *a, const gjc_event *b)
{
    return a->generation == b->generation && a->pid == b->pid &&
           a->has_other_locator == b->has_other_locator && is_same_text(a->state_root, b->state_root) &&
           is_same_text(a->host_incarnation, b->host_incarnation) &&
           is_same_text(a->process_incarnation, b->process_incarnation);
}

gjc_session *gjc_history_find(const gjc_history *history, const char *session_id)
{
    const gjc_map_entry *entry = gjc_map_find(&history->sessions, session_id);
    return entry ? entry->pointer : NULL;
}

/* A heartbeat takes the place of one that directly precedes it from the same host. So projecting a session
 * does not get slower the longer it lives. */
static bool add_to_session(gjc_history *history, gjc_event event)
{
    gjc_map_entry *entry = gjc_map_put(&history->sessions, event.session_id);
    if (entry && !entry->pointer)
        entry->pointer = gjc_os_alloc(sizeof(gjc_session));
    gjc_session *session = entry ? entry->pointer : NULL;
    if (!session)
        return false;
    gjc_event *place = session->last;
    if (!history->keeps_texts && place && place->type == GJC_EVENT_HEARTBEAT &&
        event.type == GJC_EVENT_HEARTBEAT && gjc_event_has_same_host(place, &event)) {
        event.previous = place->previous;
    } else {
        event.previous = place;
        if (!(place = gjc_os_alloc(sizeof *place)))
            return false;
        session->event_count++;
    }
    *place = event;
    session->last = place;
    if (!session->is_changed) {
        session->is_changed = true;
        session->next_changed = history->changed;
        history->changed = session;
    }
    return true;
}

gjc_status gjc_history_add(gjc_history *history, const json_t *value, gjc_json_span source, int64_t sequence,
                           const char *path, gjc_error **error)
{
    gjc_event event = {.sequence = sequence, .text_index = history->text_count};
    if (history->keeps_texts) {
        if (!GJC_GROW(history->texts, history->text_capacity, history->text_count + 1))
            return gjc_fail_memory(error);
        history->texts[history->text_count++] = (gjc_event_text){.source = source};
    }
    history->sequence = sequence;
    history->is_older = json_number_value(json_object_get(value, "version")) != GJC_INDEX_VERSION;
    const bool has_directory = read_locator(json_object_get(value, "locator"), &event);
    history->other_locator_count += event.has_other_locator;
    if (!has_directory) {
        history->without_directory = sequence;
        return GJC_OK;
    }
    const char *session_id = gjc_member_text(value, "sessionId");
    const json_t *generation = json_object_get(value, "endpointGeneration");
    if (!session_id || !json_is_number(generation))
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, path,
                        "event %" PRId64 " of %s is of an unknown kind: it has no valid \"%s\"", sequence,
                        path, session_id ? "endpointGeneration" : "sessionId");

    struct copier copier = {.history = history};
    const char *type = gjc_member_text(value, "type");
    event.type = type_of(type);
    event.is_uncertain = is_type(type, "lifecycle_terminal");
    event.is_known = !event.has_other_locator &&
                     (event.type != GJC_EVENT_OTHER || event.is_uncertain ||
                      is_type(type, "lifecycle_started") || is_type(type, "record_reconciled"));
    event.generation = json_number_value(generation);
    event.time_ms = json_number_value(json_object_get(value, "ts"));
    event.session_id = copy_text(&copier, session_id);
    event.state_root = copy_text(&copier, event.state_root);
    event.directory = copy_text(&copier, event.directory);
    event.worktree = copy_text(&copier, event.worktree);
    event.host_incarnation = copy_member(&copier, value, "hostIncarnation");
    event.process_incarnation = copy_member(&copier, value, "processIncarnation");
    if (event.type == GJC_EVENT_HEARTBEAT)
        event.activity_json = copy_json(&copier, json_object_get(value, "activity"));
    else
        read_state(&copier, value, &event);
    return !copier.failed && add_to_session(history, event) ? GJC_OK : gjc_fail_memory(error);
}

static void free_session(gjc_session *session)
{
    if (!session)
        return;
    for (gjc_event *event = session->last, *previous; event; event = previous) {
        previous = event->previous;
        gjc_os_free(event);
    }
    gjc_os_free(session->rivals);
    gjc_os_free(session);
}

void gjc_history_clear(gjc_history *history)
{
    for (gjc_map_entry *entry = NULL; (entry = gjc_map_next(&history->sessions, entry));)
        free_session(entry->pointer);
    gjc_map_clear(&history->sessions);
    gjc_os_free(history->texts);
    gjc_arena_clear(&history->strings);
    *history = (gjc_history){0};
}
