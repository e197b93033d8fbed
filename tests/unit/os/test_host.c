/* The host's limits and fork handlers. */
#include "support/test.h"

#include <gjc/gjc.h>

#include <pthread.h>
#include <semaphore.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

TEST(a_write_past_the_limit_on_file_size_is_an_error)
{
    gjc_store *store;
    OK(gjc_store_open("store", &store, &err));
    OK(gjc_store_put(store, "scope", "key", "1", 1, 0, 0, 0, NULL, &err));
    const char *large = text("\"%8000d\"", 1);
    pid_t child;
    IN_CHILD (child) {
        struct rlimit usual;
        CHECK(getrlimit(RLIMIT_FSIZE, &usual) == 0);
        CHECK(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max}) == 0);
        CHECK(gjc_store_put(store, "scope", "key", large, strlen(large), 1, 0, 0, NULL, &err) != GJC_OK);
        CHECK_INT(gjc_error_errno(err), EFBIG);
        OK(gjc_store_put(store, "scope", "key", "2", 1, 1, 0, 0, NULL, &err));
        /* A coverage build writes its counts as the child ends. */
        CHECK(setrlimit(RLIMIT_FSIZE, &usual) == 0);
    }
    CHECK_INT(finish_child(child), 0);
    gjc_store_free(store);
}

static sem_t fork_began;
static sem_t lock_taken;

static void *take_first_lock(void *unused)
{
    (void)unused;
    gjc_lock *lock = NULL;
    sem_wait(&fork_began);
    if (gjc_lock_open("first.lock", &lock, NULL) != GJC_OK || gjc_lock_acquire(lock, 0, NULL) != GJC_OK)
        _exit(2);
    sem_post(&lock_taken);
    return lock;
}

static void let_the_lock_be_taken(void)
{
    sem_post(&fork_began);
    sem_timedwait(&lock_taken, &(struct timespec){.tv_sec = time(NULL) + 3});
}

static bool has_the_lock_open(void)
{
    struct stat named;
    struct stat opened;
    for (int fd = 3; fd < 64 && stat("first.lock", &named) == 0; fd++)
        if (fstat(fd, &opened) == 0 && opened.st_dev == named.st_dev && opened.st_ino == named.st_ino)
            return true;
    return false;
}

/* It runs before main(), in a process that has not called the library yet. */
__attribute__((constructor)) static void fork_during_the_first_call(void)
{
    if (!getenv("FORK_DURING_THE_FIRST_CALL"))
        return;
    pthread_t thread;
    if (sem_init(&fork_began, 0, 0) != 0 || sem_init(&lock_taken, 0, 0) != 0 ||
        pthread_create(&thread, NULL, take_first_lock, NULL) != 0 ||
        pthread_atfork(let_the_lock_be_taken, NULL, NULL) != 0)
        _exit(2);
    const pid_t child = fork();
    if (child == 0)
        _exit(has_the_lock_open());
    int status = 0;
    pthread_join(thread, NULL);
    _exit(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) ? WEXITSTATUS(status) : 2);
}

TEST(a_fork_that_began_before_the_first_call_copies_no_lock)
{
    CHECK_INT(run("FORK_DURING_THE_FIRST_CALL=1 '%s'", (char *)keep(realpath("/proc/self/exe", NULL))).status,
              0);
}
