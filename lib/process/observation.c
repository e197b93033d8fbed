#include "base/error.h"
#include "base/json_writer.h"
#include "process/identity.h"

struct gjc_observation {
    int64_t pid;
    int32_t status;
    const char *reason; /* one of gjc's codes */
    const char *cause;
    char incarnation[GJC_INCARNATION_SIZE];
    char identity[GJC_PROCESS_ID_SIZE];
};

gjc_status gjc_process_observe(int64_t pid, gjc_observation **observation, gjc_error **error)
{
    GJC_REQUIRE(observation, error);
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    gjc_observation *made = gjc_os_is(lookup.failure, GJC_OS_NO_MEMORY) ? NULL : gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->pid = pid;
    if (lookup.found == GJC_OS_FOUND_NOTHING) {
        made->status = GJC_OBSERVED_ABSENT;
    } else if (!lookup.reason && lookup.view.context.boot[0]) {
        const gjc_process_id id = gjc_process_id_from_lookup(&lookup);
        made->status = GJC_OBSERVED_PRESENT;
        gjc_process_id_format(&id, made->identity);
        gjc_process_id_incarnation(&id, made->incarnation);
    } else {
        made->reason = lookup.found == GJC_OS_FOUND_FAILURE ? lookup.reason : "identity_unavailable";
        made->cause = lookup.reason ? lookup.reason : "no_boot_id";
    }
    *observation = made;
    return GJC_OK;
}

int32_t gjc_observation_status(const gjc_observation *observation)
{
    return observation ? observation->status : GJC_OBSERVED_UNKNOWN;
}

const char *gjc_observation_reason(const gjc_observation *observation)
{
    return observation ? observation->reason : NULL;
}

const char *gjc_observation_incarnation(const gjc_observation *observation)
{
    return gjc_observation_status(observation) == GJC_OBSERVED_PRESENT ? observation->incarnation : NULL;
}

const char *gjc_observation_identity(const gjc_observation *observation)
{
    return gjc_observation_status(observation) == GJC_OBSERVED_PRESENT ? observation->identity : NULL;
}

gjc_status gjc_observation_to_json(const gjc_observation *observation, char **json, gjc_error **error)
{
    GJC_REQUIRE(observation && json, error);
    static const char *const names[] = {[GJC_OBSERVED_UNKNOWN] = "unknown",
                                        [GJC_OBSERVED_PRESENT] = "present",
                                        [GJC_OBSERVED_ABSENT] = "absent"};
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_integer(&writer, "pid", observation->pid);
    gjc_json_text(&writer, "status", names[observation->status]);
    if (observation->status == GJC_OBSERVED_PRESENT) {
        gjc_json_text(&writer, "incarnation", observation->incarnation);
        gjc_json_text(&writer, "identity", observation->identity);
    } else if (observation->reason) {
        gjc_json_text(&writer, "reasonCode", observation->reason);
        gjc_json_text(&writer, "cause", observation->cause);
    }
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_observation_free(gjc_observation *observation)
{
    gjc_os_free(observation);
}
