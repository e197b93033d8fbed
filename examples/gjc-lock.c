/* gjc-lock: run a command under a lock, look at a lock, or break one. */
#include "cli.h"

#include <gjc/lock.h>

#include <errno.h>
#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_MS 5000
#define RECOVERED "GJC_LOCK_RECOVERED"

static gjc_lock *open_lock(const char *path)
{
    gjc_lock *lock = NULL;
    const char *key = cli_value("key");
    cli_check(key ? gjc_lock_open_key(path, key, &lock, &cli_error) : gjc_lock_open(path, &lock, &cli_error));
    return lock;
}

/* `is_started` is shared with the parent, which cannot tell from the exit status whether the command ran. */
static _Noreturn void become(gjc_lock *lock, char *const *command, const sigset_t *mask, bool *is_started)
{
    cli_check(gjc_lock_accept(lock, &cli_error));
    sigprocmask(SIG_SETMASK, mask, NULL);
    if ((gjc_lock_recovered(lock) ? setenv(RECOVERED, "1", 1) : unsetenv(RECOVERED)) == 0) {
        *is_started = true;
        execvp(command[0], command);
        *is_started = false;
    }
    cli_exit(errno == ENOENT ? 127 : 126, cli_cause(), "cannot run %s: %s", command[0], strerror(errno));
}

/* The terminal's signals reach the child by themselves, but for a hangup, which goes to the session's leader.
 */
static bool is_for_us_alone(const siginfo_t *info)
{
    return info->si_code <= 0 || (info->si_signo == SIGHUP && getsid(0) == getpid());
}

/* Leaves the child a zombie: the lock names it, and gjc would evict the lock as soon as that pid is gone. */
static siginfo_t wait_for(pid_t child, const sigset_t *signals)
{
    siginfo_t end = {0};
    while (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && is_for_us_alone(&info))
            kill(child, info.si_signo);
    }
    return end;
}

static int run(char *const *operands)
{
    if (cli_after_dashes() != operands + 1)
        cli_misuse("run takes PATH -- CMD...");
    bool *is_started =
        mmap(NULL, sizeof *is_started, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (is_started == MAP_FAILED)
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
    gjc_lock *lock = open_lock(operands[0]);
    cli_check(gjc_lock_acquire(lock, cli_timeout(DEFAULT_TIMEOUT_MS), &cli_error));
    if (gjc_lock_recovered(lock))
        cli_note("recovered: %s", gjc_lock_info_message(gjc_lock_recovered(lock)));

    sigset_t signals;
    sigset_t mask;
    sigemptyset(&signals);
    static const int numbers[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    for (size_t i = 0; i < sizeof numbers / sizeof numbers[0]; i++)
        sigaddset(&signals, numbers[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &mask);

    cli_check(gjc_lock_offer(lock, &cli_error));
    const pid_t child = fork();
    if (child == 0)
        become(lock, operands + 1, &mask, is_started);
    if (child < 0)
        cli_note("cannot start %s: %s", operands[1], strerror(errno));
    const siginfo_t end =
        child < 0 ? (siginfo_t){.si_code = CLD_EXITED, .si_status = CLI_FAILED} : wait_for(child, &signals);
    const bool was_killed = end.si_code != CLD_EXITED;
    int status = was_killed ? 128 + end.si_status : end.si_status;

    /* A killed command's work is unfinished, and its children may still be at it. One that never started has
     * not made the repair that a recovered lock calls for. */
    const bool needs_repair = *is_started ? was_killed : gjc_lock_recovered(lock) != NULL;
    if ((needs_repair ? gjc_lock_abandon(lock, &cli_error) : gjc_lock_release(lock, &cli_error)) != GJC_OK) {
        const int failure = cli_report_error();
        status = status == CLI_DONE ? failure : status;
    }
    if (child > 0)
        waitpid(child, NULL, 0);
    gjc_lock_free(lock);
    return status;
}

static gjc_lock_info *inspect(const gjc_lock *lock)
{
    /* If the directory is mistyped or not mounted, "free" would be the wrong answer. */
    char *path = strdup(gjc_lock_path(lock));
    if (!path)
        cli_exit(CLI_FAILED, GJC_ERR_NO_MEMORY, "out of memory");
    const char *directory = dirname(path);
    if (stat(directory, &(struct stat){0}) != 0)
        cli_exit(CLI_FAILED, cli_cause(), "cannot look in the directory %s: %s", directory, strerror(errno));
    free(path);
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
    const bool broken = gjc_lock_info_state(info) != GJC_LOCK_FREE;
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
        {"run", "PATH -- CMD...", 2, CLI_MANY, "timeout key",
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
        {"force", NULL,
         "also break a lock that only a live pid holds, and rename aside a file that is no lock"},
        {0},
    };
    static const struct cli_program program = {"gjc-lock", "lock files that survive their holder's death",
                                               commands, options};
    return cli_main(&program, argc, argv);
}
