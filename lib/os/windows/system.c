#include "os/system.h"

#include "os/account.h"
#include "os/file_clock.h"
#include "os/image.h"
#include "os/machine_id.h"
#include "os/shared_settings.h"
#include "os/windows/native_path.h"
#include "os/windows/text.h"

#include <bcrypt.h>
#include <stdio.h>
#include <string.h>
#include <userenv.h>
#include <wchar.h>

#define SECOND_NS INT64_C(1000000000)
#define FILE_TIME_NS 100
#define UNIX_EPOCH INT64_C(116444736000000000) /* as a file time */
#define YEAR_10000_MS INT64_C(253402300800000)

const char gjc_os_shared_settings[] = "C:\\ProgramData";
const char gjc_os_own_image_source[] = "QueryFullProcessImageName";

int64_t gjc_win_unix_ns(int64_t file_time)
{
    const int64_t units = (file_time > 0 ? file_time : 0) - UNIX_EPOCH;
    return units > INT64_MAX / FILE_TIME_NS   ? INT64_MAX
           : units < INT64_MIN / FILE_TIME_NS ? INT64_MIN
                                              : units * FILE_TIME_NS;
}

DWORD gjc_win_milliseconds(int64_t time_ns)
{
    const int64_t rounded = time_ns / GJC_WIN_MILLISECOND + (time_ns % GJC_WIN_MILLISECOND != 0);
    return time_ns < 0 ? INFINITE : (DWORD)(rounded < INT32_MAX ? rounded : INT32_MAX);
}

int64_t gjc_os_monotonic_ns(void)
{
    LARGE_INTEGER now;
    LARGE_INTEGER rate;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&rate);
    return now.QuadPart / rate.QuadPart * SECOND_NS +
           now.QuadPart % rate.QuadPart * SECOND_NS / rate.QuadPart;
}

static int64_t read_clock(void(WINAPI *read)(FILETIME *))
{
    FILETIME now;
    read(&now);
    return gjc_win_unix_ns((int64_t)gjc_win_join(now.dwHighDateTime, now.dwLowDateTime));
}

int64_t gjc_os_wall_clock_ns(void)
{
    return read_clock(GetSystemTimePreciseAsFileTime);
}

int64_t gjc_os_wall_clock_ms(void)
{
    return gjc_os_wall_clock_ns() / GJC_WIN_MILLISECOND;
}

gjc_os_result gjc_os_file_clock(int64_t *now_ns)
{
    *now_ns = read_clock(GetSystemTimeAsFileTime);
    return 0;
}

gjc_os_result gjc_os_format_timestamp(int64_t wall_clock_ms, char text[GJC_OS_TIMESTAMP_SIZE])
{
    if (wall_clock_ms < 0 || wall_clock_ms >= YEAR_10000_MS)
        return GJC_WIN_FAILURE(ERROR_ARITHMETIC_OVERFLOW);
    const uint64_t units = (uint64_t)(wall_clock_ms * (GJC_WIN_MILLISECOND / FILE_TIME_NS) + UNIX_EPOCH);
    SYSTEMTIME parts;
    if (!FileTimeToSystemTime(&(FILETIME){(DWORD)units, (DWORD)(units >> 32)}, &parts))
        return gjc_win_last_failure();
    snprintf(text, GJC_OS_TIMESTAMP_SIZE, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", parts.wYear, parts.wMonth,
             parts.wDay, parts.wHour, parts.wMinute, parts.wSecond, parts.wMilliseconds);
    return 0;
}

gjc_os_result gjc_os_random(void *bytes, size_t size)
{
    return GJC_NT_CALL("random", NULL,
                       BCryptGenRandom(NULL, bytes, (ULONG)size, BCRYPT_USE_SYSTEM_PREFERRED_RNG));
}

int32_t gjc_os_pid(void)
{
    return (int32_t)GetCurrentProcessId();
}

/* The name that Node gives gjc, and not the short one in capitals. */
gjc_os_result gjc_os_host_name(char name[GJC_OS_HOST_MAX])
{
    wchar_t wide[MAX_PATH];
    DWORD length = ARRAYSIZE(wide);
    gjc_os_result result =
        GJC_WIN_CALL("host_name", NULL, GetComputerNameExW(ComputerNameDnsHostname, wide, &length));
    if (result == 0)
        result = gjc_win_narrow(wide, length, name, GJC_OS_HOST_MAX);
    return result < 0 ? result : 0;
}

gjc_os_result gjc_os_machine_id(char id[GJC_OS_MACHINE_ID_SIZE])
{
    char text[2 * GJC_OS_MACHINE_ID_SIZE] = "";
    DWORD size = sizeof text;
    if (!gjc_win_may_call("machine_id", NULL))
        return gjc_win_last_failure();
    const LSTATUS code = RegGetValueA(HKEY_LOCAL_MACHINE, "SOFTWARE\\Microsoft\\Cryptography", "MachineGuid",
                                      RRF_RT_REG_SZ | RRF_SUBKEY_WOW6464KEY, NULL, text, &size);
    if (code != ERROR_SUCCESS && code != ERROR_FILE_NOT_FOUND && code != ERROR_MORE_DATA)
        return GJC_WIN_FAILURE(code);
    const size_t length = GJC_OS_MACHINE_ID_SIZE - 1;
    if (code != ERROR_SUCCESS || strspn(text, "0123456789abcdefABCDEF-") != length ||
        strspn(text, "0-") == length)
        return 0;
    for (size_t i = 0; i < length; i++)
        id[i] = (char)(text[i] | ('a' - 'A'));
    id[length] = '\0';
    return (gjc_os_result)length;
}

const char *gjc_os_error_text(int number, char *space, size_t size)
{
    wchar_t wide[512];
    const DWORD flags =
        FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, (DWORD)number, 0, wide, ARRAYSIZE(wide), NULL);
    while (length > 0 && wcschr(L". \r\n", wide[length - 1]))
        length--;
    if (length == 0 || gjc_win_narrow(wide, length, space, size) < 0)
        snprintf(space, size, "Windows error %d", number);
    return space;
}

gjc_os_result gjc_os_account_home(char home[GJC_OS_PATH_MAX])
{
    wchar_t wide[GJC_WIN_PATH_ROOM];
    HANDLE token = NULL;
    gjc_os_result result = GJC_WIN_CALL("account", NULL,
                                        OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
                                            GetUserProfileDirectoryW(token, wide, &(DWORD){ARRAYSIZE(wide)}));
    if (token)
        CloseHandle(token);
    if (result == 0)
        result = gjc_win_path_show(wide, wcslen(wide), home);
    return result < 0 ? result : 0;
}

/* A running program's file cannot be deleted. It can be renamed, and only the kernel's name follows that. */
gjc_os_result gjc_os_open_own_image(char path[GJC_OS_PATH_MAX])
{
    wchar_t wide[GJC_WIN_PATH_ROOM];
    DWORD length = ARRAYSIZE(wide);
    gjc_os_result result =
        GJC_WIN_CALL("own_image", NULL, QueryFullProcessImageNameW(GetCurrentProcess(), 0, wide, &length));
    if (result == 0)
        result = gjc_win_path_show(wide, length, path);
    return result < 0 ? result : gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN, 0);
}

/* Each logon has drive letters of its own. */
gjc_os_result gjc_os_path_view(char view[GJC_OS_PATH_VIEW_SIZE])
{
    TOKEN_STATISTICS facts;
    HANDLE token = NULL;
    view[0] = '\0';
    if (OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
        GetTokenInformation(token, TokenStatistics, &facts, sizeof facts, &(DWORD){0}))
        snprintf(view, GJC_OS_PATH_VIEW_SIZE, "%lx:%lx", (DWORD)facts.AuthenticationId.HighPart,
                 facts.AuthenticationId.LowPart);
    if (token)
        CloseHandle(token);
    return 0;
}
