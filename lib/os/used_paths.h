/* Which files and directories the running processes are using. */
#ifndef GJC_OS_USED_PATHS_H
#define GJC_OS_USED_PATHS_H

#include "os/result.h"

enum gjc_os_use {
    GJC_OS_USE_DIRECTORY, /* as the working directory */
    GJC_OS_USE_READING,   /* as the executable, or through a handle */
    GJC_OS_USE_WRITING,
};

/* Gives 0, or a failure that ends the visits. */
typedef gjc_os_result gjc_os_used_path_visit(void *context, int32_t pid, const char *path,
                                             enum gjc_os_use use);

/* Visits the absolute paths that each process but the caller uses, one process after another. It passes over
 * those that the caller may not examine. The last name of a deleted file may be inexact. It is optional. */
gjc_os_result gjc_os_each_used_path(gjc_os_used_path_visit *visit, void *context);

#endif
