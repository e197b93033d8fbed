/* Publishing, replacing and staged writes. */
#include "helpers.h"

#include "file/read.h"
#include "file/stage.h"

#include <sys/file.h>
#include <sys/mount.h>
#include <sys/xattr.h>

static gjc_status publish(const char *path, const char *content)
{
    return gjc_file_publish(path, content, strlen(content), 0, 0, &err);
}

static gjc_status replace(const char *path, const char *content)
{
    return gjc_file_replace(path, content, strlen(content), 0, 0, &err);
}

static gjc_status stage_locked(gjc_file_stage *stage, const char *content)
{
    return gjc_file_stage_write(stage, GJC_OS_CWD, "d/f", "d/f", content, strlen(content), 0600,
                                GJC_FILE_LOCKED, &err);
}

static unsigned mode_of(const char *path)
{
    return status_of(path).st_mode & 07777;
}

/* The four ways to write d/f, each on a full system and on one without rename flags. */
enum {
    PUBLISH,
    PUBLISH_FROM,
    REPLACE,
    REPLACE_LOCKED,
    WAYS
};

static void prepare_way(int each)
{
    use_system(each / WAYS);
    remove_tree("d");
    make_directories("d");
    write_file(each % WAYS >= REPLACE ? "d/f" : "source", each % WAYS >= REPLACE ? "old" : "new");
}

static gjc_status write_by_way(int each)
{
    switch (each % WAYS) {
    case PUBLISH:
        return publish("d/f", "new");
    case PUBLISH_FROM:
        return gjc_file_publish_from("d/f", "source", 0, &err);
    case REPLACE:
        return replace("d/f", "new");
    default:
        return gjc_file_write(GJC_OS_CWD, "d/f", "d/f", "new", 3, 0600, GJC_FILE_LOCKED, &err);
    }
}

static bool is_written(int each)
{
    const char *content = read_file("d/f");
    if (content && strcmp(content, "new") == 0)
        return true;
    CHECK(each % WAYS >= REPLACE ? content && strcmp(content, "old") == 0 : !content);
    return false;
}

TEST_EACH(publish_never_replaces, SYSTEMS)
{
    use_system(each);
    if (each >= NO_LINKS) {
        FAILS(GJC_ERR_UNSUPPORTED, publish("f", "first"));
        CHECK_STR(list_directory("."), "");
        return;
    }
    CHECK(symlink("nowhere", "link") == 0 && mkdir("d", 0700) == 0);
    OK(publish("f", "first"));
    FAILS(GJC_ERR_EXISTS, publish("f", "second"));
    FAILS(GJC_ERR_EXISTS, publish("link", "second"));
    FAILS(GJC_ERR_EXISTS, publish("d", "second"));
    FAILS(GJC_ERR_NOT_FOUND, publish("missing/f", "second"));
    FAILS(GJC_ERR_INVALID, publish("g/", "second"));
    CHECK_STR(read_file("f"), "first");
    CHECK_INT(status_of("f").st_nlink, 1);
    CHECK_STR(list_directory("."), "d f link");
}

TEST_EACH(of_eight_publishers_one_wins, 2)
{
    use_system(each);
    pid_t publishers[8];
    for (size_t i = 0; i < COUNT(publishers); i++) {
        IN_CHILD (publishers[i]) {
            _exit(publish("f", text("%zu", i)));
        }
    }
    for (size_t i = 0; i < COUNT(publishers); i++) {
        const int status = finish_child(publishers[i]);
        CHECK_INT(status, strcmp(read_file("f"), text("%zu", i)) == 0 ? GJC_OK : GJC_ERR_EXISTS);
    }
    CHECK_STR(list_directory("."), "f");
}

TEST_EACH(publishes_a_finished_file_or_directory, NO_LINKS)
{
    use_system(each);
    write_file("work/tree/f", "content");
    write_file("work/file", "content");
    make_directories("empty");
    FAILS(GJC_ERR_EXISTS, gjc_file_publish_from("empty", "work/tree", 0, &err));
    FAILS(GJC_ERR_EXISTS, gjc_file_publish_from("work/file", "work/file", 0, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_publish_from("file", "missing", 0, &err));
    OK(gjc_file_publish_from("tree", "work/tree/", 0, &err));
    OK(gjc_file_publish_from("file", "work/file", 0, &err));
    CHECK_STR(list_directory("work"), "");
    CHECK_STR(read_file("tree/f"), "content");
    CHECK_STR(json_at(identity_json("file"), "nlink"), "1");
}

TEST(content_is_synced_before_the_name_and_the_name_after)
{
    if (!on_local_file_system())
        SKIP("this file system may lack rename flags, which changes the calls");
    trace_changes();
    OK(replace("f", "new"));
    CHECK_ORDER(changes(), "write sync rename sync");
    trace_changes();
    OK(publish("g", "new"));
    CHECK_ORDER(changes(), "write sync rename_no_replace sync");
    trace_changes();
    OK(gjc_file_publish_from("h", "g", 0, &err));
    CHECK_ORDER(changes(), "sync rename_no_replace sync");
    trace_changes();
    OK(gjc_file_replace("f", NULL, 0, 0, GJC_FILE_NO_SYNC, &err));
    CHECK(strstr(changes(), "rename") && !strstr(changes(), "sync"));
    CHECK_STR(read_file("f"), "");
}

TEST_EACH(modes_are_exact_and_replace_keeps_the_old_one, SYSTEMS)
{
    use_system(each);
    umask(0277);
    OK(replace("f", "1"));
    CHECK_INT(mode_of("f"), 0600);
    OK(gjc_file_replace("f", "2", 1, 0754, 0, &err));
    OK(replace("f", "3"));
    CHECK_INT(mode_of("f"), 0754);
    CHECK(chmod("f", 04755) == 0);
    OK(replace("f", "4"));
    CHECK_INT(mode_of("f"), 0755);
    FAILS(GJC_ERR_INVALID, gjc_file_replace("f", "5", 1, 04755, 0, &err));
    CHECK_STR(read_file("f"), "4");
}

TEST(replace_keeps_the_owner_or_else_narrows_the_group)
{
    write_file("d/f", "old");
    if (chown("d/f", 65534, 4321) != 0)
        SKIP("it needs to give files away");
    CHECK(chmod("d/f", 0664) == 0 && chmod("d", 0777) == 0);
    OK(replace("d/f", "new"));
    CHECK(status_of("d/f").st_uid == 65534 && status_of("d/f").st_gid == 4321 && mode_of("d/f") == 0664);
    CHECK(drop_root());
    OK(replace("d/f", "newer"));
    CHECK_INT(mode_of("d/f"), 0644);
}

TEST(replace_keeps_the_access_list)
{
    /* Owner rw, user 1234 rw, group nothing, mask rw, others nothing. Its mode reads 0660. */
    static const char list[44] = "\2\0\0\0"
                                 "\1\0\6\0\377\377\377\377\2\0\6\0\322\4\0\0\4\0\0\0\377\377\377\377"
                                 "\20\0\6\0\377\377\377\377\40\0\0\0\377\377\377\377";
    char found[64];
    write_file("d/listed", "old");
    write_file("d/plain", "old");
    if (setxattr("d/listed", "system.posix_acl_access", list, sizeof list, 0) != 0)
        SKIP("this file system has no access lists");
    CHECK(setxattr("d", "system.posix_acl_default", list, sizeof list, 0) == 0);
    OK(replace("d/plain", "new"));
    CHECK(getxattr("d/plain", "system.posix_acl_access", found, sizeof found) < 0);
    CHECK(removexattr("d", "system.posix_acl_default") == 0);
    OK(replace("d/listed", "new"));
    CHECK_INT(getxattr("d/listed", "system.posix_acl_access", found, sizeof found), sizeof list);
    CHECK(memcmp(found, list, sizeof list) == 0);
}

TEST(replace_takes_only_regular_files)
{
    const char *long_name = text("%0255d", 0);
    write_file("d/f", "old");
    CHECK(symlink("d/f", "link") == 0 && mkfifo("fifo", 0600) == 0);
    FAILS(GJC_ERR_WRONG_TYPE, replace("link", "new"));
    FAILS(GJC_ERR_WRONG_TYPE, replace("fifo", "new"));
    FAILS(GJC_ERR_WRONG_TYPE, replace("d", "new"));
    FAILS(GJC_ERR_WRONG_TYPE, replace("d/f/g", "new"));
    CHECK_STR(list_directory("."), "d fifo link");
    OK(replace(long_name, "new"));
    CHECK_STR(read_file(long_name), "new");
}

TEST(a_full_disk_changes_nothing)
{
    need_namespaces(0);
    make_directories("d");
    pid_t child;
    IN_CHILD (child) {
        enter_namespaces(0);
        CHECK(mount("none", "d", "tmpfs", 0, "size=128k") == 0);
        OK(replace("d/f", "old"));
        FAILS(GJC_ERR_IO, replace("d/f", text("%1000000s", "")));
        CHECK_INT(gjc_error_errno(err), ENOSPC);
        CHECK_STR(read_file("d/f"), "old");
        CHECK_STR(list_directory("d"), "f");
        write_file("source", "");
        FAILS(GJC_ERR_UNSUPPORTED, gjc_file_publish_from("d/g", "source", 0, &err));
        CHECK_INT(gjc_error_errno(err), EXDEV);
    }
    CHECK_INT(finish_child(child), 0);
}

static int rename_and_lose_the_answer(const char *call, const char *path)
{
    if (strcmp(call, "rename") != 0)
        return 0;
    CHECK(rename("d/.f.gjc-staged", text("d/%s", path)) == 0);
    return EIO;
}

TEST(a_lost_answer_is_settled_by_looking_or_else_admitted)
{
    need_local_file_system();
    prepare_way(REPLACE_LOCKED);
    fault_watch(rename_and_lose_the_answer);
    OK(write_by_way(REPLACE_LOCKED));
    CHECK(is_written(REPLACE_LOCKED));

    prepare_way(REPLACE_LOCKED);
    fault_watch(rename_and_lose_the_answer);
    fault_fail_at("stat", 3, EIO);
    FAILS(GJC_ERR_MAYBE_COMMITTED, write_by_way(REPLACE_LOCKED));

    prepare_way(REPLACE);
    fault_fail_at("sync", 2, EIO);
    FAILS(GJC_ERR_MAYBE_COMMITTED, write_by_way(REPLACE));
    prepare_way(REPLACE);
    fault_fail_at("rename", 1, EIO);
    FAILS(GJC_ERR_IO, write_by_way(REPLACE));
}

TEST(an_abandoned_stage_leaves_nothing)
{
    write_file("d/f", "old");
    gjc_file_stage stage = {0};
    OK(stage_locked(&stage, "new"));
    gjc_file_stage_clear(&stage);
    CHECK_STR(list_directory("d"), "f");
    CHECK_STR(read_file("d/f"), "old");

    write_file("d/.f.gjc-staged", "a dead writer's");
    const int directory = open("d", O_PATH);
    gjc_file_discard_staged(directory, "f");
    CHECK_STR(list_directory("d"), "f");
}

TEST(a_writer_whose_lock_was_broken_leaves_its_successor_alone)
{
    write_file("d/f", "old");
    gjc_file_stage robbed = {0};
    gjc_file_stage successor = {0};
    OK(stage_locked(&robbed, "late"));
    OK(stage_locked(&successor, "new"));
    FAILS(GJC_ERR_CONFLICT, gjc_file_stage_commit(&robbed, &err));
    gjc_file_stage_clear(&robbed);
    CHECK_STR(read_file("d/f"), "old");
    OK(gjc_file_stage_commit(&successor, &err));
    gjc_file_stage_clear(&successor);
    CHECK_STR(read_file("d/f"), "new");
}

static void another_writes(void)
{
    OK(replace("d/f", "other"));
}

static void another_dies_half_way(void)
{
    pid_t writer;
    IN_CHILD (writer) {
        gjc_file_stage stage = {0};
        OK(gjc_file_stage_write(&stage, GJC_OS_CWD, "d/f", "d/f", "ha", 2, 0600, GJC_FILE_NO_SYNC, &err));
        raise(SIGKILL);
    }
    CHECK_INT(finish_child(writer), 128 + SIGKILL);
}

TEST_EACH(a_second_writer_at_any_moment_never_spoils_the_first, 4)
{
    for (long nth = 1; nth < 30; nth++) {
        prepare_way(REPLACE);
        if (each / 2)
            another_dies_half_way();
        race_at(NULL, nth, each % 2 ? another_writes : another_dies_half_way);
        OK(replace("d/f", "new"));
        CHECK(strcmp(read_file("d/f"), "new") == 0 || (each % 2 && strcmp(read_file("d/f"), "other") == 0));
    }
}

TEST(readers_see_whole_contents_among_eight_writers)
{
    if (!on_local_file_system())
        SKIP("on this file system a reader may open a name that a rename has just hidden");
    OK(replace("f", text("%5000d", 0)));
    pid_t writers[8];
    for (size_t i = 0; i < COUNT(writers); i++) {
        IN_CHILD (writers[i]) {
            const char *content = text("%5000zu", i);
            for (int round = 0; round < 100; round++) {
                OK(gjc_file_replace("f", content, 5000, 0, GJC_FILE_NO_SYNC, &err));
                CHECK_INT(strlen(read_file("f")), 5000);
            }
        }
    }
    for (size_t i = 0; i < COUNT(writers); i++)
        CHECK_INT(finish_child(writers[i]), 0);
    CHECK_STR(list_directory("."), "f");
}

TEST(writes_without_kernel_locks_and_past_a_squatter)
{
    make_directories(".f.gjc-staged-0000000000000000");
    OK(replace("f", "first"));
    fault_deny("guard_file", NULL, ENOLCK);
    OK(replace("g", "second"));
    fault_clear();
    OK(replace("g", "third"));
    CHECK_STR(list_directory("."), ".f.gjc-staged-0000000000000000 f g");
}

static void fork_a_sleeper(void *pid)
{
    IN_CHILD (*(pid_t *)pid) {
        sleep_for_ever();
    }
}

TEST(no_kernel_lock_lingers_in_a_child_that_was_forked_meanwhile)
{
    pid_t sleeper = 0;
    fault_run_at("write", 1, fork_a_sleeper, &sleeper);
    OK(replace("f", "new"));
    CHECK(flock(open("f", O_RDONLY), LOCK_EX | LOCK_NB) == 0);
    kill_child(sleeper);
}

TEST(long_names_with_one_start_stage_apart)
{
    char first[GJC_FILE_NAME_SIZE];
    char second[GJC_FILE_NAME_SIZE];
    gjc_file_private_name(text("%0255d", 1), GJC_FILE_STAGED, first);
    gjc_file_private_name(text("%0255d", 2), GJC_FILE_STAGED, second);
    CHECK(strcmp(first, second) != 0);
}

TEST_EACH(tells_the_truth_after_every_fault, 2 * WAYS)
{
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        prepare_way(each);
        const gjc_status status = FAULTED(&sweep, write_by_way(each));
        const bool written = is_written(each);
        CHECK(status == GJC_ERR_MAYBE_COMMITTED || written == (status == GJC_OK));
        if (!sweep.persistent)
            CHECK_STR(list_directory("d"), exists("d/f") ? "f" : "");
    }
}

TEST_EACH(a_kill_leaves_the_old_or_the_new_and_the_next_writer_tidies, 2 * WAYS)
{
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        prepare_way(each);
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(write_by_way(each));
        }
        CHECK(is_written(each) || sweep.killed);
        /* Only a local file system can prove a writer dead that had no lock of the caller's. */
        if (each % WAYS == PUBLISH_FROM || (each % WAYS != REPLACE_LOCKED && !on_local_file_system()))
            continue;
        const gjc_status expected = each % WAYS == PUBLISH && exists("d/f") ? GJC_ERR_EXISTS : GJC_OK;
        FAILS(expected, write_by_way(each));
        CHECK_STR(list_directory("d"), "f");
    }
}

static void another_with_locks_dies_half_way(void)
{
    fault_clear();
    another_dies_half_way();
}

TEST(a_writer_without_a_kernel_lock_never_commits_anothers_content)
{
    prepare_way(REPLACE);
    fault_deny("guard_file", NULL, ENOLCK);
    race_at("rename", 1, another_with_locks_dies_half_way);
    OK(replace("d/f", "new"));
    CHECK_STR(read_file("d/f"), "new");
}

static void old_file_goes(void)
{
    CHECK(unlink("d/f") == 0);
}

TEST(replace_creates_a_file_that_is_removed_meanwhile)
{
    prepare_way(REPLACE);
    race_at("create", 1, old_file_goes);
    OK(replace("d/f", "new"));
    CHECK_INT(mode_of("d/f"), 0600);
    CHECK_STR(read_file("d/f"), "new");
}

static int link_and_lose_the_answer(const char *call, const char *path)
{
    (void)path;
    /* The request is then repeated, and finds the name taken. */
    CHECK(strcmp(call, "link") != 0 || link("source", "d/f") == 0);
    return 0;
}

TEST(a_link_whose_answer_was_lost_counts)
{
    prepare_way(WAYS + PUBLISH_FROM);
    fault_watch(link_and_lose_the_answer);
    OK(write_by_way(PUBLISH_FROM));
    CHECK_STR(visible_names("."), "d");
}

TEST(the_next_writer_clears_what_overlapping_writers_left)
{
    need_local_file_system();
    make_directories("in");
    pid_t writers[5];
    for (size_t i = 0; i < COUNT(writers); i++) {
        IN_CHILD (writers[i]) {
            fault_signal_at("write", 1, SIGSTOP);
            OK(gjc_file_replace("in/f", "old", 3, 0, 0, &err));
        }
        CHECK(wait_for_stop(writers[i]));
    }
    for (size_t i = 0; i < COUNT(writers); i++)
        if (i != 2)
            kill_child(writers[i]);
    OK(gjc_file_replace("in/f", "new", 3, 0, 0, &err));
    CHECK_STR(list_directory("in"), ".f.gjc-staged-0000000000000002 f");
    kill(writers[2], SIGCONT);
    CHECK_INT(finish_child(writers[2]), 0);
    CHECK_STR(list_directory("in"), "f");
}

/* NFS may hold a write back, and report its failure only when the file is closed. */
TEST(a_write_that_fails_only_at_the_close_replaces_nothing)
{
    write_file("d/a", "old");
    fault_deny("is_local", NULL, ENOSYS);
    fault_deny("close_written", NULL, EDQUOT);
    FAILS(GJC_ERR_IO, gjc_file_replace("d/a", "new", 3, 0, GJC_FILE_NO_SYNC, &err));
    CHECK_INT(gjc_error_errno(err), EDQUOT);
    CHECK_STR(read_file("d/a"), "old");
    CHECK_STR(list_directory("d"), "a");
}

/* It bites on FUSE, where publishing takes a link, an open name is only hidden, and the count is cached. */
TEST(a_file_that_was_just_published_has_one_link)
{
    make_directories("d");
    OK(gjc_file_publish("d/a", "new", 3, 0, 0, &err));
    CHECK_STR(list_directory("d"), "a");
    GJC_AUTO_BUFFER content = {0};
    OK(gjc_file_read(GJC_OS_CWD, "d/a", "d/a", 3, GJC_FILE_ONE_LINK | GJC_FILE_STABLE, &content, NULL, &err));
    CHECK_STR(content.data, "new");
}
