/* A stat that bypasses the attribute cache. */
#ifndef GJC_OS_LINUX_STATX_H
#define GJC_OS_LINUX_STATX_H

#include "os/fs.h"

/* `call` is the name at the seam, and `flags` are those of fstatat(2). Without statx(2) it is a plain stat.
 */
gjc_os_result gjc_os_stat_at_server(const char *call, gjc_os_handle directory, const char *path, int flags,
                                    gjc_os_stat *status);

#endif
