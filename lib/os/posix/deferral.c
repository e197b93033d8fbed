#include "os/deferral.h"

#include <pthread.h>
#include <signal.h>

_Static_assert(NSIG <= sizeof(gjc_os_deferral), "every signal needs a flag");

static bool would_interrupt(int number)
{
    struct sigaction action;
    return number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH &&
           sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

static void change_mask(int how, const gjc_os_deferral *deferral)
{
    sigset_t signals;
    sigemptyset(&signals);
    for (int number = 1; number < NSIG; number++)
        if (deferral->is_deferred[number])
            sigaddset(&signals, number);
    pthread_sigmask(how, &signals, NULL);
}

void gjc_os_deferral_begin(gjc_os_deferral *deferral)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&blocked, number) == 0 && would_interrupt(number))
            deferral->is_deferred[number] = true;
    change_mask(SIG_BLOCK, deferral);
}

bool gjc_os_deferral_has_pending_signal(const gjc_os_deferral *deferral)
{
    sigset_t pending;
    sigemptyset(&pending);
    sigpending(&pending);
    for (int number = 1; number < NSIG; number++)
        if (deferral->is_deferred[number] && sigismember(&pending, number) == 1)
            return true;
    return false;
}

void gjc_os_deferral_end(gjc_os_deferral *deferral)
{
    change_mask(SIG_UNBLOCK, deferral);
    *deferral = (gjc_os_deferral){0};
}
