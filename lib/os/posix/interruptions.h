/* Keeping the host from interrupting the calling thread, until the end of a scope. */
#ifndef GJC_OS_POSIX_INTERRUPTIONS_H
#define GJC_OS_POSIX_INTERRUPTIONS_H

#include <signal.h>

#define GJC_POSIX_JOIN(prefix, number) prefix##number
#define GJC_POSIX_UNIQUE(prefix, number) GJC_POSIX_JOIN(prefix, number)

/* C runs no cleanup when pthread_cancel() ends a thread, so the thread would keep its locks. Every use of a
 * cancellation point of the C library therefore needs this. It leaves errno alone. */
#define GJC_POSIX_DEFER_CANCELLATION()                                                           \
    __attribute__((cleanup(gjc_posix_restore_cancellation), unused)) const int GJC_POSIX_UNIQUE( \
        cancel_state_, __COUNTER__) = gjc_posix_disable_cancellation()

int gjc_posix_disable_cancellation(void);
void gjc_posix_restore_cancellation(const int *state);

#define GJC_POSIX_BLOCK_SIGNALS()                                                          \
    __attribute__((cleanup(gjc_posix_restore_signals), unused)) const sigset_t host_mask = \
        gjc_posix_block_signals()

/* Blocks all signals, and gives the mask from before. */
sigset_t gjc_posix_block_signals(void);
void gjc_posix_restore_signals(const sigset_t *mask);

#endif
