/* A poller is one kqueue, whose events are never taken. Its timer needs no descriptor. */
#include "os/posix/poller.h"

#include "os/darwin/kqueue.h"

gjc_os_result gjc_os_poller_open(gjc_os_poller *poller)
{
    return poller->set.is_open ? poller->set.fd : gjc_os_private_make(&poller->set, gjc_kqueue_new);
}

gjc_os_result gjc_os_poller_handle(gjc_os_poller *poller)
{
    return gjc_os_poller_open(poller);
}

gjc_os_result gjc_os_poller_signal(const gjc_os_poller *poller, gjc_os_handle event)
{
    return gjc_kqueue_add("poller_add", poller->set.fd,
                          (struct kevent){.ident = (uintptr_t)event, .filter = EVFILT_READ});
}

void gjc_os_poller_unsignal(const gjc_os_poller *poller, gjc_os_handle event)
{
    if (poller->set.is_open)
        gjc_kqueue_remove(poller->set.fd, event, EVFILT_READ);
}

gjc_os_result gjc_posix_poller_set_delay(const gjc_os_poller *poller, int64_t delay_ns)
{
    if (poller->set.is_open)
        gjc_kqueue_remove(poller->set.fd, 0, EVFILT_TIMER);
    /* Like the monotonic clock, it goes on while the machine sleeps. */
    const struct kevent timer = {.filter = EVFILT_TIMER,
                                 .flags = EV_ONESHOT,
                                 .fflags = NOTE_NSECONDS | NOTE_MACH_CONTINUOUS_TIME,
                                 .data = delay_ns};
    return delay_ns == 0 ? 0 : gjc_kqueue_add("timer_set", poller->set.fd, timer);
}
