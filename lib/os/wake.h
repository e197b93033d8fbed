/* Descriptors that wake a sleeping waiter. None of these calls blocks. */
#ifndef GJC_OS_WAKE_H
#define GJC_OS_WAKE_H

#include "os/result.h"

#include <stdbool.h>
#include <stdint.h>

/* A watcher is readable when a watched file was renamed, unlinked, written or closed by a writer. A user may
 * have few of them, and closing one soon after its last watch can take milliseconds. */
gjc_os_result gjc_os_watcher_new(void);
gjc_os_result gjc_os_watch(gjc_os_handle watcher,
                           const char *path); /* gives the same number for the same file */
void gjc_os_unwatch(gjc_os_handle watcher, int watch);
bool gjc_os_watcher_drain(gjc_os_handle watcher); /* whether a file had changed */

/* A bell has a name but no file, and is heard within one network namespace. Any bell can ring the others. */
gjc_os_result gjc_os_bell_new(void);
gjc_os_result gjc_os_bell_name(gjc_os_handle bell, const char *name);
void gjc_os_bell_ring(gjc_os_handle bell, const char *name, char message);
char gjc_os_bell_hear(gjc_os_handle bell); /* the next message, or 0 */

/* A timer is readable from its time on, until it is set again. A negative delay stops it. */
gjc_os_result gjc_os_timer_new(void);
gjc_os_result gjc_os_timer_set(gjc_os_handle timer, int64_t delay_ns);

/* A poller is readable while one of its members is. */
gjc_os_result gjc_os_poller_new(void);
gjc_os_result gjc_os_poller_add(gjc_os_handle poller, gjc_os_handle fd);
void gjc_os_poller_remove(gjc_os_handle poller, gjc_os_handle fd);

#endif
