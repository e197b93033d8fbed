#include "os/common/seam.h"
#include "os/windows/call.h"

#define STATUS_PENDING_DELETE ((NTSTATUS)0xC0000056)
#define STATUS_IS_DIRECTORY ((NTSTATUS)0xC00000BA)
#define STATUS_MAY_NOT_DELETE ((NTSTATUS)0xC0000121)
#define STATUS_WAS_DELETED ((NTSTATUS)0xC0000123)

/* The first row of an outcome has its code, and the first row of a code has its outcome. */
static const struct {
    enum gjc_os_outcome outcome;
    int32_t code;
} codes[] = {
    {GJC_OS_FAILED, ERROR_GEN_FAILURE},
    {GJC_OS_ABSENT, ERROR_FILE_NOT_FOUND},
    {GJC_OS_ABSENT, ERROR_PATH_NOT_FOUND},
    {GJC_OS_ABSENT, ERROR_DELETE_PENDING},
    {GJC_OS_EXISTS, ERROR_ALREADY_EXISTS},
    {GJC_OS_EXISTS, ERROR_FILE_EXISTS},
    {GJC_OS_INVALID, ERROR_INVALID_PARAMETER},
    {GJC_OS_INVALID, ERROR_INVALID_NAME},
    {GJC_OS_INVALID, ERROR_BAD_PATHNAME},
    {GJC_OS_INVALID, ERROR_BAD_ARGUMENTS},
    {GJC_OS_INVALID, ERROR_NO_UNICODE_TRANSLATION},
    {GJC_OS_INVALID, ERROR_NOT_A_REPARSE_POINT},
    {GJC_OS_BAD_HANDLE, ERROR_INVALID_HANDLE},
    {GJC_OS_WOULD_WAIT, ERROR_LOCK_VIOLATION},
    {GJC_OS_UNSUPPORTED, ERROR_NOT_SUPPORTED},
    {GJC_OS_UNSUPPORTED, ERROR_INVALID_FUNCTION},
    {GJC_OS_UNSUPPORTED, ERROR_CALL_NOT_IMPLEMENTED},
    {GJC_OS_NO_SUCH_CALL, ERROR_PROC_NOT_FOUND},
    {GJC_OS_DENIED, ERROR_ACCESS_DENIED},
    {GJC_OS_DENIED, ERROR_NETWORK_ACCESS_DENIED},
    {GJC_OS_DENIED, ERROR_ELEVATION_REQUIRED},
    {GJC_OS_DENIED, ERROR_ACCESS_DISABLED_BY_POLICY},
    {GJC_OS_NOT_PERMITTED, ERROR_PRIVILEGE_NOT_HELD},
    {GJC_OS_NOT_PERMITTED, ERROR_INVALID_OWNER},
    {GJC_OS_NOT_PERMITTED, ERROR_FILE_READ_ONLY},
    {GJC_OS_READ_ONLY, ERROR_WRITE_PROTECT},
    {GJC_OS_NO_MEMORY, ERROR_NOT_ENOUGH_MEMORY},
    {GJC_OS_NO_MEMORY, ERROR_OUTOFMEMORY},
    {GJC_OS_NO_SPACE, ERROR_DISK_FULL},
    {GJC_OS_NO_SPACE, ERROR_HANDLE_DISK_FULL},
    {GJC_OS_NO_SPACE, ERROR_DISK_QUOTA_EXCEEDED},
    {GJC_OS_NO_HANDLES, ERROR_TOO_MANY_OPEN_FILES},
    {GJC_OS_TOO_MANY_LINKS, ERROR_TOO_MANY_LINKS},
    {GJC_OS_NAME_TOO_LONG, ERROR_FILENAME_EXCED_RANGE},
    {GJC_OS_NOT_DIRECTORY, ERROR_DIRECTORY},
    {GJC_OS_IS_DIRECTORY, ERROR_DIRECTORY_NOT_SUPPORTED},
    {GJC_OS_NOT_EMPTY, ERROR_DIR_NOT_EMPTY},
    {GJC_OS_SYMLINK, ERROR_CANT_RESOLVE_FILENAME},
    {GJC_OS_NO_DEVICE, ERROR_CANT_ACCESS_FILE},
    {GJC_OS_OTHER_MOUNT, ERROR_NOT_SAME_DEVICE},
    {GJC_OS_OUTSIDE, ERROR_BAD_PATHNAME},
    {GJC_OS_UNTRUSTED, ERROR_ACCESS_DENIED},
    {GJC_OS_IN_USE, ERROR_SHARING_VIOLATION},
    {GJC_OS_STALE, ERROR_FILE_INVALID},
    {GJC_OS_NO_PROCESS, ERROR_NOT_FOUND},
    {GJC_OS_NO_CHILD, ERROR_WAIT_NO_CHILDREN},
};

enum gjc_os_outcome gjc_os_outcome_of(gjc_os_result result)
{
    if (result >= 0)
        return GJC_OS_DONE;
    if (-result >> GJC_OS_CODE_BITS)
        return (enum gjc_os_outcome)(-result >> GJC_OS_CODE_BITS);
    for (size_t i = 0; i < ARRAYSIZE(codes); i++)
        if (codes[i].code == -result)
            return codes[i].outcome;
    return GJC_OS_FAILED;
}

int32_t gjc_os_native_code(gjc_os_result result)
{
    const int32_t code = result < 0 ? -result & ((1 << GJC_OS_CODE_BITS) - 1) : 0;
    for (size_t i = 0; result < 0 && code == 0 && i < ARRAYSIZE(codes); i++)
        if (codes[i].outcome == gjc_os_outcome_of(result))
            return codes[i].code;
    return code;
}

bool gjc_win_may_call(const char *call, const char *path)
{
    const int code = gjc_os_injected(call, path);
    if (code != 0)
        SetLastError((DWORD)code);
    return code == 0;
}

static gjc_os_result from_code(DWORD code)
{
    return GJC_WIN_FAILURE(code != 0 && code >> GJC_OS_CODE_BITS == 0 ? code : ERROR_GEN_FAILURE);
}

gjc_os_result gjc_win_last_failure(void)
{
    return from_code(GetLastError());
}

gjc_os_result gjc_win_from_status(NTSTATUS status)
{
    /* The system's own translation makes "access denied" of all these. */
    if (status == STATUS_PENDING_DELETE || status == STATUS_WAS_DELETED)
        return GJC_WIN_FAILURE(ERROR_DELETE_PENDING);
    if (status == STATUS_IS_DIRECTORY)
        return GJC_WIN_FAILURE(ERROR_DIRECTORY_NOT_SUPPORTED);
    if (status == STATUS_MAY_NOT_DELETE)
        return GJC_WIN_FAILURE_AS(GJC_OS_NOT_PERMITTED, ERROR_ACCESS_DENIED);
    return status >= 0 ? 0 : from_code(RtlNtStatusToDosError(status));
}

gjc_os_result gjc_win_from_handle(HANDLE handle)
{
    return handle && handle != INVALID_HANDLE_VALUE ? (gjc_os_handle)(intptr_t)handle
                                                    : gjc_win_last_failure();
}
