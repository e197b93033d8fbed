#include "system.h"

#include <direct.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>
#include <winternl.h>

/* NOLINTBEGIN(performance-no-int-to-ptr, cert-dcl16-c): see lib/os/windows/.clang-tidy */

#define KILLED 0xDEAD0009U
#define LINE_ROOM 8192
#define MOST_HANDLES 1024

static bool refuses_removal;

static bool has_open_file_beneath(HANDLE directory)
{
    char outer[LINE_ROOM];
    char inner[LINE_ROOM];
    BY_HANDLE_FILE_INFORMATION facts;
    if (!GetFileInformationByHandle(directory, &facts) ||
        !(facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY))
        return false;
    const DWORD length = GetFinalPathNameByHandleA(directory, outer, sizeof outer, 0);
    for (uintptr_t number = 4; length > 0 && number < MOST_HANDLES; number += 4)
        if (GetFileType((HANDLE)number) == FILE_TYPE_DISK &&
            GetFinalPathNameByHandleA((HANDLE)number, inner, sizeof inner, 0) > length + 1 &&
            _strnicmp(inner, outer, length) == 0 && inner[length] == '\\')
            return true;
    return false;
}

/* The library gets this in place of NtSetInformationFile(). Windows refuses to rename a directory while a
 * file in it is open, and Wine does not, so this does, as far as the library's own process goes. */
static NTSTATUS NTAPI set_information(HANDLE file, IO_STATUS_BLOCK *outcome, void *info, ULONG size,
                                      FILE_INFORMATION_CLASS kind)
{
    const int extended_disposition = 64;
    const NTSTATUS device_error = (NTSTATUS)0xC0000185;
    const NTSTATUS access_denied = (NTSTATUS)0xC0000022;
    if (refuses_removal && (kind == FileDispositionInformation || (int)kind == extended_disposition))
        return device_error;
    return kind == FileRenameInformation && has_open_file_beneath(file)
               ? access_denied
               : NtSetInformationFile(file, outcome, info, size, kind);
}

/* Where the library, in this process, keeps the address of a function that it imports. */
static ULONG_PTR *find_import(const char *name)
{
    char *base = (char *)GetModuleHandleA("gjc.dll");
    const IMAGE_NT_HEADERS *headers = (void *)(base + ((IMAGE_DOS_HEADER *)base)->e_lfanew);
    const IMAGE_IMPORT_DESCRIPTOR *library =
        (void *)(base + headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress);
    for (; library->Name; library++) {
        const ULONG_PTR *names = (void *)(base + library->OriginalFirstThunk);
        for (size_t i = 0; names[i]; i++)
            if (!IMAGE_SNAP_BY_ORDINAL(names[i]) &&
                strcmp((char *)((IMAGE_IMPORT_BY_NAME *)(base + names[i]))->Name, name) == 0)
                return (ULONG_PTR *)(base + library->FirstThunk) + i;
    }
    return NULL;
}

static void replace_import(void)
{
    ULONG_PTR *import = find_import("NtSetInformationFile");
    DWORD protection;
    if (!import || !VirtualProtect(import, sizeof *import, PAGE_READWRITE, &protection))
        abort();
    *import = (ULONG_PTR)set_information;
}

void system_begin(intptr_t *input, intptr_t *output)
{
    /* The scenarios run sleep, timeout and setsid. Their stand-ins are in a directory beside this program. */
    static char path[32768];
    GetModuleFileNameA(NULL, path, MAX_PATH);
    memcpy(strrchr(path, '\\'), "\\scenario-tools;", sizeof "\\scenario-tools;");
    GetEnvironmentVariableA("PATH", path + strlen(path), (DWORD)(sizeof path - strlen(path)));
    SetEnvironmentVariableA("PATH", path);
    replace_import();
    *input = (intptr_t)GetStdHandle(STD_INPUT_HANDLE);
    *output = (intptr_t)GetStdHandle(STD_OUTPUT_HANDLE);
}

/* Only a named pipe can be read with a timeout. */
static bool make_output_pipe(HANDLE *ours, HANDLE *theirs, SECURITY_ATTRIBUTES *inherited)
{
    static unsigned count;
    char name[64];
    snprintf(name, sizeof name, "\\\\.\\pipe\\gjc-scenarios-%lu-%u", GetCurrentProcessId(), count++);
    *ours = CreateNamedPipeA(name, PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED, 0, 1, 65536, 65536, 0, NULL);
    *theirs = CreateFileA(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, inherited, OPEN_EXISTING, 0, NULL);
    return *theirs != INVALID_HANDLE_VALUE;
}

static bool start(char *line, bool with_errors, struct child *child)
{
    SECURITY_ATTRIBUTES inherited = {sizeof inherited, NULL, TRUE};
    STARTUPINFOA startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    HANDLE input = NULL;
    HANDLE output = NULL;
    PROCESS_INFORMATION made = {0};
    bool is_started = CreatePipe(&startup.hStdInput, &input, &inherited, 65536) &&
                      SetHandleInformation(input, HANDLE_FLAG_INHERIT, 0) &&
                      make_output_pipe(&output, &startup.hStdOutput, &inherited);
    startup.hStdError = with_errors ? startup.hStdOutput : GetStdHandle(STD_ERROR_HANDLE);
    SetHandleInformation(GetStdHandle(STD_INPUT_HANDLE), HANDLE_FLAG_INHERIT, 0);
    SetHandleInformation(GetStdHandle(STD_OUTPUT_HANDLE), HANDLE_FLAG_INHERIT, 0);
    is_started = is_started && CreateProcessA(NULL, line, NULL, NULL, TRUE, 0, NULL, NULL, &startup, &made);
    CloseHandle(startup.hStdInput);
    CloseHandle(startup.hStdOutput);
    if (!is_started) {
        CloseHandle(input);
        CloseHandle(output);
        errno = ENOEXEC;
        return false;
    }
    CloseHandle(made.hThread);
    *child = (struct child){(intptr_t)made.hProcess, (intptr_t)input, (intptr_t)output};
    return true;
}

static char *add_argument(char *end, const char *argument)
{
    *end++ = '"';
    for (size_t backslashes = 0;; argument++) {
        const size_t escapes = *argument == '"' ? backslashes + 1 : *argument ? 0 : backslashes;
        memset(end, '\\', escapes);
        end += escapes;
        if (!*argument)
            return end + sprintf(end, "\" ");
        backslashes = *argument == '\\' ? backslashes + 1 : 0;
        *end++ = *argument;
    }
}

bool system_start(const char *const *arguments, bool with_errors, struct child *child)
{
    char line[LINE_ROOM];
    char *end = line + sprintf(line, "\"%s%s\" ", *arguments, strstr(*arguments, ".exe") ? "" : ".exe");
    while (*++arguments)
        end = add_argument(end, *arguments);
    return start(line, with_errors, child);
}

bool system_start_command_line(const char *line, struct child *child)
{
    char copy[LINE_ROOM];
    snprintf(copy, sizeof copy, "%s", line);
    return start(copy, false, child);
}

void system_close_input(struct child *child)
{
    if (child->input >= 0)
        CloseHandle((HANDLE)child->input);
    child->input = -1;
}

int system_wait(struct child *child)
{
    DWORD code = KILLED;
    system_close_input(child);
    WaitForSingleObject((HANDLE)child->process, INFINITE);
    GetExitCodeProcess((HANDLE)child->process, &code);
    CloseHandle((HANDLE)child->process);
    CloseHandle((HANDLE)child->output);
    child->process = 0;
    return code > 255 ? -1 : (int)code;
}

void system_kill(struct child *child)
{
    if (child->process == 0)
        return;
    TerminateProcess((HANDLE)child->process, KILLED);
    system_wait(child);
}

long system_read(intptr_t stream, char *buffer, size_t size, int timeout_ms)
{
    HANDLE pipe = (HANDLE)stream;
    DWORD count = 0;
    /* Our own input is read with no timeout, or with none to spare. */
    if (timeout_ms == 0 && PeekNamedPipe(pipe, NULL, 0, NULL, &count, NULL) && count == 0)
        return -1;
    OVERLAPPED read = {.hEvent = CreateEventA(NULL, TRUE, FALSE, NULL)};
    bool is_read = ReadFile(pipe, buffer, (DWORD)size, &count, &read);
    if (!is_read && GetLastError() == ERROR_IO_PENDING) {
        if (WaitForSingleObject(read.hEvent, timeout_ms < 0 ? INFINITE : (DWORD)timeout_ms) == WAIT_TIMEOUT)
            CancelIo(pipe);
        is_read = GetOverlappedResult(pipe, &read, &count, TRUE);
    }
    const bool is_late = !is_read && GetLastError() == ERROR_OPERATION_ABORTED;
    CloseHandle(read.hEvent);
    return is_read ? (long)count : is_late ? -1 : 0;
}

bool system_write(intptr_t stream, const char *data, size_t size)
{
    DWORD count = 0;
    return WriteFile((HANDLE)stream, data, (DWORD)size, &count, NULL) && count == size;
}

void system_set_variable(const char *name, const char *value)
{
    SetEnvironmentVariableA(name, value);
}

int64_t system_pid(void)
{
    return GetCurrentProcessId();
}

void system_sleep(int milliseconds)
{
    Sleep((DWORD)milliseconds);
}

bool system_make_directory(const char *name)
{
    return _mkdir(name) == 0;
}

bool system_enter_directory(const char *path)
{
    return _chdir(path) == 0;
}

bool system_working_directory(char *path, size_t size)
{
    return _getcwd(path, (int)size) != NULL;
}

void system_each_file(const char *path, void (*visit)(const char *path))
{
    const DWORD attributes = GetFileAttributesA(path);
    if (!(attributes & FILE_ATTRIBUTE_DIRECTORY))
        visit(path);
    char entry[2 * MAX_PATH];
    WIN32_FIND_DATAA found;
    snprintf(entry, sizeof entry, "%s/*", path);
    HANDLE search = FindFirstFileA(entry, &found);
    if (search == INVALID_HANDLE_VALUE)
        return;
    do {
        snprintf(entry, sizeof entry, "%s/%s", path, found.cFileName);
        if (strcmp(found.cFileName, ".") != 0 && strcmp(found.cFileName, "..") != 0)
            system_each_file(entry, visit);
    } while (FindNextFileA(search, &found));
    FindClose(search);
}

/* No access right forbids removing a file and yet allows renaming it. */
bool system_without_removal(void (*action)(void *), void *argument)
{
    refuses_removal = true;
    action(argument);
    refuses_removal = false;
    return true;
}

/* NOLINTEND(performance-no-int-to-ptr, cert-dcl16-c) */
