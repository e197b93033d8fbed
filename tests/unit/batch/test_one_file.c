/* Writing one file piece by piece, and moving one over another. */
#include "batches.h"

static gjc_status stream(const char *path, uint32_t mode, uint32_t flags)
{
    GJC_AUTO(gjc_batch) batch = NULL;
    GJC_TRY(gjc_batch_begin_file(path, mode, flags, &batch, &err));
    GJC_TRY(gjc_batch_append(batch, "ne", 2, &err));
    GJC_TRY(gjc_batch_append(batch, "w", 1, &err));
    return gjc_batch_commit(batch, &err);
}

TEST(content_appears_only_at_the_commit)
{
    write_file("f", "old");
    gjc_batch *batch = NULL;
    OK(gjc_batch_begin_file("f", 0, 0, &batch, &err));
    OK(gjc_batch_append(batch, "x", 1, &err));
    CHECK_STR(read_file("f"), "old");
    FAILS(GJC_ERR_STATE, put_text(batch, "other", ""));
    gjc_batch_free(batch);
    CHECK_STR(list_directory("."), "f");
    CHECK(chmod("f", 0751) == 0);
    FAILS(GJC_ERR_EXISTS, stream("f", 0, GJC_BATCH_ABSENT));
    OK(stream("f", 0, 0));
    CHECK_STR(read_file("f"), "new");
    CHECK_INT(mode_of("f"), 0751);
    OK(stream("f", 0666, 0));
    OK(stream("g", 0, GJC_BATCH_ABSENT));
    CHECK(mode_of("f") == 0666 && mode_of("g") == 0600);
    FAILS(GJC_ERR_NOT_FOUND, stream("typo/f", 0, 0));
    FAILS(GJC_ERR_INVALID, stream("f/", 0, 0));
}

TEST(a_symlink_is_followed_only_on_request)
{
    write_file("real/f", "old");
    CHECK(chmod("real/f", 0640) == 0 && symlink("real/f", "link") == 0 && symlink("real/g", "dangling") == 0);
    FAILS(GJC_ERR_WRONG_TYPE, stream("link", 0, 0));
    OK(stream("link", 0, GJC_BATCH_FOLLOW));
    OK(stream("dangling", 0, GJC_BATCH_FOLLOW));
    CHECK_STR(read_file("real/f"), "new");
    CHECK_STR(read_file("real/g"), "new");
    CHECK_INT(mode_of("real/f"), 0640);
    write_file("source", "moved");
    OK(gjc_file_replace_from("link", "source", GJC_BATCH_FOLLOW, &err));
    CHECK_STR(read_file("real/f"), "moved");
    CHECK(mkfifo("fifo", 0600) == 0 && symlink("fifo", "special") == 0);
    FAILS(GJC_ERR_WRONG_TYPE, stream("special", 0, GJC_BATCH_FOLLOW));
}

TEST(a_planted_file_does_not_get_the_content)
{
    write_file("d/f", "planted");
    if (chown("d/f", 123, 123) != 0)
        SKIP("it needs root");
    CHECK(chmod("d", 01777) == 0);
    FAILS(GJC_ERR_REFUSED, stream("d/f", 0, 0));
    GJC_AUTO(gjc_batch) batch = begun();
    FAILS(GJC_ERR_REFUSED, put_text(batch, "f", "secret"));
}

TEST(a_file_or_symlink_is_moved_over_another)
{
    write_file("one", "1");
    write_file("two", "2");
    CHECK(symlink("one", "current") == 0 && symlink("two", "next") == 0 && mkdir("dir", 0700) == 0);
    FAILS(GJC_ERR_INVALID, gjc_file_replace_from("two", "next", 0, &err));
    FAILS(GJC_ERR_INVALID, gjc_file_replace_from("one", "./one", 0, &err));
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_replace_from("one", "typo", 0, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_file_replace_from("dir", "one", 0, &err));
    FAILS(GJC_ERR_WRONG_TYPE, gjc_file_replace_from("one", "dir", 0, &err));
    OK(gjc_file_replace_from("current", "next", 0, &err));
    CHECK_STR(read_file("current"), "2");
    OK(gjc_file_replace_from("two", "one", 0, &err));
    CHECK_STR(read_file("current"), "1");
    CHECK_STR(list_directory("."), "current dir two");
}

TEST(a_moved_file_does_not_replace_a_symlink)
{
    write_file("f", "old");
    write_file("source", "new");
    CHECK(symlink("f", "link") == 0);
    FAILS(GJC_ERR_WRONG_TYPE, gjc_file_replace_from("link", "source", 0, &err));
    CHECK_STR(read_file("link"), "old");
}

TEST(a_moved_file_takes_the_old_ones_mode_and_owner)
{
    write_file("f", "old");
    write_file("source", "new");
    CHECK(chmod("f", 0640) == 0 && chmod("source", 0444) == 0);
    (void)!chown("f", 1234, 5678); /* only root may */
    struct stat old;
    struct stat now;
    CHECK(stat("f", &old) == 0);
    OK(gjc_file_replace_from("f", "source", 0, &err));
    CHECK_INT(mode_of("f"), 0640);
    CHECK(stat("f", &now) == 0 && now.st_uid == old.st_uid && now.st_gid == old.st_gid);
    CHECK_STR(read_file("f"), "new");
}

TEST(a_source_that_could_not_be_moved_keeps_its_mode_and_owner)
{
    write_file("f", "old");
    write_file("source", "secret");
    CHECK(chmod("f", 0644) == 0 && chmod("source", 0400) == 0);
    (void)!chown("f", 1234, 5678); /* only root may */
    struct stat before;
    struct stat after;
    CHECK(stat("source", &before) == 0);
    fault_deny("rename", NULL, EACCES);
    FAILS(GJC_ERR_PERMISSION, gjc_file_replace_from("f", "source", 0, &err));
    CHECK_INT(mode_of("source"), 0400);
    CHECK(stat("source", &after) == 0 && after.st_uid == before.st_uid && after.st_gid == before.st_gid);
}

static int unlink_source_once_open(const char *call, const char *path)
{
    static bool is_open;
    if (is_open && exists("source"))
        CHECK(unlink("source") == 0);
    is_open |= strcmp(call, "open") == 0 && strcmp(path, "source") == 0;
    return 0;
}

TEST(a_file_that_is_no_longer_the_source_is_not_changed)
{
    write_file("f", "old");
    write_file("stored", "new");
    CHECK(chmod("f", 0666) == 0 && chmod("stored", 0400) == 0 && link("stored", "source") == 0);
    fault_watch(unlink_source_once_open);
    FAILS(GJC_ERR_NOT_FOUND, gjc_file_replace_from("f", "source", 0, &err));
    CHECK_INT(mode_of("stored"), 0400);
}

TEST(a_moved_file_that_has_another_name_is_not_changed)
{
    write_file("f", "old");
    write_file("stored", "new");
    CHECK(chmod("f", 0666) == 0 && chmod("stored", 0400) == 0 && link("stored", "source") == 0);
    OK(gjc_file_replace_from("f", "source", 0, &err));
    CHECK_INT(mode_of("stored"), 0400);
}

static void prepare(void)
{
    remove_tree("d");
    write_file("d/f", "old");
    write_file("source", "new");
}

static gjc_status replace(int by_moving)
{
    return by_moving ? gjc_file_replace_from("d/f", "source", 0, &err) : stream("d/f", 0, GJC_BATCH_FOLLOW);
}

TEST_EACH(a_failure_or_a_kill_leaves_the_old_or_the_new, 2)
{
    work_in_memory();
    for (fault_sweep sweep = {0}; fault_sweep_next(&sweep);) {
        prepare();
        const gjc_status status = FAULTED(&sweep, replace(each));
        if (status != GJC_ERR_MAYBE_COMMITTED)
            CHECK_STR(read_file("d/f"), status == GJC_OK ? "new" : "old");
    }
    for (kill_sweep sweep = {0}; kill_sweep_next(&sweep);) {
        prepare();
        IN_KILLED_CHILD (&sweep) {
            kill_sweep_arm(&sweep);
            OK(replace(each));
        }
        CHECK(strcmp(read_file("d/f"), "new") == 0 || (sweep.killed && strcmp(read_file("d/f"), "old") == 0));
    }
}
