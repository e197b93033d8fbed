#include "support/test.h"

#include "base/paging.h"
#include "base/path.h"
#include "base/sha256.h"
#include "base/text.h"

static char *trimmed(const char *source)
{
    size_t length = strlen(source);
    gjc_text_trim(&source, &length);
    return text("%.*s", (int)length, source);
}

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

TEST(trimming_knows_unicode_spaces)
{
    CHECK_STR(trimmed("\xEF\xBB\xBF \t\u00a0é 茶\u3000\r\n"), "é 茶");
    CHECK_STR(trimmed(" \n"), "");
    CHECK_STR(trimmed("\xA0x\xA0"), "\xA0x\xA0");
}

TEST(order_is_by_utf16_code_units)
{
    CHECK(gjc_text_compare_utf16("🍵", "\uFF21") < 0);
    CHECK(gjc_text_compare_utf16("\uD7FF", "🍵") < 0);
    CHECK(gjc_text_compare_utf16("a", "ab") < 0);
    CHECK(gjc_text_compare_utf16("a", "a") == 0);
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

TEST(windows_clamp_and_continue)
{
    gjc_window window = gjc_window_of(7, -4, 3, 20, 50);
    CHECK(window.offset == 0 && window.count == 3 && window.next_offset == 3);
    window = gjc_window_of(7, 4, 3, 20, 50);
    CHECK(window.first == 4 && window.count == 3 && window.next_offset == -1);
    window = gjc_window_of(7, INT64_MAX, 3, 20, 50);
    CHECK(window.offset == INT64_MAX && window.count == 0 && window.next_offset == -1);
    CHECK_INT(gjc_window_of(99, 0, 0, 20, 50).count, 20);
    CHECK_INT(gjc_window_of(99, 0, -1, 20, 50).count, 1);
    CHECK_INT(gjc_window_of(99, 0, INT64_MAX, 20, 50).count, 50);
}
