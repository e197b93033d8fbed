/* Reading the files of /proc. Functions give a failure of the os layer on failure. */
#ifndef GJC_PROCESS_PROCFS_H
#define GJC_PROCESS_PROCFS_H

#include "base/buffer.h"

#define GJC_TICK_NS 10000000
#define GJC_PROC_NAME_SIZE 64 /* only kernel threads have more than 15 bytes */
#define GJC_PROC_PATH_SIZE 64
#define GJC_PROC_STAT_SIZE 1024 /* holds all the fields that we use */

typedef struct gjc_proc_stat {
    uint64_t ticks; /* of the start, shifted by the reader's time namespace */
    int32_t parent;
    int32_t group; /* like the session, 0 if it has no number in this pid namespace */
    int32_t session;
    int32_t threads;
    char state; /* of the first thread */
    char name[GJC_PROC_NAME_SIZE];
} gjc_proc_stat;

static inline bool gjc_pid_is_valid(int64_t pid)
{
    return pid >= 1 && pid <= INT32_MAX;
}

/* The pid that a directory's name spells, or 0. */
int32_t gjc_proc_pid_of(const char *name);

/* Writes "/proc/<pid>/<file>". */
void gjc_proc_path(char path[GJC_PROC_PATH_SIZE], int32_t pid, const char *file);

/* Whether a failure means that /proc does not show the process, because it is gone or hidden. */
static inline bool gjc_proc_is_unseen(gjc_os_result result)
{
    return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_NO_PROCESS) ||
           gjc_os_is(result, GJC_OS_DENIED) || gjc_os_is(result, GJC_OS_NOT_PERMITTED) ||
           gjc_os_is(result, GJC_OS_NOT_DIRECTORY);
}

/* Replaces the content of a buffer by that of a file. */
gjc_os_result gjc_proc_read(gjc_os_handle directory, const char *path, gjc_buffer *content);

bool gjc_proc_parse_stat(const char *line, gjc_proc_stat *stat);

/* Reads a stat file and, unless `device` is NULL, tells which mount of /proc it came from. */
gjc_os_result gjc_proc_read_stat(gjc_os_handle directory, const char *path, gjc_proc_stat *stat,
                                 uint64_t *device);

/* The same for an entry in a listing of processes or threads. */
gjc_os_result gjc_proc_read_listed(gjc_os_handle directory, const char *name, gjc_proc_stat *stat);

/* The same for the process, zombie or thread with this pid. */
gjc_os_result gjc_proc_read_stat_of(int32_t pid, gjc_proc_stat *stat);

/* Gives 1 if the process or zombie with this pid has these start ticks, else 0. */
gjc_os_result gjc_proc_started_at(int32_t pid, uint64_t ticks);

/* The state letter alone is also that of a process whose first thread left before the others. */
static inline bool gjc_proc_is_zombie(const gjc_proc_stat *stat)
{
    return (stat->state == 'Z' || stat->state == 'X') && stat->threads == 1;
}

/* What follows `label`, such as "\nUid:", in a file of labelled lines; or NULL. */
const char *gjc_proc_field(const gjc_buffer *content, const char *label);

/* Reads the next number on a line, and moves past it. *cursor may be NULL. */
bool gjc_proc_next_number(const char **cursor, uint64_t *number);

/* Gives 1 if the mount of /proc with this device may hide processes, else 0. */
gjc_os_result gjc_proc_hides(uint64_t device);

#endif
