/* An epoll set of one inotify instance, a timer, the mount table and pidfds. A pidfd's label is its pid. */
#include "os/notifier.h"

#include "os/fs.h"
#include "os/linux/inotify.h"
#include "os/linux/poller.h"
#include "os/posix/seam.h"

#include <sys/epoll.h>
#include <sys/timerfd.h>

/* Enough for the kernel's default queue of 16,384 short names. The limit keeps a flood from holding us. */
#define MOST_READS 256
#define MOST_EXITS 64
#define MOUNTS_LABEL UINT32_MAX

struct taker {
    void (*take)(void *context, const gjc_os_event *event);
    void *context;
};

static const struct {
    unsigned kind;
    uint32_t mask;
} masks[] = {
    {GJC_OS_EVENT_SELF, GJC_INOTIFY_SELF | IN_IGNORED | IN_UNMOUNT},
    {GJC_OS_EVENT_ENTRY, GJC_INOTIFY_ENTRIES},
    {GJC_OS_EVENT_WRITE, GJC_INOTIFY_WRITES},
    {GJC_OS_EVENT_CLOSE, IN_CLOSE_WRITE},
    {GJC_OS_EVENT_LOST, IN_Q_OVERFLOW},
};

gjc_os_result gjc_os_notifier_open(gjc_os_notifier *notifier)
{
    const int result = gjc_os_poller_handle(&notifier->poller);
    if (result < 0)
        gjc_os_poller_close(&notifier->poller);
    return result;
}

void gjc_os_notifier_close(gjc_os_notifier *notifier)
{
    gjc_os_poller_close(&notifier->poller);
    gjc_os_private_close(&notifier->files);
    gjc_os_private_close(&notifier->mounts);
    notifier->pin_count = 0;
}

/* The table is always readable, so only its edges count, and the first is taken at once. Its EPOLLPRI would
 * be used up by the host's poll of our set. */
static int open_mounts(gjc_os_notifier *notifier)
{
    const int set = notifier->poller.set.fd;
    struct epoll_event events[MOST_EXITS] = {{.events = EPOLLIN | EPOLLET, .data.u32 = MOUNTS_LABEL}};
    int result = gjc_os_private_open(&notifier->mounts, GJC_OS_CWD, "/proc/self/mountinfo", GJC_OS_READ, 0);
    if (result >= 0)
        GJC_OS_CALL(result, "poller_add", NULL, epoll_ctl(set, EPOLL_CTL_ADD, notifier->mounts.fd, events));
    if (result >= 0)
        GJC_OS_CALL(result, "poller_take", NULL, epoll_wait(set, events, MOST_EXITS, 0));
    if (result < 0)
        gjc_os_private_close(&notifier->mounts);
    return result == -ENOENT || gjc_os_is_unavailable(result) ? 0 : result;
}

/* Instances are scarce, so one is made only for the first path. */
static int open_files(gjc_os_notifier *notifier)
{
    if (notifier->files.is_open)
        return 0;
    int result = gjc_inotify_open(&notifier->files);
    if (result >= 0 && ((result = gjc_epoll_add(&notifier->poller, notifier->files.fd, 0)) < 0 ||
                        (result = open_mounts(notifier)) < 0))
        gjc_os_private_close(&notifier->files);
    return result;
}

gjc_os_result gjc_os_notifier_add_path(gjc_os_notifier *notifier, const char *path, unsigned kinds)
{
    uint32_t mask = 0;
    for (size_t i = 0; i < sizeof masks / sizeof masks[0]; i++)
        mask |= kinds & masks[i].kind ? masks[i].mask & IN_ALL_EVENTS : 0;
    const int result = open_files(notifier);
    return result < 0 ? result : gjc_inotify_add(&notifier->files, path, mask | IN_MASK_ADD);
}

void gjc_os_notifier_remove_path(gjc_os_notifier *notifier, int64_t id)
{
    gjc_inotify_remove(&notifier->files, (int)id);
}

gjc_os_result gjc_os_notifier_add_pin(gjc_os_notifier *notifier, gjc_os_handle pin, int32_t pid)
{
    const int result = gjc_epoll_add(&notifier->poller, pin, (uint32_t)pid);
    notifier->pin_count += result == 0;
    return result;
}

void gjc_os_notifier_remove_pin(gjc_os_notifier *notifier, gjc_os_handle pin)
{
    gjc_epoll_remove(&notifier->poller, pin);
    notifier->pin_count -= notifier->pin_count > 0;
}

gjc_os_result gjc_os_notifier_add_flag(gjc_os_notifier *notifier, gjc_os_handle flag)
{
    return gjc_epoll_add(&notifier->poller, flag, 0);
}

void gjc_os_notifier_remove_flag(gjc_os_notifier *notifier, gjc_os_handle flag)
{
    gjc_epoll_remove(&notifier->poller, flag);
}

gjc_os_result gjc_os_notifier_set_alarm(gjc_os_notifier *notifier, int64_t at_ns)
{
    const int64_t time_ns = at_ns > 0 ? at_ns : 1;
    return gjc_epoll_set_timer(&notifier->poller, TFD_TIMER_ABSTIME, at_ns == INT64_MAX ? 0 : time_ns);
}

static void take_file_event(void *context, int id, uint32_t mask, const char *name)
{
    const struct taker *taker = context;
    gjc_os_event event = {.id = id, .name = name};
    for (size_t i = 0; i < sizeof masks / sizeof masks[0]; i++)
        event.kinds |= mask & masks[i].mask ? masks[i].kind : 0;
    taker->take(taker->context, &event);
}

static int take_exits_and_mounts(const gjc_os_notifier *notifier, const struct taker *taker)
{
    struct epoll_event ready[MOST_EXITS] = {0};
    int count;
    GJC_OS_CALL(count, "poller_take", NULL, epoll_wait(notifier->poller.set.fd, ready, MOST_EXITS, 0));
    for (int i = 0; i < count; i++)
        if (ready[i].data.u32 == MOUNTS_LABEL)
            taker->take(taker->context, &(gjc_os_event){GJC_OS_EVENT_LOST, 0, ""});
        else if (ready[i].data.u32 != 0)
            taker->take(taker->context, &(gjc_os_event){GJC_OS_EVENT_EXIT, ready[i].data.u32, ""});
    return count < 0 ? count : 0;
}

gjc_os_result gjc_os_notifier_take(gjc_os_notifier *notifier,
                                   void (*take)(void *context, const gjc_os_event *event), void *context)
{
    struct taker taker = {take, context};
    int result = notifier->files.is_open;
    for (int reads = 0; result > 0 && reads < MOST_READS; reads++)
        result = gjc_inotify_read(&notifier->files, take_file_event, &taker);
    if (result < 0)
        return result;
    return notifier->pin_count > 0 || notifier->mounts.is_open ? take_exits_and_mounts(notifier, &taker) : 0;
}
