#include "support.h"

#include "os/common/seam.h"
#include "os/fs.h"
#include "os/system.h"

#include <stdarg.h>

gjc_error *failure;

static struct {
    const char *call;
    int code;
    int count;
} injection;

void fail(const char *file, int line, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    printf("FAIL %s:%d: ", file, line);
    vprintf(format, arguments);
    printf("%s%s\n", failure ? ": " : "", failure ? gjc_error_message(failure) : "");
    va_end(arguments);
    exit(1);
}

void check_number(const char *file, int line, const char *subject, int64_t found, int64_t wanted)
{
    if (found != wanted)
        fail(file, line, "%s is %lld, not %lld", subject, (long long)found, (long long)wanted);
    gjc_error_free(failure);
    failure = NULL;
}

void check_text(const char *file, int line, const char *found, const char *wanted)
{
    if (!found || strcmp(found, wanted) != 0)
        fail(file, line, "found <%s>, not <%s>", found ? found : "NULL", wanted);
}

void write_text(const char *path, const char *text)
{
    const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_CREATE, 0666);
    CHECK(fd >= 0);
    CHECK_OK(gjc_os_write_at(fd, text, strlen(text), 0));
    gjc_os_close(fd);
}

const char *read_text(const char *path)
{
    static char text[8192];
    const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_READ, 0);
    if (gjc_os_is(fd, GJC_OS_ABSENT))
        return "absent";
    const ptrdiff_t length = gjc_os_read(fd, text, sizeof text - 1);
    CHECK(length >= 0);
    gjc_os_close(fd);
    text[length] = '\0';
    return text;
}

int count_entries(const char *directory)
{
    char pattern[MAX_PATH];
    WIN32_FIND_DATAA found;
    int count = 0;
    snprintf(pattern, sizeof pattern, "%s\\*", directory);
    HANDLE search = FindFirstFileA(pattern, &found);
    CHECK(search != INVALID_HANDLE_VALUE);
    do
        count += strcmp(found.cFileName, ".") != 0 && strcmp(found.cFileName, "..") != 0;
    while (FindNextFileA(search, &found));
    FindClose(search);
    return count;
}

HANDLE open_sharing(const char *path, DWORD access, DWORD sharing)
{
    HANDLE file = CreateFileA(path, access, sharing, NULL, OPEN_EXISTING, 0, NULL);
    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

static DWORD WINAPI close_after_pause(void *handle)
{
    Sleep(100);
    return !CloseHandle(handle);
}

void close_soon(HANDLE handle)
{
    CHECK(handle && CloseHandle(CreateThread(NULL, 0, close_after_pause, handle, 0, NULL)));
}

static int before_call(const char *call, const char *path)
{
    (void)path;
    if (injection.count == 0 || strcmp(call, injection.call) != 0)
        return 0;
    injection.count--;
    return injection.code;
}

void inject(const char *call, int code, int count)
{
    injection.call = call;
    injection.code = code;
    injection.count = count;
    gjc_os_seam.before = before_call;
}

int injections_left(void)
{
    return injection.count;
}

gjc_process *start(const char *const *arguments, uint32_t flags)
{
    gjc_spawn_options *options = NULL;
    gjc_process *process = NULL;
    CHECK_OK(gjc_spawn_options_new(&options, &failure));
    CHECK_OK(gjc_spawn_options_set_flags(options, flags, &failure));
    CHECK_OK(gjc_process_spawn(arguments, options, &process, &failure));
    gjc_spawn_options_free(options);
    return process;
}

int finish(gjc_process *process)
{
    int32_t code;
    int32_t signal_number;
    CHECK_OK(gjc_process_wait(process, INT64_C(3) * PATIENCE_MS, &failure));
    CHECK_OK(gjc_process_exit_status(process, &code, &signal_number, &failure));
    gjc_process_free(process);
    return signal_number ? -signal_number : code;
}

void await_file(const char *path)
{
    for (int waited = 0; !*read_text(path) || strcmp(read_text(path), "absent") == 0; waited += 10) {
        CHECK(waited < PATIENCE_MS);
        Sleep(10);
    }
}

bool is_ready(int64_t handle, DWORD timeout_ms)
{
    return WaitForSingleObject((HANDLE)(intptr_t)handle, timeout_ms) == WAIT_OBJECT_0;
}

gjc_lock *lock_at(const char *path, uint32_t mode)
{
    gjc_lock *lock = NULL;
    CHECK_OK(gjc_lock_open(path, &lock, &failure));
    CHECK_OK(gjc_lock_set_mode(lock, mode, &failure));
    return lock;
}
