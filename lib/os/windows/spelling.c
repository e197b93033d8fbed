#include "os/spelling.h"

/* A directory can be set to heed case, and then two locks whose names differ only in case share their queue
 * and their slots. That admits fewer holders, and never more. */
unsigned gjc_os_ignored_in_names(const char *directory)
{
    (void)directory;
    return GJC_OS_IGNORES_CASE;
}
