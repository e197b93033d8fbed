/* How this system spells paths. Every system also accepts "/" between names, so a relative path can be a
 * literal. */
#ifndef GJC_OS_PATH_H
#define GJC_OS_PATH_H

#include <stdbool.h>
#include <stddef.h>

/* The separator to write. The build sets it where it differs. */
#ifndef GJC_OS_SEPARATOR
#define GJC_OS_SEPARATOR '/'
#endif

/* Every character that separates names. */
extern const char gjc_os_separators[];

static inline bool gjc_os_is_separator(char character)
{
    return character == GJC_OS_SEPARATOR || character == '/';
}

/* How many bytes name the path's root, with the separator after it, if any. 0 for a relative path. */
size_t gjc_os_root_length(const char *path);

static inline bool gjc_os_is_absolute(const char *path)
{
    return gjc_os_root_length(path) > 0;
}

/* For text that has slashes on every system: globs, URLs, and relative paths in stored or shared formats. */
#define GJC_FORMAT_SLASH '/'

#endif
