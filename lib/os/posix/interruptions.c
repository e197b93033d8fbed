#include "os/posix/interruptions.h"

#include <pthread.h>

int gjc_posix_disable_cancellation(void)
{
    int before;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before);
    return before;
}

void gjc_posix_restore_cancellation(const int *state)
{
    pthread_setcancelstate(*state, &(int){0});
}

sigset_t gjc_posix_block_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

void gjc_posix_restore_signals(const sigset_t *mask)
{
    pthread_sigmask(SIG_SETMASK, mask, NULL);
}
