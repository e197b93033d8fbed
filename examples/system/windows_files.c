/* Files by their UTF-8 paths, which the C library of Windows would take in a legacy code page. */
#include "windows_files.h"

#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <windows.h>

#define LONGEST_PATH 32768
#define SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)

const char system_separators[] = "/\\";

wchar_t *windows_widen(const char *text)
{
    wchar_t *wide = calloc(strlen(text) + 1, sizeof *wide);
    wchar_t *out = wide;
    for (const unsigned char *at = (const unsigned char *)text; wide && *at;) {
        const int tail = (*at >= 0xC0) + (*at >= 0xE0) + (*at >= 0xF0);
        uint32_t code = *at++ & (tail ? 0x3FU >> tail : 0xFFU);
        for (int i = 0; i < tail && *at; i++)
            code = code << 6 | (*at++ & 0x3FU);
        if (code > 0xFFFF)
            *out++ = (wchar_t)(0xD800 + ((code - 0x10000) >> 10));
        *out++ = (wchar_t)(code > 0xFFFF ? 0xDC00 + (code & 0x3FF) : code);
    }
    return wide;
}

char *windows_narrow(const wchar_t *text)
{
    static const unsigned char first_bits[] = {0, 0xC0, 0xE0, 0xF0};
    char *narrow = calloc(wcslen(text) + 1, 3);
    for (char *out = narrow; narrow && *text; text++) {
        uint32_t code = *text;
        if (IS_SURROGATE_PAIR(text[0], text[1]))
            code = 0x10000 + ((code & 0x3FF) << 10 | (*++text & 0x3FFU));
        int tail = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *out++ = (char)(first_bits[tail] | code >> 6 * tail);
        while (tail-- > 0)
            *out++ = (char)(0x80 | (code >> 6 * tail & 0x3F));
    }
    return narrow;
}

static void set_errno(void)
{
    const DWORD cause = GetLastError();
    errno = cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND     ? ENOENT
            : cause == ERROR_ACCESS_DENIED || cause == ERROR_SHARING_VIOLATION ? EACCES
            : cause == ERROR_INVALID_NAME                                      ? EINVAL
                                                                               : EIO;
}

/* Only a path that starts with \\?\ may be longer than 260 characters. It lets others replace the file. */
static HANDLE open_path(const char *path, DWORD access, DWORD flags)
{
    static wchar_t buffer[LONGEST_PATH + 8];
    wchar_t *full = buffer + 8;
    wchar_t *wide = windows_widen(path);
    const DWORD length = wide ? GetFullPathNameW(wide, LONGEST_PATH, full, NULL) : 0;
    HANDLE file = INVALID_HANDLE_VALUE;
    if (length > 0 && length < LONGEST_PATH) {
        if (full[0] != L'\\')
            full = wmemcpy(full - 4, L"\\\\?\\", 4);
        else if (full[2] != L'?' && full[2] != L'.')
            full = wmemcpy(full - 6, L"\\\\?\\UNC", 7);
        file = CreateFileW(full, access, SHARE_ALL, NULL, OPEN_EXISTING, flags, NULL);
    }
    if (file == INVALID_HANDLE_VALUE)
        set_errno();
    free(wide);
    return file;
}

static FILE *stream_of(HANDLE file, const char *mode)
{
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    const int fd = _open_osfhandle((intptr_t)file, _O_BINARY | _O_NOINHERIT);
    FILE *stream = fd < 0 ? NULL : _fdopen(fd, mode);
    if (fd < 0)
        CloseHandle(file);
    else if (!stream)
        _close(fd);
    return stream;
}

FILE *system_open(const char *path)
{
    return stream_of(open_path(path, GENERIC_READ, 0), "rb");
}

static uint64_t joined(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

bool system_stat(const char *path, struct system_file *file)
{
    HANDLE handle = open_path(path, FILE_READ_ATTRIBUTES, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle == INVALID_HANDLE_VALUE)
        return false;
    BY_HANDLE_FILE_INFORMATION found = {0};
    const bool is_on_disk = GetFileType(handle) == FILE_TYPE_DISK;
    const bool is_known = !is_on_disk || GetFileInformationByHandle(handle, &found);
    if (!is_known)
        set_errno();
    CloseHandle(handle);
    const bool is_directory = found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    *file = (struct system_file){
        is_directory, is_on_disk && !is_directory, joined(found.nFileIndexHigh, found.nFileIndexLow),
        joined(found.nFileSizeHigh, found.nFileSizeLow),
        joined(found.ftLastWriteTime.dwHighDateTime, found.ftLastWriteTime.dwLowDateTime)};
    return is_known;
}

char *system_real_path(const char *path)
{
    static wchar_t real[LONGEST_PATH];
    HANDLE handle = open_path(path, FILE_READ_ATTRIBUTES, FILE_FLAG_BACKUP_SEMANTICS);
    if (handle == INVALID_HANDLE_VALUE)
        return NULL;
    const DWORD length = GetFinalPathNameByHandleW(handle, real, LONGEST_PATH, FILE_NAME_NORMALIZED);
    set_errno();
    CloseHandle(handle);
    if (length == 0 || length >= LONGEST_PATH)
        return NULL;
    /* \\?\C:\a becomes C:/a, and \\?\UNC\server\a becomes //server/a. */
    const bool is_unc = wcsncmp(real, L"\\\\?\\UNC\\", 8) == 0;
    if (is_unc)
        real[6] = L'\\';
    char *text = windows_narrow(real + (is_unc ? 6 : 4));
    for (char *at = text; at && (at = strchr(at, '\\'));)
        *at = '/';
    return text;
}

FILE *windows_open_temporary_file(void)
{
    wchar_t directory[MAX_PATH + 1];
    wchar_t path[MAX_PATH];
    HANDLE file = INVALID_HANDLE_VALUE;
    if (GetTempPathW(MAX_PATH + 1, directory) && GetTempFileNameW(directory, L"gjc", 0, path))
        file = CreateFileW(path, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, CREATE_ALWAYS,
                           FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    if (file == INVALID_HANDLE_VALUE)
        set_errno();
    return stream_of(file, "w+b");
}

/* Windows has no stream in memory. */
bool system_open_text(struct system_text *text)
{
    *text = (struct system_text){.stream = windows_open_temporary_file()};
    return text->stream != NULL;
}

bool system_close_text(struct system_text *text)
{
    const int64_t length = fflush(text->stream) != 0 || ferror(text->stream) ? -1 : _ftelli64(text->stream);
    text->text = length < 0 ? NULL : calloc((size_t)length + 1, 1);
    if (text->text && fseek(text->stream, 0, SEEK_SET) == 0)
        text->length = fread(text->text, 1, (size_t)length, text->stream);
    return fclose(text->stream) == 0 && (int64_t)text->length == length;
}
