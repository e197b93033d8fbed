/* The kqueue calls that pins, queues, watches and pollers share. A forked child has none of its parent's
 * kqueues, and one that a descriptor is in forgets it when it is closed. */
#ifndef GJC_OS_DARWIN_KQUEUE_H
#define GJC_OS_DARWIN_KQUEUE_H

#include "os/result.h"

#include <sys/event.h>

int gjc_kqueue_new(void);

/* Each gives 0 or a failure. `call` is the name at the seam. Removing what is not there does nothing. */
int gjc_kqueue_add(const char *call, int queue, struct kevent event);
void gjc_kqueue_remove(int queue, int ident, int16_t filter);

/* A kqueue whose events are never taken stays readable after a descriptor in it has ceased to be. This ends
 * that. */
int gjc_kqueue_look_again(int queue, int fd);

/* Changes to an open file are reported once, and merged until they are taken. */
int gjc_kqueue_watch_file(int queue, int fd, uint32_t notes);

/* Takes waiting events, and gives their count or a failure. */
int gjc_kqueue_take(int queue, struct kevent *events, int room);

#endif
