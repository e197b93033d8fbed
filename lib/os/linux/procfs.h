/* Reading the files of /proc, and the pidfd calls that only Linux's own code needs. */
#ifndef GJC_OS_LINUX_PROCFS_H
#define GJC_OS_LINUX_PROCFS_H

#include "os/fd.h"
#include "os/listing.h"
#include "os/memory.h"
#include "os/pid_lookup.h"
#include "os/posix/process.h"

#include <string.h>

#define GJC_TICK_NS 10000000
#define GJC_PROC_PATH_SIZE 64
#define GJC_PROC_STAT_SIZE 1024 /* holds all the fields that we use */

/* A file's content, followed by a NUL. All zeros is empty. */
typedef struct gjc_proc_text {
    char *data;
    size_t length;
    size_t capacity;
} gjc_proc_text;

static inline void gjc_proc_text_clear(const gjc_proc_text *text)
{
    gjc_os_free(text->data);
}

static inline void gjc_proc_fd_clear(const gjc_os_handle *fd)
{
    gjc_os_close(*fd);
}

static inline void gjc_proc_listing_clear(gjc_os_listing *const *listing)
{
    gjc_os_listing_free(*listing);
}

#define GJC_PROC_TEXT __attribute__((cleanup(gjc_proc_text_clear))) gjc_proc_text
#define GJC_PROC_FD __attribute__((cleanup(gjc_proc_fd_clear))) const gjc_os_handle
#define GJC_PROC_LISTING __attribute__((cleanup(gjc_proc_listing_clear))) gjc_os_listing *

/* What is absent or forbidden is an answer, and gives 0. Any other failure may be temporary. */
static inline gjc_os_result gjc_proc_unless_unlisted(gjc_os_result result)
{
    return gjc_os_is_unlisted(result) ? 0 : result;
}

/* The pid that a directory's name spells, or 0. */
int32_t gjc_proc_pid_of(const char *name);

/* Writes "/proc/<pid>/<file>". */
void gjc_proc_path(char path[GJC_PROC_PATH_SIZE], int32_t pid, const char *file);

/* Each replaces the text by the content of a file. */
gjc_os_result gjc_proc_read(gjc_os_handle directory, const char *path, gjc_proc_text *content);
gjc_os_result gjc_proc_read_of(int32_t pid, const char *file, gjc_proc_text *content);

bool gjc_proc_parse_stat(const char *line, gjc_os_process_facts *facts);

/* Reads a stat file and, unless `device` is NULL, tells which mount of /proc it came from. */
gjc_os_result gjc_proc_read_stat(gjc_os_handle directory, const char *path, gjc_os_process_facts *facts,
                                 uint64_t *device);

/* The same for an entry in a listing of processes or threads. */
gjc_os_result gjc_proc_read_listed(gjc_os_handle directory, const char *name, gjc_os_process_facts *facts);

/* What follows `label`, such as "\nUid:", in a file of labelled lines; or NULL. */
const char *gjc_proc_field(const gjc_proc_text *content, const char *label);

/* Where a status file lists the process's pid in each namespace from that of /proc inward; or NULL. */
const char *gjc_proc_pids_field(const gjc_proc_text *status);

/* Reads the next number on a line, and moves past it. *cursor may be NULL. */
bool gjc_proc_next_number(const char **cursor, uint64_t *number);

/* Reads a namespace's number from the text of its link. Under gVisor, the inode differs for each process. */
gjc_os_result gjc_proc_read_namespace(const char *path, uint64_t *number);

/* Sets the `machine` of a gjc_os_pid_context, for a boot at this time of the wall clock. It leaves the stamp
 * as it is if the machine cannot be told from a copy. */
gjc_os_result gjc_machine_stamp(int64_t boot_ns, uint64_t *stamp);

/* Gives 1 if the mount of /proc with this device may hide processes, else 0. */
gjc_os_result gjc_proc_hides(uint64_t device);

/* Gives 1 if the inode of a pidfd names its process for the whole boot, else 0. */
gjc_os_result gjc_pidfd_is_unique(gjc_os_handle pidfd);

/* Opens the process's pid namespace. */
gjc_os_result gjc_pidfd_namespace(gjc_os_handle pidfd);

/* Gives 1 or 0. Only the first thread leads a process. */
gjc_os_result gjc_pid_leads(int32_t pid);

#endif
