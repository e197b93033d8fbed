/* Noticing that a holder released or died without telling us. Nothing here can fail: where the kernel gives
 * no notice, the waiter's timer finds out. */
#ifndef GJC_LOCK_WATCH_H
#define GJC_LOCK_WATCH_H

#include "lock/verdict.h"

typedef struct gjc_lock_watch {
    gjc_os_private_fd watcher; /* kept between waits, because closing it is slow */
    int watch;                 /* 0 for none */
    bool is_counted;           /* among the process's watchers */
    bool is_set;
    gjc_os_stat file;
    int holder; /* a pidfd, for a holder that keeps no kernel lock; none unless above 0 */
} gjc_lock_watch;

/* Watches the file in sight. Gives true if it was not watched yet, so that the caller must look again. */
bool gjc_watch_set(gjc_lock_watch *watch, const char *path, const gjc_lock_sight *sight);

/* Takes in what was noticed, and gives whether there was anything. */
bool gjc_watch_fired(gjc_lock_watch *watch);

void gjc_watch_stop(gjc_lock_watch *watch);

/* For a handle that becomes idle: closes its watcher if the process has many. */
void gjc_watch_trim(gjc_lock_watch *watch);

void gjc_watch_close(gjc_lock_watch *watch);

#endif
