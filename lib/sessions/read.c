/* Reading the session index, and the options for it. */
#include "base/cancel.h"
#include "base/error.h"
#include "base/path.h"
#include "file/flags.h"
#include "os/mount.h"
#include "paths/paths.h"
#include "sessions/replay.h"
#include "sessions/rows.h"

#include <inttypes.h>

struct gjc_sessions_options {
    char *agent_directory;
    uint32_t flags;
    gjc_cancel *cancel;
};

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

gjc_status gjc_sessions_require_sound(const gjc_sessions *sessions, gjc_error **error)
{
    if (!sessions->damage)
        return GJC_OK;
    gjc_error_make(error, GJC_ERR_CORRUPT, 0, gjc_error_path(sessions->damage), "%s",
                   gjc_error_message(sessions->damage));
    gjc_buffer details = {0};
    gjc_buffer_format(&details, "{\"indexSeq\":%" PRId64 "}", sessions->history.sequence);
    gjc_error_set_details(error, &details);
    return GJC_ERR_CORRUPT;
}

/* The usual directory is missing until gjc first runs. One that somebody named may be mistyped. */
static gjc_status find_agent_directory(const char *given, char **directory, gjc_error **error)
{
    gjc_environment environment = {0};
    if (!given)
        GJC_TRY(gjc_environment_read(NULL, &environment, error));
    GJC_TRY(gjc_paths_find_agent(&environment, NULL, given, directory, error));
    const bool is_named = given || environment.values[GJC_VARIABLE_AGENT_DIR] ||
                          environment.values[GJC_VARIABLE_PI_AGENT_DIR] ||
                          environment.values[GJC_VARIABLE_CONFIG_DIR] ||
                          environment.values[GJC_VARIABLE_PI_CONFIG_DIR];
    const gjc_os_result result = is_named ? gjc_os_stat_path(GJC_OS_CWD, *directory, &(gjc_os_stat){0}) : 0;
    return result < 0
               ? gjc_fail_os(error, result, *directory, "cannot use the agent directory %s", *directory)
               : GJC_OK;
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

gjc_status gjc_sessions_read(const gjc_sessions_options *options, int64_t timeout_ms, gjc_sessions **sessions,
                             gjc_error **error)
{
    GJC_REQUIRE(sessions, error);
    static const gjc_sessions_options defaults;
    if (!options)
        options = &defaults;
    gjc_deadline deadline;
    GJC_AUTO_FREE char *agent_directory = NULL;
    GJC_AUTO_CAPTURE capture = GJC_NO_CAPTURE;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, options->cancel, error));
    GJC_TRY(find_agent_directory(options->agent_directory, &agent_directory, error));
    capture.accepts_unfinished = (options->flags & GJC_SESSIONS_SALVAGE) != 0;
    GJC_TRY(gjc_index_capture_read(&capture, agent_directory, &deadline, error));

    GJC_AUTO(gjc_sessions) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    const gjc_os_handle fd = capture.log.fd >= 0 ? capture.log.fd : capture.snapshot.fd;
    if (fd < 0)
        GJC_TRY(refuse_misplaced_index(agent_directory, error));
    if (options->flags & GJC_SESSIONS_ALL_VISIBLE)
        made->origin = GJC_PID_FROM_VISIBLE_PROCESS;
    else
        made->origin =
            fd >= 0 && gjc_os_is_local(fd) == 1 ? GJC_PID_FROM_THIS_MACHINE : GJC_PID_FROM_ANY_MACHINE;
    GJC_TRY(gjc_index_replay(&capture, &made->history, &made->damage, error));
    if (!(options->flags & GJC_SESSIONS_SALVAGE))
        GJC_TRY(gjc_sessions_require_sound(made, error));
    GJC_TRY(gjc_sessions_project(made, agent_directory, error));
    *sessions = GJC_TAKE(made);
    return GJC_OK;
}

const char *gjc_sessions_damage(const gjc_sessions *sessions)
{
    return sessions ? gjc_error_message(sessions->damage) : NULL;
}

void gjc_sessions_free(gjc_sessions *sessions)
{
    if (!sessions)
        return;
    gjc_history_clear(&sessions->history);
    gjc_error_free(sessions->damage);
    gjc_os_free(sessions->rows);
    gjc_os_free(sessions->by_id);
    gjc_os_free(sessions->rivals);
    gjc_os_free(sessions);
}
