/* hub: agents register, find each other, exchange messages and lease worktrees. There is no server. Every
 * command is a short-lived hook that an agent runs, and any of them may be killed at any moment.
 *
 * A conversation's session is the claim "session/CONVERSATION/", which the agent's process owns. Its messages
 * are in the mailbox CONVERSATION, which outlives the session. A lease is the claim "worktree/PATH". */
#ifndef GJC_EXAMPLES_HUB_H
#define GJC_EXAMPLES_HUB_H

#include "../cli.h"

#include <gjc/claim.h>
#include <gjc/mailbox.h>

#define SESSION_PREFIX "session/"
#define LEASE_PREFIX "worktree/"
#define TIMEOUT_MS 5000

/* As cli_check(), but one failure is no error. */
void check_unless(gjc_status harmless, gjc_status status);

/* Each takes the hub's directory, and keeps its handle until the program ends. */
gjc_claims *open_claims(const char *hub);
gjc_mailbox *open_mailbox(const char *hub, const char *conversation);

/* The name of a conversation's claim. Free it with free(). */
char *session_name(const char *conversation);

/* The session that this hook runs under. Without one, the first gives NULL and the second exits. */
gjc_claim *find_own_session(const char *hub, const char *conversation);
gjc_claim *require_own_session(const char *hub, const char *conversation);

/* Exits if the name may be mistyped: the conversation has no session, not even a closed one. */
void require_known(const char *hub, const char *conversation);

void release_claim(const char *hub, const gjc_claim *claim, const char *reason);
void release_leases(const char *hub, const gjc_claim *session);

/* Prints a claim as --json asks. */
void print_claim(const char *label, const gjc_claim *claim);

/* The commands. */
int start_session(char *const *operands);
int renew_session(char *const *operands);
int end_session(char *const *operands);
int list_agents(char *const *operands);
int send_message(char *const *operands);
int receive_messages(char *const *operands);
int lease_worktree(char *const *operands);
int return_worktree(char *const *operands);

#endif
