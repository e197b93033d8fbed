/* Cheaper ways to get a file's content to the disk. */
#ifndef GJC_OS_SYNC_DATA_H
#define GJC_OS_SYNC_DATA_H

#include "os/result.h"

/* As gjc_os_sync(), without the file's times, which would cost a commit of the journal. */
gjc_os_result gjc_os_sync_data(gjc_os_handle fd);

/* Starts writing a file out and promises nothing. Files that are started together and then synced one by one
 * share a commit of the journal. */
void gjc_os_start_sync(gjc_os_handle fd);

/* Makes all files and directories on a local volume durable, given a directory that is open for reading.
 * Gives 1, 0 if the system cannot do that, or a failure. */
gjc_os_result gjc_os_try_sync_volume(gjc_os_handle directory);

#endif
