/* Former names of os/pid_lookup.h. */
#ifndef GJC_PROCESS_LIVENESS_H
#define GJC_PROCESS_LIVENESS_H

#include "os/pid_lookup.h"

#define gjc_pid_life gjc_os_pid_life
#define gjc_pid_life_nested gjc_os_pid_life_nested
#define gjc_pid_scope gjc_os_pid_scope
#define GJC_PID_LIVE GJC_OS_PID_LIVE
#define GJC_PID_GONE GJC_OS_PID_GONE
#define GJC_PID_UNKNOWN GJC_OS_PID_UNKNOWN
#define GJC_PID_SCOPE_SIZE GJC_OS_PID_SCOPE_SIZE

#endif
