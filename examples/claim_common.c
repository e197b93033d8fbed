/* What the commands of gjc-claim share: reading their arguments, and showing a claim. */
#include "claim_common.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

gjc_claims *claims;
int64_t timeout;
gjc_process *owner;
char *token_name;
char *input;

void open_claims(const char *directory)
{
    if (cli_flag("token") && cli_flag("json"))
        cli_misuse("give either --token or --json");
    timeout = cli_timeout(DEFAULT_TIMEOUT_MS);
    cli_check(gjc_claims_open(directory, &claims, &cli_error));
}

void open_existing(const char *directory)
{
    open_claims(directory);
    cli_require_directory(directory);
}

const char *given_owner(void)
{
    if (!cli_flag("pid"))
        return cli_value("owner");
    if (cli_flag("owner"))
        cli_misuse("give either --pid or --owner");
    cli_check(gjc_process_open(cli_integer("pid", 0), &owner, &cli_error));
    if (!gjc_process_identity(owner))
        cli_exit(CLI_FAILED, GJC_ERR_UNCERTAIN, "the system does not identify pid %s", cli_value("pid"));
    return gjc_process_identity(owner);
}

const char *required_owner(const char *command)
{
    const char *identity = given_owner();
    if (!identity)
        cli_misuse("%s needs the owner: --pid or --owner", command);
    return identity;
}

const char *given_payload(size_t *size)
{
    const char *payload = cli_value("payload");
    if (payload && strcmp(payload, "-") == 0)
        return input = cli_read("-", GJC_CLAIM_PAYLOAD_MAX, size);
    *size = payload ? strlen(payload) : 0;
    return payload;
}

const char *given_name(const char *operand, int64_t *generation)
{
    *generation = cli_integer("generation", 0);
    if (cli_flag("generation"))
        return operand;
    if (strncmp(operand, "gjc-claim", strlen("gjc-claim")) != 0)
        cli_misuse("give a name with --generation, or a token");
    cli_check(gjc_claim_parse_token(operand, &token_name, generation, &cli_error));
    return token_name;
}

void describe(const char *label, const gjc_claim *claim)
{
    const uint32_t flags = gjc_claim_flags(claim);
    const char *reason = NULL;
    const int32_t verdict = gjc_claim_verdict(claim, &reason);
    cli_text("%s%s: generation %" PRId64 ", pid %" PRId64 ", %s (%s)%s%s%s", label, gjc_claim_name(claim),
             gjc_claim_generation(claim), gjc_claim_pid(claim), gjc_process_verdict_name(verdict), reason,
             flags & GJC_CLAIM_UNCONFIRMED ? ", unconfirmed" : "",
             flags & GJC_CLAIM_RELEASED ? ", released" : "", flags & GJC_CLAIM_FORCED ? " by force" : "");
    reason = gjc_claim_release_reason(claim);
    cli_line("%s%s", reason ? ": " : "", reason ? reason : "");
}

int show(gjc_claim *claim)
{
    static const char *const outcomes[] = {"", "took ", "resumed ", "recovered ", "transferred "};
    if (cli_flag("token")) {
        puts(gjc_claim_token(claim));
    } else if (cli_flag("json")) {
        char *json = NULL;
        cli_check(gjc_claim_to_json(claim, &json, &cli_error));
        cli_print_json(json);
    } else {
        describe(outcomes[gjc_claim_outcome(claim)], claim);
        if (gjc_claim_outcome(claim) == GJC_CLAIM_RECOVERED)
            describe("  replaces ", gjc_claim_previous(claim));
        cli_line("  token %s", gjc_claim_token(claim));
        if (strcmp(gjc_claim_payload(claim), "null") != 0)
            cli_line("  payload %s", gjc_claim_payload(claim));
    }
    gjc_claim_free(claim);
    return CLI_DONE;
}
