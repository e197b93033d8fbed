/* What a process runs. Private to this area. */
#ifndef GJC_PROCESS_INFO_H
#define GJC_PROCESS_INFO_H

#include "process/identity.h"

struct gjc_process_info {
    gjc_process_id id;
    gjc_os_process_facts facts;
    bool has_parent; /* false where an enclosing namespace's list gives another number for it */
    gjc_os_process_details details;
    const char **arguments;
    size_t argument_count;
};

/* The lookup must have facts. Gives 0, GJC_OS_NO_PROCESS if it exited, or a
 * failure. */
gjc_os_result gjc_process_info_read(const gjc_os_pid_lookup *lookup, gjc_process_info **info);

enum gjc_program_match {
    GJC_PROGRAM_DIFFERS,
    GJC_PROGRAM_MATCHES,
    GJC_PROGRAM_UNREADABLE,
};

/* Compares what the process runs with `program`, a name or a path. Gives a value above, or fails as
 * gjc_process_info_read() does. */
gjc_os_result gjc_process_runs(const gjc_os_pid_lookup *lookup, const char *program);

#endif
