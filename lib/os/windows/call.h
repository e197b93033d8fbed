/* Making a Windows call through the seam. A failure holds a Win32 error code, and a handle is a HANDLE, of
 * which only 32 bits are ever significant. */
#ifndef GJC_OS_WINDOWS_CALL_H
#define GJC_OS_WINDOWS_CALL_H

#include "os/result.h"

#include <stddef.h>

#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#include <winternl.h>

/* MinGW 10 lacks these. */
#ifndef ERROR_DIRECTORY_NOT_SUPPORTED
#define ERROR_DIRECTORY_NOT_SUPPORTED 336
#endif
#ifndef ERROR_ELEVATION_REQUIRED
#define ERROR_ELEVATION_REQUIRED 740
#endif
#ifndef ERROR_DISK_QUOTA_EXCEEDED
#define ERROR_DISK_QUOTA_EXCEEDED 1295
#endif

#define GJC_WIN_FAILURE(code) (-(gjc_os_result)(code))
#define GJC_WIN_FAILURE_AS(outcome, code) (GJC_OS_FAILURE(outcome) - (gjc_os_result)(code))
#define GJC_WIN_MILLISECOND INT64_C(1000000)

/* Gives false, and sets the last error, if the seam fails the call. */
bool gjc_win_may_call(const char *call, const char *path);
gjc_os_result gjc_win_last_failure(void);
gjc_os_result gjc_win_from_status(NTSTATUS status);
gjc_os_result gjc_win_from_handle(HANDLE handle);

/* For calls that give a truth value, a handle and an NTSTATUS. */
#define GJC_WIN_CALL(call, path, expression) \
    (gjc_win_may_call(call, path) && (expression) ? 0 : gjc_win_last_failure())
#define GJC_WIN_MAKE(call, path, expression) \
    gjc_win_from_handle(gjc_win_may_call(call, path) ? (expression) : NULL)
#define GJC_NT_CALL(call, path, expression) \
    (gjc_win_may_call(call, path) ? gjc_win_from_status(expression) : gjc_win_last_failure())

static inline HANDLE gjc_win_handle(gjc_os_handle fd)
{
    return fd < 0 ? NULL : (HANDLE)(intptr_t)fd; /* -1 would stand for this process */
}

static inline bool gjc_win_is(gjc_os_result result, int32_t code)
{
    return gjc_os_native_code(result) == code;
}

/* Whether this version of Windows, or the file system, lacks the operation. */
static inline bool gjc_win_is_missing(gjc_os_result result)
{
    return gjc_os_is(result, GJC_OS_UNSUPPORTED) || gjc_win_is(result, ERROR_INVALID_PARAMETER);
}

static inline bool gjc_win_is_signalled(gjc_os_handle fd)
{
    return WaitForSingleObject(gjc_win_handle(fd), 0) == WAIT_OBJECT_0;
}

static inline uint64_t gjc_win_join(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

/* From units of 100 ns since 1601 to nanoseconds since 1970, saturating. */
int64_t gjc_win_unix_ns(int64_t file_time);

/* Rounds up. A negative time is INFINITE. */
DWORD gjc_win_milliseconds(int64_t time_ns);

/* The tries of one step. It starts as all zeros, and then os/retry_limit.h sets the limit. */
typedef struct gjc_win_retries {
    int64_t limit_ns;
    int64_t start_ns;
    unsigned pauses;
} gjc_win_retries;

/* Sleeps a little and gives true, until the limit is reached. */
bool gjc_win_pause(gjc_win_retries *retries);

/* A handle that is kept under a key: under another handle, which closes it along with itself, or under a
 * child's negated pid. Keeping takes the handle, also after a failure. Taking gives -1 if there is none. */
gjc_os_result gjc_win_keep(int64_t key, gjc_os_handle kept);
gjc_os_handle gjc_win_take_kept(int64_t key);

/* Keeps the library loaded for good, since a thread of ours may outlive the host's use of it. */
void gjc_win_stay_loaded(void);

#endif
