/* Windows runs only programs that are on disk. The keeper's is embedded in the library, and written to the
 * user's temporary directory, under a name that depends on its content. */
#include "os/fnv.h"
#include "os/launch.h"
#include "os/system.h"
#include "os/windows/file.h"
#include "os/windows/native_path.h"
#include "os/windows/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define PROGRAM_NAME GJC_OS_KEEPER_NAME ".exe"

static const unsigned char program[] = {
#include GJC_KEEPER_BYTES
};

/* Gives GJC_OS_ABSENT also for other content. Nobody can change the file while the handle is open. */
static gjc_os_result open_if_intact(gjc_os_handle directory)
{
    const gjc_os_handle fd = gjc_win_open(directory, PROGRAM_NAME,
                                          (gjc_win_opening){.call = "open",
                                                            .access = FILE_READ_DATA,
                                                            .unshared = FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                                                            .options = FILE_OPEN_REPARSE_POINT});
    unsigned char found[sizeof program + 1];
    const ptrdiff_t length = fd < 0 ? fd : gjc_os_read_at(fd, found, sizeof found, 0);
    if (length == sizeof program && memcmp(found, program, sizeof program) == 0)
        return fd;
    gjc_os_close(fd);
    return length < 0 ? (gjc_os_result)length : GJC_OS_FAILURE(GJC_OS_ABSENT);
}

static gjc_os_result write_program(gjc_os_handle directory)
{
    char staged[sizeof "ffffffff.new"];
    snprintf(staged, sizeof staged, "%lx.new", GetCurrentThreadId());
    (void)gjc_os_unlink(directory, staged);
    const gjc_os_handle fd = gjc_os_open(directory, staged, GJC_OS_CREATE, 0700);
    gjc_os_result result = fd < 0 ? fd : gjc_os_write_at(fd, program, sizeof program, 0);
    gjc_os_close(fd);
    if (result == 0)
        result = gjc_os_rename(directory, staged, directory, PROGRAM_NAME, GJC_OS_REPLACE);
    if (result < 0)
        (void)gjc_os_unlink(directory, staged);
    return result;
}

/* A program loads libraries from its own directory, so nobody else may be able to write there. */
static gjc_os_result open_private_directory(char path[GJC_OS_PATH_MAX])
{
    wchar_t wide[MAX_PATH + 2];
    const DWORD count = GetTempPathW(ARRAYSIZE(wide), wide);
    gjc_os_result result = count == 0 || count >= ARRAYSIZE(wide) ? GJC_OS_FAILURE(GJC_OS_ABSENT)
                                                                  : gjc_win_path_show(wide, count, path);
    if (result < 0)
        return result;
    snprintf(path + result, GJC_OS_PATH_MAX - (size_t)result, "gjc-%08" PRIx32 "-%016" PRIx64, gjc_os_user(),
             gjc_fnv(GJC_FNV_START, program, sizeof program));
    if ((result = gjc_os_make_directory(GJC_OS_CWD, path, 0700)) < 0 && !gjc_os_is(result, GJC_OS_EXISTS))
        return result;
    gjc_os_stat status = {0};
    const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_DIRECTORY | GJC_OS_NOFOLLOW, 0);
    result = fd < 0 ? fd : gjc_os_stat_fd(fd, &status);
    if (result == 0 && status.owner == gjc_os_user() && !(status.mode & 0022))
        return fd;
    gjc_os_close(fd);
    return result < 0 ? result : GJC_OS_FAILURE(GJC_OS_DENIED);
}

gjc_os_result gjc_win_open_keeper_program(char path[GJC_OS_PATH_MAX])
{
    const gjc_os_handle directory = open_private_directory(path);
    gjc_os_result result = directory < 0 ? directory : open_if_intact(directory);
    if (directory >= 0 && gjc_os_is(result, GJC_OS_ABSENT)) {
        /* Another process may have been first. */
        const gjc_os_result written = write_program(directory);
        if ((result = open_if_intact(directory)) < 0 && written < 0)
            result = written;
    }
    gjc_os_close(directory);
    /* Others may be able to rename our directory, or a link on the way to it, and put theirs in its place.
     * The open file's own path has no link, and nobody can rename a directory on it. */
    const gjc_os_result named = result < 0 ? result : gjc_win_path_of(result, path);
    if (named < 0)
        gjc_os_close(result);
    return named < 0 ? named : result;
}
