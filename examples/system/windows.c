/* Arguments, variables, the standard streams and the console. */
#include "system.h"
#include "windows_files.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <signal.h>
#include <stdlib.h>
#include <windows.h>

/* It needs windows.h. */
#include <shellapi.h>

/* The numbers that libgjc takes on Windows. */
const struct system_signal system_signals[] = {{"KILL", 9}, {"TERM", 15}, {"CONT", 18}, {"STOP", 19}, {0}};
const int32_t system_highest_signal = 64;

static UINT code_page_before;
static void (*on_ending)(int signal_number);

static void restore_console(void)
{
    fflush(NULL);
    if (code_page_before)
        SetConsoleOutputCP(code_page_before);
}

/* The code page belongs to the console, which others share, so it is changed only if we write there. */
static void set_up_console(void)
{
    DWORD mode;
    if (GetConsoleOutputCP() == CP_UTF8 || (!GetConsoleMode(GetStdHandle(STD_OUTPUT_HANDLE), &mode) &&
                                            !GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode)))
        return;
    code_page_before = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    atexit(restore_console);
}

void system_start(int *argc, char ***argv)
{
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), argc);
    *argv = wide ? calloc((size_t)*argc + 1, sizeof **argv) : NULL;
    if (!*argv)
        _Exit(EXIT_FAILURE);
    for (int i = 0; i < *argc; i++)
        if (!((*argv)[i] = windows_narrow(wide[i])))
            _Exit(EXIT_FAILURE);
    LocalFree(wide);
    /* What is typed at a console stays text, so that Ctrl-Z ends it. */
    DWORD mode;
    if (!GetConsoleMode(GetStdHandle(STD_INPUT_HANDLE), &mode))
        _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    set_up_console();
}

void system_exit(int status)
{
    restore_console();
    _Exit(status);
}

bool system_set_variable(const char *name, const char *value)
{
    wchar_t *wide_name = windows_widen(name);
    wchar_t *wide_value = value ? windows_widen(value) : NULL;
    const bool is_set = wide_name && (wide_value || !value) &&
                        (SetEnvironmentVariableW(wide_name, wide_value) ||
                         (!value && GetLastError() == ERROR_ENVVAR_NOT_FOUND));
    free(wide_name);
    free(wide_value);
    errno = ENOMEM;
    return is_set;
}

bool system_is_inherited(int fd)
{
    (void)fd;
    return false;
}

bool system_can_write_output(void)
{
    errno = EBADF;
    return GetFileType(GetStdHandle(STD_OUTPUT_HANDLE)) != FILE_TYPE_UNKNOWN;
}

int64_t system_milliseconds(void)
{
    return (int64_t)GetTickCount64();
}

/* Windows has no such limit, and none of these signals. */
void system_raise_file_limit(void)
{
}
void system_survive_lost_output(void)
{
}
void system_ignore_hangup(void)
{
}
void system_keep_exit_statuses(void)
{
}

static BOOL WINAPI handle_console_event(DWORD event)
{
    (void)event;
    on_ending(SIGINT);
    return TRUE;
}

void system_catch_endings(void (*handler)(int signal_number))
{
    on_ending = handler;
    SetConsoleCtrlHandler(handle_console_event, TRUE);
}
