/* What a process runs, where, and as whom. Its command line and directory are only in its own memory. */
#include "os/memory.h"
#include "os/path.h"
#include "os/windows/command_line.h"
#include "os/windows/native_path.h"
#include "os/windows/process.h"
#include "os/windows/security.h"
#include "os/windows/text.h"

#include <string.h>

/* The documented RTL_USER_PROCESS_PARAMETERS leaves the directory among its reserved members. */
#define DIRECTORY_OFFSET (offsetof(RTL_USER_PROCESS_PARAMETERS, Reserved2) + 5 * sizeof(void *))

static bool read_memory(gjc_os_handle process, const void *address, void *data, size_t size)
{
    return GJC_WIN_CALL("read_process", NULL,
                        ReadProcessMemory(gjc_win_handle(process), address, data, size, NULL)) == 0;
}

/* Leaves *text as NULL if it cannot be read. */
static gjc_os_result read_text(gjc_os_handle process, const char *address, char **text)
{
    UNICODE_STRING string = {0};
    if (!read_memory(process, address, &string, sizeof string) || string.Length == 0)
        return 0;
    wchar_t *wide = gjc_os_alloc(string.Length);
    const bool is_unreadable = wide && !read_memory(process, string.Buffer, wide, string.Length);
    if (wide && !is_unreadable)
        *text = gjc_win_narrow_copy(wide, string.Length / sizeof *wide);
    gjc_os_free(wide);
    return *text || is_unreadable ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

static gjc_os_result read_parameters(gjc_os_handle process, gjc_os_process_details *details)
{
    PROCESS_BASIC_INFORMATION basics = {0};
    const char *parameters = NULL;
    if (NtQueryInformationProcess(gjc_win_handle(process), ProcessBasicInformation, &basics, sizeof basics,
                                  NULL) < 0 ||
        !read_memory(process, (const char *)basics.PebBaseAddress + offsetof(PEB, ProcessParameters),
                     &parameters, sizeof parameters))
        return 0;
    gjc_os_result result = read_text(process, parameters + offsetof(RTL_USER_PROCESS_PARAMETERS, CommandLine),
                                     &details->command_line);
    if (details->command_line)
        details->command_line_length = gjc_win_split_arguments(details->command_line);
    /* A 32-bit process keeps its directory elsewhere. */
    BOOL is_narrow = TRUE;
    if (result == 0 && IsWow64Process(gjc_win_handle(process), &is_narrow) && !is_narrow)
        result = read_text(process, parameters + DIRECTORY_OFFSET, &details->directory);
    char *directory = details->directory;
    if (directory && strlen(directory) > gjc_os_root_length(directory) && gjc_win_ends_with(directory, "\\"))
        directory[strlen(directory) - 1] = '\0';
    return result;
}

static gjc_os_result read_image(gjc_os_handle process, gjc_os_process_details *details)
{
    wchar_t wide[GJC_WIN_PATH_ROOM];
    DWORD length = ARRAYSIZE(wide);
    if (GJC_WIN_CALL("process_image", NULL,
                     QueryFullProcessImageNameW(gjc_win_handle(process), 0, wide, &length)) < 0)
        return 0;
    if (!(details->executable = gjc_win_narrow_copy(wide, length)))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    details->has_image = gjc_os_stat_path(GJC_OS_CWD, details->executable, &details->image) == 0;
    return 0;
}

gjc_os_result gjc_os_process_details_read(const gjc_os_pid_lookup *lookup, gjc_os_process_details *details)
{
    *details = (gjc_os_process_details){.user = -1};
    if (lookup->pin < 0)
        return 0;
    details->user = gjc_win_user_of(gjc_win_handle(lookup->pin));
    gjc_os_result result = read_image(lookup->pin, details);
    const gjc_os_handle reader =
        gjc_win_open_process(lookup->pid, PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ);
    if (result == 0 && reader >= 0)
        result = read_parameters(reader, details);
    gjc_os_close(reader);
    return result;
}

void gjc_os_process_details_clear(gjc_os_process_details *details)
{
    gjc_os_free(details->command_line);
    gjc_os_free(details->executable);
    gjc_os_free(details->directory);
}
