/* Turning our paths into the kernel's, and back.
 *
 * The kernel takes each name literally and has no limit of 260 characters. So "nul.lock" and "a." are plain
 * files, as they are to Node. "." and ".." are resolved as text, as everywhere on Windows. */
#ifndef GJC_OS_WINDOWS_NATIVE_PATH_H
#define GJC_OS_WINDOWS_NATIVE_PATH_H

#include "os/fs.h"
#include "os/windows/call.h"

#define GJC_WIN_PATH_ROOM (GJC_OS_PATH_MAX + 8)

typedef struct gjc_win_path {
    HANDLE root; /* NULL if the text is absolute, and then it begins with \??\ */
    size_t length;
    bool must_be_directory;
    wchar_t text[GJC_WIN_PATH_ROOM];
} gjc_win_path;

gjc_os_result gjc_win_path_make(gjc_os_handle directory, const char *path, gjc_win_path *native);

/* The absolute path as other programs expect it: with \\?\ in front only if it is long. Gives a pointer into
 * `native`, which is of no other use afterwards. */
const wchar_t *gjc_win_path_for_programs(gjc_win_path *native);

/* Writes a path that may begin with \\?\ or \??\ without that, and gives its length. */
gjc_os_result gjc_win_path_show(const wchar_t *wide, size_t length, char path[GJC_OS_PATH_MAX]);

/* The same for the path that an open file has now. */
gjc_os_result gjc_win_path_of(gjc_os_handle fd, char path[GJC_OS_PATH_MAX]);

#endif
