/* Paths, names and command lines, as text. */
#include "support.h"

#include "base/path.h"
#include "os/system.h"
#include "os/windows/command_line.h"
#include "os/windows/native_path.h"
#include "os/windows/text.h"

#include <wchar.h>

static const char *narrow(const wchar_t *wide)
{
    static char text[4 * GJC_OS_PATH_MAX];
    CHECK(gjc_win_narrow(wide, wcslen(wide), text, sizeof text) >= 0);
    return text;
}

static void encoding(void)
{
    static const wchar_t wide[] = {L'a', 0xE9, 0xD55C, 0xD83D, 0xDE00, 0xDC00, 0xD800, 0};
    static const char text[] = "a\xC3\xA9\xED\x95\x9C\xF0\x9F\x98\x80\xED\xB0\x80\xED\xA0\x80";
    wchar_t back[8];
    CHECK_TEXT(narrow(wide), text);
    CHECK_IS(gjc_win_widen(text, strlen(text), back, 8), 7);
    CHECK(wcscmp(back, wide) == 0);
    CHECK(gjc_os_is(gjc_win_widen(text, strlen(text), back, 7), GJC_OS_NAME_TOO_LONG));
    const char *const malformed[] = {
        "\x80", "\xC0\xAF", "\xE0\x80\xAF", "\xC3", "\xC3(", "\xF4\x90\x80\x80", "\xED\xA0\xBD\xED\xB8\x80"};
    for (size_t i = 0; i < ARRAYSIZE(malformed); i++)
        CHECK(gjc_os_is(gjc_win_widen(malformed[i], strlen(malformed[i]), back, 8), GJC_OS_INVALID));
}

static void roots(void)
{
    static const char *const rows[][2] = {
        {"C:\\a", "C:\\"},
        {"c:/a", "c:/"},
        {"C:a", ""},
        {"a\\b", ""},
        {"", ""},
        {"\\a", "\\"},
        {"\\\\host\\share\\a", "\\\\host\\share\\"},
        {"//host/share", "//host/share"},
        {"\\\\?\\C:\\a", "\\\\?\\C:\\"},
        {"\\\\?\\UNC\\host\\share\\a", "\\\\?\\UNC\\host\\share\\"},
    };
    for (size_t i = 0; i < ARRAYSIZE(rows); i++)
        CHECK_IS(gjc_os_root_length(rows[i][0]), strlen(rows[i][1]));
    char path[] = "C:/a/../../b/./c/";
    gjc_path_normalize(path);
    CHECK_TEXT(path, "C:\\b\\c");
}

static void native_paths(void)
{
    /* Ours, the kernel's, and what another program is given. */
    static const char *const rows[][3] = {
        {"C:/a//b/./c/../d", "\\??\\C:\\a\\b\\d", "C:\\a\\b\\d"},
        {"C:\\a\\..\\..", "\\??\\C:\\", "C:\\"},
        {"C:\\nul.lock", "\\??\\C:\\nul.lock", "C:\\nul.lock"},
        {"//host/share/a/../../b", "\\??\\UNC\\host\\share\\b", "\\\\host\\share\\b"},
        {"\\\\host\\share", "\\??\\UNC\\host\\share\\", "\\\\host\\share\\"},
        {"\\\\?\\UNC\\host\\share\\a", "\\??\\UNC\\host\\share\\a", "\\\\host\\share\\a"},
        {"\\\\?\\C:\\a", "\\??\\C:\\a", "C:\\a"},
        {"\\\\?\\Volume{1}\\a", "\\??\\Volume{1}\\a", "\\\\?\\Volume{1}\\a"},
    };
    static gjc_win_path native;
    char shown[GJC_OS_PATH_MAX];
    for (size_t i = 0; i < ARRAYSIZE(rows); i++) {
        CHECK_OK(gjc_win_path_make(GJC_OS_CWD, rows[i][0], &native));
        CHECK_TEXT(narrow(native.text), rows[i][1]);
        CHECK(gjc_win_path_show(native.text, native.length, shown) > 0);
        CHECK_TEXT(shown, rows[i][2]);
        CHECK_TEXT(narrow(gjc_win_path_for_programs(&native)), rows[i][2]);
    }
    char path[300] = "C:\\";
    memset(path + 3, 'a', 255);
    CHECK_OK(gjc_win_path_make(GJC_OS_CWD, path, &native));
    CHECK(wcsncmp(gjc_win_path_for_programs(&native), L"\\\\?\\C:\\a", 8) == 0);
    strcat(path, "a");
    CHECK(gjc_os_is(gjc_win_path_make(GJC_OS_CWD, path, &native), GJC_OS_NAME_TOO_LONG));
}

/* Windows counts a name's length in UTF-16, and Wine in bytes. */
static void long_names(void)
{
    static gjc_win_path native;
    char path[1000] = "C:\\";
    for (int i = 0; i < 255; i++)
        strcat(path, "\xED\x95\x9C");
    CHECK_OK(gjc_win_path_make(GJC_OS_CWD, path, &native));
    CHECK(strlen(gjc_path_name(path)) <= GJC_OS_NAME_MAX);
}

static void keys(void)
{
    static const char *const rows[][2] = {{"con", "%63on"},     {"nul", "%6eul"},       {"com1", "%63om1"},
                                          {"lpt9", "%6cpt9"},   {"aux", "%61ux"},       {"prn", "%70rn"},
                                          {"CON", "%43%4f%4e"}, {"console", "console"}, {"com10", "com10"},
                                          {"nul.a", "nul%2ea"}};
    for (size_t i = 0; i < ARRAYSIZE(rows); i++) {
        gjc_buffer name = {0};
        CHECK_OK(gjc_path_add_key(&name, rows[i][0], &failure));
        CHECK_TEXT(name.data, rows[i][1]);
        gjc_buffer_clear(&name);
    }
}

static void command_lines(void)
{
    static wchar_t line[GJC_WIN_LINE_ROOM];
    const char *const arguments[] = {"C:\\a b\\p", "", "x\\", "y z\\", "q\"r", "s\\\"t", "*", NULL};
    CHECK_OK(gjc_win_join_arguments(arguments, line));
    char text[200];
    strcpy(text, narrow(line));
    CHECK_TEXT(text, "\"C:\\a b\\p\" \"\" x\\ \"y z\\\\\" \"q\\\"r\" \"s\\\\\\\"t\" \"*\"");
    const size_t length = gjc_win_split_arguments(text);
    size_t at = 0;
    for (size_t i = 0; arguments[i]; at += strlen(arguments[i++]) + 1)
        CHECK_TEXT(text + at, arguments[i]);
    CHECK_IS(length, at);
    CHECK(gjc_os_is(gjc_win_join_arguments((const char *[]){"a\"b", NULL}, line), GJC_OS_INVALID));

    CHECK_OK(gjc_win_join_for_script("C:\\s.cmd", (const char *[]){"s", "a&b", "", "c", NULL}, line));
    CHECK_TEXT(narrow(line), "cmd.exe /d /e:on /v:off /s /c \"\"C:\\s.cmd\" \"a&b\" \"\" c\"");
    const char *const unsafe[] = {"\"&calc", "%PATH%", "!a!", "a\nb", "a\rb", "a b\\"};
    for (size_t i = 0; i < ARRAYSIZE(unsafe); i++)
        CHECK(gjc_os_is(gjc_win_join_for_script("s.cmd", (const char *[]){"s", unsafe[i], NULL}, line),
                        GJC_OS_INVALID));
}

static void times(void)
{
    char text[GJC_OS_TIMESTAMP_SIZE];
    CHECK_OK(gjc_os_format_timestamp(INT64_C(1709210096789), text));
    CHECK_TEXT(text, "2024-02-29T12:34:56.789Z");
    CHECK_IS(gjc_win_unix_ns(INT64_C(116444736000000001)), 100);
    CHECK_IS(gjc_win_unix_ns(INT64_MAX), INT64_MAX);
    CHECK_IS(gjc_win_unix_ns(0), INT64_MIN);
}

static void every_outcome_has_a_code(void)
{
    for (int outcome = GJC_OS_FAILED; outcome <= GJC_OS_NO_CHILD; outcome++)
        CHECK(gjc_os_native_code(GJC_OS_FAILURE(outcome)) > 0);
}

const struct test text_tests[] = {TEST(encoding),
                                  TEST(roots),
                                  TEST(native_paths),
                                  TEST(long_names),
                                  TEST(keys),
                                  TEST(command_lines),
                                  TEST(times),
                                  TEST(every_outcome_has_a_code),
                                  {0}};
