/* A program gets one line, which it splits itself. Nearly all do so as Microsoft's C library does. */
#ifndef GJC_OS_WINDOWS_COMMAND_LINE_H
#define GJC_OS_WINDOWS_COMMAND_LINE_H

#include "os/windows/call.h"

#define GJC_WIN_LINE_ROOM 32767

/* Gives GJC_OS_INVALID if the first argument has a quotation mark, which cannot be written there. */
gjc_os_result gjc_win_join_arguments(const char *const *arguments, wchar_t text[GJC_WIN_LINE_ROOM]);

/* The line for cmd.exe to run a .bat or .cmd file, with all but the first argument. Gives GJC_OS_INVALID for
 * what cmd would change or could take for a command. */
gjc_os_result gjc_win_join_for_script(const char *script, const char *const *arguments,
                                      wchar_t text[GJC_WIN_LINE_ROOM]);

/* Splits a line in place, into arguments that each end with a NUL. Gives their total length. */
size_t gjc_win_split_arguments(char *line);

#endif
