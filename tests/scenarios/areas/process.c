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

/* PROGRAM */
static gjc_status path_of(struct call *call)
{
    const char *slash = strrchr(own_path, '/');
    answer(call, "%.*s%s", slash ? (int)(slash + 1 - own_path) : 0, own_path, call->words[0]);
    return GJC_OK;
}

/* Sets the variables of a managed launch whose state is in the working directory. */
static gjc_status describe_launch(struct call *call)
{
    char directory[LINE_SIZE];
    if (!system_working_directory(directory, sizeof directory))
        return plain_failure(call, "look at the working directory");
    system_set_variable("GJC_TMUX_OWNER_STATE_DIR", directory);
    system_set_variable("GJC_COORDINATOR_SESSION_ID", "session");
    system_set_variable("GJC_TMUX_OWNER_GENERATION", "generation");
    system_set_variable("GJC_MANAGED_OWNER_RUN_ID", "run");
    system_set_variable("GJC_MANAGED_OWNER_INCARNATION", "incarnation");
    return GJC_OK;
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
    const bool has_exited =
        is(ask(parties->first, "process.wait %d", is(reply, "ok") ? PATIENCE_MS : 0), "ok");
    must(parties->first, "process.stop");
    require(reply);
    if (!has_exited)
        conclude(WRONG, "the stop succeeded, and the process runs on");
}

static void every_command(const struct parties *parties)
{
    struct party *party = parties->first;
    const struct reply identity = must(party, "run - gjc-proc spawn -- sleep 60");
    const struct reply pid = must(party, "pid");
    const struct reply steps[] = {
        ask(party, "run - gjc-proc observe %s", pid.text),
        ask(party, "run - gjc-proc ancestors"),
        ask(party, "run - gjc-proc inspect %s", identity.text),
        ask(party, "run - gjc-proc alive %s", identity.text),
        ask(party, "run - gjc-proc signal %s CONT", identity.text),
        ask(party, "run - gjc-proc stop %s", identity.text),
        ask(party, "run - gjc-proc wait --timeout %d %s", PATIENCE_MS, identity.text),
    };
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        require(steps[i]);
}

static void stop_tree(const struct parties *parties)
{
    const struct reply identity = must(parties->first, "run - gjc-proc spawn -- timeout 60 sleep 60");
    const struct reply reply = ask(parties->first, "run - gjc-proc stop --tree %s", identity.text);
    must(parties->first, "run - gjc-proc stop %s", identity.text);
    require(reply);
}

/* The program that spawned the child has exited, and its orphan has a session of its own. */
static void contain(const struct parties *parties)
{
    struct party *party = parties->first;
    const struct reply identity = must(party, "run - gjc-proc spawn --contain -- setsid --fork sleep 60");
    system_sleep(50);
    const struct reply before = ask(party, "process.check %s", identity.text);
    must(party, "run - gjc-proc stop --tree %s", identity.text);
    require_text(before, "alive", "a group with a running orphan");
    require_text(ask(party, "process.check %s", identity.text), "exited", "a stopped group");
}

static void run_contained(const struct parties *parties)
{
    must(parties->first, "run - gjc-proc run -- setsid --fork sleep 60");
    require_failure(ask(parties->first, "run - gjc-proc run --timeout 50 -- sleep 60"), "timeout", NULL,
                    "a command outlived its timeout");
}

/* The supervisor records and runs a child that asks whether it is admitted. */
static void supervise(const struct parties *parties)
{
    must(parties->first, "process.describe_launch");
    const struct reply program = must(parties->first, "process.path_of gjc-owner");
    require_text(ask(parties->first, "run - gjc-owner supervise -- %s admit", program.text), "supervised",
                 "the supervisor's child");
}

const struct area process_area = {
    (const struct operation[]){{"process.self", observe_self},
                               {"process.check", check},
                               {"process.spawn", spawn},
                               {"process.stop", stop},
                               {"process.wait", wait_for_child},
                               {"process.path_of", path_of},
                               {"process.describe_launch", describe_launch},
                               {0}},
    (const struct scenario[]){
        {"process.spawn", spawn_and_stop, ALONE},
        {"process.check_child", check_child, ALONE},
        {"process.other_check", check_other, PAIRS_NO_FILES},
        {"process.other_stop", stop_other, PAIRS_NO_FILES},
        {"process.commands", every_command, ALONE},
        {"process.stop_tree", stop_tree, ALONE},
        {"process.contain", contain, ALONE},
        {"process.run", run_contained, ALONE},
        {"process.supervise", supervise, ALONE},
        {0},
    },
    reset,
};
