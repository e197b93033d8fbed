/* The id that the system gives this machine. It is private: never store or show it unhashed. */
#ifndef GJC_OS_MACHINE_ID_H
#define GJC_OS_MACHINE_ID_H

#include "os/result.h"

#define GJC_OS_MACHINE_ID_SIZE 37 /* a UUID with dashes, and a NUL */

/* Writes it in the system's own form, in lowercase. Gives its length, 0 if there is none, or a failure. */
gjc_os_result gjc_os_machine_id(char id[GJC_OS_MACHINE_ID_SIZE]);

#endif
