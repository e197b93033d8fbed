/* What the commands of gjc-claim share: reading their arguments, and showing a claim. */
#ifndef GJC_EXAMPLES_CLAIM_COMMON_H
#define GJC_EXAMPLES_CLAIM_COMMON_H

#include "cli.h"

#include <gjc/claim.h>

#define DEFAULT_TIMEOUT_MS 5000

extern gjc_claims *claims;
extern int64_t timeout;
extern gjc_process *owner;
extern char *token_name;
extern char *input;

void open_claims(const char *directory);

/* To the library a missing directory is one with no claims yet. Here it is more likely a typing mistake. */
void open_existing(const char *directory);

/* The identity that --pid or --owner names, or NULL. */
const char *given_owner(void);

const char *required_owner(const char *command);
const char *given_payload(size_t *size);
const char *given_name(const char *operand, int64_t *generation);
void describe(const char *label, const gjc_claim *claim);
int show(gjc_claim *claim);

#endif
