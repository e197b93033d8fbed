/* Whether a session's process is gone, and so who occupies a worktree. */
#include "base/error.h"
#include "base/path.h"
#include "base/text.h"
#include "paths/paths.h"
#include "sessions/rows.h"
#include "sessions/site.h"

#include <inttypes.h>

/* A zombie with the recorded start is the recorded process, wherever else a gjc may run. */
static bool is_own_zombie(int64_t pid, uint64_t ticks)
{
    gjc_pid_view view;
    gjc_proc_stat stat;
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, (int32_t)pid, "stat");
    return gjc_pid_view_get(&view) == 0 && view.procfs == GJC_PROCFS_OURS &&
           gjc_proc_read_stat(GJC_OS_CWD, path, &stat, NULL) == 0 && gjc_proc_is_zombie(&stat) &&
           stat.ticks == ticks;
}

/* That the pid is missing here, or another's, proves an exit only if gjc can be nowhere that we cannot see.
 */
gjc_status gjc_session_judge(const gjc_sessions *sessions, const gjc_event *event, gjc_census *census,
                             gjc_judgement *judgement, gjc_error **error)
{
    const char *incarnation = gjc_event_incarnation(event);
    *judgement = gjc_pid_judge(event->pid, incarnation);
    if (judgement->verdict != GJC_PROCESS_EXITED)
        return GJC_OK;
    const char *digits = incarnation ? strchr(incarnation, ':') : NULL;
    uint64_t ticks = 0;
    const bool has_ticks = digits && gjc_text_to_uint64(digits + 1, strlen(digits + 1), &ticks);
    GJC_TRY(gjc_census_take(census, error));
    const char *doubt;
    GJC_TRY(gjc_census_match(census, event->pid, has_ticks ? &ticks : NULL, &doubt, error));
    if (!doubt && !sessions->sees_all)
        doubt = sessions->is_local ? census->gap : "other_machine";
    if (doubt && !(has_ticks && is_own_zombie(event->pid, ticks)))
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = doubt};
    return GJC_OK;
}

static bool is_open(const gjc_event *event)
{
    return !gjc_event_is_terminal(event) && !(event->is_uncertain && event->is_forced);
}

/* The directory that was asked about, and the root of the worktree around it, if that is another. */
struct question {
    gjc_site directory;
    gjc_site root;
};

static void clear_question(struct question *question)
{
    gjc_site_clear(&question->directory);
    gjc_site_clear(&question->root);
}

/* A directory that does not exist is a worktree that is yet to be made, and no part of the one around it. */
static gjc_status locate_question(struct question *question, const char *worktree, gjc_error **error)
{
    GJC_TRY(gjc_site_locate(&question->directory, worktree, error));
    GJC_AUTO_FREE char *root = NULL;
    if (question->directory.exists)
        GJC_TRY(gjc_site_find_worktree(worktree, &root, error));
    return root && strcmp(root, question->directory.spelling) != 0
               ? gjc_site_locate(&question->root, root, error)
               : GJC_OK;
}

static gjc_status is_asked_about(const struct question *question, const char *path, bool *answer,
                                 gjc_error **error)
{
    GJC_TRY(gjc_site_matches(&question->directory, path, answer, error));
    return *answer || !question->root.spelling ? GJC_OK
                                               : gjc_site_matches(&question->root, path, answer, error);
}

/* A worktree that was moved, or that gjc saw under another mount, still has the very endpoint file. */
static gjc_status has_endpoint(const struct question *question, const gjc_event *event, bool *answer,
                               gjc_error **error)
{
    const gjc_site *site = question->root.spelling ? &question->root : &question->directory;
    if (!site->exists || !event->endpoint_file_id || !gjc_path_is_within(event->state_root, event->worktree))
        return GJC_OK;
    GJC_AUTO_FREE char *path = gjc_text_format(
        "%s/%s/sdk/%s.json", site->spelling, event->state_root + strlen(event->worktree), event->session_id);
    if (!path)
        return gjc_fail_memory(error);
    gjc_path_normalize(path);
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, path, &status);
    *answer = result == 0 && gjc_session_has_endpoint_id(event, &status);
    return result == 0 || gjc_paths_is_unreachable(result)
               ? GJC_OK
               : gjc_fail_os(error, result, path, "cannot examine %s", path);
}

static gjc_status is_in_worktree(const struct question *question, const gjc_event *event, bool *answer,
                                 gjc_error **error)
{
    *answer = false;
    if (event->worktree && *event->worktree) {
        GJC_TRY(is_asked_about(question, event->worktree, answer, error));
        return *answer ? GJC_OK : has_endpoint(question, event, answer, error);
    }
    /* gjc writes "unknown" for a session that never got a directory. */
    if (!event->needs_worktree || event->directory[0] != '/')
        return GJC_OK;
    GJC_AUTO_FREE char *root = NULL;
    GJC_TRY(is_asked_about(question, event->directory, answer, error));
    if (!*answer)
        GJC_TRY(gjc_site_find_worktree(event->directory, &root, error));
    return root ? is_asked_about(question, root, answer, error) : GJC_OK;
}

gjc_status gjc_sessions_occupant(const gjc_sessions *sessions, const char *worktree, const char **session_id,
                                 const char **reason, gjc_error **error)
{
    GJC_REQUIRE(sessions && worktree && session_id, error);
    GJC_REQUIRE_THAT(*worktree, error, "the path of the worktree is empty");
    GJC_TRY(gjc_sessions_require_sound(sessions, error));
    __attribute__((cleanup(clear_question))) struct question question = {0};
    GJC_TRY(locate_question(&question, worktree, error));
    GJC_AUTO_CENSUS census = {0};
    const char *occupant = NULL;
    gjc_judgement judgement = {0};
    for (size_t i = 0; i < sessions->count + sessions->rival_count && !occupant; i++) {
        const gjc_event *event =
            i < sessions->count ? sessions->rows[i].event : sessions->rivals[i - sessions->count];
        bool is_there = false;
        if (is_open(event))
            GJC_TRY(is_in_worktree(&question, event, &is_there, error));
        if (!is_there)
            continue;
        GJC_TRY(gjc_session_judge(sessions, event, &census, &judgement, error));
        if (judgement.verdict != GJC_PROCESS_EXITED)
            occupant = event->session_id;
    }
    if (!occupant && sessions->history.unplaced)
        return gjc_fail(error, GJC_ERR_UNSUPPORTED, worktree,
                        "cannot tell whether %s is free: event %" PRId64
                        " of the session index names its directory in an unknown way",
                        worktree, sessions->history.unplaced);
    *session_id = occupant;
    if (reason)
        *reason = occupant ? judgement.reason : NULL;
    return GJC_OK;
}
