#include "os/windows/libc.h"

#include <string.h>

void *gjc_win_memmem(const void *text, size_t length, const void *part, size_t part_length)
{
    const char *rest = text;
    for (const char *end = rest + length; (size_t)(end - rest) >= part_length; rest++) {
        if (part_length == 0)
            return (void *)(size_t)rest;
        char *found = memchr(rest, *(const char *)part, (size_t)(end - rest) - part_length + 1);
        if (!found || memcmp(found, part, part_length) == 0)
            return found;
        rest = found;
    }
    return NULL;
}

void *gjc_win_memrchr(const void *text, int byte, size_t length)
{
    for (const unsigned char *bytes = text; length-- > 0;)
        if (bytes[length] == (unsigned char)byte)
            return memchr(bytes + length, byte, 1);
    return NULL;
}

char *gjc_win_stpcpy(char *to, const char *from)
{
    const size_t length = strlen(from);
    memcpy(to, from, length + 1);
    return to + length;
}
