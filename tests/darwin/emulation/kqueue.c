/* kqueue, on epoll. A rule that names no source is assumed. NOTE_FORK is never posted.
 *
 * An unlock reaches other processes as the close of a "bell", a file in the directory DARWIN_BELLS that is
 * named after the locked file. The end of a holder is seen as its close of the file itself. */
#include "inside.h"

#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define MOST_FDS 32768
#define MOST_NOTES 8192
#define HELPER_NUMBERS 300 /* above those that the code under test would get */

struct note {
    struct queue *queue; /* NULL if the slot is free */
    struct kevent event;
    int helper; /* the descriptor that is polled for it, or -1 */
    int file_watch, bell_watch;
    uint32_t pending;
    int residue; /* an eventfd that keeps its queue readable, or 0 */
};

struct queue {
    int references;
    int epoll, inotify, leftovers;
};

static struct queue queues[MOST_FDS];
static struct queue *queue_at[MOST_FDS];
static struct note notes[MOST_NOTES];
static struct note *notes_end = notes;
static char bells[PATH_MAX / 2];
static atomic_flag busy = ATOMIC_FLAG_INIT;
static sigset_t mask_outside;

static void enter(void)
{
    sigset_t all;
    sigset_t mask;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask);
    while (atomic_flag_test_and_set(&busy))
        sched_yield();
    mask_outside = mask;
}

static void leave(void)
{
    const sigset_t mask = mask_outside;
    atomic_flag_clear(&busy);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

static struct queue *find_queue(int fd)
{
    return fd >= 0 && fd < MOST_FDS ? queue_at[fd] : NULL;
}

static int move_up(int fd)
{
    const int moved = fd < 0 ? fd : fcntl(fd, F_DUPFD_CLOEXEC, HELPER_NUMBERS);
    if (moved >= 0)
        close(fd);
    return moved >= 0 ? moved : fd;
}

static int add_polled(const struct queue *queue, int fd)
{
    return fd < 0 ? -1 : epoll_ctl(queue->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
}

static bool name_bell(int fd, char path[PATH_MAX])
{
    struct stat status;
    return *bells && !is_switched("no-unlock-notes") && fstat(fd, &status) == 0 &&
           snprintf(path, PATH_MAX, "%s/%lx.%lx", bells, (unsigned long)status.st_dev,
                    (unsigned long)status.st_ino) > 0;
}

static void ring(const char *bell, int flags)
{
    const int fd = open(bell, O_RDONLY | O_CLOEXEC | flags, 0444);
    if (fd >= 0)
        close(fd);
}

void post_unlock(int fd)
{
    const int saved = errno;
    char bell[PATH_MAX];
    if (name_bell(fd, bell))
        ring(bell, 0);
    errno = saved;
}

/* An approximation. XNU posts nothing for the close of a file that was never locked. */
static uint32_t notes_for(const struct note *note, const struct inotify_event *event)
{
    struct stat status;
    if (event->wd == note->bell_watch)
        return event->mask & IN_CLOSE ? NOTE_FUNLOCK : 0;
    if (event->wd != note->file_watch)
        return 0;
    if (event->len)
        return event->mask & (IN_CREATE | IN_DELETE | IN_MOVE) ? NOTE_WRITE : 0;
    if (event->mask & IN_ATTRIB)
        return fstat((int)note->event.ident, &status) == 0 && status.st_nlink == 0 ? NOTE_DELETE
                                                                                   : NOTE_ATTRIB;
    return event->mask & IN_MOVE_SELF     ? NOTE_RENAME
           : event->mask & IN_MODIFY      ? NOTE_WRITE
           : event->mask & IN_CLOSE_WRITE ? NOTE_FUNLOCK
                                          : 0;
}

/* Moves what inotify has into the notes, and leaves the queue readable if one is pending. */
static void gather(const struct queue *queue)
{
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; queue->inotify >= 0 && (size = read(queue->inotify, events, sizeof events)) > 0;) {
        const struct inotify_event *event;
        for (const char *at = events; at < events + size; at += sizeof *event + event->len) {
            event = (const void *)at;
            for (struct note *note = notes; note < notes_end; note++)
                if (note->queue == queue && note->event.filter == EVFILT_VNODE)
                    note->pending |= notes_for(note, event) & note->event.fflags;
        }
    }
    (void)eventfd_read(queue->leftovers, &(eventfd_t){0});
    for (const struct note *note = notes; note < notes_end; note++)
        if (note->queue == queue && note->pending)
            (void)eventfd_write(queue->leftovers, 1);
}

static void drop_note(struct note *note)
{
    const struct queue *queue = note->queue;
    note->queue = NULL;
    if (note->event.filter == EVFILT_VNODE) {
        inotify_rm_watch(queue->inotify, note->file_watch);
        inotify_rm_watch(queue->inotify, note->bell_watch);
        gather(queue);
        return;
    }
    if (note->residue > 0) {
        epoll_ctl(queue->epoll, EPOLL_CTL_DEL, note->residue, NULL);
        close(note->residue);
    }
    epoll_ctl(queue->epoll, EPOLL_CTL_DEL, note->helper < 0 ? (int)note->event.ident : note->helper, NULL);
    if (note->helper >= 0)
        close(note->helper);
}

/* It leaves what a parent shares as it is. */
static void end_queue(struct queue *queue)
{
    for (struct note *note = notes; note < notes_end; note++) {
        if (note->queue == queue && note->helper >= 0)
            close(note->helper);
        if (note->queue == queue && note->residue > 0)
            close(note->residue);
        if (note->queue == queue)
            note->queue = NULL;
    }
    close(queue->epoll);
    close(queue->inotify);
    close(queue->leftovers);
}

/* kqueue(2): a close removes the descriptor's notes from every kqueue. */
static void forget_fd(int fd)
{
    for (struct note *note = notes; note < notes_end; note++)
        if (note->queue && note->event.ident == (uintptr_t)fd &&
            (note->event.filter == EVFILT_READ || note->event.filter == EVFILT_VNODE))
            drop_note(note);
    struct queue *queue = find_queue(fd);
    if (queue) {
        queue_at[fd] = NULL;
        if (--queue->references == 0)
            end_queue(queue);
    }
}

int darwin_close(int fd)
{
    enter();
    forget_fd(fd);
    leave();
    return close(fd);
}

int note_copy(int original, int copy)
{
    if (copy >= 0 && copy < MOST_FDS && find_queue(original)) {
        enter();
        (queue_at[copy] = queue_at[original])->references++;
        leave();
    }
    return copy;
}

int darwin_dup2(int fd, int number)
{
    if (fd == number)
        return dup2(fd, number);
    enter();
    forget_fd(number);
    leave();
    return note_copy(fd, dup2(fd, number));
}

/* kqueue(2): a child inherits no kqueue. */
static void close_all_in_child(void)
{
    for (int fd = 0; fd < MOST_FDS; fd++) {
        struct queue *queue = queue_at[fd];
        if (!queue)
            continue;
        queue_at[fd] = NULL;
        close(fd);
        if (--queue->references == 0)
            end_queue(queue);
    }
    leave();
}

__attribute__((constructor)) static void begin(void)
{
    const char *directory = getenv("DARWIN_BELLS");
    (void)snprintf(bells, sizeof bells, "%s", directory ? directory : "");
    pthread_atfork(enter, leave, close_all_in_child);
}

int kqueue(void)
{
    enter();
    struct queue *queue = queues;
    while (queue->references > 0)
        queue++;
    int fd = epoll_create1(EPOLL_CLOEXEC);
    if (fd >= 0) {
        *queue = (struct queue){1, move_up(fcntl(fd, F_DUPFD_CLOEXEC, 0)), -1, -1};
        if (queue->epoll < 0 || fd >= MOST_FDS) {
            close(queue->epoll);
            close(fd);
            queue->references = 0;
            fd = fail(EMFILE);
        } else {
            queue_at[fd] = queue;
        }
    }
    leave();
    return fd;
}

static int watch_file(struct note *note)
{
    struct queue *queue = note->queue;
    const int fd = (int)note->event.ident;
    const uint32_t wanted = note->event.fflags;
    struct stat status;
    if (fstat(fd, &status) < 0 ||
        (queue->leftovers < 0 &&
         add_polled(queue, queue->leftovers = move_up(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK))) < 0) ||
        (queue->inotify < 0 &&
         add_polled(queue, queue->inotify = move_up(inotify_init1(IN_CLOEXEC | IN_NONBLOCK))) < 0))
        return -1;
    char path[PATH_MAX];
    const bool has_bell = (wanted & NOTE_FUNLOCK) && name_bell(fd, path);
    if (has_bell && access(path, F_OK) < 0)
        ring(path, O_CREAT);
    if (has_bell)
        note->bell_watch = inotify_add_watch(queue->inotify, path, IN_CLOSE);
    const uint32_t mask =
        S_ISDIR(status.st_mode)
            ? (wanted & NOTE_WRITE ? IN_CREATE | IN_DELETE | IN_MOVE : 0U) |
                  (wanted & NOTE_ATTRIB ? IN_ATTRIB : 0U)
            : IN_ATTRIB | (wanted & NOTE_WRITE ? IN_MODIFY : 0U) | (has_bell ? IN_CLOSE_WRITE : 0U);
    return (note->file_watch = inotify_add_watch(queue->inotify, path_of_fd(fd, path), mask | IN_MOVE_SELF)) <
                   0
               ? -1
               : 0;
}

static bool is_readable(int fd)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) > 0;
}

static int attach(struct note *note)
{
    const struct kevent *event = &note->event;
    switch (event->filter) {
    case EVFILT_VNODE:
        return watch_file(note);
    case EVFILT_READ:
        return add_polled(note->queue, (int)event->ident);
    case EVFILT_PROC:
        /* A zombie cannot be watched. */
        note->helper = move_up((int)syscall(SYS_pidfd_open, (pid_t)event->ident, 0));
        if (note->helper < 0 ? errno == EINVAL || errno == ENOENT : is_readable(note->helper))
            return fail(ESRCH);
        break;
    case EVFILT_USER:
        note->helper = move_up(eventfd(event->fflags & NOTE_TRIGGER ? 1 : 0, EFD_CLOEXEC));
        break;
    case EVFILT_TIMER:
        note->helper = move_up(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
        timerfd_settime(
            note->helper, 0,
            &(struct itimerspec){.it_value = {event->data / 1000000000, event->data % 1000000000}}, NULL);
        break;
    default:
        return fail(EINVAL);
    }
    return add_polled(note->queue, note->helper);
}

static int change(struct queue *queue, const struct kevent *event)
{
    struct note *note = NULL;
    struct note *spare = notes_end;
    for (struct note *each = notes; each < notes_end; each++) {
        if (each->queue == queue && each->event.ident == event->ident && each->event.filter == event->filter)
            note = each;
        else if (!each->queue)
            spare = each;
    }
    if (event->flags & EV_DELETE) {
        if (note)
            drop_note(note);
        return note ? 0 : fail(ENOENT);
    }
    if (note) {
        note->event = *event;
        return event->filter == EVFILT_VNODE ? watch_file(note) : 0;
    }
    if (spare == notes + MOST_NOTES)
        return fail(ENOMEM);
    notes_end += spare == notes_end;
    *spare = (struct note){queue, *event, -1, -1, -1, 0, 0};
    if (attach(spare) == 0)
        return 0;
    const int failure = errno;
    drop_note(spare);
    return fail(failure);
}

/* kern_event.c: a kqueue is readable while it has a queued note, whether or not the note's cause has ended.
 * So emptying an inner queue leaves the outer one readable. */
static void leave_residue(const struct queue *inner)
{
    for (struct note *note = notes; note < notes_end; note++)
        if (note->queue && note->event.filter == EVFILT_READ && note->residue <= 0 &&
            find_queue((int)note->event.ident) == inner)
            add_polled(note->queue, note->residue = move_up(eventfd(1, EFD_CLOEXEC)));
}

static int take(struct queue *queue, struct kevent *events, int room)
{
    int count = 0;
    gather(queue);
    for (struct note *note = notes; note < notes_end && count < room; note++) {
        if (note->queue != queue || !(note->pending || (note->helper >= 0 && is_readable(note->helper))))
            continue;
        events[count] = note->event;
        events[count++].fflags = note->event.filter == EVFILT_PROC ? NOTE_EXIT : note->pending;
        note->pending = 0;
        if (note->event.filter == EVFILT_PROC || (note->event.flags & EV_ONESHOT))
            drop_note(note);
    }
    gather(queue);
    if (count > 0)
        leave_residue(queue);
    return count;
}

int kevent(int fd, const struct kevent *changes, int change_count, struct kevent *events, int room,
           const struct timespec *timeout)
{
    if (room > 0 && change_count == 0 &&
        ppoll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout, NULL) < 0)
        return -1;
    enter();
    struct queue *queue = find_queue(fd);
    int result = queue ? 0 : fail(EBADF);
    for (int i = 0; queue && result == 0 && i < change_count; i++)
        result = change(queue, &changes[i]);
    if (queue && result == 0 && room > 0)
        result = take(queue, events, room);
    leave();
    return result;
}
