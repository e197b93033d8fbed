#include "support/test.h"

#include "base/paging.h"
#include "base/text.h"

static char *trimmed(const char *source)
{
    size_t length = strlen(source);
    gjc_text_trim(&source, &length);
    return text("%.*s", (int)length, source);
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
