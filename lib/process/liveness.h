/* What a bare pid, with no start time beside it, can prove. */
#ifndef GJC_PROCESS_LIVENESS_H
#define GJC_PROCESS_LIVENESS_H

#include "os/result.h"

#include <stdint.h>

enum gjc_pid_life {
    GJC_PID_LIVE,
    GJC_PID_GONE,
    GJC_PID_UNKNOWN
};

/* For a pid of our own namespace. It is live if it exists and is no zombie, even if it is another user's or
 * hidden. It is unknown if it is not valid or a call failed. */
enum gjc_pid_life gjc_pid_life(int64_t pid);

/* For a pid of any namespace nested in ours. It is gone only if a complete /proc shows none but zombies with
 * that number there. If it is live, *outer, unless `outer` is NULL, becomes our own number for one such
 * process. It reads the whole process table. */
enum gjc_pid_life gjc_pid_life_nested(int64_t pid, int32_t *outer);

/* Writes "" in the initial pid namespace. In a nested one it writes lowercase letters, digits and dots that
 * name the boot, the namespace and the start of its pid 1. Gives 0, or a failure if it cannot tell. */
#define GJC_PID_SCOPE_SIZE 48
gjc_os_result gjc_pid_scope(char scope[GJC_PID_SCOPE_SIZE]);

#endif
