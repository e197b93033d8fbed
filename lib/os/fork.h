/* What a forked child must not inherit: handles that carry kernel locks, and cached facts about this process.
 * On a system without fork, these are plain handles and a plain mutex. */
#ifndef GJC_OS_FORK_H
#define GJC_OS_FORK_H

#include "os/result.h"

#include <stdbool.h>
#include <stdint.h>

/* A descriptor that the child of a fork finds closed. All zeros is closed. It must not move while open. */
typedef struct gjc_os_private_fd {
    bool is_open;
    gjc_os_handle fd;
    _Atomic gjc_os_result state;
    int most_pauses;            /* that a fork waits for it to open */
    const void *opening_thread; /* which is opening it */
    const void *passing_thread;
    struct gjc_os_private_fd *previous;
    struct gjc_os_private_fd *next;
} gjc_os_private_fd;

/* As gjc_os_open(), but no child has a copy of the result, whenever another thread or a signal handler forks.
 */
gjc_os_result gjc_os_private_open(gjc_os_private_fd *file, gjc_os_handle directory, const char *path,
                                  unsigned flags, uint32_t mode);

/* The same for a descriptor that `make` creates. */
gjc_os_result gjc_os_private_make(gjc_os_private_fd *file, gjc_os_handle (*make)(void));

/* The same for the writing end of a new pipe. *reader becomes a plain handle, or stays -1 after a failure. */
gjc_os_result gjc_os_private_pipe(gjc_os_private_fd *writer, gjc_os_handle *reader);

/* Lets the child of the calling thread's next fork keep the descriptor. */
void gjc_os_private_pass_to_child(gjc_os_private_fd *file);

/* Makes it last across exec, under a number that no shell script takes for its own. */
gjc_os_result gjc_os_private_keep_across_exec(gjc_os_private_fd *file);

void gjc_os_private_close(gjc_os_private_fd *file);

/* A number other than 0 that differs between a process and its descendants, for caches and for handles that
 * remember their creator. */
uint64_t gjc_os_fork_epoch(void);

/* Guards small process-wide state, and is free in the child of a fork. It does not nest, and no function
 * above may be called while it is held. */
void gjc_os_global_lock(void);
void gjc_os_global_unlock(void);

#endif
