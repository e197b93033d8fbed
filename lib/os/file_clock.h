/* The clock that the kernel stamps files with. */
#ifndef GJC_OS_FILE_CLOCK_H
#define GJC_OS_FILE_CLOCK_H

#include "os/result.h"

/* A later change to a local file gets at least this time, cut to its file system's resolution. It lags the
 * wall clock by up to a scheduler tick. */
gjc_os_result gjc_os_file_clock(int64_t *now_ns);

#endif
