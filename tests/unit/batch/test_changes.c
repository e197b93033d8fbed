/* What a batch accepts and refuses, and what it keeps. */
#include "batches.h"

#include "support/stack.h"

#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/xattr.h>

/* It comes last, because its macros break the <sys/mount.h> of older C libraries. */
#include <linux/fs.h>

TEST(a_commit_makes_all_and_a_free_makes_none)
{
    prepare_example();
    gjc_batch *batch = begun();
    OK(add_example(batch, &err));
    CHECK_STR(read_file("d/a"), "old a");
    gjc_batch_free(batch);
    CHECK(!is_example_made());
    OK(commit_example(&err));
    CHECK(is_example_made());
    CHECK_STR(list_directory("d"), "a sub x");
}

TEST(a_missing_directory_is_not_made)
{
    gjc_batch *batch = NULL;
    FAILS(GJC_ERR_NOT_FOUND, gjc_batch_begin("typo", 0, NULL, &batch, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_batch_begin("", 0, NULL, &batch, NULL, &err));
    FAILS(GJC_ERR_INVALID, gjc_batch_begin(".", -2, NULL, &batch, NULL, &err));
    CHECK_STR(list_directory("."), "");
    write_file("file", "");
    FAILS(GJC_ERR_WRONG_TYPE, gjc_batch_begin("file", 0, NULL, &batch, NULL, &err));
}

/* The failure must also keep the changes before it from being committed. */
static void check_refused(gjc_status status, const char *name, bool removes)
{
    GJC_AUTO(gjc_batch) batch = begun();
    OK(put_text(batch, "first", "x"));
    FAILS(status, removes ? gjc_batch_remove(batch, name, NULL, 0, &err) : put_text(batch, name, "x"));
    CHECK_INT(gjc_batch_commit(batch, NULL), GJC_ERR_STATE);
    CHECK(!exists("d/first"));
}

TEST_EACH(no_name_leaves_the_directory, 2)
{
    prepare_example();
    write_file("outside/f", "theirs");
    CHECK(symlink("../outside", "d/link") == 0);
    const char *const refused[] = {"../outside/f",    "sub/../../outside/f", absolute("outside/f"),
                                   "link/f",          "link/new/f",          "..",
                                   ".gjc-batch.lock", "sub/.b.GJC-Batch-0"};
    for (size_t i = 0; i < COUNT(refused); i++)
        check_refused(GJC_ERR_REFUSED, refused[i], each);
    const char *const invalid[] = {"", ".", "a/", "sub/.", "./first", text("%300s", "")};
    for (size_t i = 0; i < COUNT(invalid); i++)
        check_refused(GJC_ERR_INVALID, invalid[i], each);
    check_refused(GJC_ERR_LIMIT, text("%5000s", ""), each);
    check_refused(GJC_ERR_WRONG_TYPE, "sub", each);
    check_refused(GJC_ERR_WRONG_TYPE, "a/b", each);
    CHECK(mkfifo("d/fifo", 0600) == 0);
    check_refused(GJC_ERR_WRONG_TYPE, "fifo", each);
    CHECK_STR(list_directory("outside"), "f");
    CHECK_STR(read_file("outside/f"), "theirs");
    CHECK_STR(list_directory("d"), "a fifo gone link sub");
}

TEST(a_symlink_is_removed_itself_and_never_replaced)
{
    prepare_example();
    CHECK(symlink("a", "d/link") == 0);
    check_refused(GJC_ERR_WRONG_TYPE, "link", false);
    GJC_AUTO(gjc_batch) batch = begun();
    OK(gjc_batch_remove(batch, "link", NULL, 0, &err));
    OK(gjc_batch_remove(batch, "absent/too", NULL, 0, &err));
    OK(gjc_batch_commit(batch, &err));
    CHECK(!is_example_made());
}

TEST(conditions_are_checked_when_they_are_added)
{
    prepare_example();
    gjc_file_identity *identity = NULL;
    OK(gjc_file_identify("d/a", 0, &identity, &err));
    const struct {
        const char *name;
        const gjc_file_identity *expected;
        uint32_t flags;
        gjc_status status;
    } cases[] = {
        {"a", identity, 0, GJC_OK},
        {"gone", identity, 0, GJC_ERR_MISMATCH},
        {"new", identity, 0, GJC_ERR_NOT_FOUND},
        {"no/new", identity, 0, GJC_ERR_NOT_FOUND},
        {"a", NULL, GJC_BATCH_ABSENT, GJC_ERR_EXISTS},
        {"new", NULL, GJC_BATCH_ABSENT, GJC_OK},
        {"a", identity, GJC_BATCH_ABSENT, GJC_ERR_INVALID},
        {"a", NULL, GJC_BATCH_FOLLOW, GJC_ERR_INVALID},
    };
    for (size_t i = 0; i < 2 * COUNT(cases); i++) {
        GJC_AUTO(gjc_batch) batch = begun();
        const size_t at = i / 2;
        FAILS(cases[at].status,
              i % 2 ? gjc_batch_remove(batch, cases[at].name, cases[at].expected, cases[at].flags, &err)
                    : gjc_batch_put(batch, cases[at].name, "", 0, 0, cases[at].expected, cases[at].flags,
                                    &err));
    }
    CHECK(!is_example_made());
    GJC_AUTO(gjc_batch) batch = begun();
    OK(gjc_batch_put(batch, "a", "mine", 4, 0, identity, 0, &err));
    gjc_file_identity_free(identity);
    OK(gjc_batch_commit(batch, &err));
    CHECK_STR(read_file("d/a"), "mine");
}

TEST_EACH(a_change_without_the_lock_stops_the_commit, 6)
{
    static const char *const commands[] = {"echo edit >d/a", "rm d/gone",     "echo >d/x/y/c",
                                           "echo >d/absent", "rm d/sub/.b.*", "mv d/sub d/moved"};
    prepare_example();
    GJC_AUTO(gjc_batch) batch = begun();
    OK(add_example(batch, &err));
    OK(gjc_batch_remove(batch, "absent", NULL, GJC_BATCH_ABSENT, &err));
    CHECK_INT(run("%s", commands[each]).status, 0);
    FAILS(GJC_ERR_CONFLICT, gjc_batch_commit(batch, &err));
    CHECK_STR(read_file("d/a"), each == 0 ? "edit\n" : "old a");
}

static void create_theirs(void *argument)
{
    write_file(argument, "theirs");
}

TEST(a_file_that_appears_at_the_last_moment_is_kept)
{
    prepare_example();
    GJC_AUTO(gjc_batch) batch = begun();
    OK(add_example(batch, &err));
    fault_run_at("rename_no_replace", 1, create_theirs, text("d/x/y/c"));
    FAILS(GJC_ERR_INCOMPLETE, gjc_batch_commit(batch, &err));
    CHECK_STR(json_at(gjc_error_details(err), "kept"), "[\"x/y/c\"]");
    CHECK_STR(read_file("d/x/y/c"), "theirs");
}

static void wait_long(void *argument)
{
    gjc_cancel_trigger(argument);
    sleep_ms(1100);
}

TEST_EACH(the_deadline_ends_at_the_decision, 2)
{
    prepare_example();
    gjc_cancel *cancel = NULL;
    GJC_AUTO(gjc_batch) batch = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    OK(gjc_batch_begin("d", 1000, cancel, &batch, NULL, &err));
    OK(add_example(batch, &err));
    if (each)
        fault_run_at("rename", 1, wait_long, cancel);
    else
        fault_run_at("sync", 1, wait_long, NULL);
    const gjc_status status = gjc_batch_commit(batch, NULL);
    /* A loaded machine may be late by itself. */
    CHECK_INT(status, each && fault_fired() ? GJC_OK : GJC_ERR_TIMEOUT);
    CHECK_INT(is_example_made(), status == GJC_OK);
    gjc_cancel_free(cancel);
}

TEST(a_cancel_or_a_lost_lock_prevents_the_commit)
{
    prepare_example();
    gjc_cancel *cancel = NULL;
    gjc_batch *batch = NULL;
    OK(gjc_cancel_new(&cancel, &err));
    OK(gjc_batch_begin("d", -1, cancel, &batch, NULL, &err));
    OK(add_example(batch, &err));
    FAILS(GJC_ERR_TIMEOUT, gjc_batch_begin("d", 0, NULL, &(gjc_batch *){NULL}, NULL, &err));
    CHECK_STR(gjc_error_code(err), NULL);
    gjc_cancel_trigger(cancel);
    gjc_cancel_free(cancel);
    FAILS(GJC_ERR_CANCELLED, gjc_batch_commit(batch, &err));
    gjc_batch_free(batch);

    batch = begun();
    OK(put_text(batch, "a", "late"));
    CHECK(unlink("d/.gjc-batch.lock") == 0);
    GJC_AUTO(gjc_batch) next = begun();
    OK(add_example(next, &err));
    OK(put_text(batch, "later", "late"));
    FAILS(GJC_ERR_LOCK_LOST, gjc_batch_commit(batch, &err));
    gjc_batch_free(batch);
    OK(gjc_batch_commit(next, &err));
    CHECK(is_example_made());
}

TEST(a_forked_child_leaves_the_batch_alone)
{
    prepare_example();
    GJC_AUTO(gjc_batch) batch = begun();
    GJC_AUTO(gjc_batch) one = NULL;
    OK(add_example(batch, &err));
    OK(gjc_batch_begin_file("f", 0, 0, &one, &err));
    pid_t child;
    IN_CHILD (child) {
        FAILS(GJC_ERR_STATE, gjc_batch_append(batch, "x", 1, &err));
        gjc_batch_free(batch);
        gjc_batch_free(one);
    }
    CHECK_INT(finish_child(child), 0);
    OK(gjc_batch_commit(batch, &err));
    OK(gjc_batch_commit(one, &err));
    CHECK(is_example_made());
}

TEST(readers_with_the_lock_see_one_moment)
{
    work_in_memory();
    write_file("d/a", "0");
    write_file("d/sub/b", "0");
    pid_t children[3];
    for (size_t i = 0; i < COUNT(children); i++) {
        IN_CHILD (children[i]) {
            for (int round = 0; round < 50; round++) {
                GJC_AUTO(gjc_batch) batch = begun();
                CHECK_STR(read_file("d/a"), read_file("d/sub/b"));
                const char *next = text("%ld", strtol(read_file("d/a"), NULL, 10) + 1);
                OK(put_text(batch, "a", next));
                OK(put_text(batch, "sub/b", next));
                if (i > 0)
                    OK(gjc_batch_commit(batch, &err));
            }
        }
    }
    for (size_t i = 0; i < COUNT(children); i++)
        CHECK_INT(finish_child(children[i]), 0);
    CHECK_STR(read_file("d/a"), "100");
}

TEST(metadata_is_kept)
{
    prepare_example();
    umask(0277);
    CHECK(chmod("d/a", 0751) == 0);
    const bool has_attribute = setxattr("d/a", "user.colour", "red", 3, 0) == 0;
    const bool is_given_away = chown("d/a", 123, 456) == 0 && chown("d", 789, 789) == 0;
    GJC_AUTO(gjc_batch) batch = begun();
    OK(put_text(batch, "a", "x"));
    OK(put_text(batch, "new", "x"));
    OK(gjc_batch_put(batch, "gone", "x", 1, 0664, NULL, 0, &err));
    OK(gjc_batch_commit(batch, &err));
    CHECK(mode_of("d/a") == 0751 && mode_of("d/new") == 0600 && mode_of("d/gone") == 0664);
    CHECK(!has_attribute || getxattr("d/a", "user.colour", NULL, 0) == 3);
    struct stat kept;
    struct stat made;
    CHECK(stat("d/a", &kept) == 0 && stat("d/new", &made) == 0);
    CHECK(!is_given_away || (kept.st_uid == 123 && kept.st_gid == 456 && made.st_uid == 789));
}

TEST(the_owner_can_finish_what_root_began)
{
    need_local_file_system();
    prepare_example();
    if (run("chmod 755 . && chown -R 65534:65534 d").status != 0 || geteuid() != 0)
        SKIP("it needs root");
    IN_CHILD_KILLED_AT ("close_written", 1)
        OK(commit_example(&err));
    pid_t child;
    IN_CHILD (child) {
        CHECK(drop_root());
        CHECK_STR(json_at(recovery(), "state"), "discarded");
    }
    CHECK_INT(finish_child(child), 0);
    IN_CHILD (child) {
        gjc_batch *batch = begun();
        OK(add_example(batch, &err));
        fault_signal_at("rename", 1, SIGKILL);
        OK(gjc_batch_commit(batch, &err));
    }
    CHECK_INT(finish_child(child), 128 + SIGKILL);
    IN_CHILD (child) {
        CHECK(drop_root());
        CHECK_STR(json_at(recovery(), "state"), "finished");
    }
    CHECK_INT(finish_child(child), 0);
    CHECK(is_example_made());
}

TEST_EACH(what_may_not_be_changed_is_refused_before_the_decision, 2)
{
    prepare_example();
    write_file("d/sticky/theirs", "x");
    const bool has_other_user = geteuid() == 0;
    CHECK(chmod(".", 0755) == 0 && chmod("d", 0777) == 0 && chmod("d/sub", 0555) == 0 &&
          chmod("d/sticky", 01777) == 0);
    pid_t child;
    IN_CHILD (child) {
        if (drop_root()) {
            check_refused(GJC_ERR_PERMISSION, "sub/b", each);
            if (has_other_user)
                check_refused(GJC_ERR_PERMISSION, "sticky/theirs", each);
        }
    }
    CHECK_INT(finish_child(child), 0);
    CHECK(chmod("d/sub", 0755) == 0);
}

TEST(a_mount_point_and_an_immutable_file_are_refused_before_the_decision)
{
    need_namespaces(0);
    enter_namespaces(0);
    make_directories("d");
    CHECK(mount("none", "d", "tmpfs", 0, NULL) == 0);
    write_file("d/a", "a");
    write_file("d/b", "b");
    CHECK(mount("d/b", "d/a", NULL, MS_BIND, NULL) == 0);
    check_refused(GJC_ERR_IO, "a", false);
    fault_deny("stat_origin", NULL, ENOSYS);
    check_refused(GJC_ERR_IO, "a", true);
    CHECK_HAS(gjc_error_message(err), "mount point");
    const int fd = open("d/b", O_RDONLY | O_CLOEXEC);
    if (ioctl(fd, FS_IOC_SETFLAGS, &(int){FS_IMMUTABLE_FL}) != 0)
        SKIP("it needs immutable files on tmpfs");
    check_refused(GJC_ERR_PERMISSION, "b", false);
}

TEST(two_names_for_one_file_are_refused)
{
    need_namespaces(0);
    enter_namespaces(0);
    prepare_example();
    make_directories("d/alias");
    CHECK(mount("d/sub", "d/alias", NULL, MS_BIND, NULL) == 0);
    for (int i = 0; i < 2; i++) {
        GJC_AUTO(gjc_batch) batch = begun();
        OK(i ? put_text(batch, "sub/new", "1") : gjc_batch_remove(batch, "sub/b", NULL, 0, &err));
        FAILS(GJC_ERR_INVALID, put_text(batch, i ? "alias/new" : "alias/b", "2"));
    }
    CHECK_STR(list_directory("d/sub"), "b");
}

TEST(many_files_need_few_descriptors)
{
    work_in_memory();
    make_directories("d");
    CHECK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}) == 0);
    GJC_AUTO(gjc_batch) batch = begun();
    for (int i = 0; i < 500; i++)
        OK(put_text(batch, text("%d/%d", i % 100, i), text("%d", i)));
    OK(gjc_batch_commit(batch, &err));
    for (int i = 0; i < 500; i++)
        CHECK_STR(read_file(text("d/%d/%d", i % 100, i)), text("%d", i));
}

TEST(too_many_changes_are_refused)
{
    make_directories("d");
    GJC_AUTO(gjc_batch) batch = begun();
    const char *padding = text("%250s", "");
    char name[300];
    gjc_status status = GJC_OK;
    long count = 0;
    for (; status == GJC_OK; count++) {
        snprintf(name, sizeof name, "%05ld%s", count, padding);
        status = gjc_batch_remove(batch, name, NULL, 0, NULL);
    }
    CHECK_INT(status, GJC_ERR_LIMIT);
    CHECK_INT(count, (16 << 20) / 255 + 1);
}

static void use_long_names(void *name)
{
    GJC_AUTO(gjc_batch) batch = begun();
    OK(put_text(batch, name, "x"));
    OK(put_text(batch, text("%0255d", 0), "x"));
    OK(gjc_batch_commit(batch, &err));
}

TEST(a_small_stack_is_enough)
{
    interrupt_example(1);
    char *name = text("f");
    for (int i = 0; i < 100; i++)
        name = text("deep/%s", name);
    on_small_stack(use_long_names, name);
    CHECK_STR(read_file(text("d/%s", name)), "x");
    CHECK_STR(read_file("d/x/y/c"), "new c");
}
