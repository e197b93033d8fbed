/* Any descriptor joins a poller as an event does. */
#include "os/posix/poller.h"

gjc_os_result gjc_os_poller_arm(gjc_os_poller *poller, const gjc_os_handle handles[GJC_OS_POLLER_MAX],
                                int64_t delay_ns)
{
    const int result = gjc_os_poller_handle(poller);
    if (result < 0)
        return result;
    poller->is_armed = true;
    /* If a descriptor cannot be added, the timer still wakes the host. */
    for (size_t i = 0; i < GJC_OS_POLLER_MAX; i++)
        if (handles[i] >= 0 && gjc_os_poller_signal(poller, handles[i]) == 0)
            poller->members[poller->member_count++] = handles[i];
    return gjc_posix_poller_set_delay(poller, delay_ns > 0 ? delay_ns : 1);
}

void gjc_os_poller_disarm(gjc_os_poller *poller)
{
    if (!poller->is_armed)
        return;
    while (poller->member_count > 0)
        gjc_os_poller_unsignal(poller, poller->members[--poller->member_count]);
    (void)gjc_posix_poller_set_delay(poller, 0);
    poller->is_armed = false;
}

void gjc_os_poller_trim(gjc_os_poller *poller)
{
    gjc_os_poller_disarm(poller);
    gjc_os_private_close(&poller->timer);
}

void gjc_os_poller_close(gjc_os_poller *poller)
{
    gjc_os_private_close(&poller->set);
    gjc_os_private_close(&poller->timer);
    poller->is_armed = false;
    poller->member_count = 0;
}
