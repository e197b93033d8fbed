/* Reaching the directory that holds a name. */
#ifndef GJC_OS_DARWIN_PARENT_H
#define GJC_OS_DARWIN_PARENT_H

#include "os/result.h"

/* Pins the directory of the path's last name. */
gjc_os_result gjc_darwin_open_parent(gjc_os_handle directory, const char *path);

#endif
