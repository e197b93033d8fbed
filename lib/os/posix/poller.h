/* What a poller needs from each system. */
#ifndef GJC_OS_POSIX_POLLER_H
#define GJC_OS_POSIX_POLLER_H

#include "os/waiting.h"

/* Makes the poller readable after a delay, until the next such call. A delay of 0 stops the timer. */
gjc_os_result gjc_posix_poller_set_delay(const gjc_os_poller *poller, int64_t delay_ns);

#endif
