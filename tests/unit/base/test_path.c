#include "support/test.h"

#include "base/path.h"
#include "base/sha256.h"
#include "base/timestamp.h"

static char *normalized(const char *path)
{
    char *copy = text("%s", path);
    gjc_path_normalize(copy);
    return copy;
}

static char *key_name(const char *key)
{
    gjc_buffer name = {0};
    OK(gjc_path_add_key(&name, key, &err));
    return taken(gjc_buffer_take(&name));
}

TEST(paths_are_taken_apart_lexically)
{
    CHECK_STR(normalized("//a/./b/../c//"), "/a/c");
    CHECK_STR(normalized("/../.."), "/");
    CHECK_STR(normalized("/a/..b/..."), "/a/..b/...");
    CHECK_STR(taken(gjc_path_parent("/a//b/")), "/a");
    CHECK_STR(taken(gjc_path_parent("/a")), "/");
    CHECK_STR(taken(gjc_path_parent("a")), ".");
    CHECK_STR(taken(gjc_path_join("/", "a")), "/a");
    CHECK(gjc_path_is_within("/a/b", "/a") && gjc_path_is_within("/a", "/") &&
          !gjc_path_is_within("/ab", "/a"));
}

TEST(directories_are_made_unless_a_file_is_in_the_way)
{
    OK(gjc_path_make_directories("a/b/c", 0700, true, &err));
    OK(gjc_path_make_directories("a/b/c", 0700, true, &err));
    write_file("a/file", "");
    FAILS(GJC_ERR_IO, gjc_path_make_directories("a/file", 0700, false, &err));
    CHECK_INT(gjc_error_errno(err), ENOTDIR);
    CHECK_STR(list_directory("a"), "b file");
}

TEST(keys_become_safe_names)
{
    CHECK_STR(key_name("plain_key-1"), "plain_key-1");
    CHECK_STR(key_name("-A/..é"), "%2d%41%2f%2e%2e%c3%a9");
    CHECK_STR(key_name(""), "%");
    const char *longest = text("%0128d", 0);
    CHECK_STR(key_name(longest), longest);
    char hash[GJC_SHA256_HEX_SIZE];
    gjc_sha256_hex(text("%0129d", 0), 129, hash);
    CHECK_STR(key_name(text("%0129d", 0)), text("=%s", hash));
}

TEST(names_are_visited_without_their_separators)
{
    gjc_buffer joined = {0};
    const char *name = "//a/./bc//";
    for (size_t length; (length = gjc_path_next_name(&name)) > 0; name += length)
        gjc_path_add(&joined, text("%.*s", (int)length, name));
    CHECK_STR(taken(gjc_buffer_take(&joined)), "a/./bc");
}

TEST(ascending_and_trimming_keep_the_root)
{
    char path[] = "/a//b/";
    CHECK_INT(gjc_path_trimmed_length(path), strlen("/a//b"));
    CHECK(gjc_path_ascend(path));
    CHECK_STR(path, "/a");
    CHECK(gjc_path_ascend(path) && !gjc_path_ascend(path));
    CHECK_STR(path, "/");
    CHECK(!gjc_path_ascend(text("a")));
    CHECK_INT(gjc_path_trimmed_length("///"), 1);
    CHECK(gjc_path_is_root("//") && !gjc_path_is_root("/a") && !gjc_path_is_root(""));
}

static const char *opened = "";

static int record_opens(const char *call, const char *path)
{
    if (strcmp(call, "open") != 0)
        return 0;
    opened = text("%s%s ", opened, path);
    return EACCES;
}

TEST(ancestors_are_synced_unless_they_can_be_neither_read_nor_written)
{
    fault_deny("create_unnamed", NULL, EACCES);
    fault_watch(record_opens);
    OK(gjc_path_sync_ancestors("/a/b/c", SIZE_MAX, &err));
    OK(gjc_path_sync_ancestors("/x/y/z", 1, &err));
    CHECK_STR(opened, "/a/b /a / /x/y ");
    fault_clear();
    OK(gjc_path_make_directories("a/b", 0700, false, &err));
    char *path;
    OK(gjc_path_absolute("a/b", &path, &err));
    fault_deny("sync", NULL, EIO);
    FAILS(GJC_ERR_IO, gjc_path_sync_ancestors(taken(path), 1, &err));
}

TEST(a_timestamp_settles_after_the_coarsest_tick_that_fits_it)
{
    CHECK_INT(gjc_timestamp_tick(5000000001), 1);
    CHECK_INT(gjc_timestamp_tick(5010000000), 10000000);
    CHECK_INT(gjc_timestamp_tick(5000000000), GJC_TIMESTAMP_COARSEST_TICK_NS);
    CHECK_INT(gjc_timestamp_settles_at(50, 10), 60);
    CHECK_INT(gjc_timestamp_settles_at(INT64_MAX - 1, 10), INT64_MAX);
}
