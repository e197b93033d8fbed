/* Protections that bind even a file's owner. */
#ifndef GJC_OS_PROTECTION_H
#define GJC_OS_PROTECTION_H

#include "os/result.h"

/* Gives 1 if the open file is known to be marked so that it cannot be renamed or removed, such as immutable
 * or append-only. The same then holds for a directory's entries. Otherwise 0, or a failure. */
gjc_os_result gjc_os_is_protected(gjc_os_handle fd);

#endif
