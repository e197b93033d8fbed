#include "base/spelling.h"

#include <string.h>
#include <utf8proc.h>

const char *gjc_spelling_fold(const char *name, unsigned ignored, char space[GJC_SPELLING_SIZE])
{
    if (!ignored)
        return name;
    const utf8proc_option_t options = (ignored & GJC_OS_IGNORES_CASE ? UTF8PROC_CASEFOLD : 0) |
                                      (ignored & GJC_OS_IGNORES_COMPOSITION ? UTF8PROC_DECOMPOSE : 0);
    utf8proc_int32_t letters[GJC_SPELLING_SIZE];
    const utf8proc_ssize_t count = utf8proc_decompose(
        (const utf8proc_uint8_t *)name, (utf8proc_ssize_t)strlen(name), letters, GJC_SPELLING_SIZE, options);
    if (count < 0 || count >= GJC_SPELLING_SIZE)
        return name;
    /* The bytes take the place of the letters. */
    const utf8proc_ssize_t length = utf8proc_reencode(letters, count, 0);
    return length < 0 || length >= GJC_SPELLING_SIZE ? name : memcpy(space, letters, (size_t)length + 1);
}
