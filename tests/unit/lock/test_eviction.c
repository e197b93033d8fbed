/* Races among those who remove a lock, and breaking one. */
#include "locks.h"

#include <sys/file.h>

static gjc_status break_at(const char *path, uint32_t flags)
{
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect(path, &info, &err));
    const gjc_status status = gjc_lock_break(info, flags, 0, &err);
    gjc_lock_info_free(info);
    return status;
}

/* Stops an evictor before each of its calls in turn, and lets a rival act meanwhile. */
TEST_EACH(two_evictors_never_both_hold_and_the_name_is_never_vacant, 2)
{
    need_local_file_system();
    if (each)
        fault_deny("rename_exchange", NULL, EINVAL);
    int *evictor_status = shared_memory(sizeof *evictor_status);
    for (long nth = 1;; nth++) {
        leave_stale_lock();
        pid_t evictor;
        *evictor_status = -1;
        IN_CHILD (evictor) {
            gjc_lock *lock = new_lock();
            fault_signal_at(NULL, nth, SIGSTOP);
            const gjc_status status = gjc_lock_acquire(lock, 0, &err);
            fault_clear();
            *evictor_status = status;
            raise(SIGSTOP);
            if (status == GJC_OK)
                OK(gjc_lock_release(lock, &err));
        }
        CHECK(wait_for_stop(evictor));
        const bool was_interrupted = *evictor_status == -1;
        CHECK(exists(LOCK));
        gjc_lock *rival = new_lock();
        const gjc_status status = gjc_lock_acquire(rival, 0, NULL);
        kill(evictor, SIGCONT);
        if (was_interrupted) {
            CHECK(wait_for_stop(evictor));
            kill(evictor, SIGCONT);
        }
        CHECK_MSG((status == GJC_OK) != (*evictor_status == GJC_OK), "at call %ld: %d and %d", nth, status,
                  *evictor_status);
        CHECK_INT(finish_child(evictor), 0);
        if (status == GJC_OK)
            OK(gjc_lock_release(rival, &err));
        gjc_lock_free(rival);
        CHECK_FILES("");
        if (!was_interrupted)
            break;
    }
}

/* What gjc's evictor, which takes no guard, can do: put another file of the same size and age in place. */
static void replace_lock(void *content)
{
    struct stat old;
    CHECK(stat(LOCK, &old) == 0 && unlink(LOCK) == 0);
    write_file(LOCK, content);
    CHECK(chmod(LOCK, 0600) == 0);
    CHECK(utimensat(AT_FDCWD, LOCK, (const struct timespec[]){old.st_atim, old.st_mtim}, 0) == 0);
}

static int expect_a_lock_file(const char *call, const char *path)
{
    (void)path;
    CHECK_MSG(exists(LOCK), "the name was vacant before %s", call);
    return 0;
}

TEST_EACH(a_live_file_that_took_the_stale_ones_place_keeps_it, 2)
{
    need_local_file_system();
    char *live = peer_token(getpid());
    write_marked(live, strlen(live));
    gjc_lock *lock = new_lock();
    fault_run_at(each ? "rename_exchange" : "guard_file", 1, replace_lock, live);
    fault_watch(expect_a_lock_file);
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    CHECK(fault_fired());
    CHECK(peer_release(LOCK, live));
    fault_clear();
    gjc_lock_free(lock);
    CHECK_FILES("");
}

TEST(gjcs_placeholder_is_not_swapped_back)
{
    need_local_file_system();
    leave_stale_lock();
    gjc_lock *lock = new_lock();
    fault_run_at("rename_exchange", 1, replace_lock, "");
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    CHECK_FILES("");
    OK(gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(lock);
}

TEST(recovering_and_breaking_do_not_list_a_large_directory)
{
    need_unnamed_files();
    make_directory_large();
    leave_stale_lock();
    identify_machine();
    fault_fail_at("list", 1, EIO);
    gjc_lock_free(held_lock());
    write_file(LOCK, FOREIGN_TOKEN);
    OK(break_lock(0));
    CHECK(!fault_fired() && !exists(LOCK));
    CHECK_STR(leftovers(), "");
}

/* What a stopped breaker's late unlink, and then another evictor's staging, amount to. */
static void replace_staged_file(void *unused)
{
    (void)unused;
    const char *staged = leftovers();
    CHECK(unlink(staged) == 0);
    write_file(staged, peer_token(getpid()));
}

TEST_EACH(an_evictor_that_put_anothers_file_in_does_not_hold_the_lock, 2)
{
    need_unnamed_files();
    leave_stale_lock();
    if (each)
        fault_deny("rename_exchange", NULL, EINVAL);
    gjc_lock *lock = new_lock();
    fault_run_at(each ? "rename" : "rename_exchange", 1, replace_staged_file, NULL);
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(lock);
    CHECK_FILES("a.lock");
}

TEST(a_breaker_that_cannot_read_the_lock_and_an_evictor_that_can_take_turns)
{
    need_gjc_recovery();
    if (geteuid() != 0)
        SKIP("it needs root");
    write_file(LOCK, peer_token(unused_pid()));
    CHECK(chmod(LOCK, 0600) == 0 && chmod(DIRECTORY, 0777) == 0);
    pid_t breaker;
    IN_CHILD (breaker) {
        CHECK(drop_root());
        fault_signal_at("rename_exchange", 1, SIGSTOP);
        OK(break_lock(GJC_LOCK_BREAK_FORCE));
    }
    CHECK(wait_for_stop(breaker));
    check_kept("being_removed");
    kill(breaker, SIGCONT);
    CHECK_INT(finish_child(breaker), 0);
    CHECK_FILES("a.lock.broken-1");
}

TEST(another_programs_locks_on_the_directory_hold_no_breaker_up)
{
    need_local_file_system();
    make_directories(DIRECTORY);
    const int fd = open(DIRECTORY, O_RDONLY | O_CLOEXEC);
    CHECK(flock(fd, LOCK_EX) == 0 && fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK}) == 0);
    CHECK(symlink("nowhere", LOCK) == 0);
    OK(break_at(LOCK, GJC_LOCK_BREAK_FORCE));
    close(fd);
}

/* Otherwise two that wait would keep each other out for good. */
TEST(a_breaker_that_waits_for_its_turn_does_not_hold_it)
{
    need_local_file_system();
    make_directories(DIRECTORY);
    CHECK(symlink("nowhere", LOCK) == 0);
    static const char *const stops[] = {"rename_exchange", "poll"};
    pid_t breakers[COUNT(stops)];
    for (size_t i = 0; i < COUNT(stops); i++) {
        IN_CHILD (breakers[i]) {
            fault_signal_at(stops[i], 1, SIGSTOP);
            (void)break_lock(GJC_LOCK_BREAK_FORCE);
        }
        CHECK(wait_for_stop(breakers[i]));
    }
    kill_child(breakers[0]);
    OK(break_at(LOCK, GJC_LOCK_BREAK_FORCE));
    kill_child(breakers[1]);
}

TEST(two_breakers_of_a_symlink_take_turns)
{
    need_local_file_system();
    make_directories(DIRECTORY);
    CHECK(symlink("nowhere", LOCK) == 0);
    pid_t breaker;
    IN_CHILD (breaker) {
        fault_signal_at("rename_exchange", 1, SIGSTOP);
        OK(break_lock(GJC_LOCK_BREAK_FORCE));
    }
    CHECK(wait_for_stop(breaker));
    FAILS(GJC_ERR_TIMEOUT, break_at(LOCK, GJC_LOCK_BREAK_FORCE));
    kill(breaker, SIGCONT);
    CHECK_INT(finish_child(breaker), 0);
    CHECK_FILES("a.lock.broken-1");
}

static char *staged_path;

static int fail_the_exchange(const char *call, const char *path)
{
    (void)path;
    if (strcmp(call, "rename_exchange") == 0) {
        staged_path = text(DIRECTORY "/%s", strtok(list_directory(DIRECTORY), " "));
        return EIO;
    }
    if (strcmp(call, "unlink") == 0 && strstr(staged_path, ".evict")) {
        struct flock holder = {.l_type = F_WRLCK};
        const int fd = open(staged_path, O_RDONLY | O_CLOEXEC);
        CHECK(fcntl(fd, F_OFD_GETLK, &holder) == 0 && close(fd) == 0);
        CHECK_MSG(holder.l_type != F_UNLCK, "a sweep could have given %s to another evictor", staged_path);
    }
    return 0;
}

TEST(an_evictor_that_gives_up_keeps_its_file_locked_until_it_has_no_name)
{
    need_local_file_system();
    leave_stale_lock();
    gjc_lock *lock = new_lock();
    fault_watch(fail_the_exchange);
    FAILS(GJC_ERR_IO, gjc_lock_acquire(lock, 0, &err));
    fault_clear();
    gjc_lock_free(lock);
    CHECK_FILES("a.lock");
}

/* The first is stopped with its file staged, and the holder of the file that it replaces lets go. */
TEST(a_stopped_breaker_neither_holds_up_an_evictor_nor_loses_its_file_to_it)
{
    need_local_file_system();
    write_file(LOCK, FOREIGN_TOKEN);
    pid_t breaker;
    IN_CHILD (breaker) {
        fault_signal_at("rename_exchange", 1, SIGSTOP);
        FAILS(GJC_ERR_MISMATCH, break_lock(0));
    }
    CHECK(wait_for_stop(breaker) && unlink(LOCK) == 0);
    const char *staged = list_directory(DIRECTORY);
    leave_stale_lock();
    gjc_lock *lock = held_lock();
    CHECK(gjc_lock_recovered(lock));
    gjc_lock_free(lock);
    CHECK_FILES(staged);
    kill(breaker, SIGCONT);
    CHECK_INT(finish_child(breaker), 0);
    CHECK_FILES("");
}

TEST(break_removes_stale_and_unknown_locks_and_accepts_a_free_one)
{
    need_local_file_system();
    OK(break_lock(0));
    CHECK(!exists(DIRECTORY));
    leave_stale_lock();
    OK(break_lock(0));
    write_file(LOCK, FOREIGN_TOKEN);
    OK(break_lock(0));
    CHECK_FILES("");
}

TEST(no_force_breaks_a_kernel_lock)
{
    gjc_lock *lock = held_lock();
    FAILS(GJC_ERR_CONFLICT, break_lock(GJC_LOCK_BREAK_FORCE));
    CHECK_STR(json_at(gjc_error_details(err), "reason"), "kernel_lock_held");
    FAILS(GJC_ERR_INVALID, break_lock(2));
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
}

TEST(a_live_pid_needs_force)
{
    gjc_lock *lock = held_lock();
    const char *token = read_file(LOCK);
    gjc_lock_free(lock);
    write_file(LOCK, token);
    CHECK_STR(verdict(), "held pid_alive");
    FAILS(GJC_ERR_CONFLICT, break_lock(0));
    OK(break_lock(GJC_LOCK_BREAK_FORCE));
    CHECK_FILES("");
}

TEST_EACH(break_removes_only_the_file_that_was_inspected, 2)
{
    write_file(LOCK, "before");
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect(LOCK, &info, &err));
    if (each)
        replace_lock("before");
    else
        write_file(LOCK, "later!");
    FAILS(GJC_ERR_MISMATCH, gjc_lock_break(info, GJC_LOCK_BREAK_FORCE, 0, &err));
    CHECK(exists(LOCK));
    gjc_lock_info_free(info);
}

TEST(break_and_acquire_wait_for_another_remover)
{
    need_local_file_system();
    const pid_t dead = leave_stale_lock();
    const int fd = open(LOCK, O_RDONLY | O_CLOEXEC);
    CHECK(flock(fd, LOCK_EX) == 0);
    check_kept("being_removed");
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect(LOCK, &info, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_break(info, 0, 5, &err));
    gjc_lock_info_free(info);
    close(fd);
    check_recovers(dead);
}

static void make_next_stat_stale(void *unused)
{
    (void)unused;
    fault_fail_at("stat_fd", 1, ESTALE);
}

/* NFS, FUSE and 9p answer so for a file that another evictor has just replaced. */
TEST(an_evictor_looks_again_after_a_stale_handle)
{
    need_local_file_system();
    leave_stale_lock();
    gjc_lock *lock = new_lock();
    fault_run_at("guard_file", 1, make_next_stat_stale, NULL);
    OK(gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(lock);
}
