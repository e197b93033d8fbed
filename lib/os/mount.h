/* What the file system that holds an open file can be relied on for. Each question gives 1 if that is known
 * to be so, 0 if it is not, or a failure. */
#ifndef GJC_OS_MOUNT_H
#define GJC_OS_MOUNT_H

#include "os/result.h"

/* Whether a kernel lock on a file here is seen by everyone who can reach the file. */
gjc_os_result gjc_os_locks_reach_everyone(gjc_os_handle fd);

/* Whether looking a name up always gives the file that has the name now, and never one from a stale cache. */
gjc_os_result gjc_os_lookups_are_current(gjc_os_handle fd);

/* Whether a file keeps the exact mode that it is given. */
gjc_os_result gjc_os_modes_stick(gjc_os_handle fd);

/* Whether only this machine's kernel changes the files, with times from its own clock. It implies the three
 * above, so a caller that needs several of them asks only this. */
gjc_os_result gjc_os_is_local(gjc_os_handle fd);

/* Whether a deleted file keeps its name for as long as anyone has it open. */
gjc_os_result gjc_os_deleted_names_linger(gjc_os_handle fd);

/* Names this boot and this mount in lowercase hex digits and one dot. Processes that get the same scope in
 * one boot see each other's kernel locks. It writes "" for a removable disk, which no other kernel writes at
 * the same time and whose locks must be recovered after a reboot. Gives 0 or a failure. */
#define GJC_OS_MOUNT_SCOPE_SIZE 40
gjc_os_result gjc_os_mount_scope(gjc_os_handle fd, char scope[GJC_OS_MOUNT_SCOPE_SIZE]);

/* Whether a scope was written in this boot of this kernel. */
gjc_os_result gjc_os_mount_scope_is_of_this_boot(const char *scope);

#endif
