#include "os/deferral.h"

#include <pthread.h>

static bool would_interrupt(int number)
{
    struct sigaction action;
    return number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

void gjc_os_deferral_begin(gjc_os_deferral *deferral)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < _NSIG; number++)
        if (sigismember(&blocked, number) == 0 && would_interrupt(number))
            sigaddset(&deferral->signals, number);
    pthread_sigmask(SIG_BLOCK, &deferral->signals, NULL);
}

bool gjc_os_deferral_is_pressed(const gjc_os_deferral *deferral)
{
    sigset_t pending;
    sigemptyset(&pending);
    sigpending(&pending);
    for (int number = 1; number < _NSIG; number++)
        if (sigismember(&pending, number) == 1 && sigismember(&deferral->signals, number) == 1)
            return true;
    return false;
}

void gjc_os_deferral_end(gjc_os_deferral *deferral)
{
    pthread_sigmask(SIG_UNBLOCK, &deferral->signals, NULL);
    sigemptyset(&deferral->signals);
}
