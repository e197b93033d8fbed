/* Syncing a file that was overwritten in place. */
#ifndef GJC_OS_SYNC_DATA_H
#define GJC_OS_SYNC_DATA_H

/* As gjc_os_sync(), without the file's times, which would cost a commit of the journal. */
int gjc_os_sync_data(int fd);

#endif
