/* Whether a session's process is gone, and so who occupies a worktree. */
#include "base/error.h"
#include "base/text.h"
#include "process/liveness.h"
#include "process/table.h"
#include "sessions/rows.h"
#include "sessions/site.h"

static bool any_started_at(const gjc_process_table *processes, uint64_t ticks)
{
    for (size_t i = 0; i < gjc_process_table_count(processes); i++)
        if (gjc_process_table_id(processes, i).ticks == ticks)
            return true;
    return false;
}

/* A gjc in a sandbox records a pid that means nothing here, but its start time is the one that we see. */
static gjc_status may_be_in_sandbox(const gjc_event *event, gjc_process_table **processes, bool *answer,
                                    gjc_error **error)
{
    const char *incarnation = gjc_event_incarnation(event);
    const char *digits = incarnation ? strchr(incarnation, ':') : NULL;
    uint64_t ticks;
    *answer = false;
    if (!digits || !gjc_text_to_uint64(digits + 1, strlen(digits + 1), &ticks))
        return GJC_OK;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = *processes ? GJC_OK : gjc_process_table_read(processes, &caught);
    /* With no /proc to search, the kernel's word on the pid stands, as it does for gjc. */
    if (status != GJC_OK)
        return status == GJC_ERR_UNCERTAIN ? GJC_OK : gjc_error_forward(error, &caught);
    *answer = any_started_at(*processes, ticks) && gjc_pid_life_nested(event->pid) != GJC_PID_GONE;
    return GJC_OK;
}

gjc_status gjc_session_judge(const gjc_event *event, gjc_process_table **processes, gjc_judgement *judgement,
                             gjc_error **error)
{
    GJC_TRY(gjc_process_check_pid(event->pid, gjc_event_incarnation(event), &judgement->verdict,
                                  &judgement->reason, error));
    bool is_doubtful = false;
    if (judgement->verdict == GJC_PROCESS_EXITED)
        GJC_TRY(may_be_in_sandbox(event, processes, &is_doubtful, error));
    if (is_doubtful)
        *judgement = (gjc_judgement){GJC_PROCESS_UNCERTAIN, "pid_in_sandbox"};
    return GJC_OK;
}

static bool holds_worktree(const gjc_event *event)
{
    return event->worktree && *event->worktree && !gjc_event_is_terminal(event) &&
           !(event->is_uncertain && event->is_forced);
}

gjc_status gjc_sessions_occupant(const gjc_sessions *sessions, const char *worktree, const char **session_id,
                                 const char **reason, gjc_error **error)
{
    GJC_REQUIRE(sessions && worktree && session_id, error);
    GJC_TRY(gjc_sessions_require_sound(sessions, error));
    GJC_AUTO_SITE site = {0};
    GJC_TRY(gjc_site_locate(&site, worktree, error));
    GJC_AUTO(gjc_process_table) processes = NULL;
    const char *occupant = NULL;
    gjc_judgement judgement = {0};
    for (size_t i = 0; i < sessions->count && !occupant; i++) {
        const gjc_event *event = sessions->rows[i].event;
        bool is_there = false;
        if (holds_worktree(event))
            GJC_TRY(gjc_site_matches(&site, event->worktree, &is_there, error));
        if (!is_there)
            continue;
        GJC_TRY(gjc_session_judge(event, &processes, &judgement, error));
        if (judgement.verdict != GJC_PROCESS_EXITED)
            occupant = event->session_id;
    }
    *session_id = occupant;
    if (reason)
        *reason = occupant ? judgement.reason : NULL;
    return GJC_OK;
}
