/* The kernel mode: whom it excludes, what it tells, and what it leaves alone. */
#include "locks.h"

#include <stdatomic.h>
#include <sys/file.h>

static void prepare(void)
{
    need_local_file_system();
    make_directories(DIRECTORY);
}

static bool admits(uint32_t kind)
{
    gjc_lock *lock = new_lock_of(kind);
    const gjc_status status = gjc_lock_acquire(lock, 0, NULL);
    gjc_lock_free(lock);
    CHECK(status == GJC_OK || status == GJC_ERR_TIMEOUT);
    return status == GJC_OK;
}

/* Gives a descriptor that has the lock as flock(1) would, or -1. */
static int flocked(int operation)
{
    const int fd = open(LOCK, O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    CHECK(fd >= 0);
    if (flock(fd, operation | LOCK_NB) == 0)
        return fd;
    close(fd);
    return -1;
}

/* Takes the lock and releases it. Gives the pid of the dead holder that it was told of, or 0. */
static int64_t told_of(uint32_t kind)
{
    gjc_lock *lock = held_lock_of(kind);
    const int64_t pid = gjc_lock_info_pid(gjc_lock_recovered(lock));
    OK(gjc_lock_release(lock, &err));
    gjc_lock_free(lock);
    return pid;
}

TEST(each_kind_admits_only_whom_it_should)
{
    prepare();
    static const uint32_t kinds[] = {GJC_LOCK_MODE_FILE, WRITER, READER, SLOTS(1), SLOTS(2)};
    static const char *const admitted[] = {"-----", "-----", "--+++", "--+-+", "--+-+"};
    for (size_t held = 0; held < COUNT(kinds); held++) {
        gjc_lock *holder = held_lock_of(kinds[held]);
        for (size_t next = 0; next < COUNT(kinds); next++)
            CHECK_MSG(admits(kinds[next]) == (admitted[held][next] == '+'), "%zu after %zu", next, held);
        OK(gjc_lock_verify(holder, &err));
        gjc_lock_free(holder);
    }
}

TEST(it_excludes_flock_both_ways_and_names_such_a_holder)
{
    prepare();
    const int fd = flocked(LOCK_EX);
    gjc_lock *lock = new_lock_of(WRITER);
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    if (!is_emulated() && exists("/proc/self/fdinfo"))
        CHECK_STR(json_at(gjc_error_details(err), "pid"), text("%d", getpid()));
    CHECK_STR(verdict(), "held kernel_lock_held");
    FAILS(GJC_ERR_CONFLICT, break_lock(GJC_LOCK_BREAK_FORCE));
    CHECK(!admits(READER));
    close(fd);
    OK(gjc_lock_acquire(lock, 0, &err));
    CHECK_INT(flocked(LOCK_SH), -1);
    gjc_lock_free(lock);
    CHECK_STR(read_file(LOCK), "");
    CHECK(flocked(LOCK_SH) >= 0 && admits(READER) && !admits(WRITER));
}

TEST_EACH(a_lock_files_timeout_points_to_the_kernel_mode, 2)
{
    prepare();
    each ? gjc_lock_free(held_lock_of(WRITER)) : write_file(LOCK, "");
    gjc_lock *lock = new_lock();
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    CHECK_HAS(gjc_error_message(err), "--kernel");
    gjc_lock_free(lock);
}

TEST(readers_are_told_of_a_death_until_a_writer_has_released)
{
    prepare();
    const pid_t holder = start_holder_of(WRITER);
    CHECK_STR(verdict(), "held kernel_lock_held");
    kill_child(holder);
    CHECK_STR(verdict(), "stale kernel_lock_free");
    CHECK_INT(told_of(READER), holder);
    CHECK_INT(told_of(SLOTS(2)), holder);
    CHECK_INT(told_of(WRITER), holder);
    CHECK_INT(told_of(WRITER), 0);
    CHECK_STR(verdict(), "free not_locked");
}

TEST(the_death_of_a_later_slots_holder_is_told_at_once)
{
    prepare();
    gjc_lock *first = held_lock_of(SLOTS(3));
    const pid_t holder = start_holder_of(SLOTS(3));
    gjc_lock_free(first);
    kill_child(holder);
    CHECK_INT(told_of(SLOTS(3)), holder);
    CHECK_INT(told_of(SLOTS(3)), 0);
}

TEST(an_abandoned_lock_and_a_group_that_failed_leave_the_death_to_be_told)
{
    prepare();
    gjc_lock *locks[] = {held_lock_of(WRITER), NULL};
    gjc_lock *other = NULL;
    OK(gjc_lock_abandon(locks[0], &err));
    OK(gjc_lock_open(DIRECTORY "/b.lock", &locks[1], &err));
    OK(gjc_lock_open(DIRECTORY "/b.lock", &other, &err));
    OK(gjc_lock_acquire(other, 0, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire_all(locks, 2, 0, &err));
    CHECK_INT(told_of(WRITER), getpid());
    gjc_lock_free(locks[0]);
    gjc_lock_free(locks[1]);
    gjc_lock_free(other);
}

TEST(a_dead_holder_of_a_lock_file_is_recovered_and_told_of)
{
    prepare();
    const pid_t holder = leave_stale_lock();
    CHECK_INT(told_of(WRITER), holder);
    CHECK_FILES("a.lock");
}

TEST(gjc_does_not_evict_the_file_of_a_dead_holder_from_under_a_reader)
{
    prepare();
    kill_child(start_holder_of(WRITER));
    gjc_lock *reader = held_lock_of(READER);
    CHECK(!peer_acquire(LOCK, 20) && !admits(GJC_LOCK_MODE_FILE));
    OK(gjc_lock_verify(reader, &err));
    gjc_lock_free(reader);
}

static void hold_as_writer(void *lock)
{
    *(gjc_lock **)lock = held_lock_of(WRITER);
}

TEST(a_lock_file_that_is_made_in_place_gives_way_to_a_writer_who_found_it_empty)
{
    prepare();
    fault_deny("create_unnamed", NULL, ENOTSUP);
    fault_deny("rename_no_replace", NULL, EINVAL);
    fault_deny("link", NULL, EPERM);
    gjc_lock *writer = NULL;
    fault_run_at("lock_whole_file", 1, hold_as_writer, &writer);
    CHECK(!admits(GJC_LOCK_MODE_FILE) && writer);
    OK(gjc_lock_verify(writer, &err));
    gjc_lock_free(writer);
}

TEST_EACH(a_data_file_is_never_written, 3)
{
    prepare();
    const char *data = each == 0 ? "data\n" : text("%0*d", each == 1 ? 256 : 5000, 7);
    write_file(LOCK, data);
    kill_child(start_holder_of(WRITER));
    CHECK_STR(read_file(LOCK), data);
    CHECK_INT(told_of(WRITER), 0);
    CHECK_STR(read_file(LOCK), data);
}

TEST_EACH(what_the_holder_writes_over_the_record_stays, 2)
{
    prepare();
    if (each)
        write_file(LOCK, "");
    gjc_lock *lock = held_lock_of(WRITER);
    write_file(LOCK, text("%0256d", 7));
    OK(gjc_lock_release(lock, &err));
    CHECK_STR(read_file(LOCK), text("%0256d", 7));
    gjc_lock_free(lock);
}

TEST(a_symlink_is_followed_but_not_written_through_and_a_directory_can_be_locked)
{
    prepare();
    write_file("target", "");
    CHECK(symlink("../target", LOCK) == 0);
    for (int is_directory = 0; is_directory < 2; is_directory++) {
        gjc_lock *lock = held_lock_of(WRITER);
        CHECK(flock(open("target", O_RDONLY | O_CLOEXEC), LOCK_EX | LOCK_NB) < 0);
        CHECK(is_directory || read_file("target")[0] == '\0');
        gjc_lock_free(lock);
        CHECK(remove("target") == 0 && mkdir("target", 0700) == 0);
    }
    gjc_lock *lock = new_lock_of(WRITER);
    CHECK(unlink(LOCK) == 0 && mkfifo(LOCK, 0600) == 0);
    FAILS(GJC_ERR_WRONG_TYPE, gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(lock);
}

TEST(slots_are_refused_through_a_symlink_whose_target_has_slots_of_its_own)
{
    prepare();
    gjc_lock *holder = held_lock_of(SLOTS(1));
    gjc_lock *lock = NULL;
    CHECK(symlink(LOCK, "link") == 0);
    OK(gjc_lock_open("link", &lock, &err));
    OK(gjc_lock_set_slots(lock, 1, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_lock_acquire(lock, 0, &err));
    gjc_lock_free(holder);
    CHECK(admits(WRITER));
    gjc_lock_free(lock);
}

TEST_EACH(a_locked_directory_or_symlink_is_held_and_is_not_broken, 2)
{
    prepare();
    write_file("target", "data");
    CHECK((each ? symlink("../target", LOCK) : mkdir(LOCK, 0700)) == 0);
    gjc_lock_info *before = NULL;
    OK(gjc_lock_inspect(LOCK, &before, &err));
    gjc_lock *lock = held_lock_of(READER);
    CHECK_STR(verdict(), "held kernel_lock_held");
    FAILS(GJC_ERR_CONFLICT, break_lock(GJC_LOCK_BREAK_FORCE));
    FAILS(GJC_ERR_CONFLICT, gjc_lock_break(before, GJC_LOCK_BREAK_FORCE, 0, &err));
    OK(gjc_lock_release(lock, &err));
    CHECK_STR(verdict(), "unknown not_regular_file");
    gjc_lock_info_free(before);
    gjc_lock_free(lock);
}

TEST(a_waiter_for_a_directory_is_not_woken_by_the_work_in_it)
{
    prepare();
    make_directories(LOCK);
    gjc_lock *holder = held_lock_of(WRITER);
    gjc_lock *waiter = new_lock_of(WRITER);
    int32_t fd = -1;
    OK(gjc_lock_fd(waiter, &fd, &err));
    const int64_t start = now_ms();
    CHECK_INT(gjc_lock_start(waiter, -1, &err), GJC_ERR_PENDING);
    int steps = 0;
    for (int i = 0; i < 100; i++) {
        write_file(LOCK "/work", "");
        if (is_readable(fd, 1)) {
            CHECK_INT(gjc_lock_step(waiter, &err), GJC_ERR_PENDING);
            steps++;
        }
    }
    CHECK_MSG(steps < 20 + (now_ms() - start) / 50, "%d steps", steps);
    gjc_lock_free(holder);
    EVENTUALLY(gjc_lock_step(waiter, NULL) == GJC_OK);
    gjc_lock_free(waiter);
}

TEST(a_script_of_a_records_size_can_run_under_its_own_lock)
{
    prepare();
    write_file(LOCK, text("#!/bin/sh\n#%0244d\n", 0));
    CHECK(strlen(read_file(LOCK)) == 256 && chmod(LOCK, 0755) == 0);
    if (run(LOCK).status != 0)
        SKIP("scripts cannot be run here");
    CHECK_INT(run("gjc-lock run --kernel " LOCK " -- " LOCK).status, 0);
    write_file(LOCK, "");
    const pid_t holder = start_holder_of(WRITER);
    kill_child(holder);
    CHECK_INT(told_of(WRITER), holder);
    CHECK_INT(told_of(WRITER), 0);
}

TEST(a_reused_handle_does_not_count_its_lock_on_a_file_that_was_replaced)
{
    prepare();
    gjc_lock *lock = new_lock_of(WRITER);
    for (int round = 0; round < 3; round++) {
        OK(gjc_lock_acquire(lock, 0, &err));
        OK(gjc_lock_release(lock, &err));
    }
    OK(break_lock(0));
    gjc_lock *other = held_lock_of(WRITER);
    FAILS(GJC_ERR_TIMEOUT, gjc_lock_acquire(lock, 0, &err));
    CHECK(unlink(LOCK) == 0);
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_release(other, &err));
    gjc_lock_free(lock);
    gjc_lock_free(other);
}

TEST(it_is_refused_on_a_share_where_its_file_is_broken_only_by_force)
{
    prepare();
    gjc_lock *lock = new_lock_of(READER);
    fault_deny("is_local", NULL, ENOSYS);
    FAILS(GJC_ERR_UNSUPPORTED, gjc_lock_acquire(lock, 0, &err));
    CHECK_FILES("");
    fault_clear();
    CHECK_INT(told_of(WRITER), 0);
    fault_deny("is_local", NULL, ENOSYS);
    FAILS(GJC_ERR_UNSUPPORTED, gjc_lock_acquire(lock, 0, &err));
    FAILS(GJC_ERR_CONFLICT, break_lock(0));
    gjc_lock_free(lock);
}

TEST(bad_modes_are_refused)
{
    gjc_lock *lock = held_lock();
    FAILS(GJC_ERR_INVALID, gjc_lock_set_mode(lock, 4, &err));
    FAILS(GJC_ERR_INVALID, gjc_lock_set_slots(lock, 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_lock_set_slots(lock, GJC_LOCK_MAX_SLOTS + 1, &err));
    FAILS(GJC_ERR_STATE, gjc_lock_set_mode(lock, WRITER, &err));
    gjc_lock_free(lock);
}

TEST_EACH(no_reader_passes_a_waiting_writer, 2)
{
    prepare();
    gjc_lock *reader = held_lock_of(READER);
    gjc_lock *writer = new_lock_of(WRITER);
    sleep_ms(3);
    const int64_t start = now_ms();
    CHECK_INT(gjc_lock_start(writer, -1, &err), GJC_ERR_PENDING);
    gjc_lock *late = new_lock_of(READER);
    const gjc_status status = gjc_lock_acquire(late, each ? 30 : 0, NULL);
    gjc_lock_free(late);
    gjc_lock_free(reader);
    EVENTUALLY(gjc_lock_step(writer, NULL) == GJC_OK);
    gjc_lock_free(writer);
    if (status == GJC_OK && now_ms() - start > 125)
        SKIP("the machine stalled until the ticket lapsed");
    CHECK_INT(status, GJC_ERR_TIMEOUT);
}

TEST(writers_readers_and_slots_keep_their_limits_under_contention)
{
    prepare();
    static const uint32_t kinds[] = {WRITER, WRITER, READER, READER, SLOTS(2), SLOTS(2), SLOTS(2), SLOTS(2)};
    atomic_int *inside = shared_memory(3 * sizeof *inside);
    pid_t children[COUNT(kinds)];
    for (size_t i = 0; i < COUNT(kinds); i++) {
        IN_CHILD (children[i]) {
            const size_t class = kinds[i] == WRITER ? 0 : kinds[i] == READER ? 1 : 2;
            for (int round = 0; round < 60; round++) {
                gjc_lock *lock = held_lock_of(kinds[i]);
                CHECK(!gjc_lock_recovered(lock));
                inside[class]++;
                usleep(200);
                CHECK(class == 0 ? inside[0] + inside[1] + inside[2] == 1 : inside[0] == 0 && inside[2] <= 2);
                inside[class]--;
                gjc_lock_free(lock);
            }
        }
    }
    for (size_t i = 0; i < COUNT(kinds); i++)
        CHECK_INT(finish_child(children[i]), 0);
}

TEST_EACH(a_lock_that_was_handed_over_lasts_until_the_last_share_is_freed, 2)
{
    prepare();
    const uint32_t kind = each ? SLOTS(1) : WRITER;
    gjc_lock *lock = held_lock_of(kind);
    gate *accepted = gate_new();
    gate *end = gate_new();
    OK(gjc_lock_offer(lock, &err));
    pid_t child;
    IN_CHILD (child) {
        OK(gjc_lock_accept(lock, &err));
        gate_open(accepted);
        gate_wait(end);
        gjc_lock_free(lock);
    }
    gate_wait(accepted);
    gjc_lock_free(lock);
    CHECK(!admits(kind));
    gate_open(end);
    CHECK_INT(finish_child(child), 0);
    CHECK_INT(told_of(kind), 0);
}

TEST_EACH(a_release_by_the_child_is_seen_by_the_parent, 4)
{
    prepare();
    const uint32_t kind = each == 0 ? READER : each == 1 ? SLOTS(1) : WRITER;
    if (each == 2)
        make_directories(LOCK);
    gjc_lock *lock = held_lock_of(kind);
    OK(gjc_lock_offer(lock, &err));
    OK(gjc_lock_verify(lock, &err));
    pid_t child;
    IN_CHILD (child) {
        OK(gjc_lock_accept(lock, &err));
        OK(gjc_lock_release(lock, &err));
        gjc_lock_free(lock);
    }
    CHECK_INT(finish_child(child), 0);
    gjc_lock *next = held_lock_of(WRITER);
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_verify(lock, &err));
    FAILS(GJC_ERR_LOCK_LOST, gjc_lock_release(lock, &err));
    CHECK(!admits(READER));
    gjc_lock_free(next);
    gjc_lock_free(lock);
}

static gjc_status use_once(gjc_lock *lock)
{
    const gjc_status status = gjc_lock_acquire(lock, 0, &err);
    return status == GJC_OK ? gjc_lock_release(lock, &err) : status;
}

TEST_EACH(no_failure_leaves_it_held, 2)
{
    prepare();
    const uint32_t kind = each ? SLOTS(1) : WRITER;
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        gjc_lock *lock = new_lock_of(kind);
        (void)FAULTED(&sweep, use_once(lock));
        CHECK(admits(kind));
        gjc_lock_free(lock);
        remove_tree(DIRECTORY);
    }
}

TEST(a_death_at_any_call_does_not_hide_an_earlier_one_or_block_the_lock)
{
    prepare();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        write_marked(FOREIGN_TOKEN, strlen(FOREIGN_TOKEN));
        IN_KILLED_CHILD (&sweep) {
            gjc_lock *lock = new_lock_of(WRITER);
            kill_sweep_arm(&sweep);
            OK(gjc_lock_acquire(lock, 0, &err));
            OK(gjc_lock_abandon(lock, &err));
            gjc_lock_free(lock);
        }
        CHECK(told_of(WRITER) != 0);
        remove_tree(DIRECTORY);
    }
}

TEST(the_program_takes_the_options_of_flock)
{
    prepare();
    gjc_lock *reader = held_lock_of(READER);
    CHECK_INT(run("gjc-lock run -s -n " LOCK " -- sh -c 'exit 3'").status, 3);
    CHECK_INT(run("gjc-lock run --kernel -n " LOCK " -- true").status, 75);
    const struct outcome quiet = run("gjc-lock run --kernel -q -w 0.02 -E 0 " LOCK " -- echo ran");
    CHECK(quiet.status == 0 && !quiet.out[0] && !quiet.err[0]);
    CHECK_INT(
        run("gjc-lock run --slots 1 " LOCK " -- gjc-lock run --slots 1 -n -E 9 " LOCK " -- true").status, 9);
    CHECK_INT(run("gjc-lock run --slots 0 " LOCK " -- true").status, 2);
    CHECK_INT(run("gjc-lock run -E 256 " LOCK " -- true").status, 2);
    gjc_lock_free(reader);
    CHECK_INT(run("gjc-lock run --kernel " LOCK " -- sh -c 'kill -9 $$'").status, 128 + SIGKILL);
    CHECK_STR(run("gjc-lock run --kernel " LOCK " -- printenv GJC_LOCK_RECOVERED").out, "1\n");
}

#define FILELOCK "/usr/bin/python3 -c 'import filelock, os, sys; lock = filelock.FileLock(\"" LOCK "\", 0)"

/* The command runs the words that follow it under the lock, and exits with 1 if the lock is busy. */
TEST_EACH(it_excludes_the_real_flock_and_filelock, 2)
{
    prepare();
    if (run("%s", each ? FILELOCK "'" : "flock --version").status != 0)
        SKIP("flock or Python's filelock is not installed");
    const char *other = each ? FILELOCK
                            "; lock.acquire(); sys.exit(os.spawnvp(os.P_WAIT, sys.argv[1], sys.argv[1:]))'"
                             : "flock -n " LOCK;
    CHECK_INT(run("gjc-lock run --kernel " LOCK " -- %s true", other).status, 1);
    CHECK_INT(run("%s gjc-lock run --kernel -n " LOCK " -- true", other).status, 75);
    CHECK_INT(run("%s true", other).status, 0);
    CHECK_INT(told_of(WRITER), 0);
}
