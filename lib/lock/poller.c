#include "lock/poller.h"

#include "os/wake.h"

gjc_os_result gjc_poller_open(gjc_lock_poller *poller)
{
    if (poller->poller.is_open)
        return 0;
    gjc_os_result result = gjc_os_private_make(&poller->poller, gjc_os_poller_new);
    if (result >= 0)
        result = gjc_os_private_make(&poller->timer, gjc_os_timer_new);
    if (result >= 0)
        result = gjc_os_poller_add(poller->poller.fd, poller->timer.fd);
    if (result < 0)
        gjc_poller_close(poller);
    return result;
}

gjc_os_result gjc_poller_arm(gjc_lock_poller *poller, const gjc_os_handle fds[GJC_LOCK_WAKERS],
                             int64_t delay_ns)
{
    const gjc_os_result result = gjc_poller_open(poller);
    if (result < 0)
        return result;
    poller->is_armed = true;
    /* A descriptor that cannot be added only makes the wake-up wait for the timer. */
    for (size_t i = 0; i < GJC_LOCK_WAKERS; i++)
        if (fds[i] >= 0 && gjc_os_poller_add(poller->poller.fd, fds[i]) == 0)
            poller->members[poller->member_count++] = fds[i];
    return gjc_os_timer_set(poller->timer.fd, delay_ns > 0 ? delay_ns : 0);
}

void gjc_poller_disarm(gjc_lock_poller *poller)
{
    if (!poller->is_armed)
        return;
    while (poller->member_count > 0)
        gjc_os_poller_remove(poller->poller.fd, poller->members[--poller->member_count]);
    (void)gjc_os_timer_set(poller->timer.fd, -1);
    poller->is_armed = false;
}

void gjc_poller_close(gjc_lock_poller *poller)
{
    gjc_os_private_close(&poller->poller);
    gjc_os_private_close(&poller->timer);
    poller->is_armed = false;
    poller->member_count = 0;
}
