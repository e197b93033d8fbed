/* What a row tells. */
#include "sessions/rows.h"

#include "base/error.h"
#include "base/json_writer.h"
#include "base/text.h"
#include "os/system.h"

#define FRESH_MS 120000 /* two of gjc's heartbeats */

size_t gjc_sessions_count(const gjc_sessions *sessions)
{
    return sessions ? sessions->index.count : 0;
}

gjc_status gjc_sessions_find(const gjc_sessions *sessions, const char *session_id, size_t *index,
                             gjc_error **error)
{
    GJC_REQUIRE(sessions && session_id && index, error);
    const gjc_session *found = gjc_history_find(&sessions->index.history, session_id);
    if (!found || !found->row.event) {
        GJC_TRY(gjc_sessions_require_sound(sessions, error));
        return gjc_fail(error, GJC_ERR_NOT_FOUND, NULL, "the index has no session '%s'", session_id);
    }
    *index = found->index;
    return GJC_OK;
}

static const gjc_event *event_at(const gjc_sessions *sessions, size_t index)
{
    static const gjc_event none;
    return index < gjc_sessions_count(sessions) ? sessions->index.rows[index]->row.event : &none;
}

const char *gjc_sessions_id(const gjc_sessions *sessions, size_t index)
{
    return event_at(sessions, index)->session_id;
}

int64_t gjc_sessions_pid(const gjc_sessions *sessions, size_t index)
{
    return event_at(sessions, index)->pid;
}

const char *gjc_sessions_directory(const gjc_sessions *sessions, size_t index)
{
    return event_at(sessions, index)->directory;
}

const char *gjc_sessions_worktree(const gjc_sessions *sessions, size_t index)
{
    return event_at(sessions, index)->worktree;
}

/* Only what the host itself wrote counts as a sign of life. */
static bool is_live(const gjc_session_row *row)
{
    const gjc_event *event = row->event;
    double heard_ms = row->heartbeat ? row->heartbeat->time_ms : 0;
    if (event->type == GJC_EVENT_REGISTERED && event->time_ms > heard_ms)
        heard_ms = event->time_ms;
    int32_t verdict = GJC_PROCESS_UNCERTAIN;
    if ((double)gjc_os_wall_clock_ms() - heard_ms < FRESH_MS)
        gjc_process_check_pid(event->pid, gjc_event_incarnation(event), &verdict, NULL, NULL);
    return verdict == GJC_PROCESS_ALIVE;
}

uint32_t gjc_sessions_flags(const gjc_sessions *sessions, size_t index)
{
    if (index >= gjc_sessions_count(sessions))
        return 0;
    const gjc_session_row *row = &sessions->index.rows[index]->row;
    uint32_t state = gjc_event_is_terminal(row->event) ? GJC_SESSION_TERMINAL : 0;
    if (row->event->is_uncertain)
        state |= GJC_SESSION_TERMINAL_UNCERTAIN | (row->event->is_forced ? GJC_SESSION_FORCED_RELEASE : 0);
    if (row->is_ambiguous)
        state |= GJC_SESSION_AMBIGUOUS;
    return state == 0 && is_live(row) ? GJC_SESSION_LIVE : state;
}

/* As JavaScript's Math.round(), for a positive number. */
static double round_half_up(double number)
{
    const double whole = number < (double)GJC_JSON_SAFE_INTEGER ? (double)(int64_t)number : number;
    return number - whole >= 0.5 ? whole + 1 : whole;
}

gjc_status gjc_session_endpoint_incarnation(const gjc_event *event, char hex[GJC_SHA256_HEX_SIZE],
                                            gjc_error **error)
{
    hex[0] = '\0';
    if (event->generation < 1 || event->generation > (double)GJC_JSON_SAFE_INTEGER ||
        round_half_up(event->generation) != event->generation || event->pid < 1 ||
        event->endpoint_mtime_ms <= 0)
        return GJC_OK;
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    if (event->endpoint_file_id)
        gjc_json_text(&writer, "endpointFileId", event->endpoint_file_id);
    gjc_json_number(&writer, "endpointGeneration", event->generation);
    gjc_json_number(&writer, "endpointMtimeMs", round_half_up(event->endpoint_mtime_ms));
    gjc_json_integer(&writer, "pid", event->pid);
    gjc_json_text(&writer, "sessionId", event->session_id);
    gjc_json_end_object(&writer);
    return gjc_sha256_of_buffer(&writer.text, hex, error);
}

static void write_optional(gjc_json_writer *writer, const char *key, const char *text)
{
    if (text)
        gjc_json_text(writer, key, text);
}

static void write_optional_json(gjc_json_writer *writer, const char *key, const char *json)
{
    if (json)
        gjc_json_raw(writer, key, json, strlen(json));
}

void gjc_session_write_host(const gjc_event *event, gjc_json_writer *writer)
{
    gjc_json_text(writer, "sessionId", event->session_id);
    gjc_json_begin_object(writer, "locator");
    gjc_json_text(writer, "cwd", event->directory);
    gjc_json_text(writer, "worktreeRoot", event->worktree);
    gjc_json_text(writer, "stateRoot", event->state_root);
    gjc_json_end_object(writer);
    gjc_json_number(writer, "endpointGeneration", event->generation);
    gjc_json_integer(writer, "pid", event->pid);
    write_optional(writer, "processIncarnation", event->process_incarnation);
    if (event->has_endpoint_mtime)
        gjc_json_number(writer, "endpointMtimeMs", event->endpoint_mtime_ms);
    write_optional(writer, "endpointFileId", event->endpoint_file_id);
    write_optional(writer, "lifecycleRequestId", event->request_id);
}

static gjc_status write_row(const gjc_sessions *sessions, size_t index, gjc_json_writer *writer,
                            gjc_error **error)
{
    const gjc_event *event = sessions->index.rows[index]->row.event;
    const gjc_event *heartbeat = sessions->index.rows[index]->row.heartbeat;
    const uint32_t state = gjc_sessions_flags(sessions, index);
    char incarnation[GJC_SHA256_HEX_SIZE];
    GJC_TRY(gjc_session_endpoint_incarnation(event, incarnation, error));

    gjc_json_begin_object(writer, NULL);
    gjc_session_write_host(event, writer);
    write_optional(writer, "endpointIncarnation", *incarnation ? incarnation : NULL);
    write_optional(writer, "hostUnregisteredReason", event->unregistered_reason);
    gjc_json_boolean(writer, "terminalUncertain", event->is_uncertain);
    if (event->is_forced)
        gjc_json_boolean(writer, "forcedStaleRelease", true);
    gjc_json_integer(writer, "indexSeq", event->sequence);
    write_optional(writer, "hostIncarnation", event->host_incarnation);
    write_optional_json(writer, "masterRole", event->master_role_json);
    gjc_json_text(writer, "identityProvenance", gjc_event_incarnation(event) ? "composite" : "legacy");
    if (heartbeat) {
        write_optional_json(writer, "activity", heartbeat->activity_json);
        gjc_json_number(writer, "lastHeartbeatAt", heartbeat->time_ms);
    }
    gjc_json_boolean(writer, "ambiguous", (state & GJC_SESSION_AMBIGUOUS) != 0);
    gjc_json_boolean(writer, "terminal", (state & GJC_SESSION_TERMINAL) != 0);
    gjc_json_boolean(writer, "live", (state & GJC_SESSION_LIVE) != 0);
    gjc_json_end_object(writer);
    return GJC_OK;
}

gjc_status gjc_sessions_row_to_json(const gjc_sessions *sessions, size_t index, char **json,
                                    gjc_error **error)
{
    GJC_REQUIRE(sessions && json, error);
    GJC_REQUIRE_THAT(index < sessions->index.count, error, "there is no row %zu; the index has %zu", index,
                     sessions->index.count);
    GJC_AUTO_JSON_WRITER writer = {0};
    GJC_TRY(write_row(sessions, index, &writer, error));
    return gjc_buffer_give(&writer.text, json, error);
}

gjc_status gjc_sessions_to_json(const gjc_sessions *sessions, char **json, gjc_error **error)
{
    GJC_REQUIRE(sessions && json, error);
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "indexSeq", sessions->index.history.sequence);
    gjc_json_begin_array(&writer, "sessions");
    for (size_t i = 0; i < sessions->index.count; i++)
        GJC_TRY(write_row(sessions, i, &writer, error));
    gjc_json_end_array(&writer);
    gjc_json_begin_array(&writer, "warnings");
    if (sessions->index.history.other_locator_count > 0) {
        GJC_AUTO_FREE char *warning =
            gjc_text_format("events with a locator of another version, which current Gajae Code ignores: %zu",
                            sessions->index.history.other_locator_count);
        if (!warning)
            return gjc_fail_memory(error);
        gjc_json_text(&writer, NULL, warning);
    }
    gjc_json_end_array(&writer);
    write_optional(&writer, "damage", gjc_sessions_damage(sessions));
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}
