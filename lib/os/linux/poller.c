#include "os/posix/seam.h"
#include "os/waiting.h"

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

static int add(const gjc_os_poller *poller, int fd)
{
    GJC_OS_RETURN("poller_add", NULL,
                  epoll_ctl(poller->set.fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}));
}

/* A delay of 0 stops the timer. */
static int set_timer(const gjc_os_poller *poller, int64_t delay_ns)
{
    const struct itimerspec when = {
        .it_value = {.tv_sec = (time_t)(delay_ns / 1000000000), .tv_nsec = (long)(delay_ns % 1000000000)}};
    GJC_OS_RETURN("timer_set", NULL, timerfd_settime(poller->timer.fd, 0, &when, NULL));
}

gjc_os_result gjc_os_poller_handle(gjc_os_poller *poller)
{
    int result;
    if (poller->set.is_open || ((result = gjc_os_private_make(&poller->set, new_set)) >= 0 &&
                                (result = gjc_os_private_make(&poller->timer, new_timer)) >= 0 &&
                                (result = add(poller, poller->timer.fd)) >= 0))
        return poller->set.fd;
    gjc_os_poller_close(poller);
    return result;
}

gjc_os_result gjc_os_poller_arm(gjc_os_poller *poller, const gjc_os_handle handles[GJC_OS_POLLER_MAX],
                                int64_t delay_ns)
{
    const int result = gjc_os_poller_handle(poller);
    if (result < 0)
        return result;
    poller->is_armed = true;
    /* If a descriptor cannot be added, the timer still wakes the host. */
    for (size_t i = 0; i < GJC_OS_POLLER_MAX; i++)
        if (handles[i] >= 0 && add(poller, handles[i]) == 0)
            poller->members[poller->member_count++] = handles[i];
    return set_timer(poller, delay_ns > 0 ? delay_ns : 1);
}

void gjc_os_poller_disarm(gjc_os_poller *poller)
{
    if (!poller->is_armed)
        return;
    while (poller->member_count > 0) {
        /* Removing a member cannot fail, so an injected failure is ignored. */
        (void)gjc_os_injected("poller_remove", NULL);
        epoll_ctl(poller->set.fd, EPOLL_CTL_DEL, poller->members[--poller->member_count], NULL);
    }
    (void)set_timer(poller, 0);
    poller->is_armed = false;
}

void gjc_os_poller_close(gjc_os_poller *poller)
{
    gjc_os_private_close(&poller->set);
    gjc_os_private_close(&poller->timer);
    poller->is_armed = false;
    poller->member_count = 0;
}
