/* One look at whatever has a pid, on which every observation and verdict rests. */
#ifndef GJC_PROCESS_SIGHTING_H
#define GJC_PROCESS_SIGHTING_H

#include "process/procfs.h"
#include "process/view.h"

enum gjc_sighted {
    GJC_SIGHTED_NOTHING, /* proven: no process, or a zombie */
    GJC_SIGHTED_PROCESS,
    GJC_SIGHTED_THREAD,
    GJC_SIGHTED_FAILURE,
};

/* Where there is a pidfd, all of it is about the one process that this pins. */
typedef struct gjc_sighting {
    enum gjc_sighted what;
    const char *reason;    /* why it is no process, or has no `stat` */
    gjc_os_result failure; /* the negative errno of a failure */
    int32_t pid;
    int32_t procfs_pid;  /* its number in /proc, if it has a `stat` */
    gjc_os_handle pidfd; /* or -1 */
    uint64_t inode;      /* of the pidfd if that is unique, else 0 */
    bool has_stat;
    gjc_proc_stat stat;
    gjc_pid_view view;
} gjc_sighting;

#define GJC_AUTO_SIGHTING __attribute__((cleanup(gjc_sighting_clear))) gjc_sighting

gjc_sighting gjc_sight(int64_t pid);
void gjc_sighting_clear(gjc_sighting *sighting);

#endif
