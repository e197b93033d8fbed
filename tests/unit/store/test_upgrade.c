/* Scopes of format 1. tests/released/programs runs the released library itself against the result. */
#include "stores.h"

#include "support/replaying.h"

static void write_old_scope(void)
{
    remove_tree("db");
    write_first_format("a", 4, 2, "\"a\"");
    write_first_format("b", 2, 1, "\"b\"");
    write_first_format("erased", 9, 3, NULL);
    write_first_format("gone", 3, 7, NULL);
}

/* What keeps release 1.0.0 from writing. */
static bool blocks_old_writers(void)
{
    return exists("db/s/.locks/scope.closed/.") && exists("db/s/.locks/format.2.lock/.");
}

static void check_whole(void)
{
    const char *a = shown("s", "a");
    CHECK(strcmp(a, "4/2 \"a\"") == 0 || (strcmp(a, "5/2 1") == 0 && blocks_old_writers()));
    CHECK((exists("db/s/erased.mark") && exists("db/s/gone.mark")) || blocks_old_writers());
    CHECK_STR(shown("s", "b"), "2/1 \"b\"");
    CHECK_STR(keys_of("s", 0), "a|b|");
    CHECK(put("s", "gone", "1") > 3);
    CHECK_HAS(shown("s", "gone"), "/8 1");
    CHECK_INT(put("s", "erased", "1"), 10);
    CHECK_INT(put("s", "b", "1"), 3);
    CHECK(put("s", "a", "1") > 4);
}

TEST(the_first_write_can_be_killed_at_each_call)
{
    skip_syncs();
    work_in_memory();
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        write_old_scope();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            put("s", "a", "1");
        }
        if (!sweep.killed)
            CHECK_STR(list_directory("db/s"), ".floor .locks a.row b.mark b.row");
        check_whole();
    }
}

TEST(the_first_write_can_fail_at_each_call)
{
    skip_syncs();
    work_in_memory();
    open_store();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        write_old_scope();
        FAULTED(&sweep, try_put("s", "a", "1", 4, 0));
        check_whole();
    }
}

TEST(a_reader_without_write_access_reads_both_formats_and_changes_nothing)
{
    write_old_scope();
    put("t", "k", "1");
    CHECK_INT(run("chmod 755 . && chmod -R a+rX,a-w db").status, 0);
    const char *before = run("ls -lAR --full-time db").out;
    pid_t pid;
    IN_CHILD (pid) {
        (void)drop_root();
        CHECK_STR(shown("s", "a"), "4/2 \"a\"");
        CHECK_STR(shown("s", "erased"), "not_found");
        CHECK_STR(keys_of("s", 0), "a|b|");
        CHECK_STR(shown("t", "k"), "1/1 1");
    }
    CHECK_INT(finish_child(pid), 0);
    CHECK_STR(run("ls -lAR --full-time db").out, before);
    CHECK_INT(run("chmod -R u+w db").status, 0);
}

TEST(a_move_of_format_1_is_waited_for_until_it_ends)
{
    write_old_scope();
    write_file("db/s/.locks/scope.closed", "");
    const struct outcome outcome =
        run("echo 1 | gjc-lock run db/s/.locks/scope.closing -- gjc-store put db s a --timeout 20");
    CHECK_INT(outcome.status, 75);
    CHECK(exists("db/s/erased.mark") && !blocks_old_writers());
    put("s", "a", "1");
    check_whole();
}

TEST(a_key_that_an_old_writer_holds_keeps_its_mark_and_holds_up_no_other)
{
    write_old_scope();
    CHECK_INT(run("echo 1 | gjc-lock run db/s/.locks/erased.lock -- gjc-store put db s a --timeout 0").status,
              0);
    CHECK(exists("db/s/erased.mark"));
    write_first_format("erased", 20, 4, NULL);
    CHECK_INT(put("s", "erased", "1"), 21);
}

TEST(the_floor_outlives_the_directory_of_locks)
{
    write_old_scope();
    put("s", "a", "1");
    remove_tree("db/s/.locks");
    CHECK_INT(put("s", "erased", "1"), 10);
    CHECK(blocks_old_writers());
}
