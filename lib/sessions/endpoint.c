/* A session's endpoint file: writing, reading and removing it. No message quotes its content. */
#include "sessions/endpoint.h"

#include "base/path.h"
#include "base/report.h"
#include "base/text.h"
#include "file/exact.h"
#include "file/identity.h"
#include "file/project_links.h"
#include "file/read.h"
#include "file/stage.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>

#define ENDPOINT_MAX 4096
#define ENDPOINT_VERSION 1
#define ID_MAX 128
#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

/* gjc's two ways to turn nanoseconds into milliseconds can differ in the last bit. */
#define MTIME_TOLERANCE_MS 0.001

struct gjc_endpoint {
    json_t *content;
    char *path;
    double generation;
    char incarnation[GJC_SHA256_HEX_SIZE];
};

GJC_DEFINE_AUTO(gjc_endpoint);

static void format_file_id(const gjc_os_stat *status, char file_id[GJC_ENDPOINT_ID_SIZE])
{
    snprintf(file_id, GJC_ENDPOINT_ID_SIZE, "%" PRIu64 ":%" PRIu64, status->device, status->inode);
}

static double modified_ms(const gjc_os_stat *status)
{
    return (double)status->modified_ns / 1e6;
}

bool gjc_session_has_endpoint_id(const gjc_event *event, const gjc_os_stat *status)
{
    char file_id[GJC_ENDPOINT_ID_SIZE];
    format_file_id(status, file_id);
    return event->endpoint_file_id && strcmp(event->endpoint_file_id, file_id) == 0;
}

char *gjc_session_endpoint_path(const char *state_root, const char *session_id)
{
    gjc_buffer buffer = {0};
    gjc_buffer_add_text(&buffer, state_root);
    gjc_path_add(&buffer, "sdk");
    gjc_path_add(&buffer, session_id);
    gjc_buffer_add_text(&buffer, ".json");
    char *path = gjc_buffer_take(&buffer);
    if (path)
        gjc_path_normalize(path);
    return path;
}

/* A file that was read, and stays open so that the same one can be removed. */
struct opened {
    gjc_os_handle fd;
    gjc_os_stat status;
    gjc_buffer bytes;
    json_t *content;
};

static void close_opened(struct opened *file)
{
    gjc_os_close(file->fd);
    gjc_buffer_clear(&file->bytes);
    json_decref(file->content);
}

#define AUTO_OPENED __attribute__((cleanup(close_opened))) struct opened

bool gjc_session_id_is_safe(const char *id)
{
    const size_t length = strspn(id, ALPHANUMERIC "._-");
    return strspn(id, ALPHANUMERIC) > 0 && id[length] == '\0' && length <= ID_MAX;
}

/* Finds the row that has authority over a session's endpoint, and the file's path. */
static gjc_status locate(const gjc_sessions *sessions, const char *id, const gjc_event **event, char **path,
                         gjc_error **error)
{
    size_t index = 0;
    GJC_TRY(gjc_sessions_require_sound(sessions, error));
    GJC_TRY(gjc_sessions_find(sessions, id, &index, error));
    *event = sessions->index.rows[index]->row.event;
    if (sessions->index.rows[index]->row.is_ambiguous)
        return gjc_fail(error, GJC_ERR_UNCERTAIN, NULL,
                        "several state roots claim the session '%s', so none of its endpoints is trusted",
                        id);
    if (!gjc_session_id_is_safe(id))
        return gjc_fail(error, GJC_ERR_REFUSED, NULL, "the session id '%s' cannot name an endpoint file", id);
    const char *root = (*event)->state_root;
    if (!gjc_os_is_absolute(root))
        return gjc_fail(error, GJC_ERR_REFUSED, root,
                        "the session '%s' has the relative state root %s, which says nothing from here", id,
                        root);
    *path = gjc_session_endpoint_path(root, id);
    return *path ? GJC_OK : gjc_fail_memory(error);
}

static gjc_status open_endpoint(gjc_os_handle directory, const char *name, const char *path,
                                struct opened *file, gjc_error **error)
{
    const uint32_t flags = GJC_FILE_NO_SYMLINKS | GJC_FILE_ONE_LINK | GJC_FILE_STABLE;
    GJC_TRY(gjc_file_open(directory, name, path, flags, &file->fd, &file->status, error));
    GJC_TRY(gjc_file_read_fd(file->fd, path, ENDPOINT_MAX, flags, &file->bytes, &file->status, error));
    GJC_TRY(gjc_json_parse(file->bytes.data, file->bytes.length, path, &file->content, error));
    if (!json_is_object(file->content))
        return gjc_fail(error, GJC_ERR_CORRUPT, path, "%s is not a JSON object", path);
    if (json_number_value(json_object_get(file->content, "version")) > ENDPOINT_VERSION)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, path, "%s was written by a later version of Gajae Code",
                        path);
    return GJC_OK;
}

static double whole_ms(double time_ms)
{
    return time_ms > 0 && time_ms < (double)GJC_JSON_SAFE_INTEGER ? (double)(int64_t)time_ms : time_ms;
}

/* gjc removes an endpoint whose time is right to the millisecond, but connects only to one that is exact. */
static bool has_time(const gjc_event *event, const gjc_os_stat *status, bool to_remove)
{
    const double found = modified_ms(status);
    const double recorded = event->endpoint_mtime_ms;
    const double tolerance = event->endpoint_file_id || to_remove ? MTIME_TOLERANCE_MS : 0;
    return (found - recorded <= tolerance && recorded - found <= tolerance) ||
           (to_remove && whole_ms(found) == whole_ms(recorded));
}

/* Why the file is not the row's, or NULL. */
static const char *difference(const gjc_event *event, const struct opened *file, bool to_remove)
{
    int64_t pid;
    if (!event->has_endpoint_mtime)
        return "the index records no endpoint file";
    if (event->endpoint_file_id && !gjc_session_has_endpoint_id(event, &file->status))
        return "it is another file than the one in the index";
    if (!has_time(event, &file->status, to_remove))
        return "it was written at another time than the one in the index";
    if (!gjc_member_is(file->content, "sessionId", event->session_id))
        return "it names another session";
    if (!gjc_json_as_integer(json_object_get(file->content, "pid"), &pid) || pid != event->pid)
        return "it names another process";
    return json_is_true(json_object_get(file->content, "stale")) ? "it is marked stale" : NULL;
}

static gjc_status match(const gjc_event *event, const struct opened *file, const char *path, bool to_remove,
                        gjc_error **error)
{
    const char *problem = difference(event, file, to_remove);
    return problem ? gjc_fail_coded(error, GJC_ERR_MISMATCH, "endpoint_stale", path,
                                    "%s is not the endpoint of the session '%s': %s", path, event->session_id,
                                    problem)
                   : GJC_OK;
}

gjc_status gjc_endpoint_read(const gjc_sessions *sessions, const char *session_id, gjc_endpoint **endpoint,
                             gjc_error **error)
{
    GJC_REQUIRE(sessions && session_id && endpoint, error);
    GJC_AUTO(gjc_endpoint) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    const gjc_event *event = NULL;
    GJC_TRY(locate(sessions, session_id, &event, &made->path, error));
    AUTO_OPENED file = {.fd = -1};
    const gjc_status status = open_endpoint(GJC_OS_CWD, made->path, made->path, &file, error);
    if (status == GJC_ERR_NOT_FOUND)
        gjc_error_set_code(error, "resource_gone");
    GJC_TRY(status);
    GJC_TRY(match(event, &file, made->path, false, error));
    GJC_TRY(gjc_session_endpoint_incarnation(event, made->incarnation, error));
    made->generation = event->generation;
    made->content = GJC_TAKE(file.content);
    *endpoint = GJC_TAKE(made);
    return GJC_OK;
}

static const char *member_text(const gjc_endpoint *endpoint, const char *key)
{
    return endpoint ? gjc_member_text(endpoint->content, key) : NULL;
}

const char *gjc_endpoint_url(const gjc_endpoint *endpoint)
{
    return member_text(endpoint, "url");
}

const char *gjc_endpoint_token(const gjc_endpoint *endpoint)
{
    return member_text(endpoint, "token");
}

/* A URL may carry the token in a query or a password, or escaped. */
static void write_unless_secret(const gjc_endpoint *endpoint, const char *key, gjc_json_writer *writer)
{
    const char *text = member_text(endpoint, key);
    const char *token = gjc_endpoint_token(endpoint);
    if (text && !strpbrk(text, "?#@%") && !(token && *token && strstr(text, token)))
        gjc_json_text(writer, key, text);
}

gjc_status gjc_endpoint_to_json(const gjc_endpoint *endpoint, char **json, gjc_error **error)
{
    GJC_REQUIRE(endpoint && json, error);
    gjc_json_writer writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_text(&writer, "sessionId", member_text(endpoint, "sessionId"));
    gjc_json_path(&writer, "path", endpoint->path);
    gjc_json_value(&writer, "pid", json_object_get(endpoint->content, "pid"));
    gjc_json_number(&writer, "endpointGeneration", endpoint->generation);
    if (endpoint->incarnation[0])
        gjc_json_text(&writer, "endpointIncarnation", endpoint->incarnation);
    write_unless_secret(endpoint, "host", &writer);
    int64_t port;
    if (gjc_json_as_integer(json_object_get(endpoint->content, "port"), &port))
        gjc_json_integer(&writer, "port", port);
    write_unless_secret(endpoint, "url", &writer);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_endpoint_free(gjc_endpoint *endpoint)
{
    if (!endpoint)
        return;
    json_decref(endpoint->content);
    gjc_os_free(endpoint->path);
    gjc_os_free(endpoint);
}

static gjc_status require_exited(const gjc_sessions *sessions, const gjc_event *event, const char *path,
                                 gjc_error **error)
{
    GJC_AUTO_PID_INDEX pids = {0};
    gjc_judgement judgement;
    GJC_TRY(gjc_recorded_pid_judge(event->pid, gjc_event_incarnation(event), sessions->index.origin, &pids,
                                   &judgement, error));
    if (judgement.verdict == GJC_PROCESS_ALIVE)
        return gjc_fail(error, GJC_ERR_CONFLICT, path, "the session '%s' still runs, as process %" PRId64,
                        event->session_id, event->pid);
    return judgement.verdict == GJC_PROCESS_EXITED
               ? GJC_OK
               : gjc_fail_judged(error, "prove the exit of", event->pid, judgement);
}

/* Removes the entry `name` if it is the row's endpoint, whose path and public name are in `path`. */
static gjc_status remove_entry(const gjc_event *event, gjc_os_handle directory, const char *name,
                               const char *path, gjc_error **error)
{
    AUTO_OPENED file = {.fd = -1};
    GJC_AUTO(gjc_file_identity) identity = NULL;
    GJC_AUTO_HASHER hasher = {0};
    GJC_TRY(open_endpoint(directory, name, path, &file, error));
    GJC_TRY(match(event, &file, path, true, error));
    GJC_TRY(gjc_file_identify_content(&file.fd, path, &file.status, &file.bytes, &identity, error));
    const gjc_file_target target = {.directory = directory,
                                    .name = name,
                                    .path = path,
                                    .public_name = gjc_path_name(path),
                                    .expected = *gjc_file_identity_facts(identity),
                                    .hasher = &hasher};
    GJC_TRY(gjc_file_remove(&target, error));
    return gjc_file_sync_change(directory, path, 0, error);
}

/* Whether a failure of remove_entry() says only that the entry is not the row's endpoint. */
static bool is_other_file(gjc_status status)
{
    return status == GJC_ERR_NOT_FOUND || status == GJC_ERR_MISMATCH || status == GJC_ERR_CORRUPT ||
           status == GJC_ERR_UNSUPPORTED || status == GJC_ERR_WRONG_TYPE || status == GJC_ERR_REFUSED ||
           status == GJC_ERR_LIMIT;
}

/* Removes the endpoint from a private name, where a removal that was killed has left it. */
static gjc_status resume_removal(const gjc_event *event, gjc_os_handle directory, const char *path,
                                 bool *is_removed, gjc_error **error)
{
    GJC_AUTO_NAMES names = {0};
    const gjc_os_result result = gjc_file_list_asides(directory, gjc_path_name(path), &names);
    if (result < 0)
        return gjc_fail_os(error, result, path, "cannot list the directory of %s", path);
    for (size_t i = 0; i < names.count && !*is_removed; i++) {
        GJC_AUTO(gjc_error) caught = NULL;
        const gjc_status status = remove_entry(event, directory, names.entries[i].name, path, &caught);
        *is_removed = status == GJC_OK;
        if (status != GJC_OK && !is_other_file(status))
            return gjc_error_forward(error, &caught);
    }
    return GJC_OK;
}

/* Returns GJC_ERR_NOT_FOUND if there is no endpoint. */
static gjc_status remove_endpoint(const gjc_event *event, const char *path, gjc_error **error)
{
    GJC_AUTO_FD gjc_os_handle directory = -1;
    char name[GJC_FILE_NAME_SIZE];
    GJC_TRY(gjc_file_open_parent(GJC_OS_CWD, path, path, GJC_OS_PIN, &directory, name, error));
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = remove_entry(event, directory, name, path, &caught);
    bool is_removed = status == GJC_OK;
    if (is_other_file(status))
        GJC_TRY(resume_removal(event, directory, path, &is_removed, error));
    return is_removed ? GJC_OK : gjc_error_forward(error, &caught);
}

gjc_status gjc_endpoint_remove(const gjc_sessions *sessions, const char *session_id, gjc_report **report,
                               gjc_error **error)
{
    GJC_REQUIRE(sessions && session_id, error);
    const gjc_event *event = NULL;
    GJC_AUTO_FREE char *path = NULL;
    GJC_TRY(locate(sessions, session_id, &event, &path, error));
    GJC_TRY(require_exited(sessions, event, path, error));

    /* Both answers are made first, so that nothing can fail once the file is gone. */
    static const char *const outcomes[] = {"removed", "missing", NULL};
    GJC_AUTO(gjc_report) removed = NULL;
    GJC_AUTO(gjc_report) missing = NULL;
    GJC_TRY(gjc_report_new(outcomes, &removed, error));
    GJC_TRY(gjc_report_add(removed, 0, path, NULL, error));
    GJC_TRY(gjc_report_new(outcomes, &missing, error));
    GJC_TRY(gjc_report_add(missing, 1, path, NULL, error));

    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = remove_endpoint(event, path, &caught);
    if (status != GJC_OK && status != GJC_ERR_NOT_FOUND)
        return gjc_error_forward(error, &caught);
    if (report)
        *report = status == GJC_OK ? GJC_TAKE(removed) : GJC_TAKE(missing);
    return GJC_OK;
}

static bool has_endpoint(const gjc_event *event)
{
    return event->has_endpoint_mtime && gjc_os_is_absolute(event->state_root) &&
           gjc_session_id_is_safe(event->session_id);
}

gjc_status gjc_endpoint_withdraw(const gjc_event *event, gjc_error **error)
{
    if (!has_endpoint(event))
        return GJC_OK;
    GJC_AUTO_FREE char *path = gjc_session_endpoint_path(event->state_root, event->session_id);
    if (!path)
        return gjc_fail_memory(error);
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = remove_endpoint(event, path, &caught);
    return status == GJC_OK || is_other_file(status) ? GJC_OK : gjc_error_forward(error, &caught);
}

gjc_status gjc_endpoint_compose(const gjc_event *event, const char *members, gjc_json_writer *writer,
                                gjc_error **error)
{
    static const char *const ours[] = {"version", "sessionId", "pid", "startedAt", "updatedAt", "stale"};
    GJC_AUTO_JSON given = NULL;
    const size_t length = strnlen(members, ENDPOINT_MAX + 1);
    if (length <= ENDPOINT_MAX) {
        GJC_TRY(gjc_json_parse(members, length, NULL, &given, error));
        GJC_REQUIRE_THAT(gjc_member_text(given, "url") && gjc_member_text(given, "token"), error,
                         "an endpoint must be a JSON object with the strings \"url\" and \"token\"");
    }
    for (size_t i = 0; i < GJC_COUNT(ours); i++)
        GJC_REQUIRE_THAT(!json_object_get(given, ours[i]), error,
                         "an endpoint's \"%s\" is filled in, and cannot be given", ours[i]);
    const int64_t now = gjc_os_wall_clock_ms();
    gjc_json_begin_object(writer, NULL);
    gjc_json_integer(writer, "version", ENDPOINT_VERSION);
    gjc_json_text(writer, "sessionId", event->session_id);
    gjc_json_integer(writer, "pid", event->pid);
    for (void *each = json_object_iter(given); each; each = json_object_iter_next(given, each))
        gjc_json_value(writer, json_object_iter_key(each), json_object_iter_value(each));
    gjc_json_integer(writer, "startedAt", now);
    gjc_json_integer(writer, "updatedAt", now);
    gjc_json_boolean(writer, "stale", false);
    gjc_json_end_object(writer);
    if (length > ENDPOINT_MAX || writer->text.length > ENDPOINT_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "an endpoint file may have at most %d bytes",
                        ENDPOINT_MAX);
    return writer->text.failed ? gjc_fail_memory(error) : GJC_OK;
}

gjc_status gjc_endpoint_stage(gjc_event *event, const char *path, const gjc_buffer *content,
                              gjc_file_stage *stage, char file_id[GJC_ENDPOINT_ID_SIZE], gjc_error **error)
{
    GJC_AUTO_FREE char *directory = gjc_path_parent(path);
    if (!directory)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_links_check_inside(event->worktree, directory, 2, error)); /* .gjc, state and sdk */
    GJC_TRY(gjc_path_make_directories(directory, 0700, true, error));
    GJC_TRY(gjc_file_stage_write(stage, GJC_OS_CWD, path, path, content->data, content->length, 0600,
                                 GJC_FILE_EXACT_MODE | GJC_FILE_FRESH | GJC_FILE_LOCKED, error));
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat status;
    GJC_TRY(
        gjc_file_open(stage->directory, stage->staged_name, path, GJC_FILE_NO_SYMLINKS, &fd, &status, error));
    format_file_id(&status, file_id);
    event->endpoint_file_id = file_id;
    event->endpoint_mtime_ms = modified_ms(&status);
    event->has_endpoint_mtime = true;
    return GJC_OK;
}

void gjc_endpoint_discard_staged(const gjc_event *event)
{
    GJC_AUTO_FREE char *path =
        has_endpoint(event) ? gjc_session_endpoint_path(event->state_root, event->session_id) : NULL;
    GJC_AUTO_FD gjc_os_handle directory = -1;
    char name[GJC_FILE_NAME_SIZE];
    if (path && gjc_file_open_parent(GJC_OS_CWD, path, path, GJC_OS_PIN, &directory, name, NULL) == GJC_OK)
        gjc_file_discard_staged(directory, name);
}
