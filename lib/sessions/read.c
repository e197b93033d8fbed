/* Reading the session index, and the options for it. */
#include "base/cancel.h"
#include "base/error.h"
#include "base/path.h"
#include "base/watch.h"
#include "file/flags.h"
#include "os/mount.h"
#include "paths/paths.h"
#include "sessions/replay.h"
#include "sessions/rows.h"

#include <inttypes.h>

#define COMPACTED_LOG_SIZE (UINT64_C(4) * 1024 * 1024)
#define RETAINED_EVENTS 25000

gjc_status gjc_sessions_options_new(gjc_sessions_options **options, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    gjc_sessions_options *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    *options = made;
    return GJC_OK;
}

gjc_status gjc_sessions_options_set_agent_directory(gjc_sessions_options *options, const char *directory,
                                                    gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_THAT(!directory || *directory, error, "the path of the agent directory is empty");
    char *resolved = NULL;
    if (directory)
        GJC_TRY(gjc_paths_resolve(directory, &resolved, error));
    gjc_os_free(options->agent_directory);
    options->agent_directory = resolved;
    return GJC_OK;
}

gjc_status gjc_sessions_options_set_flags(gjc_sessions_options *options, uint32_t flags, gjc_error **error)
{
    GJC_REQUIRE(options, error);
    GJC_REQUIRE_FLAGS(flags, GJC_SESSIONS_SALVAGE | GJC_SESSIONS_ALL_VISIBLE, error);
    options->flags = flags;
    return GJC_OK;
}

void gjc_sessions_options_set_cancel(gjc_sessions_options *options, gjc_cancel *cancel)
{
    if (options)
        gjc_cancel_attach(&options->cancel, cancel);
}

void gjc_sessions_options_free(gjc_sessions_options *options)
{
    if (!options)
        return;
    gjc_cancel_attach(&options->cancel, NULL);
    gjc_os_free(options->agent_directory);
    gjc_os_free(options);
}

static gjc_status require_sound(const gjc_index_state *index, gjc_error **error)
{
    if (!index->damage)
        return GJC_OK;
    gjc_error_make(error, GJC_ERR_CORRUPT, 0, gjc_error_path(index->damage), "%s",
                   gjc_error_message(index->damage));
    gjc_buffer details = {0};
    gjc_buffer_format(&details, "{\"indexSeq\":%" PRId64 "}", index->history.sequence);
    gjc_error_set_details(error, &details);
    return GJC_ERR_CORRUPT;
}

gjc_status gjc_sessions_require_sound(const gjc_sessions *sessions, gjc_error **error)
{
    return require_sound(&sessions->index, error);
}

/* The usual directory is missing until gjc first runs. One that somebody named may be mistyped. */
static gjc_status find_agent_directory(const char *given, gjc_sessions *sessions, gjc_error **error)
{
    gjc_environment environment = {0};
    if (!given)
        GJC_TRY(gjc_environment_read(NULL, &environment, error));
    GJC_TRY(gjc_paths_find_agent(&environment, NULL, given, &sessions->options.agent_directory, error));
    sessions->must_exist = given || environment.values[GJC_VARIABLE_AGENT_DIR] ||
                           environment.values[GJC_VARIABLE_PI_AGENT_DIR] ||
                           environment.values[GJC_VARIABLE_CONFIG_DIR] ||
                           environment.values[GJC_VARIABLE_PI_CONFIG_DIR];
    return GJC_OK;
}

/* Catches a caller who named a directory just above or below the agent directory, such as ~/.gjc. */
static gjc_status refuse_misplaced_index(const char *directory, gjc_error **error)
{
    static const char *const places[] = {"agent/sdk/sessions/index.jsonl", "sessions/index.jsonl",
                                         "index.jsonl"};
    for (size_t i = 0; i < GJC_COUNT(places); i++) {
        GJC_AUTO_FREE char *path = gjc_path_join(directory, places[i]);
        const gjc_os_result result =
            path ? gjc_os_stat_path(GJC_OS_CWD, path, &(gjc_os_stat){0}) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        if (result == 0)
            return gjc_fail(error, GJC_ERR_NOT_FOUND, directory,
                            "%s has no session index, but there is one at %s; the agent directory is the one "
                            "that holds sdk",
                            directory, path);
        if (!gjc_paths_is_unreachable(result))
            return gjc_fail_os(error, result, directory, "cannot use the agent directory %s", directory);
    }
    return GJC_OK;
}

static void clear_state(gjc_index_state *index)
{
    gjc_history_clear(&index->history);
    gjc_error_free(index->damage);
    gjc_os_free(index->rows);
    gjc_os_free(index->rivals);
}

gjc_status gjc_sessions_check_directory(const gjc_sessions *sessions, gjc_error **error)
{
    const char *directory = sessions->options.agent_directory;
    const gjc_os_result result =
        sessions->must_exist ? gjc_os_stat_path(GJC_OS_CWD, directory, &(gjc_os_stat){0}) : 0;
    return result < 0 ? gjc_fail_os(error, result, directory, "cannot use the agent directory %s", directory)
                      : GJC_OK;
}

static gjc_status take_capture(const gjc_sessions *sessions, const gjc_deadline *deadline,
                               gjc_index_capture *capture, gjc_error **error)
{
    GJC_TRY(gjc_sessions_check_directory(sessions, error));
    capture->accepts_unfinished = (sessions->options.flags & GJC_SESSIONS_SALVAGE) != 0;
    capture->is_locked = sessions->lock.is_held;
    return gjc_index_capture_read(capture, sessions->options.agent_directory, deadline, error);
}

/* The old rows stay unless it succeeds. */
static gjc_status replace_rows(gjc_sessions *sessions, const gjc_index_capture *capture, gjc_error **error)
{
    const gjc_sessions_options *options = &sessions->options;
    __attribute__((cleanup(clear_state))) gjc_index_state made = {0};
    const gjc_os_handle fd = capture->log.fd >= 0 ? capture->log.fd : capture->snapshot.fd;
    if (fd < 0)
        GJC_TRY(refuse_misplaced_index(options->agent_directory, error));
    if (options->flags & GJC_SESSIONS_ALL_VISIBLE)
        made.origin = GJC_PID_FROM_VISIBLE_PROCESS;
    else
        made.origin =
            fd >= 0 && gjc_os_is_local(fd) == 1 ? GJC_PID_FROM_THIS_MACHINE : GJC_PID_FROM_ANY_MACHINE;
    GJC_TRY(gjc_index_replay(capture, &made.history, &made.damage, error));
    if (!(options->flags & GJC_SESSIONS_SALVAGE))
        GJC_TRY(require_sound(&made, error));
    GJC_TRY(gjc_sessions_project(&made, options->agent_directory, error));
    made.position = gjc_index_capture_position(capture);
    made.is_complete = !made.damage;
    const gjc_index_state old = sessions->index;
    sessions->index = made;
    made = old;
    return GJC_OK;
}

/* Leaves the state incomplete if anything is wrong with the new lines. A full read then says what. */
static gjc_status add_new_lines(gjc_sessions *sessions, const gjc_index_capture *capture, gjc_error **error)
{
    gjc_index_state *index = &sessions->index;
    GJC_AUTO(gjc_error) damage = NULL;
    index->is_complete = false;
    const gjc_status status = gjc_index_replay(capture, &index->history, &damage, NULL);
    GJC_TRY(gjc_sessions_project(index, sessions->options.agent_directory, error));
    index->position = gjc_index_capture_position(capture);
    index->is_complete = status == GJC_OK && !damage;
    return GJC_OK;
}

gjc_status gjc_sessions_catch_up(gjc_sessions *sessions, const gjc_deadline *deadline, gjc_error **error)
{
    do {
        GJC_AUTO_CAPTURE capture = GJC_NO_CAPTURE;
        capture.since = sessions->index.is_complete ? &sessions->index.position : NULL;
        GJC_TRY(take_capture(sessions, deadline, &capture, error));
        if (!capture.since)
            return replace_rows(sessions, &capture, error);
        GJC_TRY(add_new_lines(sessions, &capture, error));
    } while (!sessions->index.is_complete);
    return GJC_OK;
}

gjc_status gjc_sessions_refresh(gjc_sessions *sessions, int64_t timeout_ms, gjc_error **error)
{
    GJC_REQUIRE(sessions, error);
    GJC_LIMIT_RETRIES(timeout_ms, sessions->options.cancel);
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, sessions->options.cancel, error));
    return gjc_sessions_catch_up(sessions, &deadline, error);
}

gjc_status gjc_sessions_read(const gjc_sessions_options *options, int64_t timeout_ms, gjc_sessions **sessions,
                             gjc_error **error)
{
    GJC_REQUIRE(sessions, error);
    GJC_REQUIRE_TIMEOUT(timeout_ms, error);
    static const gjc_sessions_options defaults;
    if (!options)
        options = &defaults;
    GJC_AUTO(gjc_sessions) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->compacted_log_size = COMPACTED_LOG_SIZE;
    made->retained_events = RETAINED_EVENTS;
    made->options.flags = options->flags;
    gjc_cancel_attach(&made->options.cancel, options->cancel);
    GJC_TRY(find_agent_directory(options->agent_directory, made, error));
    GJC_TRY(gjc_sessions_refresh(made, timeout_ms, error));
    *sessions = GJC_TAKE(made);
    return GJC_OK;
}

/* Not the whole directory, since gjc takes its lock there for every read. */
static gjc_status plan_watch(void *agent_directory, gjc_watch_plan *plan, gjc_error **error)
{
    static const char *const names[] = {GJC_INDEX_LOG, GJC_INDEX_SNAPSHOT};
    for (size_t i = 0; i < GJC_COUNT(names); i++) {
        GJC_AUTO_FREE char *path = gjc_index_path(agent_directory, names[i]);
        if (!path)
            return gjc_fail_memory(error);
        gjc_watch_plan_tree(plan, path, 0, GJC_WATCH_WRITES);
    }
    return GJC_OK;
}

gjc_status gjc_sessions_watch(const gjc_sessions *sessions, gjc_watch *watch, int64_t tag, gjc_error **error)
{
    GJC_REQUIRE(sessions, error);
    static const gjc_watch_source source = {.plan = plan_watch};
    return gjc_watch_add(watch, tag, &source, sessions->options.agent_directory, error);
}

const char *gjc_sessions_damage(const gjc_sessions *sessions)
{
    return sessions ? gjc_error_message(sessions->index.damage) : NULL;
}

void gjc_sessions_free(gjc_sessions *sessions)
{
    if (!sessions)
        return;
    gjc_index_lock_clear(&sessions->lock);
    clear_state(&sessions->index);
    gjc_cancel_attach(&sessions->options.cancel, NULL);
    gjc_os_free(sessions->options.agent_directory);
    gjc_os_free(sessions);
}
