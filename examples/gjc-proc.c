/* gjc-proc: observe, signal, stop and start processes without hitting a stranger. */
#include "cli.h"
#include "signal_names.h"

#include <gjc/process.h>

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static gjc_cancel *cancel;

static gjc_process *open_identity(const char *identity)
{
    gjc_process *process;
    cli_check(gjc_process_open_identity(identity, &process, &cli_error));
    return process;
}

static int observe(char *const *operands)
{
    gjc_observation *seen;
    cli_check(gjc_process_observe(cli_parse_integer("PID", operands[0]), &seen, &cli_error));
    char *json;
    if (cli_flag("json")) {
        cli_check(gjc_observation_to_json(seen, &json, &cli_error));
        cli_print_json(json);
    } else if (gjc_observation_status(seen) == GJC_OBSERVED_PRESENT) {
        cli_line("present %s %s", gjc_observation_incarnation(seen), gjc_observation_identity(seen));
    } else if (gjc_observation_status(seen) == GJC_OBSERVED_ABSENT) {
        cli_line("absent");
    } else {
        cli_line("unknown (%s)", gjc_observation_reason(seen));
    }
    gjc_observation_free(seen);
    return CLI_DONE;
}

static int print_verdict(int32_t verdict, const char *reason)
{
    cli_line(cli_flag("json") ? "{\"verdict\":\"%s\",\"reason\":\"%s\"}" : "%s (%s)",
             gjc_process_verdict_name(verdict), reason);
    return CLI_DONE;
}

static int check(char *const *operands)
{
    int32_t verdict;
    const char *reason;
    if (operands[1])
        cli_check(gjc_process_check_pid(cli_parse_integer("PID", operands[0]), operands[1], &verdict, &reason,
                                        &cli_error));
    else
        cli_check(gjc_process_check(operands[0], &verdict, &reason, &cli_error));
    return print_verdict(verdict, reason);
}

static int send_signal(char *const *operands)
{
    const int32_t number = parse_signal(operands[1]);
    gjc_process *process = open_identity(operands[0]);
    int32_t delivery;
    cli_check(gjc_process_signal(process, number, &delivery, &cli_error));
    cli_mark_changed();
    static const char *const names[] = {"gone", "sent", "sent_by_pid"};
    cli_line(cli_flag("json") ? "{\"delivery\":\"%s\"}" : "%s", names[delivery]);
    gjc_process_free(process);
    return CLI_DONE;
}

static int wait_for_exit(char *const *operands)
{
    gjc_process *process = open_identity(operands[0]);
    cli_check(gjc_process_wait(process, cli_timeout(-1), &cli_error));
    const char *reason;
    const int32_t verdict = gjc_process_verdict(process, &reason);
    gjc_process_free(process);
    return print_verdict(verdict, reason);
}

static void interrupt(int number)
{
    (void)number;
    gjc_cancel_trigger(cancel); /* NOLINT(bugprone-signal-handler,cert-sig30-c): it is made for this */
}

static int stop(char *const *operands)
{
    size_t count = 1;
    while (operands[count])
        count++;
    gjc_process **processes = calloc(count, sizeof(gjc_process *));
    if (!processes)
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
    for (size_t i = 0; i < count; i++)
        processes[i] = open_identity(operands[i]);

    /* An interrupted stop still reports. A hangup comes when our own terminal's shell is stopped. */
    cli_check(gjc_cancel_new(&cancel, &cli_error));
    gjc_process_set_cancel(processes[0], cancel);
    signal(SIGINT, interrupt);
    signal(SIGTERM, interrupt);
    signal(SIGHUP, SIG_IGN);
    gjc_report *report;
    const gjc_status status =
        gjc_process_stop(processes, count, cli_flag("tree") ? GJC_STOP_TREE : 0, cli_duration("grace", 1000),
                         cli_timeout(5000), &report, &cli_error);
    for (size_t i = 0; i < count; i++)
        gjc_process_free(processes[i]);
    free(processes);
    cli_mark_changed();
    if (status != GJC_OK && gjc_error_details(cli_error))
        cli_line("%s", gjc_error_details(cli_error));
    cli_check(status);
    cli_print_report(report);
    return CLI_DONE;
}

static int print_table(gjc_process_table *table)
{
    char *text;
    if (cli_flag("json")) {
        cli_check(gjc_process_table_to_json(table, &text, &cli_error));
        cli_print_json(text);
    } else {
        cli_line("%7s %7s %s", "PID", "PARENT", "NAME");
        for (size_t i = 0; i < gjc_process_table_count(table); i++)
            cli_line("%7" PRId64 " %7" PRId64 " %s", gjc_process_table_pid(table, i),
                     gjc_process_table_parent(table, i), gjc_process_table_name(table, i));
        if (gjc_process_table_reason(table))
            cli_line("there may be more (%s)", gjc_process_table_reason(table));
    }
    gjc_process_table_free(table);
    return CLI_DONE;
}

static int list(char *const *operands)
{
    gjc_process_table *table;
    cli_check(gjc_process_table_read(&table, &cli_error));
    if (!operands[0])
        return print_table(table);
    gjc_process_table *below;
    const gjc_status status = (cli_flag("tree") ? gjc_process_table_descendants : gjc_process_table_children)(
        table, cli_parse_integer("PID", operands[0]), &below, &cli_error);
    gjc_process_table_free(table);
    cli_check(status);
    return print_table(below);
}

static int print_info(gjc_process *process)
{
    gjc_process_info *info;
    cli_check(gjc_process_inspect(process, &info, &cli_error));
    char *json;
    if (cli_flag("json")) {
        cli_check(gjc_process_info_to_json(info, &json, &cli_error));
        cli_print_json(json);
    } else {
        const char *const facts[][2] = {{"identity", gjc_process_identity(process)},
                                        {"executable", gjc_process_info_executable(info)},
                                        {"directory", gjc_process_info_directory(info)}};
        cli_line("pid: %" PRId64, gjc_process_pid(process));
        for (size_t i = 0; i < sizeof facts / sizeof facts[0]; i++)
            cli_line("%s: %s", facts[i][0], facts[i][1] ? facts[i][1] : "unknown");
        cli_line("user: %" PRId64, gjc_process_info_user(info));
        for (size_t i = 0; i < gjc_process_info_argument_count(info); i++)
            cli_line("argument %zu: %s", i, gjc_process_info_argument(info, i));
    }
    gjc_process_info_free(info);
    gjc_process_free(process);
    return CLI_DONE;
}

static int inspect(char *const *operands)
{
    if (strchr(operands[0], ':'))
        return print_info(open_identity(operands[0]));
    gjc_process *process;
    cli_check(gjc_process_open(cli_parse_integer("PID", operands[0]), &process, &cli_error));
    return print_info(process);
}

static int ancestors(char *const *operands)
{
    const int64_t pid = operands[0] ? cli_parse_integer("PID", operands[0]) : getpid();
    if (cli_value("program")) {
        gjc_process *process;
        cli_check(gjc_process_find_ancestor(pid, cli_value("program"), &process, &cli_error));
        return print_info(process);
    }
    gjc_process_table *table;
    cli_check(gjc_process_ancestors(pid, &table, &cli_error));
    return print_table(table);
}

static gjc_process *start(char *const *command, uint32_t flags)
{
    gjc_spawn_options *options;
    cli_check(gjc_spawn_options_new(&options, &cli_error));
    cli_check(gjc_spawn_options_set_flags(
        options, flags | (cli_value("keep") ? GJC_SPAWN_NAMED_VARIABLES_ONLY : 0), &cli_error));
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
        char *name = strndup(setting, (size_t)(equals - setting));
        cli_check(gjc_spawn_options_set_variable(options, name, equals + 1, &cli_error));
        free(name);
    }
    for (int32_t fd = 0; (flags & GJC_SPAWN_NEW_SESSION) && fd <= STDERR_FILENO; fd++)
        cli_check(gjc_spawn_options_set_fd(options, fd, -1, &cli_error));
    gjc_process *process;
    cli_check(gjc_process_spawn((const char *const *)command, options, &process, &cli_error));
    gjc_spawn_options_free(options);
    return process;
}

static int run_attached(char *const *command)
{
    cli_check(gjc_cancel_new(&cancel, &cli_error));
    signal(SIGTERM, interrupt);
    gjc_process *process = start(command, 0);
    gjc_process_set_cancel(process, cancel);
    if (gjc_process_wait(process, -1, NULL) == GJC_ERR_CANCELLED)
        cli_check(gjc_process_signal(process, SIGTERM, NULL, &cli_error));
    gjc_process_set_cancel(process, NULL);
    cli_check(gjc_process_wait(process, -1, &cli_error));
    int32_t code, signal_number;
    cli_check(gjc_process_exit_status(process, &code, &signal_number, &cli_error));
    gjc_process_free(process);
    return signal_number ? 128 + signal_number : code;
}

/* Nobody could name a child whose identity is lost, so it is not started, or is stopped again. */
static int spawn(char *const *operands)
{
    signal(SIGCHLD, SIG_DFL);
    if (cli_flag("wait"))
        return run_attached(operands);
    cli_mark_changed();
    struct pollfd output = {.fd = STDOUT_FILENO};
    errno = EPIPE;
    if (write(STDOUT_FILENO, "", 0) < 0 || poll(&output, 1, 0) > 0)
        cli_exit(CLI_FAILED, GJC_ERR_IO, "cannot write the output, so nothing is run: %s", strerror(errno));
    gjc_process *process = start(operands, GJC_SPAWN_NEW_SESSION | GJC_SPAWN_NEEDS_IDENTITY);
    const char *identity = gjc_process_identity(process);
    if (identity)
        cli_line(cli_flag("json") ? "{\"identity\":\"%s\"}" : "%s", identity);
    if (!identity || !cli_flush()) {
        const char *cause = identity ? strerror(errno) : "/proc gave none";
        (void)gjc_process_stop(&process, 1, GJC_STOP_TREE, 0, 5000, NULL, &cli_error);
        cli_exit(CLI_FAILED, GJC_ERR_IO, "cannot write the command's identity (%s): %s", cause,
                 cli_error ? gjc_error_message(cli_error) : "it was stopped again");
    }
    gjc_process_free(process);
    return CLI_DONE;
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"observe", "PID", 1, 1, "", "say whether a process has this pid, and give its identity", observe},
        {"check", "IDENTITY | PID INCARNATION", 1, 2, "", "say whether that very process is alive", check},
        {"signal", "IDENTITY SIGNAL", 2, 2, "", "send TERM, SIGTERM or a number to it", send_signal},
        {"wait", "IDENTITY", 1, 1, "timeout", "wait until it has exited", wait_for_exit},
        {"stop", "IDENTITY...", 1, CLI_MANY, "tree grace timeout", "send TERM, then KILL", stop},
        {"inspect", "PID | IDENTITY", 1, 1, "", "show what it runs, where and as whom", inspect},
        {"list", "[PID]", 0, 1, "tree", "list all processes, or the children of one", list},
        {"ancestors", "[PID]", 0, 1, "program", "list the ancestors of a process, or of this one", ancestors},
        {"spawn", "-- CMD...", 1, CLI_MANY, "wait set unset keep directory", "start CMD, detached", spawn},
        {0},
    };
    static const struct cli_option options[] = {
        {"tree", NULL, "include all descendants (stop: and the sessions and groups they lead)"},
        {"grace", "MS", "time between TERM and KILL (1000)"},
        {"timeout", "MS", "give up after this long (wait: never; stop: 5000 beyond the grace)"},
        {"program", "NAME", "show only the nearest that runs this name or path"},
        {"wait", NULL, "stay attached to CMD and exit as it does, in place of printing its identity"},
        {"set", "NAME=VALUE", "set a variable"},
        {"unset", "NAME", "remove a variable"},
        {"keep", "NAME", "pass only the variables that are kept or set"},
        {"directory", "DIR", "start in this directory"},
        {0},
    };
    static const struct cli_program program = {"gjc-proc", "observe and control processes", commands,
                                               options};
    return cli_main(&program, argc, argv);
}
