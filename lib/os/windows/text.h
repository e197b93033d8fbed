/* Converting text. Windows allows a surrogate without its partner, which becomes three bytes, as in WTF-8. */
#ifndef GJC_OS_WINDOWS_TEXT_H
#define GJC_OS_WINDOWS_TEXT_H

#include "os/windows/call.h"

/* Each writes a terminated string into `room` units, and gives its length or a failure. */
gjc_os_result gjc_win_widen(const char *text, size_t length, wchar_t *wide, size_t room);
gjc_os_result gjc_win_narrow(const wchar_t *wide, size_t length, char *text, size_t room);

/* Gives a new string, or NULL when memory runs out. */
char *gjc_win_narrow_copy(const wchar_t *wide, size_t length);

/* Ignores the case of ASCII letters. */
bool gjc_win_ends_with(const char *text, const char *ending);

#endif
