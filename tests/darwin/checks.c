#include "checks.h"

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SKIPPED 77
#define MOST_SECONDS 60

void fail_check(const char *text, int line)
{
    (void)fprintf(stderr, "  line %d: not so: %s (errno: %s)\n", line, text, strerror(errno));
    _exit(1);
}

void skip(const char *reason)
{
    (void)fprintf(stderr, "  %s\n", reason);
    _exit(SKIPPED);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static int run_check(const struct check *check)
{
    const char *parent = getenv("TMPDIR");
    char directory[1024];
    (void)snprintf(directory, sizeof directory, "%s/gjc-darwin-XXXXXX", parent && *parent ? parent : "/tmp");
    const pid_t pid = mkdtemp(directory) ? fork() : -1;
    if (pid == 0) {
        alarm(MOST_SECONDS);
        EXPECT(setpgid(0, 0) == 0 && chdir(directory) == 0);
        check->run();
        _exit(0);
    }
    /* While it is a zombie, its process group is still its own. */
    siginfo_t info = {0};
    if (pid > 0 && waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT) == 0) {
        kill(-pid, SIGKILL);
        waitpid(pid, NULL, 0);
    }
    nftw(directory, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return info.si_code == CLD_EXITED ? info.si_status : 1;
}

int run_checks(const struct check *checks)
{
    int failed = 0;
    for (; checks->name; checks++) {
        const int status = run_check(checks);
        printf("%s %s\n", status == 0 ? "pass" : status == SKIPPED ? "skip" : "FAIL", checks->name);
        (void)fflush(stdout);
        failed += status != 0 && status != SKIPPED;
    }
    return failed;
}
