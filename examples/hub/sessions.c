/* Binding a conversation to a session. The binding and the session are one claim, so no crash can leave one
 * without the other, and the session of an agent that died needs no end. */
#include "hub.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The slash at the end keeps one conversation's name from being a prefix of another's. */
char *session_name(const char *conversation)
{
    if (!conversation[0] || strchr(conversation, '/'))
        cli_misuse("a conversation's name must not be empty or have a slash");
    return cli_format(SESSION_PREFIX "%s/", conversation);
}

/* A late hook of an agent that was replaced finds nothing, so it cannot act for the replacement. */
gjc_claim *find_own_session(const char *hub, const char *conversation)
{
    char *name = session_name(conversation);
    gjc_claim *session = NULL;
    check_unless(GJC_ERR_NOT_FOUND,
                 gjc_claims_find_inherited(open_claims(hub), 0, name, &session, &cli_error));
    free(name);
    return session;
}

gjc_claim *require_own_session(const char *hub, const char *conversation)
{
    gjc_claim *session = find_own_session(hub, conversation);
    if (!session)
        cli_exit(CLI_FAILED, GJC_ERR_NOT_FOUND, "this process does not run under a session of '%s'",
                 conversation);
    return session;
}

void require_known(const char *hub, const char *conversation)
{
    char *name = session_name(conversation);
    gjc_claim *session = NULL;
    cli_check(gjc_claims_get(open_claims(hub), name, &session, &cli_error));
    gjc_claim_free(session);
    free(name);
}

static gjc_process *find_agent(void)
{
    gjc_process *agent = NULL;
    if (cli_flag("pid") + cli_flag("client") + cli_flag("owner") != 1)
        cli_misuse("give one of --pid, --client and --owner");
    if (cli_flag("pid"))
        cli_check(gjc_process_open(cli_integer("pid", 0), &agent, &cli_error));
    else if (cli_flag("client"))
        cli_check(gjc_process_find_ancestor(getpid(), cli_value("client"), &agent, &cli_error));
    else
        cli_check(gjc_process_open_identity(cli_value("owner"), &agent, &cli_error));
    if (!gjc_process_identity(agent))
        cli_exit(CLI_FAILED, GJC_ERR_UNCERTAIN, "the agent's process cannot be identified");
    return agent;
}

/* A take resumes this agent's session, replaces a closed or dead one, and refuses another live agent's. */
int start_session(char *const *operands)
{
    static const char *const labels[] = {
        [GJC_CLAIM_NEW] = "opened ", [GJC_CLAIM_RESUMED] = "resumed ", [GJC_CLAIM_RECOVERED] = "took over "};
    char *name = session_name(operands[1]);
    gjc_process *agent = find_agent();
    const char *facts = cli_value("facts");
    gjc_claim *session = NULL;
    cli_check(gjc_claims_take(open_claims(operands[0]), name, gjc_process_identity(agent), facts,
                              facts ? strlen(facts) : 0, 0, TIMEOUT_MS, &session, &cli_error));
    cli_mark_changed();
    print_claim(labels[gjc_claim_outcome(session)], session);
    gjc_claim_free(session);
    gjc_process_free(agent);
    free(name);
    return CLI_DONE;
}

/* The session's owner may be a group, of which the agent is only a member, so a take could not resume it. */
int renew_session(char *const *operands)
{
    gjc_claim *session = find_own_session(operands[0], operands[1]);
    if (!session)
        return start_session(operands);
    cli_check(gjc_claims_heartbeat(open_claims(operands[0]), gjc_claim_name(session),
                                   gjc_claim_generation(session), TIMEOUT_MS, &cli_error));
    cli_mark_changed();
    print_claim("renewed ", session);
    gjc_claim_free(session);
    return CLI_DONE;
}

/* The leases go first, so that an end that was killed can be run again. */
int end_session(char *const *operands)
{
    gjc_claim *session = find_own_session(operands[0], operands[1]);
    if (!session) {
        require_known(operands[0], operands[1]);
        return CLI_DONE;
    }
    if (cli_flag("retire"))
        cli_check(gjc_mailbox_retire(open_mailbox(operands[0], operands[1]), TIMEOUT_MS, &cli_error));
    release_leases(operands[0], session);
    release_claim(operands[0], session, "ended");
    release_leases(operands[0], session); /* those that another hook took meanwhile */
    cli_mark_changed();
    print_claim("closed ", session);
    gjc_claim_free(session);
    return CLI_DONE;
}

static void print_agents(const gjc_claims *claims)
{
    gjc_claim_list *list = NULL;
    cli_check(gjc_claims_list(claims, NULL, 0, &list, &cli_error));
    for (size_t i = 0; i < gjc_claim_list_count(list); i++)
        if (gjc_claim_verdict(gjc_claim_list_claim(list, i), NULL) != GJC_PROCESS_EXITED)
            print_claim("", gjc_claim_list_claim(list, i));
    gjc_claim_list_free(list);
}

int list_agents(char *const *operands)
{
    cli_require_directory(operands[0]);
    const gjc_claims *claims = open_claims(operands[0]);
    gjc_watch *watch = NULL;
    if (cli_flag("follow")) {
        cli_check(gjc_watch_new(&watch, &cli_error));
        cli_check(gjc_claims_watch(claims, NULL, watch, 0, &cli_error));
    }
    print_agents(claims);
    while (watch && fputc('\n', cli_output()) != EOF && cli_flush()) {
        cli_check(gjc_watch_next(watch, -1, &(int64_t){0}, &cli_error));
        print_agents(claims);
    }
    gjc_watch_free(watch);
    return CLI_DONE;
}
