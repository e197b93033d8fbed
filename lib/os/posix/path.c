#include "os/path.h"

const char gjc_os_separators[] = "/";

bool gjc_os_is_separator(char character)
{
    return character == '/';
}

size_t gjc_os_root_length(const char *path)
{
    return path[0] == '/';
}
