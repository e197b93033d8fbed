/* A managed launch in the test's own environment, and records as gjc writes them. */
#ifndef GJC_TESTS_OWNER_LAUNCHES_H
#define GJC_TESTS_OWNER_LAUNCHES_H

#include "support/test.h"

#include <gjc/owner.h>

#define STATE "GJC_TMUX_OWNER_STATE_DIR"
#define SESSION "GJC_COORDINATOR_SESSION_ID"
#define GENERATION "GJC_TMUX_OWNER_GENERATION"
#define RUN "GJC_MANAGED_OWNER_RUN_ID"
#define INCARNATION "GJC_MANAGED_OWNER_INCARNATION"
#define TOKEN "GJC_MANAGED_OWNER_CHILD_TOKEN"
#define COMMAND "GJC_MANAGED_OWNER_COMMAND_JSON"
#define REDACT "GJC_MANAGED_OWNER_REDACT_COMMAND"
#define PREDECESSOR "GJC_MANAGED_OWNER_PREDECESSOR_"

#define DIRECTORY "state/s1/owner-lifecycle"

/* A shell command that dies of SIGABRT. */
#define ABORT "ulimit -c 0; kill -ABRT $$"

/* The session "s1", with the generation "g1", the run "r1" and the incarnation "i1". */
void set_launch(void);

/* The launch "g2" that replaces it. */
void set_replacement(const char *token);

/* The content of the only file whose name starts so, or NULL if there is none. */
char *only_file(const char *prefix);

/* What gjc_owner_admit() says now, as JSON. */
char *admitted(void);

#endif
