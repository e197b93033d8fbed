/* gjc-lock: run a command under a lock, look at a lock, or break one. */
#include "cli.h"

#include <gjc/lock.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_TIMEOUT_MS 5000
#define RECOVERED "GJC_LOCK_RECOVERED"

static gjc_lock *open_lock(const char *path)
{
    gjc_lock *lock = NULL;
    const char *key = cli_value("key");
    cli_check(key ? gjc_lock_open_key(path, key, &lock, &cli_error) : gjc_lock_open(path, &lock, &cli_error));
    return lock;
}

static void choose_mode(gjc_lock *lock)
{
    const int64_t slots = cli_integer("slots", 1);
    if (cli_value("slots") && cli_flag("shared"))
        cli_misuse("give only one of --shared and --slots");
    if (slots < 1 || slots > GJC_LOCK_MAX_SLOTS)
        cli_misuse("slots must be from 1 to %d", GJC_LOCK_MAX_SLOTS);
    const uint32_t mode = cli_flag("shared")   ? GJC_LOCK_MODE_SHARED
                          : cli_flag("kernel") ? GJC_LOCK_MODE_KERNEL
                                               : GJC_LOCK_MODE_FILE;
    cli_check(cli_value("slots") ? gjc_lock_set_slots(lock, (uint32_t)slots, &cli_error)
                                 : gjc_lock_set_mode(lock, mode, &cli_error));
}

/* Exits unless it gets the lock. */
static void acquire(gjc_lock *lock)
{
    const int64_t busy_status = cli_integer("conflict-exit-code", CLI_BLOCKED);
    if (busy_status < 0 || busy_status > UINT8_MAX)
        cli_misuse("the status for -E must be from 0 to 255");
    const int64_t wait_ms = cli_seconds("wait", cli_timeout(DEFAULT_TIMEOUT_MS));
    const gjc_status status = gjc_lock_acquire(lock, cli_flag("nonblock") ? 0 : wait_ms, &cli_error);
    if (status == GJC_ERR_TIMEOUT) {
        (void)cli_report_error();
        gjc_lock_free(lock);
        exit(cli_finish_output((int)busy_status));
    }
    cli_check(status);
}

/* Runs in the child. */
static void take_over(void *lock)
{
    cli_check(gjc_lock_accept(lock, &cli_error));
}

static int run(char *const *operands)
{
    if (cli_after_dashes() != operands + 1)
        cli_misuse("run takes PATH -- CMD...");
    gjc_lock *lock = open_lock(operands[0]);
    choose_mode(lock);
    acquire(lock);
    if (gjc_lock_recovered(lock))
        cli_note("recovered: %s", gjc_lock_info_message(gjc_lock_recovered(lock)));
    cli_set_variable(RECOVERED, gjc_lock_recovered(lock) ? "1" : NULL);

    /* Where the lock cannot be handed over, it ends with this program, and so must the command. */
    const gjc_status offered = gjc_lock_offer(lock, &cli_error);
    const bool is_kept = cli_forgives(GJC_ERR_UNSUPPORTED, offered);
    cli_check(is_kept ? GJC_OK : offered);
    const struct cli_ending ending = cli_run(&(struct cli_run){.command = operands + 1,
                                                               .prepare = is_kept ? NULL : take_over,
                                                               .context = lock,
                                                               .dies_with_us = is_kept});
    int status = ending.status;

    /* A killed command's work is unfinished, and its children may still be at it. One that never started has
     * not made the repair that a recovered lock calls for. */
    const bool needs_repair = ending.was_started ? ending.was_killed : gjc_lock_recovered(lock) != NULL;
    if ((needs_repair ? gjc_lock_abandon(lock, &cli_error) : gjc_lock_release(lock, &cli_error)) != GJC_OK) {
        const int failure = cli_report_error();
        status = status == CLI_DONE ? failure : status;
    }
    /* The lock named the command, and gjc would have evicted it as soon as that pid was gone. */
    cli_run_finish(&ending);
    gjc_lock_free(lock);
    return status;
}

static gjc_lock_info *inspect(const gjc_lock *lock)
{
    /* If the directory is mistyped or not mounted, "free" would be the wrong answer. */
    char *directory = cli_split_path(gjc_lock_path(lock), NULL);
    if (!system_stat(directory, &(struct system_file){0}))
        cli_exit(CLI_FAILED, cli_cause(), "cannot look in the directory %s: %s", directory, strerror(errno));
    free(directory);
    gjc_lock_info *info = NULL;
    cli_check(gjc_lock_inspect(gjc_lock_path(lock), &info, &cli_error));
    return info;
}

static int status(char *const *operands)
{
    static const char *const states[] = {"unknown", "free", "held", "stale"};
    gjc_lock *lock = open_lock(operands[0]);
    gjc_lock_info *info = inspect(lock);
    if (cli_flag("json")) {
        char *json = NULL;
        cli_check(gjc_lock_info_to_json(info, &json, &cli_error));
        cli_print_json(json);
    } else {
        cli_line("%s: %s", states[gjc_lock_info_state(info)], gjc_lock_info_message(info));
    }
    gjc_lock_info_free(info);
    gjc_lock_free(lock);
    return CLI_DONE;
}

/* The new name of a file that was no lock, as the quoted string in the verdict's JSON; or NULL. It cuts the
 * JSON short. */
static const char *quoted_aside(char *json)
{
    static const char key[] = "\"aside\":";
    char *start = strstr(json, key);
    if (!start)
        return NULL;
    start += strlen(key);
    char *end = start + 1;
    while (*end != '"')
        end += *end == '\\' ? 2 : 1;
    end[1] = '\0';
    return start;
}

static int break_lock(char *const *operands)
{
    gjc_lock *lock = open_lock(operands[0]);
    gjc_lock_info *info = inspect(lock);
    char *json = NULL;
    cli_check(gjc_lock_info_to_json(info, &json, &cli_error));
    cli_check(gjc_lock_break(info, cli_flag("force") ? GJC_LOCK_BREAK_FORCE : 0,
                             cli_timeout(DEFAULT_TIMEOUT_MS), &cli_error));
    cli_mark_changed();
    const bool broken = strcmp(gjc_lock_info_reason(info), "no_file") != 0;
    const char *aside = cli_flag("json") ? NULL : quoted_aside(json);
    if (cli_flag("json"))
        printf("{\"broken\":%s,\"was\":%s}\n", broken ? "true" : "false", json);
    else if (aside)
        cli_line("broke the lock %s (%s); the file is now %s", gjc_lock_path(lock),
                 gjc_lock_info_reason(info), aside);
    else if (broken)
        cli_line("broke the lock %s (%s)", gjc_lock_path(lock), gjc_lock_info_reason(info));
    else
        cli_line("nothing to break: %s", gjc_lock_info_message(info));
    gjc_string_free(json);
    gjc_lock_info_free(info);
    gjc_lock_free(lock);
    return CLI_DONE;
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"run", "PATH -- CMD...", 2, CLI_MANY,
         "timeout key kernel shared slots nonblock wait conflict-exit-code",
         "run CMD under the lock and exit as it does; if CMD is killed, the next one gets "
         "GJC_LOCK_RECOVERED=1",
         run},
        {"status", "PATH", 1, 1, "key", "say whether the lock is free, held, stale or unknown, and why",
         status},
        {"break", "PATH", 1, 1, "force timeout key", "remove a stale or unknown lock", break_lock},
        {0},
    };
    static const struct cli_option options[] = {
        {"timeout", "MS", "how long to wait: 5000 by default, 0 to try once, -1 for ever"},
        {"key", "KEY", "use the lock that this text names in the directory PATH"},
        {"kernel", NULL, "lock a file that stays, as flock(1) does, and exclude flock(1)"},
        {"s|shared", NULL, "kernel mode, shared with other readers"},
        {"slots", "N", "kernel mode, with up to N holders at once"},
        {"n|nonblock", NULL, "give up at once if the lock is busy"},
        {"w|wait", "SECONDS", "give up after this long"},
        {"E|conflict-exit-code", "STATUS", "the exit status after giving up, in place of 75"},
        {"force", NULL,
         "also break a lock that only a live pid holds, and rename aside a file that is no lock"},
        {0},
    };
    static const struct cli_program program = {"gjc-lock", "lock files that survive their holder's death",
                                               commands, options};
    return cli_main(&program, argc, argv);
}
