/* Descriptors that wake a sleeping waiter. None of these calls blocks. */
#ifndef GJC_OS_WAKE_H
#define GJC_OS_WAKE_H

#include <stdbool.h>
#include <stdint.h>

/* A watcher is readable when a watched file was renamed, unlinked, written or closed by a writer. A user may
 * have few of them, and closing one soon after its last watch can take milliseconds. */
int gjc_os_watcher_new(void);
int gjc_os_watch(int watcher, const char *path); /* gives the same number for the same file */
void gjc_os_unwatch(int watcher, int watch);
bool gjc_os_watcher_drain(int watcher); /* whether a file had changed */

/* A bell has a name but no file, and is heard within one network namespace. Any bell can ring the others. */
int gjc_os_bell_new(void);
int gjc_os_bell_name(int bell, const char *name);
void gjc_os_bell_ring(int bell, const char *name, char message);
char gjc_os_bell_hear(int bell); /* the next message, or 0 */

/* A timer is readable from its time on, until it is set again. A negative delay stops it. */
int gjc_os_timer_new(void);
int gjc_os_timer_set(int timer, int64_t delay_ns);

/* A poller is readable while one of its members is. */
int gjc_os_poller_new(void);
int gjc_os_poller_add(int poller, int fd);
void gjc_os_poller_remove(int poller, int fd);

#endif
