/* Threads of the library's own. They block every signal, so the host's handlers never run on one. */
#ifndef GJC_OS_THREAD_H
#define GJC_OS_THREAD_H

#include "os/result.h"

#include <stddef.h>

typedef struct gjc_os_thread gjc_os_thread;

/* Runs `work` on a new thread, which must be either joined or detached. Both of those free the handle. */
gjc_os_result gjc_os_thread_start(void (*work)(void *), void *argument, gjc_os_thread **thread);
void gjc_os_thread_join(gjc_os_thread *thread);
void gjc_os_thread_detach(gjc_os_thread *thread);

/* Frees the handle in a forked child, which does not have the thread. */
void gjc_os_thread_forget(gjc_os_thread *thread);

/* How many processors the calling thread may run on; at least 1. */
size_t gjc_os_processor_count(void);

#endif
