/* Registering a session, its heartbeats, its end, and releasing it by force. */
#include "base/error.h"
#include "base/path.h"
#include "base/symlinks.h"
#include "base/text.h"
#include "os/system.h"
#include "sessions/append.h"
#include "sessions/directory.h"
#include "sessions/endpoint.h"
#include "sessions/holder.h"

#include <inttypes.h>

#define STATE_ROOT ".gjc/state"

struct host {
    int64_t pid;
    char incarnation[GJC_INCARNATION_SIZE];
};

static gjc_status identify_host(int64_t pid, struct host *host, gjc_error **error)
{
    gjc_process_id id;
    GJC_TRY(pid == 0 ? gjc_process_id_self(&id, error) : gjc_process_id_of(pid, &id, error));
    host->pid = id.pid;
    gjc_process_id_incarnation(&id, host->incarnation);
    return GJC_OK;
}

static bool is_hosted_by(const gjc_event *event, const struct host *host)
{
    const char *incarnation = gjc_event_incarnation(event);
    return event->pid == host->pid && incarnation && strcmp(incarnation, host->incarnation) == 0;
}

static gjc_status find_session(const gjc_sessions *sessions, const char *id, const gjc_session **session,
                               gjc_error **error)
{
    size_t index = 0;
    GJC_TRY(gjc_sessions_find(sessions, id, &index, error));
    *session = sessions->index.rows[index];
    if ((*session)->row.event->has_other_locator)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, NULL,
                        "the session '%s' was registered by another version of Gajae Code", id);
    return GJC_OK;
}

#define fail_ambiguous(error, id) \
    gjc_fail(error, GJC_ERR_UNCERTAIN, NULL, "several state roots claim the session '%s'; use another id", id)

static void add_event(gjc_new_events *events, const char *type, const gjc_event *subject)
{
    gjc_json_writer writer = {0};
    gjc_event_begin(&writer, type, subject);
    gjc_event_finish(&writer, events);
}

struct registration {
    struct host host;
    gjc_event event;
    char file_id[GJC_ENDPOINT_ID_SIZE];
    const gjc_buffer *endpoint; /* or NULL */
    const char *endpoint_path;
    gjc_file_stage stage;      /* of the endpoint, until it is published */
    const gjc_event *outdated; /* whose endpoint is to be removed once the event is in the log, or NULL */
    bool shares_worktree;
};

/* The highest generation is the session's row. gjc counts from the clock, and uses 0 for "no endpoint". */
static double next_generation(const gjc_session *session, bool has_endpoint)
{
    double highest = 0;
    for (const gjc_event *event = session ? session->last : NULL; event; event = event->previous)
        highest = event->generation > highest ? event->generation : highest;
    const double now = (double)gjc_os_wall_clock_ms();
    return highest == 0 && !has_endpoint ? 0 : now > highest ? now : highest + 1;
}

static gjc_judgement judge_host(const gjc_sessions *sessions, const gjc_event *event)
{
    return gjc_holder_judge_pid(sessions->index.origin, event->pid, gjc_event_incarnation(event));
}

static gjc_status require_id_free(const gjc_sessions *sessions, const gjc_session_row *row,
                                  const struct host *host, gjc_error **error)
{
    const gjc_event *event = row->event;
    if (row->is_ambiguous)
        return fail_ambiguous(error, event->session_id);
    if (!gjc_event_is_open(event) || is_hosted_by(event, host))
        return GJC_OK;
    const gjc_judgement judgement = judge_host(sessions, event);
    if (judgement.verdict == GJC_PROCESS_EXITED)
        return GJC_OK;
    return gjc_fail(error, GJC_ERR_CONFLICT, NULL, "the session '%s' is hosted by process %" PRId64 " (%s)",
                    event->session_id, event->pid, judgement.reason);
}

/* A host that was released by force may still use its endpoint. */
static bool may_withdraw(const gjc_sessions *sessions, const gjc_event *event, const struct host *host)
{
    return is_hosted_by(event, host) || judge_host(sessions, event).verdict == GJC_PROCESS_EXITED;
}

/* A registration that died just after its event has left the endpoint of the one before it. */
static gjc_status withdraw_predecessor(const gjc_sessions *sessions, const gjc_event *row,
                                       const struct host *host, gjc_error **error)
{
    const gjc_event *earlier = row->previous;
    while (earlier && (earlier->type != GJC_EVENT_REGISTERED || earlier->generation >= row->generation))
        earlier = earlier->previous;
    if (!earlier || !earlier->endpoint_file_id || earlier->has_other_locator)
        return GJC_OK;
    /* If the row's own file has that inode, the earlier file is gone, and the two could be confused. */
    if (row->endpoint_file_id && strcmp(row->endpoint_file_id, earlier->endpoint_file_id) == 0)
        return GJC_OK;
    return may_withdraw(sessions, earlier, host) ? gjc_endpoint_withdraw(earlier, error) : GJC_OK;
}

static gjc_status publish_endpoint(struct registration *registration, gjc_error **error)
{
    const gjc_status status = gjc_file_stage_commit(&registration->stage, error);
    gjc_file_stage_clear(&registration->stage);
    return status;
}

/* The old endpoint stands until the new event is in the log, so a failed append leaves the session as it was.
 */
static gjc_status replace_endpoint(void *context, gjc_error **error)
{
    struct registration *registration = context;
    if (registration->stage.is_open)
        GJC_TRY(publish_endpoint(registration, error));
    return registration->outdated ? gjc_endpoint_withdraw(registration->outdated, error) : GJC_OK;
}

/* Clears away the row that a registration replaces. Sets *has_same_path if that row's endpoint is where the
 * new one goes. */
static gjc_status supersede(const gjc_sessions *sessions, const gjc_event *old,
                            struct registration *registration, gjc_new_events *events, bool *has_same_path,
                            gjc_error **error)
{
    if (old->has_other_locator || gjc_event_is_terminal(old))
        return GJC_OK;
    GJC_TRY(withdraw_predecessor(sessions, old, &registration->host, error));
    const bool has_moved = strcmp(old->state_root, registration->event.state_root) != 0;
    *has_same_path = !has_moved && old->has_endpoint_mtime;
    /* No row will lead to the old endpoint again. */
    if ((has_moved || !registration->endpoint) && may_withdraw(sessions, old, &registration->host))
        registration->outdated = old;
    /* An open row under another state root would make the session ambiguous. */
    if (has_moved)
        add_event(events, "host_unregistered", old);
    return GJC_OK;
}

static gjc_status add_registration(const gjc_sessions *sessions, void *context, gjc_new_events *events,
                                   gjc_error **error)
{
    struct registration *registration = context;
    gjc_event *event = &registration->event;
    const gjc_session *session = gjc_history_find(&sessions->index.history, event->session_id);
    const gjc_event *old = session ? session->row.event : NULL;
    if (old)
        GJC_TRY(require_id_free(sessions, &session->row, &registration->host, error));
    const char *occupant = NULL;
    const char *reason = NULL;
    if (!registration->shares_worktree)
        GJC_TRY(gjc_sessions_find_occupant(sessions, event->worktree, event->session_id, &occupant, &reason,
                                           error));
    if (occupant)
        return gjc_fail_coded(error, GJC_ERR_CONFLICT, "worktree_in_use", event->worktree,
                              "%s is occupied by the session '%s' (%s)", event->worktree, occupant, reason);
    bool has_same_path = false;
    if (old)
        GJC_TRY(supersede(sessions, old, registration, events, &has_same_path, error));
    event->generation = next_generation(session, registration->endpoint != NULL);
    if (registration->endpoint) {
        GJC_TRY(gjc_endpoint_stage(event, registration->endpoint_path, registration->endpoint,
                                   &registration->stage, registration->file_id, error));
        /* Where nothing is replaced, the file comes first, so that whoever sees the row finds it. */
        if (!has_same_path)
            GJC_TRY(publish_endpoint(registration, error));
    }
    events->follow_up = replace_endpoint;
    add_event(events, "host_registered", event);
    return GJC_OK;
}

/* Not inlined, so that its buffer is off the stack during the append. */
__attribute__((noinline)) static gjc_status resolve_directory(const char *directory, bool will_write,
                                                              char **resolved, gjc_error **error)
{
    char real[GJC_OS_PATH_MAX];
    gjc_os_stat status;
    gjc_os_result result = (will_write ? gjc_real_path_to_change : gjc_os_real_path)(directory, real);
    if (result < 0 || (result = gjc_os_stat_path(GJC_OS_CWD, real, &status)) < 0)
        return gjc_file_fail_os(error, result, directory, "cannot register a session in %s", directory);
    if (status.type != GJC_OS_TYPE_DIRECTORY)
        return gjc_fail(error, GJC_ERR_WRONG_TYPE, directory, "%s is not a directory", directory);
    GJC_TRY(gjc_text_check(real, "the session's directory", GJC_OS_PATH_MAX, error));
    return gjc_text_set(resolved, real, error);
}

gjc_status gjc_sessions_register(gjc_sessions *sessions, const char *session_id, int64_t pid,
                                 const char *directory, const char *endpoint, uint32_t flags,
                                 int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(sessions && session_id && directory, error);
    GJC_REQUIRE_FLAGS(flags, GJC_SESSIONS_SHARE, error);
    GJC_REQUIRE_THAT(*directory, error, "the path of the session's directory is empty");
    GJC_REQUIRE_THAT(gjc_session_id_is_safe(session_id), error,
                     "a session id must be 1 to 128 letters, digits, dots, dashes and underscores, and start "
                     "with a letter or digit");
    GJC_LIMIT_RETRIES(timeout_ms, sessions->options.cancel);
    struct registration registration = {.shares_worktree = flags & GJC_SESSIONS_SHARE};
    GJC_AUTO_FREE char *cwd = NULL;
    GJC_AUTO_FREE char *worktree = NULL;
    GJC_TRY(identify_host(pid, &registration.host, error));
    GJC_TRY(resolve_directory(directory, endpoint != NULL, &cwd, error));
    GJC_TRY(gjc_find_worktree_root(cwd, &worktree, error));
    /* The id may be lent by the rows, which the append replaces. */
    GJC_AUTO_FREE char *id = gjc_text_copy(session_id);
    GJC_AUTO_FREE char *state_root = gjc_path_join(cwd, STATE_ROOT);
    GJC_AUTO_FREE char *endpoint_path = id && state_root ? gjc_session_endpoint_path(state_root, id) : NULL;
    if (!endpoint_path)
        return gjc_fail_memory(error);
    registration.endpoint_path = endpoint_path;
    registration.event = (gjc_event){.session_id = id,
                                     .state_root = state_root,
                                     .directory = cwd,
                                     .worktree = worktree ? worktree : cwd,
                                     .pid = registration.host.pid,
                                     .host_incarnation = registration.host.incarnation,
                                     .process_incarnation = registration.host.incarnation};
    GJC_AUTO_JSON_WRITER content = {0};
    if (endpoint) {
        GJC_TRY(gjc_endpoint_compose(&registration.event, endpoint, &content, error));
        registration.endpoint = &content.text;
    }
    const gjc_status status =
        gjc_sessions_append(sessions, timeout_ms, add_registration, &registration, error);
    gjc_file_stage_clear(&registration.stage);
    if (status != GJC_OK && status != GJC_ERR_MAYBE_COMMITTED)
        (void)gjc_endpoint_withdraw(&registration.event, NULL);
    return status;
}

struct report {
    const char *session_id;
    struct host host;
    uint32_t event;
};

static gjc_status add_report(const gjc_sessions *sessions, void *context, gjc_new_events *events,
                             gjc_error **error)
{
    const struct report *report = context;
    const char *id = report->session_id;
    const gjc_session *session = NULL;
    GJC_TRY(find_session(sessions, id, &session, error));
    const gjc_event *event = session->row.event;
    for (size_t i = 0; session->row.is_ambiguous && i < session->rival_count; i++)
        if (!session->rivals[i]->has_other_locator && is_hosted_by(session->rivals[i], &report->host))
            event = session->rivals[i];
    if (!is_hosted_by(event, &report->host))
        return gjc_fail(error, GJC_ERR_CONFLICT, NULL,
                        "process %" PRId64 " is not the host of the session '%s'", report->host.pid, id);
    if (report->event == GJC_SESSIONS_UNREGISTER) {
        GJC_TRY(withdraw_predecessor(sessions, event, &report->host, error));
        GJC_TRY(gjc_endpoint_withdraw(event, error));
        gjc_endpoint_discard_staged(event);
        if (!gjc_event_is_terminal(event))
            add_event(events, "host_unregistered", event);
        return GJC_OK;
    }
    if (!gjc_event_is_open(event))
        return gjc_fail(error, GJC_ERR_CONFLICT, NULL,
                        "the session '%s' was %s, and no longer has its worktree", id,
                        gjc_event_is_terminal(event) ? "closed" : "released by force");
    gjc_json_writer writer = {0};
    gjc_event_begin(&writer, "host_heartbeat", event);
    gjc_json_begin_object(&writer, "activity");
    gjc_json_text(&writer, "state", report->event == GJC_SESSIONS_IDLE ? "idle" : "active");
    gjc_json_integer(&writer, "at", gjc_os_wall_clock_ms());
    gjc_json_end_object(&writer);
    gjc_event_finish(&writer, events);
    return GJC_OK;
}

gjc_status gjc_sessions_report(gjc_sessions *sessions, const char *session_id, int64_t pid, uint32_t event,
                               int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(sessions && session_id, error);
    GJC_REQUIRE_THAT(event >= GJC_SESSIONS_ACTIVE && event <= GJC_SESSIONS_UNREGISTER, error,
                     "a session cannot report the event %" PRIu32, event);
    GJC_AUTO_FREE char *id = gjc_text_copy(session_id);
    if (!id)
        return gjc_fail_memory(error);
    struct report report = {.session_id = id, .event = event};
    GJC_TRY(identify_host(pid, &report.host, error));
    return gjc_sessions_append(sessions, timeout_ms, add_report, &report, error);
}

struct release {
    const char *session_id;
    int64_t seen_sequence; /* of the index, when the caller decided to release */
};

/* Whether the event's host was already the session's in that generation when the caller looked. */
static bool was_seen(const gjc_session *session, const gjc_event *event, int64_t seen_sequence)
{
    for (const gjc_event *earlier = session->last; earlier; earlier = earlier->previous) {
        if (earlier->type == GJC_EVENT_REGISTERED && earlier->sequence > seen_sequence)
            return false;
        if (earlier->sequence <= seen_sequence && gjc_event_has_same_host(earlier, event))
            return true;
    }
    return false;
}

static gjc_status add_release(const gjc_sessions *sessions, void *context, gjc_new_events *events,
                              gjc_error **error)
{
    const struct release *release = context;
    const char *id = release->session_id;
    const gjc_session *session = NULL;
    GJC_TRY(find_session(sessions, id, &session, error));
    /* Each claim to an ambiguous session occupies a worktree of its own. */
    const gjc_event *const *claims = session->row.is_ambiguous ? session->rivals : &session->row.event;
    for (size_t i = 0; i < (session->row.is_ambiguous ? session->rival_count : 1); i++) {
        gjc_event event = *claims[i];
        if (!gjc_event_is_open(&event) || event.has_other_locator)
            continue;
        if (!was_seen(session, &event, release->seen_sequence))
            return gjc_fail(error, GJC_ERR_CONFLICT, NULL,
                            "the session '%s' has got another host since the index was read", id);
        const gjc_judgement judgement = gjc_pid_judge(event.pid, gjc_event_incarnation(&event));
        if (judgement.verdict == GJC_PROCESS_ALIVE)
            return gjc_fail(error, GJC_ERR_CONFLICT, NULL, "the session '%s' still runs, as process %" PRId64,
                            id, event.pid);
        if (judgement.failure)
            return gjc_fail_judged(error, "look for", event.pid, judgement);
        event.endpoint_file_id = NULL; /* as gjc does: the release vouches for no file */
        gjc_json_writer writer = {0};
        gjc_event_begin(&writer, "lifecycle_terminal", &event);
        gjc_json_boolean(&writer, "terminalUncertain", true);
        gjc_json_boolean(&writer, "forcedStaleRelease", true);
        gjc_event_finish(&writer, events);
    }
    return GJC_OK;
}

gjc_status gjc_sessions_release(gjc_sessions *sessions, const char *session_id, int64_t timeout_ms,
                                gjc_error **error)
{
    GJC_REQUIRE(sessions && session_id, error);
    GJC_TRY(gjc_sessions_find(sessions, session_id, &(size_t){0}, error));
    GJC_AUTO_FREE char *id = gjc_text_copy(session_id);
    if (!id)
        return gjc_fail_memory(error);
    return gjc_sessions_append(sessions, timeout_ms, add_release,
                               &(struct release){id, sessions->index.history.sequence}, error);
}
