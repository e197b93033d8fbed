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

gjc_status gjc_history_add(gjc_history *history, const json_t *value, int64_t sequence, const char *path,
                           gjc_error **error)
{
    gjc_event event = {.sequence = sequence};
    history->sequence = sequence;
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
    if (copier.failed || !GJC_GROW(history->events, history->capacity, history->count + 1))
        return gjc_fail_memory(error);
    history->events[history->count++] = event;
    return GJC_OK;
}

void gjc_history_clear(gjc_history *history)
{
    gjc_arena_clear(&history->strings);
    gjc_os_free(history->events);
    *history = (gjc_history){0};
}
