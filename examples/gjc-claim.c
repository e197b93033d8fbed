/* gjc-claim: take, keep, release and look at names that processes own. */
#include "claim_common.h"
#include "records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define RECOVERED "GJC_CLAIM_RECOVERED"
#define HELD "DIR NAME|TOKEN"

static gjc_claim *take_for(const char *identity, char *const *operands, uint32_t flags)
{
    size_t size = 0;
    const char *payload = given_payload(&size);
    gjc_claim *claim = NULL;
    open_claims(operands[0]);
    const bool waits = cli_flag("wait");
    const int64_t wait_ms = waits ? cli_timeout(-1) : timeout;
    flags |= waits ? GJC_CLAIM_WAIT : 0;
    gjc_status status =
        gjc_claims_take(claims, operands[1], identity, payload, size, flags, wait_ms, &claim, &cli_error);
    /* Where children inherit no lock, they end with this program. */
    if ((flags & GJC_CLAIM_PASS_LOCK) && cli_forgives(GJC_ERR_UNSUPPORTED, status))
        status = gjc_claims_take(claims, operands[1], identity, payload, size, flags ^ GJC_CLAIM_PASS_LOCK,
                                 wait_ms, &claim, &cli_error);
    cli_check(status);
    cli_mark_changed();
    return claim;
}

static int take(char *const *operands)
{
    return show(take_for(required_owner("take"), operands,
                         (cli_flag("unconfirmed") ? GJC_CLAIM_UNCONFIRMED : 0) |
                             (cli_flag("exclusive") ? GJC_CLAIM_EXCLUSIVE : 0)));
}

static int transfer(char *const *operands)
{
    int64_t generation;
    const char *name = given_name(operands[1], &generation);
    const char *identity = required_owner("transfer");
    gjc_claim *claim = NULL;
    open_existing(operands[0]);
    cli_check(gjc_claims_transfer(claims, name, generation, identity, 0, timeout, &claim, &cli_error));
    cli_mark_changed();
    return show(claim);
}

static int run(char *const *operands)
{
    if (cli_after_dashes() != operands + 2)
        cli_misuse("run takes DIR NAME -- CMD...");
    gjc_claim *claim =
        take_for(NULL, operands, GJC_CLAIM_KERNEL_LOCK | GJC_CLAIM_EXCLUSIVE | GJC_CLAIM_PASS_LOCK);
    const bool was_recovered = gjc_claim_outcome(claim) == GJC_CLAIM_RECOVERED;
    if (was_recovered)
        cli_note("recovered %s from pid %" PRId64, operands[1], gjc_claim_pid(gjc_claim_previous(claim)));
    cli_set_variable("GJC_CLAIM_TOKEN", gjc_claim_token(claim));
    cli_set_variable(RECOVERED, was_recovered ? "1" : NULL);
    const struct cli_ending ending =
        cli_run(&(struct cli_run){.command = operands + 2, .dies_with_us = true});
    int status = ending.status;

    /* A claim that is left held is recovered once we have exited, which tells the next owner to clean up. */
    const bool needs_cleanup = ending.was_started ? ending.was_killed : was_recovered;
    if (!needs_cleanup && gjc_claims_release(claims, operands[1], gjc_claim_generation(claim), "finished", 0,
                                             DEFAULT_TIMEOUT_MS, &cli_error) != GJC_OK) {
        /* The command may have released the claim or handed it on. */
        if (gjc_error_status(cli_error) == GJC_ERR_CONFLICT)
            gjc_error_free(cli_error);
        else if (cli_report_error() && status == CLI_DONE)
            status = CLI_FAILED;
        cli_error = NULL;
    }
    cli_run_finish(&ending);
    gjc_claim_free(claim);
    return status;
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
        fprintf(cli_output(), "{\"%s\":true,\"generation\":%" PRId64 "}\n", verb, generation);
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
    fprintf(cli_output(), cli_flag("json") ? "{\"pid\":%" PRId64 "}\n" : "pid %" PRId64 " holds both\n",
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
        {"take", "DIR NAME", 2, 2, "pid owner payload unconfirmed exclusive wait timeout token",
         "take a name for a process, unless another owner is not proven gone", take},
        {"run", "DIR NAME -- CMD...", 3, CLI_MANY, "payload wait timeout",
         "hold a name, with its kernel lock, while CMD runs, and exit as it does", run},
        {"transfer", HELD, 2, 2, "generation pid owner timeout token", "hand the claim to another process",
         transfer},
        {"get", "DIR NAME", 2, 2, "token", "show a name's claim, a released one too", get},
        {"check", HELD, 2, 2, "generation", "show the claim if this generation is in force", check},
        {"confirm", HELD, 2, 2, "generation timeout", "record that the claim's resource exists now", confirm},
        {"update", HELD, 2, 2, "generation payload timeout", "replace the payload", update},
        {"heartbeat", HELD, 2, 2, "generation timeout", "record the time", heartbeat},
        {"release", HELD, 2, 2, "generation force reason timeout", "free the name", release},
        {"list", "DIR", 1, 1, "pid owner all salvage", "list claims with the verdicts on their owners", list},
        {"inherited", "DIR [PREFIX]", 1, 2, "pid token",
         "show the claim of the nearest ancestor that holds one", inherited},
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
        {"exclusive", NULL, "refuse every other take, also one for the same owner"},
        {"wait", NULL, "wait until the owner releases the name or is proven gone"},
        {"token", NULL, "print only the claim's token"},
        {"force", NULL, "free an uncertain owner on your word; never a live one"},
        {"reason", "TEXT", "why it is released, such as detached_idle"},
        {"salvage", NULL, "list the sound claims, and name the damaged ones"},
        {"all", NULL, "list released claims too; repair every damaged claim"},
        {"forget", NULL, "also remove released claims; their generations stay used"},
        {"timeout", "T", "how long to wait: 5s by default, or for ever (-1) with --wait"},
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
