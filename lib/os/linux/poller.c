#include "os/linux/poller.h"

#include "os/posix/poller.h"
#include "os/posix/seam.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

static int new_set(void)
{
    GJC_OS_RETURN("poller_new", NULL, epoll_create1(EPOLL_CLOEXEC));
}

static int new_timer(void)
{
    GJC_OS_RETURN("timer_new", NULL, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
}

gjc_os_result gjc_epoll_add(const gjc_os_poller *poller, int fd, uint32_t label)
{
    struct epoll_event event = {.events = EPOLLIN, .data.u32 = label};
    GJC_OS_RETURN("poller_add", NULL, epoll_ctl(poller->set.fd, EPOLL_CTL_ADD, fd, &event));
}

void gjc_epoll_remove(const gjc_os_poller *poller, int fd)
{
    if (!poller->set.is_open)
        return;
    /* Removing a member cannot fail, so an injected failure is ignored. */
    (void)gjc_os_injected("poller_remove", NULL);
    epoll_ctl(poller->set.fd, EPOLL_CTL_DEL, fd, NULL);
}

gjc_os_result gjc_epoll_set_timer(const gjc_os_poller *poller, int flags, int64_t time_ns)
{
    const struct itimerspec when = {
        .it_value = {.tv_sec = (time_t)(time_ns / 1000000000), .tv_nsec = (long)(time_ns % 1000000000)}};
    GJC_OS_RETURN("timer_set", NULL, timerfd_settime(poller->timer.fd, flags, &when, NULL));
}

gjc_os_result gjc_os_poller_open(gjc_os_poller *poller)
{
    return poller->set.is_open ? poller->set.fd : gjc_os_private_make(&poller->set, new_set);
}

gjc_os_result gjc_os_poller_handle(gjc_os_poller *poller)
{
    int result = gjc_os_poller_open(poller);
    if (result < 0 || poller->timer.is_open)
        return result;
    if ((result = gjc_os_private_make(&poller->timer, new_timer)) >= 0 &&
        (result = gjc_epoll_add(poller, poller->timer.fd, 0)) >= 0)
        return poller->set.fd;
    gjc_os_private_close(&poller->timer);
    return result;
}

/* The kernel lets a descriptor reach the host's own epoll through at most 500 others. */
gjc_os_result gjc_os_poller_signal(const gjc_os_poller *poller, gjc_os_handle event)
{
    return gjc_epoll_add(poller, event, 0);
}

void gjc_os_poller_unsignal(const gjc_os_poller *poller, gjc_os_handle event)
{
    gjc_epoll_remove(poller, event);
}

gjc_os_result gjc_posix_poller_set_delay(const gjc_os_poller *poller, int64_t delay_ns)
{
    return gjc_epoll_set_timer(poller, 0, delay_ns);
}
