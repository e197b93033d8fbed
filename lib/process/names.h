/* Comparing the names of variables and of programs as the system does. */
#ifndef GJC_PROCESS_NAMES_H
#define GJC_PROCESS_NAMES_H

#include "base/text.h"
#include "os/traits.h"

#include <string.h>

/* As strncmp(). Where case is ignored, that applies to ASCII letters. */
static inline int gjc_compare_system_names(const char *a, const char *b, size_t length)
{
    if (!GJC_OS_NAMES_IGNORE_CASE)
        return strncmp(a, b, length);
    for (size_t i = 0; i < length; i++) {
        const int left = (unsigned char)gjc_ascii_lower(a[i]);
        const int right = (unsigned char)gjc_ascii_lower(b[i]);
        if (left != right || left == 0)
            return left - right;
    }
    return 0;
}

#endif
