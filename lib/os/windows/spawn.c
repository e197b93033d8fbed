#include "os/memory.h"
#include "os/path.h"
#include "os/system.h"
#include "os/windows/command_line.h"
#include "os/windows/native_path.h"
#include "os/windows/process.h"
#include "os/windows/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define STANDARD_STREAMS 3
#define ATTRIBUTE_JOB_LIST 0x0002000D

/* What the C library notes of a descriptor. */
enum {
    DESCRIPTOR_IS_OPEN = 0x01,
    DESCRIPTOR_IS_PIPE = 0x08,
    DESCRIPTOR_IS_DEVICE = 0x40,
};

const char gjc_os_default_search_path[] = "C:\\Windows\\System32;C:\\Windows";
const char gjc_os_search_path_separator[] = ";";
const char gjc_os_null_device[] = "\\\\.\\NUL";

/* It is too large for a stack. */
struct request {
    gjc_win_command command;
    char found[GJC_OS_PATH_MAX];
    gjc_win_path program;
    gjc_win_path directory;
    wchar_t line[GJC_WIN_LINE_ROOM];
    HANDLE handles[GJC_OS_SPAWN_FDS];
    BYTE descriptors[sizeof(int) + GJC_OS_SPAWN_FDS * (1 + sizeof(HANDLE))];
};

static bool is_script(const char *path)
{
    return gjc_win_ends_with(path, ".bat") || gjc_win_ends_with(path, ".cmd");
}

/* Writes the absolute path of the file, if there is one. Symlinks stay, since a program may go by its name.
 */
static gjc_os_result try_path(gjc_os_handle directory, const char *path, const char *ending,
                              struct request *request)
{
    char *whole = request->found;
    gjc_os_result result = gjc_os_is_absolute(path) || directory < 0 ? 0 : gjc_win_path_of(directory, whole);
    if (result < 0)
        return result;
    size_t length = (size_t)result;
    if (length + 1 + strlen(path) + strlen(ending) >= GJC_OS_PATH_MAX)
        return GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
    if (length > 0)
        whole[length++] = GJC_OS_SEPARATOR;
    /* A directory in PATH may be quoted. */
    for (; *path; path++)
        if (*path != '"')
            whole[length++] = *path;
    memcpy(whole + length, ending, strlen(ending) + 1);
    gjc_os_stat status;
    if ((result = gjc_os_stat_link(GJC_OS_CWD, whole, &status)) < 0 ||
        (result = gjc_win_path_make(GJC_OS_CWD, whole, &request->program)) < 0)
        return result;
    /* Windows would drop a final dot or space, and so could run "a.bat." as a script without our knowing. */
    return status.type == GJC_OS_TYPE_DIRECTORY || gjc_win_ends_with(whole, ".") ||
                   gjc_win_ends_with(whole, " ")
               ? GJC_OS_FAILURE(GJC_OS_ABSENT)
               : 0;
}

static gjc_os_result find_program(const gjc_os_spawn_plan *plan, struct request *request)
{
    static const char *const endings[] = {"", ".exe", ".com", ".cmd", ".bat"};
    gjc_os_result failure = GJC_OS_FAILURE(GJC_OS_ABSENT);
    for (const char *const *path = plan->programs; *path; path++) {
        /* A bare name comes from an empty entry of PATH, which here does not stand for the working directory.
         */
        if (!strpbrk(*path, gjc_os_separators))
            continue;
        /* A file without an extension is no program, such as the shell script beside npm.cmd. */
        const char *dot = strrchr(*path, '.');
        for (size_t i = dot && !strpbrk(dot, gjc_os_separators) ? 0 : 1; i < ARRAYSIZE(endings); i++) {
            const gjc_os_result result = try_path(plan->directory, *path, endings[i], request);
            if (result == 0 || gjc_os_is(result, GJC_OS_NO_MEMORY))
                return result;
            failure = gjc_os_is(result, GJC_OS_DENIED) ? result : failure;
        }
    }
    return failure;
}

static gjc_os_result write_line(const gjc_os_spawn_plan *plan, struct request *request)
{
    const wchar_t *program = request->command.program = gjc_win_path_for_programs(&request->program);
    request->command.line = request->line;
    if (!is_script(request->found))
        return gjc_win_join_arguments(plan->arguments, request->line);
    gjc_os_result result = gjc_win_narrow(program, wcslen(program), request->found, sizeof request->found);
    if (result < 0 || (result = gjc_win_join_for_script(request->found, plan->arguments, request->line)) < 0)
        return result;
    wchar_t *shell = request->program.text;
    const UINT length = GetSystemDirectoryW(shell, MAX_PATH);
    memcpy(shell + length, L"\\cmd.exe", sizeof L"\\cmd.exe");
    request->command.program = shell;
    return length > 0 ? 0 : gjc_win_last_failure();
}

static gjc_os_result name_directory(gjc_os_handle directory, struct request *request)
{
    gjc_os_result result = gjc_win_path_of(directory, request->found);
    if (result >= 0 && (result = gjc_win_path_make(GJC_OS_CWD, request->found, &request->directory)) == 0)
        request->command.directory = gjc_win_path_for_programs(&request->directory);
    return result;
}

static int compare_variables(const void *first, const void *second)
{
    const char *a = *(const char *const *)first;
    const char *b = *(const char *const *)second;
    for (;; a++, b++) {
        const int left = *a == '=' ? 0 : *a >= 'a' && *a <= 'z' ? *a - ('a' - 'A') : (unsigned char)*a;
        const int right = *b == '=' ? 0 : *b >= 'a' && *b <= 'z' ? *b - ('a' - 'A') : (unsigned char)*b;
        if (left != right || left == 0)
            return left - right;
    }
}

/* The system wants the entries sorted. Many of its own libraries do not start without SystemRoot. */
static gjc_os_result write_environment(const char *const *given, wchar_t **block)
{
    char root[MAX_PATH] = "";
    if (gjc_os_environment("SystemRoot"))
        snprintf(root, sizeof root, "SystemRoot=%s", gjc_os_environment("SystemRoot"));
    size_t count = 0;
    size_t room = sizeof root + 2;
    for (; given[count]; count++) {
        room += strlen(given[count]) + 1;
        if (compare_variables(&given[count], &(const char *){root}) == 0)
            root[0] = '\0';
    }
    const char **entries = gjc_os_alloc((count + 1) * sizeof *entries);
    *block = entries ? gjc_os_alloc(room * sizeof **block) : NULL;
    gjc_os_result result = *block ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (*block) {
        memcpy(entries, given, count * sizeof *entries);
        entries[count] = root;
        count += root[0] != '\0';
        qsort(entries, count, sizeof *entries, compare_variables);
    }
    for (size_t i = 0, used = 0; result >= 0 && i < count; i++, used += (size_t)result + 1)
        result = gjc_win_widen(entries[i], strlen(entries[i]), *block + used, room - used);
    gjc_os_free(entries);
    return result < 0 ? result : 0;
}

gjc_os_result gjc_win_inheritable(HANDLE handle, ACCESS_MASK access)
{
    HANDLE copy = NULL;
    const gjc_os_result result =
        GJC_WIN_CALL("duplicate", NULL,
                     DuplicateHandle(GetCurrentProcess(), handle, GetCurrentProcess(), &copy, access, TRUE,
                                     access ? 0 : DUPLICATE_SAME_ACCESS));
    return result < 0 ? result : gjc_win_from_handle(copy);
}

/* No handle is 0, 1 or 2, so those stand for the caller's standard streams. */
static HANDLE handle_of(gjc_os_handle source)
{
    static const DWORD streams[] = {STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, STD_ERROR_HANDLE};
    HANDLE handle = source < STANDARD_STREAMS ? GetStdHandle(streams[source]) : gjc_win_handle(source);
    return handle == INVALID_HANDLE_VALUE ? NULL : handle;
}

/* A child's C library finds its descriptors in a block: their count, a byte for each, and a handle for each.
 */
static void describe_descriptors(const HANDLE *by_number, int count, struct request *request)
{
    BYTE *block = request->descriptors;
    memcpy(block, &count, sizeof count);
    for (size_t i = 0; i < (size_t)count; i++) {
        HANDLE handle = by_number[i] ? by_number[i] : INVALID_HANDLE_VALUE;
        const DWORD type = by_number[i] ? GetFileType(handle) : FILE_TYPE_UNKNOWN;
        block[sizeof count + i] = (BYTE)((by_number[i] ? DESCRIPTOR_IS_OPEN : 0) |
                                         (type == FILE_TYPE_PIPE ? DESCRIPTOR_IS_PIPE : 0) |
                                         (type == FILE_TYPE_CHAR ? DESCRIPTOR_IS_DEVICE : 0));
        memcpy(block + sizeof count + (size_t)count + i * sizeof handle, &handle, sizeof handle);
    }
    request->command.startup.lpReserved2 = block;
    request->command.startup.cbReserved2 = (WORD)(sizeof count + (size_t)count * (1 + sizeof(HANDLE)));
}

static gjc_os_result list_handles(const gjc_os_spawn_plan *plan, struct request *request)
{
    gjc_win_command *command = &request->command;
    HANDLE by_number[GJC_OS_SPAWN_FDS] = {handle_of(0), handle_of(1), handle_of(2)};
    bool is_given[GJC_OS_SPAWN_FDS] = {false};
    int count = STANDARD_STREAMS;
    for (const gjc_os_spawn_fd *fd = plan->fds; fd < plan->fds + plan->fd_count; fd++) {
        by_number[fd->number] = handle_of(fd->source);
        is_given[fd->number] = true;
        count = fd->number < count ? count : fd->number + 1;
    }
    command->handles = request->handles;
    for (int i = 0; i < count; i++) {
        const gjc_os_handle copy =
            by_number[i] ? gjc_win_inheritable(by_number[i], 0) : GJC_OS_FAILURE(GJC_OS_BAD_HANDLE);
        /* The host may have no standard streams. */
        if (copy < 0 && (is_given[i] || !gjc_os_is(copy, GJC_OS_BAD_HANDLE)))
            return copy;
        if ((by_number[i] = gjc_win_handle(copy)))
            command->handles[command->handle_count++] = by_number[i];
    }
    command->startup = (STARTUPINFOW){.dwFlags = STARTF_USESTDHANDLES,
                                      .hStdInput = by_number[0],
                                      .hStdOutput = by_number[1],
                                      .hStdError = by_number[2]};
    if (count > STANDARD_STREAMS)
        describe_descriptors(by_number, count, request);
    return 0;
}

static bool add_attribute(STARTUPINFOEXW *startup, DWORD_PTR kind, HANDLE *handles, size_t count)
{
    return count == 0 || UpdateProcThreadAttribute(startup->lpAttributeList, 0, kind, handles,
                                                   count * sizeof(HANDLE), NULL, NULL);
}

gjc_os_result gjc_win_create_process(gjc_win_command *command, gjc_win_child *child)
{
    _Alignas(max_align_t) char attributes[256];
    STARTUPINFOEXW startup = {command->startup, (void *)attributes};
    startup.StartupInfo.cb = sizeof startup;
    if (!InitializeProcThreadAttributeList(startup.lpAttributeList, 2, 0, &(SIZE_T){sizeof attributes}))
        return gjc_win_last_failure();
    PROCESS_INFORMATION made = {0};
    const gjc_os_result result = GJC_WIN_CALL(
        "spawn", NULL,
        add_attribute(&startup, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, command->handles, command->handle_count) &&
            add_attribute(&startup, ATTRIBUTE_JOB_LIST, &command->job, command->job != NULL) &&
            CreateProcessW(command->program, command->line, NULL, NULL, command->handle_count > 0,
                           command->flags | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT,
                           command->environment, command->directory, &startup.StartupInfo, &made));
    DeleteProcThreadAttributeList(startup.lpAttributeList);
    if (result == 0)
        *child = (gjc_win_child){(int32_t)made.dwProcessId, gjc_win_from_handle(made.hProcess),
                                 gjc_win_from_handle(made.hThread)};
    return result;
}

gjc_os_result gjc_win_start(const gjc_os_spawn_plan *plan, gjc_os_handle job, gjc_win_child *child)
{
    struct request *request = gjc_os_alloc(sizeof *request);
    if (!request)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    gjc_win_command *command = &request->command;
    command->job = gjc_win_handle(job);
    /* With a console of its own, which is not shown, the child is out of reach of ours and of Ctrl+C. */
    command->flags = (job >= 0 ? CREATE_SUSPENDED : 0U) |
                     (plan->new_session ? CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW : 0U);
    gjc_os_result result;
    if ((result = find_program(plan, request)) == 0 && (result = write_line(plan, request)) == 0 &&
        (plan->directory < 0 || (result = name_directory(plan->directory, request)) == 0) &&
        (result = write_environment(plan->environment, &command->environment)) == 0 &&
        (result = list_handles(plan, request)) == 0)
        result = gjc_win_create_process(command, child);
    for (size_t i = 0; i < command->handle_count; i++)
        CloseHandle(command->handles[i]);
    gjc_os_free(command->environment);
    gjc_os_free(request);
    return result;
}

gjc_os_result gjc_os_spawn(const gjc_os_spawn_plan *plan, gjc_os_process_facts *facts, bool *has_facts)
{
    gjc_win_child child = {0};
    const gjc_os_result result = gjc_win_start(plan, -1, &child);
    if (result < 0)
        return result;
    *has_facts = gjc_win_facts_of(child.process, facts) == 0;
    gjc_os_close(child.thread);
    /* Only a handle keeps the pid and the exit code. The caller's gjc_os_pin_open() takes this one. */
    (void)gjc_win_keep(-(int64_t)child.pid, child.process);
    return child.pid;
}
