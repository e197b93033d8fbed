/* Walking from a directory up through its ancestors. */
#ifndef GJC_PATHS_ANCESTORS_H
#define GJC_PATHS_ANCESTORS_H

#include <stdbool.h>
#include <string.h>

/* Cuts the last component off an absolute, normalised path. Gives false for "/". */
static inline bool gjc_paths_ascend(char *path)
{
    char *slash = strrchr(path, '/');
    if (!slash || !path[1])
        return false;
    slash[slash == path] = '\0';
    return true;
}

#endif
