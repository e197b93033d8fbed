/* Clocks, randomness and plain facts about the calling process. */
#ifndef GJC_OS_SYSTEM_H
#define GJC_OS_SYSTEM_H

#include "os/result.h"

#include <stddef.h>
#include <stdint.h>

#define GJC_OS_HOST_MAX 65       /* with the final NUL */
#define GJC_OS_TIMESTAMP_SIZE 25 /* 2026-01-02T03:04:05.678Z and a NUL */

int64_t gjc_os_monotonic_ns(void);
int64_t gjc_os_wall_clock_ns(void);
int64_t gjc_os_wall_clock_ms(void);
gjc_os_result gjc_os_format_timestamp(int64_t wall_clock_ms, char text[GJC_OS_TIMESTAMP_SIZE]);

gjc_os_result gjc_os_random(void *bytes, size_t size);

int32_t gjc_os_pid(void);
uint32_t gjc_os_user(void); /* the effective one */
gjc_os_result gjc_os_host_name(char name[GJC_OS_HOST_MAX]);
const char *gjc_os_environment(const char *name);

/* The system's sentence for a code from gjc_os_native_code(). It may lie in `space`. */
const char *gjc_os_error_text(int number, char *space, size_t size);

#endif
