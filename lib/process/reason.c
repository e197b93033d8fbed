/* Reason codes in words. */
#include "base/error.h"
#include "base/json_writer.h"
#include "process/identity.h"

#include <inttypes.h>

const char *gjc_process_reason_in_words(const char *reason)
{
    static const char *const sentences[][2] = {
        {"keeper_gone",
         "its group's keeper has exited, and left no word here of whether the group was empty"},
        {"keeper_killed",
         "its group's keeper was killed or could not record its end, so descendants may be left"},
        {"not_frozen", "it could not be suspended in time"},
        {"other_machine", "its identity is from another machine, or one that cannot be told from another"},
        {"other_pid_namespace", "its identity is from another pid namespace"},
        {"other_time_namespace", "its identity is from another time namespace"},
        {"outer_pid_namespace", "its further ancestors are outside this pid namespace"},
        {"parent_changed", "its ancestors kept changing"},
        {"permission_denied", "this user may not signal it"},
        {"query_failed", "a system call failed"},
        {"reached_root", "none of its ancestors runs that program"},
        {"signal_failed", "a signal could not be sent to it"},
        {"still_running", "it is still running"},
        {"thread_id", "its pid is now a thread's id"},
        {"too_deep", "it has too many ancestors"},
        {"unproven_orphan",
         "it shares a session or process group with the tree, but cannot be proven to belong to it"},
        {"unreadable_ancestor", "this user may not see what one of its ancestors runs"},
    };
    for (size_t i = 0; i < GJC_COUNT(sentences); i++)
        if (strcmp(sentences[i][0], reason) == 0)
            return sentences[i][1];
    return gjc_os_process_reason_in_words(reason);
}

void gjc_process_explain(gjc_error **error, gjc_status status, const char *action, int64_t pid,
                         const char *reason, gjc_os_result failure)
{
    if (!error)
        return;
    if (pid)
        gjc_error_make(error, status, failure, NULL, "cannot %s process %" PRId64 ": %s", action, pid,
                       gjc_process_reason_in_words(reason));
    else
        gjc_error_make(error, status, failure, NULL, "cannot %s: %s", action,
                       gjc_process_reason_in_words(reason));
    GJC_AUTO_JSON_WRITER details = {0};
    gjc_json_begin_object(&details, NULL);
    gjc_json_text(&details, "reason", reason);
    gjc_json_end_object(&details);
    gjc_error_set_details(error, &details.text);
}
