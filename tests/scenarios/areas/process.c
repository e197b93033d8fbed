#include "scenario.h"

#include <string.h>

static gjc_process *child;

static void reset(void)
{
    if (child)
        (void)gjc_process_stop(&child, 1, 0, 0, PATIENCE_MS, NULL, NULL);
    gjc_process_free(child);
    child = NULL;
}

/* Answers with the party's identity. */
static gjc_status observe_self(struct call *call)
{
    gjc_observation *observation = NULL;
    gjc_status status = gjc_process_observe(system_pid(), &observation, &call->error);
    const char *identity = gjc_observation_identity(observation);
    if (status == GJC_OK && !identity)
        status = gjc_observation_status(observation) == GJC_OBSERVED_ABSENT ? GJC_ERR_NOT_FOUND
                                                                            : GJC_ERR_UNCERTAIN;
    const char *reason = gjc_observation_reason(observation);
    answer(call, "%s", identity ? identity : reason ? reason : "absent");
    gjc_observation_free(observation);
    return status;
}

/* IDENTITY. Answers with the verdict or, if that is uncertain, fails with the reason. */
static gjc_status check(struct call *call)
{
    int32_t verdict = GJC_PROCESS_UNCERTAIN;
    const char *reason = "";
    const gjc_status status = gjc_process_check(call->words[0], &verdict, &reason, &call->error);
    answer(call, "%s", verdict == GJC_PROCESS_UNCERTAIN ? reason : gjc_process_verdict_name(verdict));
    return status == GJC_OK && verdict == GJC_PROCESS_UNCERTAIN ? GJC_ERR_UNCERTAIN : status;
}

/* Answers with the child's identity, or "none". */
static gjc_status spawn(struct call *call)
{
    const gjc_status status =
        gjc_process_spawn((const char *[]){own_path, "idle", NULL}, NULL, &child, &call->error);
    answer(call, "%s", gjc_process_identity(child) ? gjc_process_identity(child) : "none");
    return status;
}

/* [IDENTITY]. Without one, it stops the child through its handle. */
static gjc_status stop(struct call *call)
{
    gjc_process *process = child;
    gjc_status status =
        call->words[0] ? gjc_process_open_identity(call->words[0], &process, &call->error) : GJC_OK;
    if (status == GJC_OK)
        status = gjc_process_stop(&process, 1, 0, 1000, PATIENCE_MS, NULL, &call->error);
    if (process != child)
        gjc_process_free(process);
    return status;
}

/* TIMEOUT */
static gjc_status wait_for_child(struct call *call)
{
    return gjc_process_wait(child, number(call->words[0]), &call->error);
}

static struct reply spawn_identified(struct party *party)
{
    const struct reply identity = must(party, "process.spawn");
    if (strcmp(identity.text, "none") == 0) {
        must(party, "process.stop");
        conclude(REFUSED, "the child has no identity");
    }
    return identity;
}

static void spawn_and_stop(const struct parties *parties)
{
    must(parties->first, "process.spawn");
    require_failure(ask(parties->first, "process.wait 0"), "timeout", NULL,
                    "a running child was called exited");
    must(parties->first, "process.stop");
    must(parties->first, "process.wait %d", PATIENCE_MS);
}

static void check_child(const struct parties *parties)
{
    const struct reply identity = spawn_identified(parties->first);
    require_text(ask(parties->first, "process.check %s", identity.text), "alive", "a running child");
    must(parties->first, "process.stop");
    require_text(ask(parties->first, "process.check %s", identity.text), "exited", "a stopped child");
}

static void check_other(const struct parties *parties)
{
    const struct reply identity = must(parties->first, "process.self");
    require_text(ask(parties->second, "process.check %s", identity.text), "alive", "a running process");
    kill_party(parties->first);
    require_text(ask(parties->second, "process.check %s", identity.text), "exited", "a killed process");
}

static void stop_other(const struct parties *parties)
{
    const struct reply identity = spawn_identified(parties->first);
    const struct reply reply = ask(parties->second, "process.stop %s", identity.text);
    const bool has_exited = is(ask(parties->first, "process.wait %d", is(reply, "ok") ? 1000 : 0), "ok");
    must(parties->first, "process.stop");
    require(reply);
    if (!has_exited)
        conclude(WRONG, "the stop succeeded, and the process runs on");
}

const struct area process_area = {
    (const struct operation[]){{"process.self", observe_self},
                               {"process.check", check},
                               {"process.spawn", spawn},
                               {"process.stop", stop},
                               {"process.wait", wait_for_child},
                               {0}},
    (const struct scenario[]){
        {"process.spawn", spawn_and_stop, ALONE},
        {"process.check_child", check_child, ALONE},
        {"process.other_check", check_other, PAIRS_NO_FILES},
        {"process.other_stop", stop_other, PAIRS_NO_FILES},
        {0},
    },
    reset,
};
