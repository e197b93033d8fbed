#include "os/system.h"

#include "os/fs.h"
#include "os/posix/seam.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <time.h>
#include <unistd.h>

static int64_t clock_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int64_t gjc_os_monotonic_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

int64_t gjc_os_wall_clock_ns(void)
{
    return clock_ns(CLOCK_REALTIME);
}

int64_t gjc_os_wall_clock_ms(void)
{
    return gjc_os_wall_clock_ns() / 1000000;
}

gjc_os_result gjc_os_format_timestamp(int64_t wall_clock_ms, char text[GJC_OS_TIMESTAMP_SIZE])
{
    const time_t seconds = (time_t)(wall_clock_ms / 1000);
    struct tm parts;
    if (wall_clock_ms < 0 || !gmtime_r(&seconds, &parts))
        return -EOVERFLOW;
    const size_t length = strftime(text, sizeof "2026-01-02T03:04:05", "%Y-%m-%dT%H:%M:%S", &parts);
    if (length == 0)
        return -EOVERFLOW;
    snprintf(text + length, GJC_OS_TIMESTAMP_SIZE - length, ".%03dZ", (int)(wall_clock_ms % 1000));
    return 0;
}

gjc_os_result gjc_os_random(void *bytes, size_t size)
{
    /* It has no short results, for the 256 bytes at most that it accepts. */
    int result;
    GJC_OS_CALL(result, "random", NULL, getentropy(bytes, size));
    if (result != -EPERM && result != -ENOSYS)
        return result;
    /* A seccomp filter from before that call. */
    const int device = gjc_os_open(GJC_OS_CWD, "/dev/urandom", GJC_OS_READ, 0);
    const bool is_filled = device >= 0 && gjc_os_read(device, bytes, size) == (ptrdiff_t)size;
    gjc_os_close(device);
    return is_filled ? 0 : result;
}

int32_t gjc_os_pid(void)
{
    return getpid();
}

uint32_t gjc_os_user(void)
{
    return geteuid();
}

gjc_os_result gjc_os_host_name(char name[GJC_OS_HOST_MAX])
{
    GJC_OS_RETURN("host_name", NULL, gethostname(name, GJC_OS_HOST_MAX));
}

const char *gjc_os_environment(const char *name)
{
    return getenv(name);
}

const char *gjc_os_error_text(int number, char *space, size_t size)
{
#ifdef __GLIBC__
    return strerror_r(number, space, size);
#else
    return strerror_r(number, space, size) == 0 ? space : "Unknown error";
#endif
}
