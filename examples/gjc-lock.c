/* gjc-lock: run a command under a lock, look at a lock, or break one. */
#include "cli.h"

#include <gjc/lock.h>

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_MS 5000

static gjc_lock *open_lock(const char *path)
{
    gjc_lock *lock = NULL;
    const char *key = cli_value("key");
    cli_check(key ? gjc_lock_open_key(path, key, &lock, &cli_error) : gjc_lock_open(path, &lock, &cli_error));
    return lock;
}

static _Noreturn void become(gjc_lock *lock, char *const *command, const sigset_t *mask)
{
    cli_check(gjc_lock_accept(lock, &cli_error));
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(command[0], command);
    cli_exit(errno == ENOENT ? 127 : 126, cli_cause(), "cannot run %s: %s", command[0], strerror(errno));
}

/* The terminal's signals reach the child by themselves, but for a hangup, which goes to the session's leader.
 */
static bool is_for_us_alone(const siginfo_t *info)
{
    return info->si_code <= 0 || (info->si_signo == SIGHUP && getsid(0) == getpid());
}

/* Leaves the child a zombie: the lock names it, and gjc would evict the lock as soon as that pid is gone. */
static int wait_for(pid_t child, const sigset_t *signals)
{
    siginfo_t end = {0};
    while (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0) {
        siginfo_t info;
        if (sigwaitinfo(signals, &info) > 0 && info.si_signo != SIGCHLD && is_for_us_alone(&info))
            kill(child, info.si_signo);
    }
    return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

static int run(char *const *operands)
{
    if (cli_after_dashes() != operands + 1)
        cli_misuse("run takes PATH -- CMD...");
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
        become(lock, operands + 1, &mask);
    if (child < 0)
        cli_note("cannot start %s: %s", operands[1], strerror(errno));
    int status = child < 0 ? CLI_FAILED : wait_for(child, &signals);

    if (gjc_lock_release(lock, &cli_error) != GJC_OK) {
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
    gjc_lock_info *info = NULL;
    cli_check(gjc_lock_inspect(gjc_lock_path(lock), &info, &cli_error));
    return info;
}

static char *as_json(const gjc_lock_info *info)
{
    char *json = NULL;
    cli_check(gjc_lock_info_to_json(info, &json, &cli_error));
    return json;
}

static int status(char *const *operands)
{
    static const char *const states[] = {"unknown", "free", "held", "stale"};
    gjc_lock *lock = open_lock(operands[0]);
    gjc_lock_info *info = inspect(lock);
    if (cli_flag("json"))
        cli_print_json(as_json(info));
    else
        cli_line("%s: %s", states[gjc_lock_info_state(info)], gjc_lock_info_message(info));
    gjc_lock_info_free(info);
    gjc_lock_free(lock);
    return CLI_DONE;
}

static int break_lock(char *const *operands)
{
    gjc_lock *lock = open_lock(operands[0]);
    gjc_lock_info *info = inspect(lock);
    cli_check(gjc_lock_break(info, cli_flag("force") ? GJC_LOCK_BREAK_FORCE : 0,
                             cli_timeout(DEFAULT_TIMEOUT_MS), &cli_error));
    const bool broken = gjc_lock_info_state(info) != GJC_LOCK_FREE;
    if (cli_flag("json")) {
        char *json = as_json(info);
        printf("{\"broken\":%s,\"was\":%s}\n", broken ? "true" : "false", json);
        gjc_string_free(json);
    } else if (broken) {
        cli_line("broke the lock %s (%s)", gjc_lock_path(lock), gjc_lock_info_reason(info));
    } else {
        cli_line("nothing to break: %s", gjc_lock_info_message(info));
    }
    gjc_lock_info_free(info);
    gjc_lock_free(lock);
    return CLI_DONE;
}

int main(int argc, char **argv)
{
    static const struct cli_command commands[] = {
        {"run", "PATH -- CMD...", 2, CLI_MANY, "timeout key",
         "run CMD under the lock and exit as it does; the lock stays with CMD if this program is killed",
         run},
        {"status", "PATH", 1, 1, "key", "say whether the lock is free, held, stale or unknown, and why",
         status},
        {"break", "PATH", 1, 1, "force timeout key", "remove a stale or unknown lock", break_lock},
        {0},
    };
    static const struct cli_option options[] = {
        {"timeout", "MS", "how long to wait: 5000 by default, 0 to try once, -1 for ever"},
        {"key", "KEY", "use the lock that this text names in the directory PATH"},
        {"force", NULL, "also break a lock that only a live pid holds, or a file that looks like data"},
        {0},
    };
    static const struct cli_program program = {"gjc-lock", "lock files that survive their holder's death",
                                               commands, options};
    return cli_main(&program, argc, argv);
}
