/* What a process runs. Private to this area. */
#ifndef GJC_PROCESS_INFO_H
#define GJC_PROCESS_INFO_H

#include "process/identity.h"

struct gjc_process_info {
    gjc_process_id id;
    gjc_proc_stat stat;
    bool has_parent; /* an enclosing namespace's /proc has another number for it */
    gjc_buffer command_line;
    const char **arguments;
    size_t argument_count;
    char *executable;
    bool has_image;
    gjc_os_stat image;
    char *directory;
    int64_t user;
};

/* Reads the facts of a process that was sighted with a stat. Gives 0, GJC_OS_NO_PROCESS if it exited, or a
 * failure. */
gjc_os_result gjc_process_info_read(const gjc_sighting *sighting, gjc_process_info **info);

/* Whether it runs `program`, a name or a path. Gives 1 or 0, GJC_OS_DENIED if that is kept from us, or as
 * above. */
gjc_os_result gjc_process_runs(const gjc_sighting *sighting, const char *program);

#endif
