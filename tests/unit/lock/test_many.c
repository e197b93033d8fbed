/* Many waiters, in one process and in many. */
#include "locks.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>

#define WAITERS 700 /* more than can share one descriptor beneath a host's epoll */
#define THREADS 40
#define PROCESSES 24

struct loop {
    int set;
    gjc_lock *locks[WAITERS];
};

static void start_in(struct loop *loop, uint32_t index, uint32_t kind, int64_t timeout_ms, gjc_cancel *cancel)
{
    gjc_lock *lock = loop->locks[index] = new_lock_of(kind);
    int32_t fd = -1;
    gjc_lock_set_cancel(lock, cancel);
    if (index % 2)
        OK(gjc_lock_fd(lock, &fd, &err));
    CHECK_INT(gjc_lock_start(lock, timeout_ms, &err), GJC_ERR_PENDING);
    OK(gjc_lock_fd(lock, &fd, &err));
    CHECK(epoll_ctl(loop->set, EPOLL_CTL_ADD, fd,
                    &(struct epoll_event){.events = EPOLLIN, .data.u32 = index}) == 0);
}

/* Runs the loop until a wait ends with this status. Frees that handle, and gives its index. */
static uint32_t next_to_end(struct loop *loop, gjc_status expected)
{
    for (struct epoll_event event;;) {
        CHECK_INT(epoll_wait(loop->set, &event, 1, PATIENT), 1);
        const gjc_status status = gjc_lock_step(loop->locks[event.data.u32], NULL);
        if (status == GJC_ERR_PENDING)
            continue;
        CHECK_INT(status, expected);
        gjc_lock_free(loop->locks[event.data.u32]);
        return event.data.u32;
    }
}

TEST_EACH(an_event_loop_serves_all_in_order_with_one_descriptor_each, 2)
{
    need_local_file_system();
    const uint32_t kind = each ? WRITER : GJC_LOCK_MODE_FILE;
    gjc_lock *holder = held_lock_of(kind);
    struct loop loop = {.set = epoll_create1(EPOLL_CLOEXEC)};
    const long before = open_descriptors();
    const int64_t start = now_ms();
    for (uint32_t i = 0; i < WAITERS; i++)
        start_in(&loop, i, kind, -1, NULL);
    /* A loop that is this late is taken for stopped, and others step in for its first waiters. */
    const bool was_prompt = now_ms() - start < 100;
    CHECK(!was_prompt || open_descriptors() - before < WAITERS + 24);
    gjc_lock_free(holder);
    uint32_t late = 0;
    for (uint32_t i = 0; i < WAITERS; i++)
        late += next_to_end(&loop, GJC_OK) > i + 8;
    CHECK(!was_prompt || late == 0);
    CHECK(open_descriptors() <= before);
}

TEST_EACH(deadlines_and_cancels_reach_waiters_that_are_far_from_their_turn, 2)
{
    gjc_lock *holder = held_lock();
    gjc_cancel *cancel = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    struct loop loop = {.set = epoll_create1(EPOLL_CLOEXEC)};
    const uint32_t patient = 10;
    for (uint32_t i = 0; i < WAITERS; i++)
        start_in(&loop, i, GJC_LOCK_MODE_FILE, i < patient || each ? -1 : 400, i < patient ? NULL : cancel);
    if (each)
        gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    for (uint32_t i = patient; i < WAITERS; i++)
        CHECK(next_to_end(&loop, each ? GJC_ERR_CANCELLED : GJC_ERR_TIMEOUT) >= patient);
    gjc_lock_free(holder);
    for (uint32_t i = 0; i < patient; i++)
        next_to_end(&loop, GJC_OK);
}

TEST(a_blocking_acquire_gets_past_handles_that_are_never_stepped_and_a_child_ignores_them)
{
    gjc_lock *holder = held_lock();
    struct loop loop = {.set = epoll_create1(EPOLL_CLOEXEC)};
    for (uint32_t i = 0; i < 3; i++)
        start_in(&loop, i, GJC_LOCK_MODE_FILE, -1, NULL);
    gjc_lock_free(holder);
    sleep_ms(1);
    const int64_t start = now_ms();
    gjc_lock_free(held_lock());
    CHECK(now_ms() - start < PATIENT);
    holder = held_lock();
    for (uint32_t i = 3; i < 12; i++)
        start_in(&loop, i, GJC_LOCK_MODE_FILE, -1, NULL);
    pid_t child;
    IN_CHILD (child) {
        for (uint32_t i = 0; i < 12; i++)
            gjc_lock_free(loop.locks[i]);
        gjc_lock_free(holder);
    }
    CHECK_INT(finish_child(child), 0);
    gjc_lock_free(holder);
    for (uint32_t i = 0; i < 12; i++)
        next_to_end(&loop, GJC_OK);
}

static atomic_int asleep;
static atomic_int inside;

static int count_first_sleeps(const char *call, const char *path)
{
    static _Thread_local bool has_slept;
    (void)path;
    if (strcmp(call, "poll") == 0 && !has_slept) {
        has_slept = true;
        asleep++;
    }
    return 0;
}

static void *acquire_once(void *lock)
{
    const bool is_alone = gjc_lock_acquire(lock, -1, NULL) == GJC_OK && ++inside == 1;
    inside--;
    gjc_lock_free(lock);
    return is_alone ? &inside : NULL;
}

TEST(blocked_threads_keep_no_descriptors)
{
    gjc_lock *holder = held_lock();
    const long before = open_descriptors();
    pthread_t threads[THREADS];
    fault_watch(count_first_sleeps);
    for (int i = 0; i < THREADS; i++)
        CHECK(pthread_create(&threads[i], NULL, acquire_once, new_lock()) == 0);
    EVENTUALLY(asleep == THREADS);
    CHECK(open_descriptors() - before < THREADS);
    gjc_lock_free(holder);
    for (int i = 0; i < THREADS; i++) {
        void *result = NULL;
        CHECK(pthread_join(threads[i], &result) == 0 && result);
    }
}

static atomic_int *went_to_back;

static int count_listeners(const char *call, const char *path)
{
    (void)path;
    *went_to_back += strcmp(call, "socket_listen") == 0;
    return 0;
}

/* With 1 the front is killed, and with 2 some at the back are stopped. */
TEST_EACH(processes_at_the_back_are_all_served, 3)
{
    need_local_file_system();
    went_to_back = shared_memory(sizeof *went_to_back);
    struct counter *counter = new_counter();
    gjc_lock *holder = held_lock();
    pid_t waiters[PROCESSES];
    fault_watch(count_listeners);
    for (size_t i = 0; i < PROCESSES; i++) {
        START_WAITER (waiters[i]) {
            gjc_lock *lock = held_lock();
            count_once(counter, false);
            gjc_lock_free(lock);
        }
    }
    CHECK(*went_to_back > 0);
    const size_t first = each == 2 ? 10 : 0;
    const size_t end = each ? first + 10 : 0;
    for (size_t i = first; i < end; i++) {
        kill(waiters[i], each == 1 ? SIGKILL : SIGSTOP);
        wait_for_stop(waiters[i]);
    }
    gjc_lock_free(holder);
    EVENTUALLY(counted(counter) == (long)(PROCESSES - (end - first)));
    for (size_t i = 0; i < PROCESSES; i++) {
        kill(waiters[i], SIGCONT);
        CHECK_INT(finish_child(waiters[i]), each == 1 && i < end ? 128 + SIGKILL : 0);
    }
}

TEST(a_waiter_at_the_back_frees_the_spare_name_for_the_holder)
{
    need_local_file_system();
    gjc_lock *reused = new_lock();
    for (int i = 0; i < 2; i++) {
        OK(gjc_lock_acquire(reused, 0, &err));
        OK(gjc_lock_release(reused, &err));
    }
    const pid_t holder = start_holder();
    pid_t waiters[PROCESSES];
    for (size_t i = 0; i < PROCESSES; i++)
        START_WAITER (waiters[i])
            gjc_lock_free(held_lock());
    CHECK_HAS(leftovers(), ".spare");
    CHECK_INT(gjc_lock_start(reused, PATIENT, &err), GJC_ERR_PENDING);
    CHECK_STR(leftovers(), "");
    gjc_lock_free(reused);
    kill_child(holder);
    for (size_t i = 0; i < PROCESSES; i++)
        CHECK_INT(finish_child(waiters[i]), 0);
}
