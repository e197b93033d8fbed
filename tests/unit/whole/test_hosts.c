/* Every operation works in a host with unusual settings, and leaves those as they were. */
#include "operations.h"

#include <sys/resource.h>

struct signals {
    bool is_blocked[32];
    void (*handler[32])(int);
};

static struct signals current_signals(void)
{
    struct signals now = {0};
    sigset_t mask;
    sigprocmask(SIG_BLOCK, NULL, &mask);
    for (int number = 1; number < (int)COUNT(now.handler); number++) {
        struct sigaction action;
        CHECK(sigaction(number, NULL, &action) == 0);
        now.handler[number] = action.sa_handler;
        now.is_blocked[number] = sigismember(&mask, number) == 1;
    }
    return now;
}

static void use_up_low_descriptors(void)
{
    struct rlimit limit;
    CHECK(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    if (limit.rlim_max < 2048)
        SKIP("the limit on descriptors is too low");
    limit.rlim_cur = 2048;
    CHECK(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    for (int fd = 0; fd < 1100;)
        CHECK((fd = open("/dev/null", O_RDONLY | O_CLOEXEC)) >= 0);
}

TEST_EACH(high_descriptors_and_odd_signals_change_nothing, OPERATION_COUNT)
{
    const struct operation *operation = &operations[each];
    const char *in = prepared(operation, ".");
    use_up_low_descriptors();
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTERM);
    sigprocmask(SIG_BLOCK, &blocked, NULL);
    signal(SIGCHLD, SIG_IGN);
    const struct signals before = current_signals();
    errno = ENOMEM;
    const gjc_status status = operation->run(in, NULL);
    const struct signals after = current_signals();
    CHECK(memcmp(&before, &after, sizeof before) == 0);
    signal(SIGCHLD, SIG_DFL);
    /* The system discards a supervised child's exit status while SIGCHLD is ignored. */
    if (strstr(operation->name, "supervise")) {
        CHECK_INT(status, GJC_ERR_UNCERTAIN);
        return;
    }
    MUST(status);
    check_outcome(operation, in, status);
}
