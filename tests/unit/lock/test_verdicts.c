/* Which locks are kept, and which are recovered. */
#include "locks.h"

#include <pthread.h>
#include <sys/mount.h>
#include <sys/syscall.h>

#define NONCE "0123456789abcdef"

TEST(a_stopped_holder_is_never_evicted_however_old_its_file)
{
    gate *held = gate_new();
    pid_t holder;
    IN_CHILD (holder) {
        gjc_lock *lock = held_lock();
        gate_open(held);
        raise(SIGSTOP);
        OK(gjc_lock_release(lock, &err));
    }
    gate_wait(held);
    CHECK(wait_for_stop(holder));
    CHECK(utimensat(AT_FDCWD, LOCK, (const struct timespec[]){{1, 0}, {1, 0}}, 0) == 0);
    check_kept("kernel_lock_held");
    kill(holder, SIGCONT);
    CHECK_INT(finish_child(holder), 0);
}

TEST(a_kernel_lock_outweighs_a_dead_pid)
{
    const pid_t holder = start_holder();
    write_file(LOCK, peer_token(unused_pid()));
    check_kept("kernel_lock_held");
    kill_child(holder);
}

TEST(a_killed_holder_is_recovered_while_it_is_a_zombie)
{
    need_local_file_system();
    const pid_t holder = start_holder();
    kill_to_zombie(holder);
    CHECK_STR(verdict(), "stale kernel_lock_free");
    check_recovers(holder);
    finish_child(holder);
}

TEST(a_killed_holder_is_recovered_when_its_pid_is_in_use_again)
{
    need_local_file_system();
    pid_t container;
    IN_CONTAINER (container, NULL) {
        const pid_t dead = leave_stale_lock();
        if (!steer_next_pid(dead))
            _exit(2);
        pid_t bystander;
        IN_CHILD (bystander) {
            sleep_for_ever();
        }
        CHECK_INT(bystander, dead);
        check_recovers(dead);
        CHECK(kill(bystander, 0) == 0);
    }
    const int status = finish_child(container);
    if (status == 2)
        SKIP("this kernel does not let pids be steered");
    CHECK_INT(status, 0);
}

TEST(a_holder_in_a_container_is_kept_alive_and_recovered_dead)
{
    need_local_file_system();
    gate *held = gate_new();
    gate *die = gate_new();
    pid_t container;
    IN_CONTAINER (container, "another-host") {
        held_lock();
        gate_open(held);
        gate_wait(die);
    }
    gate_wait(held);
    CHECK_HAS(read_file(LOCK), "1-another-host+");
    check_kept("kernel_lock_held");
    gate_open(die);
    CHECK_INT(finish_child(container), 0);
    check_recovers(1);
}

TEST(a_restarted_container_recovers_the_lock_of_its_own_pid)
{
    need_local_file_system();
    for (int start = 0; start < 2; start++) {
        pid_t container;
        IN_CONTAINER (container, "same-host") {
            if (start == 0)
                held_lock();
            else
                check_recovers(getpid());
        }
        CHECK_INT(finish_child(container), 0);
    }
}

TEST_EACH(a_sandbox_that_cannot_see_the_holder_leaves_it_alone, 2)
{
    const pid_t holder = each ? start_gjc_holder() : start_holder();
    pid_t sandbox;
    IN_CONTAINER (sandbox, NULL) {
        check_kept(each ? "other_scope" : "kernel_lock_held");
    }
    CHECK_INT(finish_child(sandbox), 0);
    kill_child(holder);
}

TEST(gjc_does_not_evict_a_holder_in_a_sandbox)
{
    const pid_t absent = unused_pid();
    gate *held = gate_new();
    pid_t sandbox;
    IN_CONTAINER (sandbox, NULL) {
        (void)steer_next_pid(absent);
        start_holder();
        gate_open(held);
        sleep_for_ever();
    }
    gate_wait(held);
    CHECK(!peer_acquire(LOCK, 10));
    kill_child(sandbox);
}

static long scans;

static int count_scans(const char *call, const char *path)
{
    (void)call;
    scans += path && strcmp(path, "/proc/1/status") == 0;
    return 0;
}

TEST(a_gjc_in_a_sandbox_is_not_evicted)
{
    need_gjc_recovery();
    const pid_t absent = unused_pid();
    gate *held = gate_new();
    pid_t sandbox;
    IN_CONTAINER (sandbox, NULL) {
        (void)steer_next_pid(absent);
        start_gjc_holder();
        gate_open(held);
        sleep_for_ever();
    }
    gate_wait(held);
    if (strtol(read_file(LOCK), NULL, 10) != absent)
        SKIP("this kernel does not let pids be steered");
    check_kept("pid_in_sandbox");

    /* The whole process table is read at the first look and at the last, and seldom between. */
    gjc_lock *lock = new_lock();
    const int64_t start = now_ms();
    fault_watch(count_scans);
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 300, &err));
    CHECK_MSG(scans > 0 && scans <= 2 + (now_ms() - start) / 2000, "it was read %ld times", scans);
    gjc_lock_free(lock);
    kill_child(sandbox);
}

TEST(without_procfs_a_missing_pid_proves_nothing_but_the_mark_does)
{
    need_gjc_recovery();
    need_namespaces(0);
    write_file(LOCK, peer_token(unused_pid()));
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        CHECK(mount("none", "/proc", "tmpfs", 0, NULL) == 0);
        CHECK_HAS(verdict(), "unknown ");
        CHECK(unlink(LOCK) == 0);
        check_recovers(leave_stale_lock());
    }
    CHECK_INT(finish_child(child), 0);
}

TEST(a_renamed_host_recovers_its_own_lock)
{
    need_local_file_system();
    need_namespaces(CLONE_NEWUTS);
    const pid_t dead = leave_stale_lock();
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(CLONE_NEWUTS);
        CHECK(sethostname("renamed", 7) == 0);
        check_recovers(dead);
    }
    CHECK_INT(finish_child(child), 0);
}

static const struct {
    const char *content;
    size_t size;
    const char *reason;
    pid_t pid;
} odd_contents[] = {
#define CONTENT(literal) literal, sizeof(literal) - 1
    {CONTENT(""), "empty", 0},
    {CONTENT("1234-host-0123"), "malformed", 0},
    {CONTENT("\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0"), "malformed", 0},
    {CONTENT("0-host-" NONCE), "malformed", 0},
    {CONTENT("-1-host-" NONCE), "malformed", 0},
    {CONTENT("4294967297-host-" NONCE), "malformed", 0},
    {CONTENT("12abc-host-" NONCE), "malformed", 0},
    {CONTENT("12-host-0123456789ABCDEF"), "malformed", 0},
    {CONTENT("4000000-" NONCE), "no_host", 4000000},
    {CONTENT("4000000-some-other-host-" NONCE), "other_scope", 4000000},
    {CONTENT("\xEF\xBB\xBF 4000000-\x1B[2J\xFF-" NONCE "\r\n\r\n"), "other_scope", 4000000},
};

TEST_EACH(odd_content_is_unknown_unless_it_is_a_marked_token_or_blank, COUNT(odd_contents))
{
    write_bytes(LOCK, odd_contents[each].content, odd_contents[each].size);
    CHECK_STR(verdict(), text("unknown %s", odd_contents[each].reason));
    check_kept(odd_contents[each].reason);
    CHECK(chmod(LOCK, 01644) == 0);
    if (on_local_file_system() && (odd_contents[each].pid != 0 || odd_contents[each].content[0] == '\0'))
        check_recovers(odd_contents[each].pid);
    else
        check_kept(odd_contents[each].reason);
}

TEST(a_token_followed_by_more_than_we_read_is_malformed)
{
    write_file(LOCK, text("%s%4000s", peer_token(unused_pid()), "x"));
    check_kept("malformed");
}

TEST_EACH(what_is_no_regular_file_is_unknown_and_never_followed, 3)
{
    make_directories(DIRECTORY);
    write_file("target", "");
    CHECK(chmod("target", 01644) == 0);
    CHECK((each == 0   ? mkdir(LOCK, 01644)
           : each == 1 ? mkfifo(LOCK, 01644)
                       : symlink("../target", LOCK)) == 0);
    check_kept("not_regular_file");
    OK(break_lock(GJC_LOCK_BREAK_FORCE));
    CHECK_FILES("a.lock.broken-1");
    CHECK(exists("target"));
}

TEST(an_unreadable_file_is_unknown)
{
    write_file(LOCK, peer_token(unused_pid()));
    CHECK(chmod(LOCK, 0) == 0 && chmod(DIRECTORY, 0777) == 0);
    pid_t user;
    IN_CHILD (user) {
        CHECK(drop_root());
        check_kept("unreadable");
        FAILS(GJC_ERR_REFUSED, break_lock(0));
        OK(break_lock(GJC_LOCK_BREAK_FORCE));
    }
    CHECK_INT(finish_child(user), 0);
    CHECK_FILES("a.lock.broken-1");
}

TEST(another_programs_read_lock_does_not_keep_a_stale_lock)
{
    need_local_file_system();
    const pid_t dead = leave_stale_lock();
    const int fd = open(LOCK, O_RDONLY | O_CLOEXEC);
    CHECK(fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0);
    check_recovers(dead);
}

static void release_now(void *lock)
{
    gjc_lock_free(lock);
}

TEST(a_lock_that_is_released_during_the_look_is_not_called_stale)
{
    fault_run_at("file_is_locked", 1, release_now, held_lock());
    CHECK_STR(verdict(), "free no_file");
}

TEST(gjc_and_libgjc_exclude_each_other)
{
    pid_t holder = start_holder();
    CHECK(!peer_acquire(LOCK, 10));
    kill_child(holder);
    OK(break_lock(0));
    holder = start_gjc_holder();
    CHECK_INT(run("gjc-lock run --timeout 10 " LOCK " -- true").status, 75);
    kill_child(holder);
}

TEST(gjc_and_libgjc_recover_each_others_dead_locks)
{
    need_gjc_recovery();
    leave_stale_lock();
    const char *token = peer_acquire(LOCK, 0);
    CHECK(token && peer_release(LOCK, token));

    const pid_t holder = start_gjc_holder();
    check_kept("pid_alive");
    kill_to_zombie(holder);
    CHECK_STR(verdict(), "stale pid_gone");
    check_recovers(holder);
    finish_child(holder);
}

static void *sleep_in_thread(void *unused)
{
    (void)unused;
    sleep_for_ever();
}

TEST(a_gjc_whose_main_thread_has_left_still_holds)
{
    need_gjc_recovery();
    make_directories(DIRECTORY);
    pid_t holder;
    IN_CHILD (holder) {
        pthread_t thread;
        CHECK(peer_acquire(LOCK, 0) && pthread_create(&thread, NULL, sleep_in_thread, NULL) == 0);
        syscall(SYS_exit, 0); /* pthread_exit() would need a libgcc_s that fits the C library */
    }
    EVENTUALLY(strstr(read_file(text("/proc/%d/stat", holder)), ") Z "));
    check_kept("pid_alive");
    kill_child(holder);
}

TEST(in_a_container_a_live_gjc_needs_force_and_a_dead_ones_timeout_says_how_to_go_on)
{
    need_local_file_system();
    pid_t container;
    IN_CONTAINER (container, "box") {
        const pid_t holder = start_gjc_holder();
        FAILS(GJC_ERR_CONFLICT, break_lock(0));
        kill_child(holder);
        check_kept("other_scope");
        CHECK_HAS(gjc_error_message(err), "no process in this container has that pid");
        CHECK_HAS(gjc_error_message(err), "gjc-lock break");
        OK(break_lock(0));
    }
    CHECK_INT(finish_child(container), 0);
}
