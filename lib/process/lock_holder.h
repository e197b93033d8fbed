/* A former name of os/pid_lookup.h. */
#ifndef GJC_PROCESS_LOCK_HOLDER_H
#define GJC_PROCESS_LOCK_HOLDER_H

#include "os/pid_lookup.h"

#define gjc_process_find_lock_holder gjc_os_find_lock_holder

#endif
