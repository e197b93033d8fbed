/* The parts of an open poller, for the notifier. */
#ifndef GJC_OS_LINUX_POLLER_H
#define GJC_OS_LINUX_POLLER_H

#include "os/waiting.h"

/* epoll gives `label` back while the descriptor is readable. */
gjc_os_result gjc_epoll_add(const gjc_os_poller *poller, int fd, uint32_t label);
void gjc_epoll_remove(const gjc_os_poller *poller, int fd);

/* `flags` are those of timerfd_settime(). A time of 0 stops the timer. */
gjc_os_result gjc_epoll_set_timer(const gjc_os_poller *poller, int flags, int64_t time_ns);

#endif
