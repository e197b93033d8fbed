/* Owners and access lists, in the terms of modes.
 *
 * A file is private if only its owner, the system and administrators may use it. Any other file has the bits
 * of group and others for what anyone else may do. */
#ifndef GJC_OS_WINDOWS_SECURITY_H
#define GJC_OS_WINDOWS_SECURITY_H

#include "os/fs.h"
#include "os/windows/call.h"

#define GJC_WIN_OTHER_USERS 0066U

/* It must not move. */
typedef struct gjc_win_security {
    SECURITY_DESCRIPTOR descriptor;
    union {
        ACL header;
        char room[sizeof(ACL) + 3 * (sizeof(ACCESS_ALLOWED_ACE) + SECURITY_MAX_SID_SIZE)];
    } list;
} gjc_win_security;

gjc_os_result gjc_win_private_security(gjc_win_security *security, bool is_directory);

/* Sets the owner, and adds the bits of other users to the mode. */
gjc_os_result gjc_win_read_security(gjc_os_handle fd, gjc_os_stat *status);

/* The number that stands for the user of a process, or -1. */
int64_t gjc_win_user_of(HANDLE process);

#endif
