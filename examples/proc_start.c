/* The commands of gjc-proc that start a program. */
#include "proc_commands.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PASSED_FDS 256 /* the limit of gjc_spawn_options_set_fd() */

static gjc_cancel *cancel;
static volatile sig_atomic_t received_signal;

static void interrupt(int number)
{
    received_signal = number;
    gjc_cancel_trigger(cancel); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is made for this */
}

gjc_cancel *cancel_on(int signal_number)
{
    if (!cancel)
        cli_check(gjc_cancel_new(&cancel, &cli_error));
    signal(signal_number, interrupt);
    return cancel;
}

static int exit_status_of(gjc_process *process)
{
    int32_t code, signal_number;
    cli_check(gjc_process_exit_status(process, &code, &signal_number, &cli_error));
    gjc_process_free(process);
    return signal_number ? CLI_KILLED + signal_number : code;
}

/* Unless it detaches, it gives NULL, with cli_error set, if the command cannot be run. Other failures exit.
 */
static gjc_process *start(char *const *command, uint32_t flags)
{
    gjc_spawn_options *options;
    cli_check(gjc_spawn_options_new(&options, &cli_error));
    cli_check(gjc_spawn_options_set_flags(options,
                                          flags | (cli_flag("contain") ? GJC_SPAWN_CONTAINED : 0) |
                                              (cli_value("keep") ? GJC_SPAWN_NAMED_VARIABLES_ONLY : 0),
                                          &cli_error));
    cli_check(gjc_spawn_options_set_directory(options, cli_value("directory"), &cli_error));
    for (size_t i = 0; cli_nth_value("keep", i); i++)
        cli_check(gjc_spawn_options_keep_variable(options, cli_nth_value("keep", i), &cli_error));
    for (size_t i = 0; cli_nth_value("unset", i); i++)
        cli_check(gjc_spawn_options_set_variable(options, cli_nth_value("unset", i), NULL, &cli_error));
    for (size_t i = 0; cli_nth_value("set", i); i++) {
        const char *setting = cli_nth_value("set", i);
        const char *equals = strchr(setting, '=');
        if (!equals)
            cli_misuse("--set takes NAME=VALUE");
        char *name = cli_format("%.*s", (int)(equals - setting), setting);
        cli_check(gjc_spawn_options_set_variable(options, name, equals + 1, &cli_error));
        free(name);
    }
    for (int32_t fd = 0; (flags & GJC_SPAWN_NEW_SESSION) && fd <= STDERR_FILENO; fd++)
        cli_check(gjc_spawn_options_set_fd(options, fd, -1, &cli_error));
    /* What a shell gave us, as for <(...), is meant for the command. */
    for (int32_t fd = STDERR_FILENO + 1; (flags & GJC_SPAWN_ENDS_WITH_CALLER) && fd < PASSED_FDS; fd++)
        if (system_is_inherited(fd))
            cli_check(gjc_spawn_options_set_fd(options, fd, fd, &cli_error));
    gjc_process *process = NULL;
    const gjc_status status = gjc_process_spawn((const char *const *)command, options, &process, &cli_error);
    gjc_spawn_options_free(options);
    const char *culprit = gjc_error_path(cli_error);
    if ((flags & GJC_SPAWN_NEW_SESSION) || !culprit || strcmp(culprit, command[0]) != 0)
        cli_check(status);
    return process;
}

static int run_attached(char *const *command)
{
    cancel_on(SIGTERM);
    gjc_process *process = start(command, 0);
    if (!process)
        return cli_report_not_run();
    gjc_process_set_cancel(process, cancel);
    const bool is_told_to_end = gjc_process_wait(process, -1, NULL) == GJC_ERR_CANCELLED;
    gjc_process_set_cancel(process, NULL);
    if (is_told_to_end && cli_flag("contain"))
        cli_check(gjc_process_stop(&process, 1, GJC_STOP_TREE, -1, KILL_TIMEOUT_MS, NULL, &cli_error));
    else if (is_told_to_end)
        cli_check(gjc_process_signal(process, SIGTERM, NULL, &cli_error));
    cli_check(gjc_process_wait(process, -1, &cli_error));
    return exit_status_of(process);
}

/* Nobody could name a child whose identity is lost, so it is not started, or is stopped again. */
int spawn(char *const *operands)
{
    system_keep_exit_statuses();
    if (cli_flag("wait"))
        return run_attached(operands);
    cli_mark_changed();
    if (!system_can_write_output())
        cli_exit(CLI_FAILED, GJC_ERR_IO, "cannot write the output, so nothing is run: %s", strerror(errno));
    gjc_process *process = start(operands, GJC_SPAWN_NEW_SESSION | GJC_SPAWN_NEEDS_IDENTITY);
    const char *identity = gjc_process_identity(process);
    if (identity)
        cli_line(cli_flag("json") ? "{\"identity\":\"%s\"}" : "%s", identity);
    if (!identity || !cli_flush()) {
        const char *cause = identity ? strerror(errno) : "the system gave none";
        (void)gjc_process_stop(&process, 1, GJC_STOP_TREE, 0, KILL_TIMEOUT_MS, NULL, &cli_error);
        cli_exit(CLI_FAILED, GJC_ERR_IO, "cannot write the command's identity (%s): %s", cause,
                 cli_error ? gjc_error_message(cli_error) : "it was stopped again");
    }
    gjc_process_free(process);
    return CLI_DONE;
}

/* The signals that would end us stop the group in good order first. After any other death, its keeper kills
 * it. */
int run(char *const *command)
{
    if (cli_after_dashes() != command)
        cli_misuse("run takes -- CMD...");
    const int64_t timeout_ms = cli_timeout(-1);
    const int64_t grace_ms = cli_duration("grace", DEFAULT_GRACE_MS);
    system_keep_exit_statuses();
    cli_check(gjc_cancel_new(&cancel, &cli_error));
    system_catch_endings(interrupt);

    /* While it is held, its pid is certain to be its own. */
    gjc_process *group = start(command, GJC_SPAWN_ENDS_WITH_CALLER | GJC_SPAWN_HELD);
    if (!group)
        return cli_report_not_run();
    gjc_process *child;
    cli_check(gjc_process_open(gjc_process_pid(group), &child, &cli_error));
    const gjc_status released = gjc_process_release(group, &cli_error);
    gjc_process_set_cancel(child, cancel);
    const gjc_status waited = released == GJC_OK ? gjc_process_wait(child, timeout_ms, NULL) : released;
    gjc_process_free(child);
    if (released != GJC_OK) {
        gjc_process_free(group);
        return cli_report_not_run();
    }

    cli_check(gjc_process_stop(&group, 1, GJC_STOP_TREE, grace_ms, KILL_TIMEOUT_MS, NULL, &cli_error));
    const int status = exit_status_of(group);
    if (waited == GJC_ERR_TIMEOUT)
        cli_exit(CLI_BLOCKED, GJC_ERR_TIMEOUT, "%s ran past the timeout, and was stopped", command[0]);
    if (waited != GJC_OK && waited != GJC_ERR_CANCELLED)
        cli_exit(CLI_FAILED, waited, "could not wait for %s, so it was stopped", command[0]);
    return waited == GJC_ERR_CANCELLED ? CLI_KILLED + received_signal : status;
}
