/* Cheaper ways to get a file's content to the disk. */
#ifndef GJC_OS_SYNC_DATA_H
#define GJC_OS_SYNC_DATA_H

/* As gjc_os_sync(), without the file's times, which would cost a commit of the journal. */
int gjc_os_sync_data(int fd);

/* Starts writing a file out and promises nothing. Files that are started together and then synced one by one
 * share a commit of the journal. */
void gjc_os_start_sync(int fd);

#endif
