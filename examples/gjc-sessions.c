/* gjc-sessions: list, register and release Gajae Code's sessions, and check or remove an endpoint. */
#include "cli.h"

#include <gjc/sessions.h>

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_MS 5000
#define ENDPOINT_MAX 4096

static gjc_sessions *read_index(void)
{
    const int64_t timeout_ms = cli_timeout(DEFAULT_TIMEOUT_MS);
    gjc_sessions_options *options = NULL;
    gjc_sessions *sessions = NULL;
    cli_check(gjc_sessions_options_new(&options, &cli_error));
    gjc_status status = gjc_sessions_options_set_agent_directory(options, cli_value("agent-dir"), &cli_error);
    const uint32_t flags = (cli_flag("salvage") ? GJC_SESSIONS_SALVAGE : 0U) |
                           (cli_flag("all-visible") ? GJC_SESSIONS_ALL_VISIBLE : 0U);
    if (status == GJC_OK)
        status = gjc_sessions_options_set_flags(options, flags, &cli_error);
    if (status == GJC_OK)
        status = gjc_sessions_read(options, timeout_ms, &sessions, &cli_error);
    gjc_sessions_options_free(options);
    cli_check(status);
    return sessions;
}

static int finish(gjc_sessions *sessions, gjc_status status)
{
    gjc_sessions_free(sessions);
    return status == GJC_OK ? CLI_DONE : cli_report_error();
}

static const char *state_name(uint32_t state)
{
    if (state & GJC_SESSION_AMBIGUOUS)
        return "ambiguous";
    if (state & GJC_SESSION_TERMINAL)
        return "closed";
    if (state & GJC_SESSION_TERMINAL_UNCERTAIN)
        return state & GJC_SESSION_FORCED_RELEASE ? "released" : "uncertain";
    return state & GJC_SESSION_LIVE ? "live" : "silent";
}

static int list(char *const *operands)
{
    (void)operands;
    gjc_sessions *sessions = read_index();
    if (cli_flag("json")) {
        char *json = NULL;
        cli_check(gjc_sessions_to_json(sessions, &json, &cli_error));
        cli_print_json(json);
    } else if (gjc_sessions_count(sessions) == 0 && !gjc_sessions_damage(sessions)) {
        cli_line("no sessions");
    }
    for (size_t i = 0; !cli_flag("json") && i < gjc_sessions_count(sessions); i++)
        cli_line("%s  %-9s  pid %-7" PRId64 "  %s", gjc_sessions_id(sessions, i),
                 state_name(gjc_sessions_flags(sessions, i)), gjc_sessions_pid(sessions, i),
                 gjc_sessions_directory(sessions, i));
    const bool is_damaged = gjc_sessions_damage(sessions) != NULL;
    if (is_damaged)
        cli_note("%s", gjc_sessions_damage(sessions));
    gjc_sessions_free(sessions);
    return is_damaged ? CLI_FAILED : CLI_DONE;
}

static int occupant(char *const *operands)
{
    gjc_sessions *sessions = read_index();
    const char *id = NULL;
    const char *reason = NULL;
    const gjc_status status = gjc_sessions_occupant(sessions, operands[0], &id, &reason, &cli_error);
    if (status != GJC_OK)
        return finish(sessions, status);
    size_t row = 0;
    if (id)
        cli_check(gjc_sessions_find(sessions, id, &row, &cli_error));
    if (!id) {
        cli_line("%s", cli_flag("json") ? "{\"sessionId\":null}" : "free");
        if (access(operands[0], F_OK) != 0)
            cli_note("%s does not exist; no session names that path", operands[0]);
    } else if (cli_flag("json")) {
        char *json = NULL;
        cli_check(gjc_sessions_row_to_json(sessions, row, &json, &cli_error));
        cli_print_json(json);
    } else if (gjc_sessions_flags(sessions, row) & GJC_SESSION_AMBIGUOUS) {
        cli_line("occupied by %s (under one of several state roots, %s)", id, reason);
    } else {
        cli_line("occupied by %s (pid %" PRId64 ", %s)", id, gjc_sessions_pid(sessions, row), reason);
    }
    return finish(sessions, GJC_OK);
}

static int endpoint(char *const *operands)
{
    gjc_sessions *sessions = read_index();
    gjc_endpoint *found = NULL;
    char *json = NULL;
    gjc_status status = gjc_endpoint_read(sessions, operands[0], &found, &cli_error);
    if (status == GJC_OK)
        status = gjc_endpoint_to_json(found, &json, &cli_error);
    if (status == GJC_OK)
        cli_print_json(json);
    gjc_endpoint_free(found);
    return finish(sessions, status);
}

static int remove_endpoint(char *const *operands)
{
    gjc_sessions *sessions = read_index();
    gjc_report *report = NULL;
    const gjc_status status = gjc_endpoint_remove(sessions, operands[0], &report, &cli_error);
    if (status == GJC_OK) {
        cli_mark_changed();
        cli_print_report(report);
    }
    return finish(sessions, status);
}

/* The change is made, so failing to read it back must not fail the command. */
static int finish_change(gjc_sessions *sessions, gjc_status status, const char *verb, const char *id)
{
    if (status != GJC_OK)
        return finish(sessions, status);
    cli_mark_changed();
    size_t row = 0;
    char *json = NULL;
    if (!cli_flag("json"))
        cli_line("%s %s", verb, id);
    else if (gjc_sessions_refresh(sessions, cli_timeout(DEFAULT_TIMEOUT_MS), NULL) == GJC_OK &&
             gjc_sessions_find(sessions, id, &row, NULL) == GJC_OK &&
             gjc_sessions_row_to_json(sessions, row, &json, NULL) == GJC_OK)
        cli_print_json(json);
    else
        puts("null");
    return finish(sessions, GJC_OK);
}

/* This program ends at once, and so may the subshell that runs it, so the host must be named. */
static int64_t host_pid(void)
{
    const int64_t pid = cli_integer("pid", 0);
    if (pid < 1)
        cli_misuse("--pid must name the process that hosts the session; in a shell, that is $$");
    return pid;
}

static int register_session(char *const *operands)
{
    const int64_t pid = host_pid();
    size_t length = 0;
    char *members = cli_value("endpoint") ? cli_read(cli_value("endpoint"), ENDPOINT_MAX, &length) : NULL;
    if (members && memchr(members, '\0', length))
        cli_exit(CLI_FAILED, GJC_ERR_INVALID, "the endpoint has a NUL byte; save it as UTF-8");
    gjc_sessions *sessions = read_index();
    const gjc_status status = gjc_sessions_register(sessions, operands[0], pid, operands[1], members,
                                                    cli_flag("share") ? GJC_SESSIONS_SHARE : 0,
                                                    cli_timeout(DEFAULT_TIMEOUT_MS), &cli_error);
    free(members);
    return finish_change(sessions, status, "registered", operands[0]);
}

static int report(const char *id, uint32_t event, const char *verb)
{
    const int64_t pid = host_pid();
    gjc_sessions *sessions = read_index();
    const gjc_status status =
        gjc_sessions_report(sessions, id, pid, event, cli_timeout(DEFAULT_TIMEOUT_MS), &cli_error);
    return finish_change(sessions, status, verb, id);
}

static int heartbeat(char *const *operands)
{
    return report(operands[0], cli_flag("idle") ? GJC_SESSIONS_IDLE : GJC_SESSIONS_ACTIVE, "heard from");
}

static int unregister(char *const *operands)
{
    return report(operands[0], GJC_SESSIONS_UNREGISTER, "unregistered");
}

static int release(char *const *operands)
{
    if (!cli_flag("force"))
        cli_misuse("release needs --force, since the session may still be using its worktree");
    gjc_sessions *sessions = read_index();
    const gjc_status status =
        gjc_sessions_release(sessions, operands[0], cli_timeout(DEFAULT_TIMEOUT_MS), &cli_error);
    return finish_change(sessions, status, "released", operands[0]);
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"list", "", 0, 0, "agent-dir timeout salvage", "show each session's state, pid and directory", list},
        {"occupant", "WORKTREE", 1, 1, "agent-dir timeout all-visible",
         "say which session occupies the worktree that has this directory, or that it is free", occupant},
        {"endpoint", "SESSION", 1, 1, "agent-dir timeout",
         "check a session's endpoint file, and show it as JSON without its token", endpoint},
        {"remove-endpoint", "SESSION", 1, 1, "agent-dir timeout all-visible",
         "remove the endpoint file of a session whose process is proven gone", remove_endpoint},
        {"register", "SESSION DIRECTORY", 2, 2, "agent-dir timeout all-visible pid endpoint share",
         "register a session, which then occupies the worktree that has this directory", register_session},
        {"heartbeat", "SESSION", 1, 1, "agent-dir timeout all-visible pid idle",
         "keep a session live for another two minutes", heartbeat},
        {"unregister", "SESSION", 1, 1, "agent-dir timeout all-visible pid",
         "end a session, remove its endpoint file and free its worktree", unregister},
        {"release", "SESSION", 1, 1, "agent-dir timeout all-visible force",
         "with --force, free the worktree of a session that is not proven alive", release},
        {0},
    };
    static const struct cli_option options[] = {
        {"agent-dir", "DIR",
         "Gajae Code's agent directory: $GJC_CODING_AGENT_DIR or ~/.gjc/agent by default"},
        {"timeout", "TIME", "how long to wait for another writer of the index: 5000 by default, -1 for ever"},
        {"salvage", NULL, "show what precedes the damage in a corrupt index; the exit status stays 1"},
        {"all-visible", NULL,
         "vouch that no Gajae Code with this index runs outside this container or machine"},
        {"pid", "PID", "the process that hosts the session, such as $$; required"},
        {"endpoint", "FILE", "publish this JSON object, with \"url\" and \"token\"; - is standard input"},
        {"share", NULL, "register even if another session occupies the worktree"},
        {"idle", NULL, "say that the session is waiting, and not working"},
        {"force", NULL, "release the worktree although the session may still run"},
        {0},
    };
    static const struct cli_program program = {"gjc-sessions", "read and write Gajae Code's session index",
                                               commands, options};
    return cli_main(&program, argc, argv);
}
