/* gjc-owner: supervise a managed owner, or check that this launch is the recorded one. */
#include "cli.h"

#include <gjc/owner.h>

#include <signal.h>
#include <stdio.h>

static gjc_cancel *termination;

static void on_termination(int number)
{
    (void)number;
    gjc_cancel_trigger(termination); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is made for this */
}

/* Done before the child is started, so that a SIGTERM that comes earlier is remembered for it. */
static void watch_signals(void)
{
    cli_check(gjc_cancel_new(&termination, &cli_error));
    signal(SIGTERM, on_termination);
    system_keep_exit_statuses();
}

static gjc_supervisor *start(char *const *command)
{
    const int64_t schema = cli_integer("schema", 2);
    if (schema != 2 && schema != 3)
        cli_misuse("schema must be 2 or 3");
    gjc_owner_options *options = NULL;
    gjc_supervisor *supervisor = NULL;
    cli_check(gjc_owner_options_new(&options, &cli_error));
    gjc_status status =
        cli_flag("schema") ? gjc_owner_options_set_schema(options, (int32_t)schema, &cli_error) : GJC_OK;
    if (status == GJC_OK)
        status = gjc_supervisor_start(command[0] ? (const char *const *)command : NULL, options, NULL,
                                      &supervisor, &cli_error);
    gjc_owner_options_free(options);
    cli_check(status);
    return supervisor;
}

static int supervise(char *const *operands)
{
    if (operands[0] && cli_after_dashes() != operands)
        cli_misuse("supervise takes -- CMD...");
    watch_signals();
    gjc_supervisor *supervisor = start(operands);
    gjc_process_set_cancel(gjc_supervisor_child(supervisor), termination);
    int32_t exit_status = CLI_FAILED;
    gjc_status status = gjc_supervisor_wait(supervisor, -1, &exit_status, &cli_error);
    if (status == GJC_ERR_CANCELLED) {
        gjc_error_free(cli_error);
        cli_error = NULL;
        gjc_process_set_cancel(gjc_supervisor_child(supervisor), NULL);
        if (gjc_supervisor_terminate(supervisor, &cli_error) != GJC_OK)
            cli_report_error();
        status = gjc_supervisor_wait(supervisor, -1, &exit_status, &cli_error);
    }
    gjc_supervisor_free(supervisor);
    return status == GJC_OK ? exit_status : cli_report_error();
}

static int admit(char *const *operands)
{
    (void)operands;
    static const char *const kinds[] = {"blocked", "fresh", "supervised", "recovery"};
    gjc_admission *admission = NULL;
    cli_check(gjc_owner_admit(NULL, &admission, &cli_error));
    if (cli_flag("block-recovery") && gjc_admission_kind(admission) == GJC_ADMISSION_RECOVERY)
        cli_check(gjc_admission_block(admission, cli_value("block-recovery"), &cli_error));
    const int32_t kind = gjc_admission_kind(admission);
    if (kind == GJC_ADMISSION_BLOCKED) {
        cli_mark_changed();
        fprintf(stderr, "%s\n", gjc_admission_message(admission));
    }
    if (gjc_admission_handoff_error(admission))
        cli_note("no handoff was recorded: %s", gjc_error_message(gjc_admission_handoff_error(admission)));
    if (cli_flag("json")) {
        char *json = NULL;
        cli_check(gjc_admission_to_json(admission, &json, &cli_error));
        cli_print_json(json);
    } else if (kind == GJC_ADMISSION_BLOCKED) {
        cli_line("blocked: %s", gjc_admission_cause(admission));
    } else {
        cli_line("%s", kinds[kind]);
    }
    gjc_admission_free(admission);
    return kind == GJC_ADMISSION_BLOCKED ? CLI_BLOCKED : CLI_DONE;
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"supervise", "[-- CMD...]", 0, CLI_MANY, "schema",
         "record and run CMD, or else $GJC_MANAGED_OWNER_COMMAND_JSON; forward SIGTERM, and exit as it does",
         supervise},
        {"admit", "", 0, 0, "block-recovery",
         "say whether this launch is fresh, supervised, a recovery or blocked", admit},
        {0},
    };
    static const struct cli_option options[] = {
        {"schema", "N", "write the binding in schema 2 or 3 (2, or 3 if the command is redacted)"},
        {"block-recovery", "REASON", "answer a verified recovery with a block and a handoff for this reason"},
        {0},
    };
    static const struct cli_program program = {
        "gjc-owner",
        "Gajae Code's managed owners\n\nA launch is described by GJC_TMUX_OWNER_STATE_DIR, "
        "GJC_COORDINATOR_SESSION_ID,\nGJC_TMUX_OWNER_GENERATION, GJC_MANAGED_OWNER_RUN_ID and "
        "GJC_MANAGED_OWNER_INCARNATION.",
        commands, options};
    return cli_main(&program, argc, argv);
}
