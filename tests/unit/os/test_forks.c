/* A fork at any moment of a lock call neither waits for it nor gives the child our kernel lock. */
#include "support/sanitizers.h"
#include "support/test.h"

#include <gjc/lock.h>

#include <pthread.h>
#include <stdatomic.h>
#include <sys/time.h>

static gjc_lock *held(const char *path)
{
    gjc_lock *lock = NULL;
    CHECK_INT(gjc_lock_open(path, &lock, NULL), GJC_OK);
    CHECK_INT(gjc_lock_acquire(lock, 20000, NULL), GJC_OK);
    return lock;
}

static bool has_kernel_lock(const char *path)
{
    const int fd = open(path, O_RDONLY);
    struct flock range = {.l_type = F_RDLCK};
    CHECK(fd >= 0 && fcntl(fd, F_OFD_GETLK, &range) == 0);
    close(fd);
    return range.l_type != F_UNLCK;
}

static gate *stalled;
static gate *resumed;

static void stall(void *unused)
{
    (void)unused;
    fault_clear();
    gate_open(stalled);
    gate_wait(resumed);
}

static void *lock_and_free(void *unused)
{
    gjc_lock_free(held("stalled.lock"));
    return unused;
}

static void *fork_and_reap(void *done)
{
    kill_child(start_sleeper());
    *(atomic_bool *)done = true;
    return NULL;
}

TEST_EACH(a_stalled_open_or_close_holds_up_no_fork, 2)
{
    stalled = gate_new();
    resumed = gate_new();
    fault_run_at(each ? "close" : "open", 1, stall, NULL);
    pthread_t threads[2];
    static atomic_bool has_forked;
    CHECK_INT(pthread_create(&threads[0], NULL, lock_and_free, NULL), 0);
    gate_wait(stalled);
    CHECK_INT(pthread_create(&threads[1], NULL, fork_and_reap, &has_forked), 0);
    EVENTUALLY(has_forked);
    gjc_lock_free(held("other.lock"));
    gate_open(resumed);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
}

static pid_t children[2000];
static volatile sig_atomic_t child_count;
static volatile sig_atomic_t wants_child;
static int started[2];

/* Returns once the child has run its fork handlers. */
static void fork_sleeper(int number)
{
    (void)number;
    const int saved = errno;
    char byte = 0;
    const pid_t child = wants_child ? fork() : -1;
    wants_child = false;
    if (child == 0 && write(started[1], &byte, 1) == 1)
        sleep_for_ever();
    if (child > 0 && read(started[0], &byte, 1) == 1)
        children[child_count++] = child;
    errno = saved;
}

static void fork_in_handler(void *unused)
{
    (void)unused;
    wants_child = true;
    raise(SIGALRM);
}

static void prepare_handler(void)
{
    need_local_file_system();
    CHECK(pipe(started) == 0);
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = fork_sleeper}, NULL) == 0);
}

static void check_that_no_child_shares_the_lock(void)
{
    gjc_lock *lock = held("a.lock");
    CHECK_INT(gjc_lock_abandon(lock, NULL), GJC_OK);
    gjc_lock_free(lock);
    CHECK(!has_kernel_lock("a.lock"));
    while (child_count > 0)
        kill_child(children[--child_count]);
}

TEST_EACH(a_signal_handler_can_fork_before_any_system_call, 2)
{
    prepare_handler();
    if (each)
        close(STDIN_FILENO); /* each open then has a second call, after the descriptor exists */
    for (long nth = 1, fired = true; fired; nth++) {
        fault_run_at(NULL, nth, fork_in_handler, NULL);
        check_that_no_child_shares_the_lock();
        fired = fault_fired();
        fault_clear();
    }
}

static int fork_once_the_file_is_made(const char *call, const char *path)
{
    static bool is_creating;
    static bool has_forked;
    (void)path;
    if (is_creating && !has_forked) {
        has_forked = true;
        fork_in_handler(NULL);
    }
    is_creating = strcmp(call, "create") == 0;
    return strcmp(call, "create_unnamed") == 0 ? EOPNOTSUPP : 0;
}

TEST(a_named_file_whose_creation_a_fork_interrupted_is_made_again)
{
    prepare_handler();
    close(STDIN_FILENO);
    fault_watch(fork_once_the_file_is_made);
    gjc_lock_free(held("a.lock"));
    CHECK_INT(child_count, 1);
    CHECK_STR(run("ls -A").out, "");
}

TEST(a_signal_handler_can_fork_at_any_instruction)
{
    if (IS_SANITIZED)
        SKIP("a sanitizer's allocator cannot be interrupted by a fork");
    prepare_handler();
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        wants_child = true;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1 + random_below(&seed, 150)}, NULL);
        check_that_no_child_shares_the_lock();
    }
}
