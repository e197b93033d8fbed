/* Which session occupies a worktree. */
#include "base/error.h"
#include "base/path.h"
#include "paths/paths.h"
#include "sessions/directory.h"
#include "sessions/endpoint.h"

#include <inttypes.h>

/* The directory that was asked about, and the root of the worktree around it, if that is another. */
struct target {
    gjc_directory directory;
    gjc_directory root;
};

static void clear_target(struct target *target)
{
    gjc_directory_clear(&target->directory);
    gjc_directory_clear(&target->root);
}

/* A missing directory is a worktree that is yet to be made, so it is not part of the one around it. */
static gjc_status locate_target(struct target *target, const char *worktree, gjc_error **error)
{
    GJC_TRY(gjc_directory_locate(&target->directory, worktree, error));
    GJC_AUTO_FREE char *root = NULL;
    if (target->directory.exists)
        GJC_TRY(gjc_find_worktree_root(worktree, &root, error));
    return root && strcmp(root, target->directory.path) != 0
               ? gjc_directory_locate(&target->root, root, error)
               : GJC_OK;
}

static gjc_status is_target(const struct target *target, const char *path, bool *answer, gjc_error **error)
{
    GJC_TRY(gjc_directory_matches(&target->directory, path, answer, error));
    return *answer || !target->root.path ? GJC_OK : gjc_directory_matches(&target->root, path, answer, error);
}

/* A worktree that was moved, or that gjc saw under another mount, still has the same endpoint file. */
static gjc_status has_endpoint(const struct target *target, const gjc_event *event, bool *answer,
                               gjc_error **error)
{
    const gjc_directory *directory = target->root.path ? &target->root : &target->directory;
    if (!directory->exists || !event->endpoint_file_id ||
        !gjc_path_is_within(event->state_root, event->worktree))
        return GJC_OK;
    GJC_AUTO_FREE char *state_root =
        gjc_path_join(directory->path, event->state_root + strlen(event->worktree));
    GJC_AUTO_FREE char *path = state_root ? gjc_session_endpoint_path(state_root, event->session_id) : NULL;
    if (!path)
        return gjc_fail_memory(error);
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &status);
    *answer = result == 0 && gjc_session_has_endpoint_id(event, &status);
    return result == 0 || gjc_paths_is_unreachable(result)
               ? GJC_OK
               : gjc_fail_os(error, result, path, "cannot examine %s", path);
}

static gjc_status is_in_worktree(const struct target *target, const gjc_event *event, bool *answer,
                                 gjc_error **error)
{
    *answer = false;
    if (event->worktree && *event->worktree) {
        GJC_TRY(is_target(target, event->worktree, answer, error));
        return *answer ? GJC_OK : has_endpoint(target, event, answer, error);
    }
    /* gjc writes "unknown" for a session that never got a directory. */
    if (!event->needs_worktree || !gjc_os_is_absolute(event->directory))
        return GJC_OK;
    GJC_AUTO_FREE char *root = NULL;
    GJC_TRY(is_target(target, event->directory, answer, error));
    if (!*answer)
        GJC_TRY(gjc_find_worktree_root(event->directory, &root, error));
    return root ? is_target(target, root, answer, error) : GJC_OK;
}

gjc_status gjc_sessions_find_occupant(const gjc_sessions *sessions, const char *worktree, const char *except,
                                      const char **session_id, const char **reason, gjc_error **error)
{
    GJC_TRY(gjc_sessions_require_sound(sessions, error));
    __attribute__((cleanup(clear_target))) struct target target = {0};
    GJC_TRY(locate_target(&target, worktree, error));
    GJC_AUTO_PID_INDEX pids = {0};
    const char *occupant = NULL;
    gjc_judgement judgement = {0};
    for (size_t i = 0; i < sessions->index.count + sessions->index.rival_count && !occupant; i++) {
        const gjc_event *event = i < sessions->index.count
                                     ? sessions->index.rows[i]->row.event
                                     : sessions->index.rivals[i - sessions->index.count];
        bool is_there = false;
        if (gjc_event_is_open(event) && !(except && strcmp(event->session_id, except) == 0))
            GJC_TRY(is_in_worktree(&target, event, &is_there, error));
        if (!is_there)
            continue;
        GJC_TRY(gjc_recorded_pid_judge(event->pid, gjc_event_incarnation(event), sessions->index.origin,
                                       &pids, &judgement, error));
        if (judgement.verdict != GJC_PROCESS_EXITED)
            occupant = event->session_id;
    }
    if (!occupant && sessions->index.history.without_directory)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, worktree,
                        "cannot tell whether %s is free: event %" PRId64
                        " of the session index names its directory in an unknown way",
                        worktree, sessions->index.history.without_directory);
    *session_id = occupant;
    if (reason)
        *reason = occupant ? judgement.reason : NULL;
    return GJC_OK;
}

gjc_status gjc_sessions_occupant(const gjc_sessions *sessions, const char *worktree, const char **session_id,
                                 const char **reason, gjc_error **error)
{
    GJC_REQUIRE(sessions && worktree && session_id, error);
    GJC_REQUIRE_THAT(*worktree, error, "the path of the worktree is empty");
    return gjc_sessions_find_occupant(sessions, worktree, NULL, session_id, reason, error);
}
