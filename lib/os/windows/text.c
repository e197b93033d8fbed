#include "os/windows/text.h"

#include "os/memory.h"

#include <string.h>

#define BEYOND_ONE_UNIT 0x10000U
#define HIGH_SURROGATE 0xD800U
#define LOW_SURROGATE 0xDC00U

static bool is_surrogate(uint32_t code, uint32_t kind)
{
    return (code & ~0x3FFU) == kind;
}

/* Gives the number of bytes of the first character, or 0 if it is malformed. */
static size_t decode(const unsigned char *bytes, size_t length, uint32_t *code)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, BEYOND_ONE_UNIT};
    const size_t count = *bytes < 0x80 ? 1 : *bytes < 0xC0 ? 0 : *bytes < 0xE0 ? 2 : *bytes < 0xF0 ? 3 : 4;
    if (count == 0 || count > length || *bytes > 0xF4)
        return 0;
    *code = count == 1 ? *bytes : *bytes & (0x7FU >> count);
    for (size_t i = 1; i < count; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3FU);
    }
    return *code >= lowest[count] && *code <= 0x10FFFF ? count : 0;
}

gjc_os_result gjc_win_widen(const char *text, size_t length, wchar_t *wide, size_t room)
{
    size_t used = 0;
    for (size_t at = 0, count; at < length; at += count) {
        uint32_t code = 0;
        count = decode((const unsigned char *)text + at, length - at, &code);
        /* A pair that is written as two surrogates would be a second spelling of one name. */
        if (count == 0 ||
            (used > 0 && is_surrogate(code, LOW_SURROGATE) && is_surrogate(wide[used - 1], HIGH_SURROGATE)))
            return GJC_WIN_FAILURE(ERROR_NO_UNICODE_TRANSLATION);
        if (used + 1 + (code >= BEYOND_ONE_UNIT) >= room)
            return GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
        if (code >= BEYOND_ONE_UNIT) {
            wide[used++] = (wchar_t)(HIGH_SURROGATE | (code - BEYOND_ONE_UNIT) >> 10);
            code = LOW_SURROGATE | (code & 0x3FF);
        }
        wide[used++] = (wchar_t)code;
    }
    if (used >= room)
        return GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
    wide[used] = L'\0';
    return (gjc_os_result)used;
}

gjc_os_result gjc_win_narrow(const wchar_t *wide, size_t length, char *text, size_t room)
{
    static const uint32_t leads[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t used = 0;
    for (size_t at = 0; at < length; at++) {
        uint32_t code = wide[at];
        if (is_surrogate(code, HIGH_SURROGATE) && at + 1 < length &&
            is_surrogate(wide[at + 1], LOW_SURROGATE))
            code = BEYOND_ONE_UNIT + ((code & 0x3FF) << 10 | (wide[++at] & 0x3FFU));
        const size_t count = code < 0x80 ? 1 : code < 0x800 ? 2 : code < BEYOND_ONE_UNIT ? 3 : 4;
        if (used + count >= room)
            return GJC_OS_FAILURE(GJC_OS_NAME_TOO_LONG);
        for (size_t i = count - 1; i > 0; i--, code >>= 6)
            text[used + i] = (char)(0x80 | (code & 0x3F));
        text[used] = (char)(leads[count] | code);
        used += count;
    }
    text[used] = '\0';
    return (gjc_os_result)used;
}

char *gjc_win_narrow_copy(const wchar_t *wide, size_t length)
{
    const size_t room = 3 * length + 1;
    char *text = gjc_os_alloc(room);
    if (text)
        (void)gjc_win_narrow(wide, length, text, room);
    return text;
}

bool gjc_win_ends_with(const char *text, const char *ending)
{
    const size_t length = strlen(text);
    return length >= strlen(ending) && _stricmp(text + length - strlen(ending), ending) == 0;
}
