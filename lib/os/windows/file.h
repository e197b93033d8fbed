/* Opening files by the kernel's own call, which can start from an open directory. */
#ifndef GJC_OS_WINDOWS_FILE_H
#define GJC_OS_WINDOWS_FILE_H

#include "os/fs.h"
#include "os/windows/call.h"

/* Begins the name of a file that is deleted, on a volume that keeps it until its last handle is closed. */
#define GJC_WIN_DELETED ".gjc-deleted-"

/* The mode's bit for the attribute "system", which is the holder's mark. Wine and Samba would show the
 * attribute "hidden" on every name that begins with a dot. */
#define GJC_WIN_MARK 01000U

typedef struct gjc_win_opening {
    const char *call; /* for the seam */
    ACCESS_MASK access;
    ULONG unshared; /* the FILE_SHARE_ flags to withhold */
    ULONG options;
    bool creates;
    bool is_overlapped;
    bool is_at_once;
    ULONG attributes;
    SECURITY_DESCRIPTOR *security;
} gjc_win_opening;

/* Waits for a program that does not share the file, unless it is to be at once. The path "." opens the same
 * file again, whether or not it is a directory. */
gjc_os_result gjc_win_open(gjc_os_handle directory, const char *path, gjc_win_opening how);

/* With the right to change them. It does not follow a link. */
gjc_os_result gjc_win_open_for_attributes(gjc_os_handle directory, const char *path);

/* Gives an enum gjc_os_type, or a failure. A junction counts as a symlink. */
gjc_os_result gjc_win_type_of(gjc_os_handle fd, DWORD *attributes);

/* Sets the device and the inode, and as much else as comes with them. */
gjc_os_result gjc_win_identify(gjc_os_handle fd, gjc_os_stat *status);

gjc_os_result gjc_win_change_attributes(gjc_os_handle fd, DWORD mask, DWORD values);

#endif
