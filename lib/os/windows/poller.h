/* One event that stands for a timer and for other handles. The system's thread pool sets it. */
#ifndef GJC_OS_WINDOWS_POLLER_H
#define GJC_OS_WINDOWS_POLLER_H

#include "os/waiting.h"
#include "os/windows/call.h"

/* Gives what sets an open poller's event once for each SetThreadpoolWait(), or NULL. */
PTP_WAIT gjc_win_wait_new(const gjc_os_poller *poller);
void gjc_win_wait_free(PTP_WAIT wait);

/* Replaces the poller's timer. A negative delay means none. */
void gjc_win_poller_set_timer(const gjc_os_poller *poller, int64_t delay_ns);

#endif
