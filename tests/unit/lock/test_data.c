/* Files that are no locks, as after a mistyped path: nothing may delete them. */
#include "locks.h"

#define ASIDE LOCK ".broken-1"

static void write_nuls(size_t count, const char *tail)
{
    char *bytes = keep(calloc(1, count + strlen(tail) + 1));
    memcpy(bytes + count, tail, strlen(tail) + 1);
    write_bytes(LOCK, bytes, count + strlen(tail));
}

enum {
    KINDS = 9
};

/* Gives its inode. */
static ino_t make_data(int kind)
{
    make_directories(DIRECTORY);
    if (kind < 3)
        write_file(LOCK, (const char *const[]){"secret\n", "\n", "1234-host-01"}[kind]);
    else if (kind == 3)
        write_nuls(5000, "data");
    else if (kind == 4)
        write_marked("notes\n", 6);
    else if (kind == 5)
        write_file(LOCK "/work", "precious");
    else
        CHECK((kind == 6   ? symlink("nowhere", LOCK)
               : kind == 7 ? mkfifo(LOCK, 0644)
                           : mkdir(LOCK, 0755)) == 0);
    struct stat status;
    CHECK(lstat(LOCK, &status) == 0);
    return status.st_ino;
}

static bool is_at(const char *path, ino_t inode)
{
    struct stat status;
    return lstat(path, &status) == 0 && status.st_ino == inode;
}

TEST_EACH(data_is_refused_without_force_and_renamed_with_it, 3 * KINDS)
{
    need_local_file_system();
    const ino_t inode = make_data(each % KINDS);
    if (each / KINDS == 1)
        fault_deny("rename_exchange", NULL, EINVAL);
    if (each / KINDS == 2)
        fault_deny("write", NULL, ENOSPC);
    FAILS(GJC_ERR_REFUSED, break_lock(0));
    CHECK_HAS(gjc_error_message(err), "--force");
    CHECK_STR(json_at(gjc_error_details(err), "aside"), absolute(ASIDE));
    CHECK(is_at(LOCK, inode));
    OK(break_lock(GJC_LOCK_BREAK_FORCE));
    CHECK_FILES("a.lock.broken-1");
    CHECK(is_at(ASIDE, inode));
}

TEST_EACH(an_empty_file_or_nuls_are_broken_without_force_and_recovered_if_marked, 4)
{
    const size_t size = (const size_t[]){0, 30, 320, 4096}[each];
    write_nuls(size, "");
    OK(break_lock(0));
    CHECK_FILES("");
    need_local_file_system();
    write_nuls(size, "");
    CHECK(chmod(LOCK, 01644) == 0);
    check_recovers(0);
}

TEST_EACH(the_mark_alone_does_not_make_data_a_stale_lock, 4)
{
    make_data(each);
    CHECK(chmod(LOCK, 01644) == 0);
    check_kept("malformed");
}

TEST(data_survives_a_breaker_that_is_killed_and_the_next_holders_sweep)
{
    need_local_file_system();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        const ino_t inode = make_data(0);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(break_lock(GJC_LOCK_BREAK_FORCE));
        }
        OK(break_lock(GJC_LOCK_BREAK_FORCE));
        gjc_lock_free(held_lock());
        CHECK_MSG(is_at(ASIDE, inode) || is_at(LOCK ".broken-2", inode), "lost at call %ld", sweep.nth);
        remove_tree(DIRECTORY);
    }
}

TEST(data_survives_any_failure_of_a_forced_break)
{
    need_local_file_system();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        const ino_t inode = make_data(0);
        gjc_lock_info *info = NULL;
        OK(gjc_lock_inspect(LOCK, &info, &err));
        const gjc_status status = FAULTED(&sweep, gjc_lock_break(info, GJC_LOCK_BREAK_FORCE, 0, &err));
        gjc_lock_info_free(info);
        CHECK(is_at(ASIDE, inode) || (status != GJC_OK && is_at(LOCK, inode)));
        remove_tree(DIRECTORY);
    }
}

static void put_data_in_place(void *unused)
{
    (void)unused;
    CHECK(unlink(LOCK) == 0);
    write_file(LOCK, "precious");
}

TEST(data_that_a_killed_evictor_had_moved_is_not_swept)
{
    need_local_file_system();
    leave_stale_lock();
    pid_t evictor;
    IN_CHILD (evictor) {
        fault_run_at("rename_exchange", 1, put_data_in_place, NULL);
        fault_signal_at("rename_exchange", 2, SIGKILL);
        held_lock();
    }
    CHECK_INT(finish_child(evictor), 128 + SIGKILL);
    gjc_lock_free(held_lock());
    CHECK_STR(read_file(leftovers()), "precious");
}

TEST_EACH(a_forced_break_replaces_no_earlier_file, 2)
{
    if (each)
        fault_deny("rename_exchange", NULL, EINVAL);
    write_file(LOCK, "new");
    gjc_lock_info *info = NULL;
    OK(gjc_lock_inspect(LOCK, &info, &err));
    write_file(ASIDE, "earlier");
    FAILS(GJC_ERR_EXISTS, gjc_lock_break(info, GJC_LOCK_BREAK_FORCE, 0, &err));
    gjc_lock_info_free(info);
    OK(break_lock(GJC_LOCK_BREAK_FORCE));
    CHECK_STR(read_file(ASIDE), "earlier");
    CHECK_STR(read_file(LOCK ".broken-2"), "new");
}

TEST(the_program_says_where_the_file_went)
{
    write_file("api.key", "secret\n");
    struct outcome outcome = run("gjc-lock break api.key");
    CHECK_INT(outcome.status, 1);
    CHECK_HAS(outcome.err, "--force");
    outcome = run("gjc-lock break --force api.key");
    CHECK_INT(outcome.status, 0);
    CHECK_HAS(outcome.out, absolute("api.key.broken-1"));
    CHECK_STR(read_file("api.key.broken-1"), "secret\n");

    const char *const names[] = {"a\"b\\", text("%0255d", 0)};
    for (size_t i = 0; i < COUNT(names); i++) {
        write_file(names[i], "secret");
        const char *json = run("gjc-lock break --force --json '%s'", names[i]).out;
        CHECK_STR(read_file(json_at(json, "was.aside")), "secret");
    }
}
