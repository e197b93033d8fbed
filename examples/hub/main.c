/* The hub's commands, and what they share. */
#include "hub.h"

#include <inttypes.h>
#include <stdlib.h>

static gjc_claims *claims;
static gjc_mailbox *mailbox;

void check_unless(gjc_status harmless, gjc_status status)
{
    if (!cli_forgives(harmless, status))
        cli_check(status);
}

gjc_claims *open_claims(const char *hub)
{
    if (!claims)
        cli_check(gjc_claims_open(hub, &claims, &cli_error));
    return claims;
}

gjc_mailbox *open_mailbox(const char *hub, const char *conversation)
{
    char *directory = cli_format("%s/mail", hub);
    cli_check(gjc_mailbox_open(directory, conversation, &mailbox, &cli_error));
    free(directory);
    return mailbox;
}

/* Another hook may have released it first, and the name may have a new owner since. */
void release_claim(const char *hub, const gjc_claim *claim, const char *reason)
{
    check_unless(GJC_ERR_CONFLICT,
                 gjc_claims_release(open_claims(hub), gjc_claim_name(claim), gjc_claim_generation(claim),
                                    reason, 0, TIMEOUT_MS, &cli_error));
}

void print_claim(const char *label, const gjc_claim *claim)
{
    char *json = NULL;
    if (!cli_flag("json")) {
        cli_line("%s%s: generation %" PRId64 ", pid %" PRId64, label, gjc_claim_name(claim),
                 gjc_claim_generation(claim), gjc_claim_pid(claim));
        return;
    }
    cli_check(gjc_claim_to_json(claim, &json, &cli_error));
    cli_print_json(json);
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"start", "DIR CONVERSATION", 2, 2, "pid client owner facts",
         "open the conversation's session, or resume it", start_session},
        {"turn", "DIR CONVERSATION", 2, 2, "pid client owner",
         "renew the session, and open one if there is none", renew_session},
        {"end", "DIR CONVERSATION", 2, 2, "retire", "return its worktrees and close its session",
         end_session},
        {"agents", "DIR", 1, 1, "follow", "list the sessions and leases of agents that are not proven gone",
         list_agents},
        {"send", "DIR CONVERSATION TO TEXT", 4, 4, "once", "send a message to another conversation",
         send_message},
        {"receive", "DIR CONVERSATION", 2, 2, "timeout",
         "print the waiting messages as text, and acknowledge them", receive_messages},
        {"lease", "DIR CONVERSATION WORKTREE", 3, 3, "timeout", "have a worktree to this session alone",
         lease_worktree},
        {"return", "DIR CONVERSATION WORKTREE", 3, 3, "", "end a lease", return_worktree},
        {0},
    };
    static const struct cli_option options[] = {
        {"pid", "PID", "the agent's process"},
        {"client", "PROGRAM", "the agent is the nearest ancestor that runs this program"},
        {"owner", "IDENTITY", "the agent, or its whole group as gjc-proc spawn --contain prints it"},
        {"facts", "JSON", "what other agents may learn about this one"},
        {"retire", NULL, "also refuse all further messages to the conversation"},
        {"follow", NULL, "list them again at each change"},
        {"once", "KEY", "do not send again what was sent with this key"},
        {"timeout", "T",
         "how long to wait for a first message, or for a worktree: 0 by default, -1 for ever"},
        {0},
    };
    static const struct cli_program program = {"hub", "sessions, messages and worktrees for agents", commands,
                                               options};
    const int status = cli_main(&program, argc, argv);
    gjc_mailbox_free(mailbox);
    gjc_claims_free(claims);
    return status;
}
