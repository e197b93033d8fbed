/* gjc-claim: take, keep, release and look at names that processes own. */
#include "cli.h"
#include "records.h"

#include <gjc/claim.h>
#include <gjc/file.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT_MS 5000
#define HELD "DIR NAME|TOKEN"

static gjc_claims *claims;
static int64_t timeout;
static gjc_process *owner;
static char *token_name;
static char *input;

static void open_claims(const char *directory)
{
    timeout = cli_timeout(DEFAULT_TIMEOUT_MS);
    cli_check(gjc_claims_open(directory, &claims, &cli_error));
}

/* To the library a missing directory is one with no claims yet. Here it is more likely a typing mistake. */
static void open_existing(const char *directory)
{
    open_claims(directory);
    gjc_root *root = NULL;
    cli_check(gjc_root_open(directory, &root, &cli_error));
    gjc_root_free(root);
}

/* The identity that --pid or --owner names, or NULL. */
static const char *given_owner(void)
{
    if (!cli_flag("pid"))
        return cli_value("owner");
    if (cli_flag("owner"))
        cli_misuse("give either --pid or --owner");
    cli_check(gjc_process_open(cli_integer("pid", 0), &owner, &cli_error));
    if (!gjc_process_identity(owner))
        cli_exit(CLI_FAILED, GJC_ERR_UNCERTAIN, "/proc does not identify pid %s", cli_value("pid"));
    return gjc_process_identity(owner);
}

static const char *given_payload(size_t *size)
{
    const char *payload = cli_value("payload");
    if (payload && strcmp(payload, "-") == 0)
        return input = cli_read("-", GJC_CLAIM_PAYLOAD_MAX, size);
    *size = payload ? strlen(payload) : 0;
    return payload;
}

static const char *given_name(const char *operand, int64_t *generation)
{
    *generation = cli_integer("generation", 0);
    if (cli_flag("generation"))
        return operand;
    if (strncmp(operand, "gjc-claim", strlen("gjc-claim")) != 0)
        cli_misuse("give a name with --generation, or a token");
    cli_check(gjc_claim_parse_token(operand, &token_name, generation, &cli_error));
    return token_name;
}

static void describe(const char *label, const gjc_claim *claim)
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

static int show(gjc_claim *claim)
{
    static const char *const outcomes[] = {"", "took ", "resumed ", "recovered "};
    if (cli_flag("json")) {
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

static int take(char *const *operands)
{
    const char *identity = given_owner();
    if (!identity)
        cli_misuse("take needs the owner: --pid or --owner");
    size_t size = 0;
    const char *payload = given_payload(&size);
    gjc_claim *claim = NULL;
    open_claims(operands[0]);
    cli_check(gjc_claims_take(claims, operands[1], identity, payload, size,
                              cli_flag("unconfirmed") ? GJC_CLAIM_UNCONFIRMED : 0, timeout, &claim,
                              &cli_error));
    cli_mark_changed();
    return show(claim);
}

static int get(char *const *operands)
{
    gjc_claim *claim = NULL;
    open_existing(operands[0]);
    cli_check(gjc_claims_get(claims, operands[1], &claim, &cli_error));
    return show(claim);
}

static int check(char *const *operands)
{
    int64_t generation;
    const char *name = given_name(operands[1], &generation);
    gjc_claim *claim = NULL;
    open_existing(operands[0]);
    cli_check(gjc_claims_check(claims, name, generation, &claim, &cli_error));
    return show(claim);
}

static int done(const char *verb, const char *name, int64_t generation)
{
    cli_mark_changed();
    if (cli_flag("json"))
        printf("{\"%s\":true,\"generation\":%" PRId64 "}\n", verb, generation);
    else
        cli_line("%s %s, generation %" PRId64, verb, name, generation);
    return CLI_DONE;
}

static int confirm(char *const *operands)
{
    int64_t generation;
    const char *name = given_name(operands[1], &generation);
    open_existing(operands[0]);
    cli_check(gjc_claims_confirm(claims, name, generation, timeout, &cli_error));
    return done("confirmed", name, generation);
}

static int update(char *const *operands)
{
    int64_t generation;
    const char *name = given_name(operands[1], &generation);
    size_t size = 0;
    const char *payload = given_payload(&size);
    if (!payload)
        cli_misuse("update needs --payload");
    open_existing(operands[0]);
    cli_check(gjc_claims_update(claims, name, generation, payload, size, timeout, &cli_error));
    return done("updated", name, generation);
}

static int heartbeat(char *const *operands)
{
    int64_t generation;
    const char *name = given_name(operands[1], &generation);
    open_existing(operands[0]);
    cli_check(gjc_claims_heartbeat(claims, name, generation, timeout, &cli_error));
    return done("renewed", name, generation);
}

static int release(char *const *operands)
{
    int64_t generation;
    const char *name = given_name(operands[1], &generation);
    open_existing(operands[0]);
    cli_check(gjc_claims_release(claims, name, generation, cli_value("reason"),
                                 cli_flag("force") ? GJC_CLAIM_FORCED : 0, timeout, &cli_error));
    return done("released", name, generation);
}

static int list(char *const *operands)
{
    const uint32_t flags =
        (cli_flag("all") ? GJC_CLAIM_RELEASED : 0) | (cli_flag("salvage") ? GJC_CLAIM_SALVAGE : 0);
    gjc_claim_list *found = NULL;
    open_existing(operands[0]);
    cli_check(gjc_claims_list(claims, given_owner(), flags, &found, &cli_error));
    for (size_t i = 0; !cli_flag("json") && i < gjc_claim_list_count(found); i++)
        describe("", gjc_claim_list_claim(found, i));
    char *json = NULL;
    cli_check(gjc_claim_list_to_json(found, &json, &cli_error));
    gjc_claim_list_free(found);
    return cli_flag("json") ? cli_print_json(json) : note_damaged_in(json);
}

static int inherited(char *const *operands)
{
    gjc_claim *claim = NULL;
    open_existing(operands[0]);
    cli_check(gjc_claims_find_inherited(claims, cli_integer("pid", 0), operands[1], &claim, &cli_error));
    return show(claim);
}

static int same_owner(char *const *operands)
{
    gjc_claim *first = NULL;
    gjc_claim *second = NULL;
    open_existing(operands[0]);
    cli_check(gjc_claims_get(claims, operands[1], &first, &cli_error));
    cli_check(gjc_claims_get(claims, operands[2], &second, &cli_error));
    cli_check(gjc_claim_same_owner(first, second, &cli_error));
    printf(cli_flag("json") ? "{\"pid\":%" PRId64 "}\n" : "pid %" PRId64 " holds both\n",
           gjc_claim_pid(first));
    gjc_claim_free(first);
    gjc_claim_free(second);
    return CLI_DONE;
}

static int sweep(char *const *operands)
{
    gjc_report *report = NULL;
    open_existing(operands[0]);
    cli_check(
        gjc_claims_sweep(claims, cli_flag("forget") ? GJC_CLAIM_RELEASED : 0, timeout, &report, &cli_error));
    cli_mark_changed();
    cli_print_report(report);
    return CLI_DONE;
}

static int repair(char *const *operands)
{
    if (cli_flag("all") == (operands[1] != NULL))
        cli_misuse("give either a NAME, or --all to free the name of every damaged claim");
    gjc_report *report = NULL;
    open_existing(operands[0]);
    cli_check(gjc_claims_repair(claims, operands[1], timeout, &report, &cli_error));
    cli_mark_changed();
    cli_print_report(report);
    return CLI_DONE;
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"take", "DIR NAME", 2, 2, "pid owner payload unconfirmed timeout",
         "take a name for a process, unless another owner is not proven gone", take},
        {"get", "DIR NAME", 2, 2, "", "show a name's claim, a released one too", get},
        {"check", HELD, 2, 2, "generation", "show the claim if this generation is in force", check},
        {"confirm", HELD, 2, 2, "generation timeout", "record that the claim's resource exists now", confirm},
        {"update", HELD, 2, 2, "generation payload timeout", "replace the payload", update},
        {"heartbeat", HELD, 2, 2, "generation timeout", "record the time", heartbeat},
        {"release", HELD, 2, 2, "generation force reason timeout", "free the name", release},
        {"list", "DIR", 1, 1, "pid owner all salvage", "list claims with the verdicts on their owners", list},
        {"inherited", "DIR [PREFIX]", 1, 2, "pid", "show the claim of the nearest ancestor that holds one",
         inherited},
        {"same-owner", "DIR NAME NAME", 3, 3, "", "succeed only if one live process holds both", same_owner},
        {"sweep", "DIR", 1, 1, "forget timeout", "release the claims of owners that are proven gone", sweep},
        {"repair", "DIR NAME|--all", 1, 2, "all timeout", "set damaged claims aside, which frees their names",
         repair},
        {0},
    };
    static const struct cli_option options[] = {
        {"pid", "PID", "the process; in a shell, $$, and in one of its background jobs, $BASHPID"},
        {"owner", "IDENTITY", "the process, as gjc-proc observe gives it"},
        {"generation", "G", "the generation that take gave; without it, the operand is a token"},
        {"payload", "JSON", "what to keep with the claim; - reads it from standard input"},
        {"unconfirmed", NULL, "record the claim before its resource exists"},
        {"force", NULL, "free an uncertain owner on your word; never a live one"},
        {"reason", "TEXT", "why it is released, such as detached_idle"},
        {"salvage", NULL, "list the sound claims, and name the damaged ones"},
        {"all", NULL, "list released claims too; repair every damaged claim"},
        {"forget", NULL, "also remove released claims; their generations stay used"},
        {"timeout", "MS", "how long to wait for another change of the name: 5000 by default, -1 for ever"},
        {0},
    };
    static const struct cli_program program = {"gjc-claim", "names that processes own", commands, options};
    const int status = cli_main(&program, argc, argv);
    free(input);
    gjc_string_free(token_name);
    gjc_process_free(owner);
    gjc_claims_free(claims);
    return status;
}
