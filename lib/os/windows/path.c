#include "os/path.h"

#include "os/windows/native_path.h"
#include "os/windows/text.h"

#include <string.h>
#include <wchar.h>

#define LONGEST_NAME 255
#define PREFIX L"\\??\\"
#define PREFIX_LENGTH 4
#define UNC_PREFIX PREFIX L"UNC\\"
#define UNC_PREFIX_LENGTH 8
#define LONGEST_PLAIN_PATH (MAX_PATH - 13) /* of a directory, which must leave room for a short name */

const char gjc_os_separators[] = "\\/";

static bool has_two_separators(const char *path)
{
    return gjc_os_is_separator(path[0]) && gjc_os_is_separator(path[1]);
}

/* \\?\ or \\.\ */
static bool has_device_prefix(const char *path)
{
    return has_two_separators(path) && (path[2] == '?' || path[2] == '.') && gjc_os_is_separator(path[3]);
}

static size_t skip_names(const char *path, size_t length, int count)
{
    for (; count > 0; count--) {
        length += strcspn(path + length, gjc_os_separators);
        length += path[length] != '\0';
    }
    return length;
}

size_t gjc_os_root_length(const char *path)
{
    if (has_device_prefix(path)) {
        const bool is_unc = _strnicmp(path + PREFIX_LENGTH, "UNC", 3) == 0 && gjc_os_is_separator(path[7]);
        return skip_names(path, PREFIX_LENGTH, is_unc ? 3 : 1);
    }
    if (has_two_separators(path) && path[2] && !gjc_os_is_separator(path[2]))
        return skip_names(path, 2, 2);
    const char letter = (char)(path[0] | ('a' - 'A'));
    if (letter >= 'a' && letter <= 'z' && path[1] == ':' && gjc_os_is_separator(path[2]))
        return 3;
    return gjc_os_is_separator(path[0]);
}

static gjc_os_result append(gjc_win_path *native, const char *text, size_t length)
{
    wchar_t *end = native->text + native->length;
    const gjc_os_result added = gjc_win_widen(text, length, end, GJC_WIN_PATH_ROOM - native->length);
    for (gjc_os_result i = 0; i < added; i++)
        end[i] = end[i] == L'/' ? L'\\' : end[i];
    native->length += added > 0 ? (size_t)added : 0;
    return added;
}

static gjc_os_result append_name(gjc_win_path *native, const char *name, size_t length)
{
    /* A colon would name a stream of another file. */
    for (size_t i = 0; i < length; i++)
        if ((unsigned char)name[i] < ' ' || strchr(":*?\"<>|", name[i]))
            return GJC_WIN_FAILURE(ERROR_INVALID_NAME);
    const bool needs_separator = native->length > 0 && native->text[native->length - 1] != L'\\';
    gjc_os_result result = needs_separator ? append(native, "\\", 1) : 0;
    if (result >= 0)
        result = append(native, name, length);
    return result > LONGEST_NAME ? GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG) : result < 0 ? result : 0;
}

/* Gives GJC_OS_OUTSIDE if a relative path climbs above its start. An absolute one stops at `floor`. */
static gjc_os_result append_names(gjc_win_path *native, const char *rest, size_t floor)
{
    gjc_os_result result = 0;
    for (size_t length; result == 0 && *(rest += strspn(rest, gjc_os_separators)); rest += length) {
        length = strcspn(rest, gjc_os_separators);
        if (length > 2 || strspn(rest, ".") != length) {
            result = append_name(native, rest, length);
        } else if (length == 2) {
            if (native->length == 0)
                return GJC_OS_FAILURE(GJC_OS_OUTSIDE);
            while (native->length > floor && native->text[--native->length] != L'\\')
                continue;
        }
    }
    native->text[native->length] = L'\0';
    return result;
}

/* The root comes from `base`, which is absolute, and the names from both. */
static gjc_os_result make_absolute(gjc_win_path *native, const char *base, const char *more)
{
    const size_t root = gjc_os_root_length(base);
    const size_t skipped = has_device_prefix(base) ? PREFIX_LENGTH : has_two_separators(base) ? 2 : 0;
    native->root = NULL;
    native->length = skipped == 2 ? UNC_PREFIX_LENGTH : PREFIX_LENGTH;
    memcpy(native->text, UNC_PREFIX, sizeof UNC_PREFIX);
    gjc_os_result result = append(native, base + skipped, root - skipped);
    /* Without the separator, the path would name the volume and not its top directory. */
    if (result >= 0 && !gjc_os_is_separator(base[root - 1]) && (skipped == 2 || *more))
        result = append(native, "\\", 1);
    const size_t floor = native->length;
    if (result >= 0)
        result = append_names(native, base + root, floor);
    return result < 0 ? result : append_names(native, more, floor);
}

gjc_os_result gjc_win_path_make(gjc_os_handle directory, const char *path, gjc_win_path *native)
{
    const size_t root = gjc_os_root_length(path);
    if (!*path)
        return GJC_OS_FAILURE(GJC_OS_ABSENT);
    native->must_be_directory = gjc_os_is_separator(path[strlen(path) - 1]);
    if (root > 1)
        return make_absolute(native, path, "");
    const bool is_beneath = root == 0 && directory != GJC_OS_CWD;
    if (is_beneath) {
        native->root = gjc_win_handle(directory);
        native->length = 0;
        const gjc_os_result result =
            directory < 0 ? GJC_OS_FAILURE(GJC_OS_BAD_HANDLE) : append_names(native, path, 0);
        if (!gjc_os_is(result, GJC_OS_OUTSIDE))
            return result;
    }
    char base[GJC_OS_PATH_MAX] = "";
    const gjc_os_result result =
        is_beneath ? gjc_win_path_of(directory, base) : gjc_os_working_directory(base);
    if (result < 0)
        return result;
    /* A path that begins with one separator is on the working directory's drive. */
    if (root == 1)
        base[gjc_os_root_length(base)] = '\0';
    return make_absolute(native, base, path);
}

const wchar_t *gjc_win_path_for_programs(gjc_win_path *native)
{
    wchar_t *text = native->text;
    text[1] = L'\\';
    if (native->length - PREFIX_LENGTH > LONGEST_PLAIN_PATH)
        return text;
    if (wcsncmp(text + PREFIX_LENGTH, L"UNC\\", 4) != 0)
        return text[PREFIX_LENGTH + 1] == L':' ? text + PREFIX_LENGTH : text;
    text[UNC_PREFIX_LENGTH - 2] = L'\\';
    return text + UNC_PREFIX_LENGTH - 2;
}

gjc_os_result gjc_win_path_show(const wchar_t *wide, size_t length, char path[GJC_OS_PATH_MAX])
{
    const bool has_prefix = length > PREFIX_LENGTH + 1 && (wcsncmp(wide, PREFIX, PREFIX_LENGTH) == 0 ||
                                                           wcsncmp(wide, L"\\\\?\\", PREFIX_LENGTH) == 0);
    const bool is_unc =
        has_prefix && length > UNC_PREFIX_LENGTH && wcsncmp(wide + PREFIX_LENGTH, L"UNC\\", 4) == 0;
    const bool is_drive = has_prefix && wide[PREFIX_LENGTH + 1] == L':';
    const size_t skipped = is_unc ? UNC_PREFIX_LENGTH - 2 : is_drive ? PREFIX_LENGTH : 0;
    const gjc_os_result result = gjc_win_narrow(wide + skipped, length - skipped, path, GJC_OS_PATH_MAX);
    if (result > 0 && has_prefix && !is_drive)
        path[0] = path[1] = '\\';
    return result;
}

/* For the calls that give 0 on failure, and the size that they need if the buffer is too small. */
static gjc_os_result show_answer(const wchar_t *wide, DWORD length, char path[GJC_OS_PATH_MAX])
{
    return length == 0                   ? gjc_win_last_failure()
           : length >= GJC_WIN_PATH_ROOM ? GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG)
                                         : gjc_win_path_show(wide, length, path);
}

gjc_os_result gjc_win_path_of(gjc_os_handle fd, char path[GJC_OS_PATH_MAX])
{
    wchar_t wide[GJC_WIN_PATH_ROOM];
    if (!gjc_win_may_call("real_path", NULL))
        return gjc_win_last_failure();
    DWORD length = GetFinalPathNameByHandleW(gjc_win_handle(fd), wide, GJC_WIN_PATH_ROOM, VOLUME_NAME_DOS);
    /* A volume need not have a drive letter. */
    if (length == 0 && GetLastError() == ERROR_PATH_NOT_FOUND)
        length = GetFinalPathNameByHandleW(gjc_win_handle(fd), wide, GJC_WIN_PATH_ROOM, VOLUME_NAME_GUID);
    return show_answer(wide, length, path);
}

gjc_os_result gjc_os_working_directory(char path[GJC_OS_PATH_MAX])
{
    wchar_t wide[GJC_WIN_PATH_ROOM];
    const bool may_call = gjc_win_may_call("working_directory", NULL);
    return show_answer(wide, may_call ? GetCurrentDirectoryW(GJC_WIN_PATH_ROOM, wide) : 0, path);
}

gjc_os_result gjc_os_real_path(const char *path, char resolved[GJC_OS_PATH_MAX])
{
    const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN, 0);
    const gjc_os_result result = fd < 0 ? fd : gjc_win_path_of(fd, resolved);
    gjc_os_close(fd);
    return result;
}
