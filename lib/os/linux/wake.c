#include "os/wake.h"

#include "os/fd.h"
#include "os/seam.h"

#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
#include <sys/un.h>

gjc_os_result gjc_os_watcher_new(void)
{
    int fd;
    GJC_OS_CALL(fd, "watcher_new", NULL, inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
    return gjc_os_above_stdio(fd);
}

gjc_os_result gjc_os_watch(gjc_os_handle watcher, const char *path)
{
    /* Unlinking a file that is still open shows only as a change of its link count. */
    const uint32_t events = IN_ATTRIB | IN_MOVE_SELF | IN_DELETE_SELF | IN_CLOSE_WRITE | IN_MODIFY;
    GJC_OS_RETURN("watch", path, inotify_add_watch(watcher, path, events | IN_DONT_FOLLOW));
}

void gjc_os_unwatch(int watcher, int watch)
{
    int result;
    GJC_OS_CALL(result, "unwatch", NULL, inotify_rm_watch(watcher, watch));
}

bool gjc_os_watcher_drain(int watcher)
{
    char events[1024];
    const ptrdiff_t filled = gjc_os_read(watcher, events, sizeof events);
    struct inotify_event event;
    for (ptrdiff_t at = 0; at < filled; at += (ptrdiff_t)(sizeof event + event.len)) {
        memcpy(&event, events + at, sizeof event);
        if (!(event.mask & IN_IGNORED))
            return true;
    }
    return false;
}

gjc_os_result gjc_os_bell_new(void)
{
    int fd;
    GJC_OS_CALL(fd, "bell_new", NULL, socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    return gjc_os_above_stdio(fd);
}

/* A leading NUL puts the name in the abstract namespace, where it vanishes with its socket. */
static socklen_t bell_address(const char *name, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    const size_t length = strnlen(name, sizeof address->sun_path - 1);
    memcpy(address->sun_path + 1, name, length);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + length);
}

gjc_os_result gjc_os_bell_name(gjc_os_handle bell, const char *name)
{
    struct sockaddr_un address;
    const socklen_t size = bell_address(name, &address);
    GJC_OS_RETURN("bell_name", NULL, bind(bell, (const struct sockaddr *)&address, size));
}

void gjc_os_bell_ring(int bell, const char *name, char message)
{
    struct sockaddr_un address;
    const socklen_t size = bell_address(name, &address);
    ptrdiff_t result;
    GJC_OS_CALL(result, "bell_ring", NULL,
                sendto(bell, &message, 1, MSG_NOSIGNAL, (const struct sockaddr *)&address, size));
}

char gjc_os_bell_hear(int bell)
{
    char message = 0;
    ptrdiff_t result;
    GJC_OS_CALL(result, "bell_hear", NULL, recv(bell, &message, 1, 0));
    return message;
}

gjc_os_result gjc_os_timer_new(void)
{
    int fd;
    GJC_OS_CALL(fd, "timer_new", NULL, timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK));
    return gjc_os_above_stdio(fd);
}

gjc_os_result gjc_os_timer_set(gjc_os_handle timer, int64_t delay_ns)
{
    /* To the kernel, zero means stop. */
    const int64_t delay = delay_ns < 0 ? 0 : delay_ns == 0 ? 1 : delay_ns;
    const struct itimerspec when = {
        .it_value = {.tv_sec = (time_t)(delay / 1000000000), .tv_nsec = (long)(delay % 1000000000)}};
    GJC_OS_RETURN("timer_set", NULL, timerfd_settime(timer, 0, &when, NULL));
}

gjc_os_result gjc_os_poller_new(void)
{
    int fd;
    GJC_OS_CALL(fd, "poller_new", NULL, epoll_create1(EPOLL_CLOEXEC));
    return gjc_os_above_stdio(fd);
}

gjc_os_result gjc_os_poller_add(gjc_os_handle poller, gjc_os_handle fd)
{
    GJC_OS_RETURN("poller_add", NULL,
                  epoll_ctl(poller, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN}));
}

void gjc_os_poller_remove(int poller, int fd)
{
    /* For a member it cannot fail, so there is nothing to inject. */
    (void)gjc_os_injected("poller_remove", NULL);
    epoll_ctl(poller, EPOLL_CTL_DEL, fd, NULL);
}
