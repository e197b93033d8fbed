/* One lasting descriptor that stands for whatever a wait is sleeping on. Functions give 0 or a failure. */
#ifndef GJC_LOCK_POLLER_H
#define GJC_LOCK_POLLER_H

#include "os/fork.h"

#include <stddef.h>

#define GJC_LOCK_WAKERS 4

typedef struct gjc_lock_poller {
    gjc_os_private_fd poller;
    gjc_os_private_fd timer;
    bool is_armed;
    int members[GJC_LOCK_WAKERS];
    size_t member_count;
} gjc_lock_poller;

gjc_os_result gjc_poller_open(gjc_lock_poller *poller);

/* Makes it readable after a delay, or sooner with one of the descriptors. Negative ones are skipped. */
gjc_os_result gjc_poller_arm(gjc_lock_poller *poller, const gjc_os_handle fds[GJC_LOCK_WAKERS],
                             int64_t delay_ns);

/* Call it before any of those descriptors is closed. */
void gjc_poller_disarm(gjc_lock_poller *poller);

void gjc_poller_close(gjc_lock_poller *poller);

#endif
