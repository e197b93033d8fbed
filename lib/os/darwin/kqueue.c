#include "os/darwin/kqueue.h"

#include "os/posix/seam.h"

#include <time.h>

int gjc_kqueue_new(void)
{
    GJC_OS_RETURN("poller_new", NULL, kqueue());
}

int gjc_kqueue_add(const char *call, int queue, struct kevent event)
{
    event.flags |= EV_ADD;
    GJC_OS_RETURN(call, NULL, kevent(queue, &event, 1, NULL, 0, NULL));
}

void gjc_kqueue_remove(int queue, int ident, int16_t filter)
{
    GJC_POSIX_DEFER_CANCELLATION();
    (void)kevent(queue, &(struct kevent){.ident = (uintptr_t)ident, .filter = filter, .flags = EV_DELETE}, 1,
                 NULL, 0, NULL);
}

int gjc_kqueue_look_again(int queue, int fd)
{
    const struct kevent event = {.ident = (uintptr_t)fd, .filter = EVFILT_READ, .flags = EV_ADD};
    GJC_OS_RETURN("poller_take", NULL,
                  (gjc_kqueue_remove(queue, fd, EVFILT_READ), kevent(queue, &event, 1, NULL, 0, NULL)));
}

int gjc_kqueue_watch_file(int queue, int fd, uint32_t notes)
{
    return gjc_kqueue_add(
        "watch", queue,
        (struct kevent){.ident = (uintptr_t)fd, .filter = EVFILT_VNODE, .flags = EV_CLEAR, .fflags = notes});
}

int gjc_kqueue_take(int queue, struct kevent *events, int room)
{
    GJC_OS_RETURN("poller_take", NULL, kevent(queue, NULL, 0, events, room, &(struct timespec){0}));
}
