/* gjc-proc: observe, signal, stop and start processes without hitting a stranger. */
#include "proc_commands.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static int alive(char *const *operands)
{
    int32_t verdict;
    const char *reason;
    cli_check(gjc_process_check(operands[0], &verdict, &reason, &cli_error));
    cli_mark_changed();
    (void)print_verdict(verdict, reason);
    return verdict == GJC_PROCESS_ALIVE ? CLI_DONE : CLI_FAILED;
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
    cancel_on(SIGINT);
    gjc_process_set_cancel(processes[0], cancel_on(SIGTERM));
    system_ignore_hangup();
    gjc_report *report;
    const gjc_status status = gjc_process_stop(processes, count, cli_flag("tree") ? GJC_STOP_TREE : 0,
                                               cli_duration("grace", DEFAULT_GRACE_MS),
                                               cli_timeout(KILL_TIMEOUT_MS), &report, &cli_error);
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
    if (operands[0] && strchr(operands[0], ':')) {
        gjc_process *group = open_identity(operands[0]);
        const gjc_status status = gjc_process_members(group, &table, &cli_error);
        gjc_process_free(group);
        cli_check(status);
        return print_table(table);
    }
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

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"observe", "PID", 1, 1, "", "say whether a process has this pid, and give its identity", observe},
        {"check", "IDENTITY | PID INCARNATION", 1, 2, "", "say whether that very process is alive", check},
        {"alive", "IDENTITY", 1, 1, "", "exit with 0 only if it is proven alive", alive},
        {"signal", "IDENTITY SIGNAL", 2, 2, "", "send TERM, SIGTERM or a number to it", send_signal},
        {"wait", "IDENTITY", 1, 1, "timeout", "wait until it has exited", wait_for_exit},
        {"stop", "IDENTITY...", 1, CLI_MANY, "tree grace timeout", "send TERM, then KILL", stop},
        {"inspect", "PID | IDENTITY", 1, 1, "", "show what it runs, where and as whom", inspect},
        {"list", "[PID | IDENTITY]", 0, 1, "tree",
         "list all processes, the children of one, or a contained group", list},
        {"ancestors", "[PID]", 0, 1, "program", "list the ancestors of a process, or of this one", ancestors},
        {"spawn", "-- CMD...", 1, CLI_MANY, "contain wait set unset keep directory", "start CMD, detached",
         spawn},
        {"run", "-- CMD...", 1, CLI_MANY, "timeout grace set unset keep directory",
         "run CMD; nothing of it outlives CMD, the timeout or this program", run},
        {0},
    };
    static const struct cli_option options[] = {
        {"tree", NULL, "include all descendants (stop: and the sessions and groups they lead)"},
        {"grace", "TIME", "time between TERM and KILL (1000)"},
        {"timeout", "TIME", "give up after this long (wait, run: never; stop: 5000 beyond the grace)"},
        {"program", "NAME", "show only the nearest that runs this name or path"},
        {"wait", NULL, "stay attached to CMD and exit as it does, in place of printing its identity"},
        {"contain", NULL, "let the identity stand for CMD and every descendant, wherever it goes"},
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
