#include "scenario.h"

static gjc_sessions *sessions;

static void reset(void)
{
    gjc_sessions_free(sessions);
    sessions = NULL;
}

/* The scenario's directory is the agent directory, and the one worktree. */
static gjc_status refresh(struct call *call)
{
    if (sessions)
        return gjc_sessions_refresh(sessions, PATIENCE_MS, &call->error);
    gjc_sessions_options *options = NULL;
    gjc_status status = gjc_sessions_options_new(&options, &call->error);
    if (status == GJC_OK)
        status = gjc_sessions_options_set_agent_directory(options, ".", &call->error);
    if (status == GJC_OK)
        status = gjc_sessions_read(options, PATIENCE_MS, &sessions, &call->error);
    gjc_sessions_options_free(options);
    return status;
}

static gjc_status count(struct call *call)
{
    const gjc_status status = refresh(call);
    answer(call, "%d", (int)gjc_sessions_count(sessions));
    return status;
}

/* SESSION */
static gjc_status enter(struct call *call)
{
    const gjc_status status = sessions ? GJC_OK : refresh(call);
    return status == GJC_OK
               ? gjc_sessions_register(sessions, call->words[0], 0, ".", "{\"url\":\"u\",\"token\":\"t\"}",
                                       GJC_SESSIONS_SHARE, PATIENCE_MS, &call->error)
               : status;
}

/* SESSION */
static gjc_status leave(struct call *call)
{
    return gjc_sessions_report(sessions, call->words[0], 0, GJC_SESSIONS_UNREGISTER, PATIENCE_MS,
                               &call->error);
}

/* Each side writes after it has seen an index that the other has changed since. */
static void register_in_turn(const struct parties *parties)
{
    require_text(ask(parties->first, "sessions.count"), "0", "the number of sessions");
    must(parties->second, "sessions.enter a");
    must(parties->first, "sessions.enter b");
    must(parties->second, "sessions.enter c");
    require_text(ask(parties->first, "sessions.count"), "3", "the number of sessions");
    must(parties->first, "sessions.enter d");
    require_text(ask(parties->second, "sessions.count"), "4", "the number of sessions");
}

static void endpoint_swapped(const struct parties *parties)
{
    must(parties->first, "sessions.enter a");
    must(parties->second, "rename .gjc/state/sdk/a.json old.json");
    must(parties->second, "write .gjc/state/sdk/a.json new");
    must(parties->first, "sessions.leave a");
    require_text(ask(parties->second, "read .gjc/state/sdk/a.json"), "new", "the successor's file");
}

const struct area sessions_area = {
    (const struct operation[]){
        {"sessions.count", count}, {"sessions.enter", enter}, {"sessions.leave", leave}, {0}},
    (const struct scenario[]){
        {"sessions.register_in_turn", register_in_turn, PAIRS},
        {"sessions.endpoint_swapped", endpoint_swapped, PAIRS},
        {0},
    },
    reset,
};
