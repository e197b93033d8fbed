#include "os/path.h"

const char gjc_os_separators[] = "/";

size_t gjc_os_root_length(const char *path)
{
    return path[0] == '/';
}
