/* A poller with the alarm, the flags and a second kqueue, from which the events of files and processes are
 * taken. Each watched file stays open. */
#include "os/notifier.h"

#include "os/darwin/entries.h"
#include "os/darwin/kqueue.h"
#include "os/darwin/notes.h"
#include "os/memory.h"
#include "os/posix/poller.h"
#include "os/process.h"
#include "os/system.h"

#include <errno.h>
#include <sys/resource.h>

#define MOST_EVENTS 256
#define MOST_WATCHED 2048
#define SELF_NOTES (NOTE_DELETE | NOTE_RENAME | NOTE_REVOKE)

typedef struct gjc_os_watched {
    struct gjc_os_watched *next;
    gjc_os_private_fd file;
    gjc_os_stat status;
    int id;
    unsigned kinds;
    gjc_entries entries; /* if the kinds include GJC_OS_EVENT_ENTRY */
} gjc_os_watched;

struct taker {
    void (*take)(void *context, const gjc_os_event *event);
    void *context;
    int id;
};

/* Of all notifiers in this process. */
static _Atomic size_t watched_count;

gjc_os_result gjc_os_notifier_open(gjc_os_notifier *notifier)
{
    int result = gjc_os_poller_open(&notifier->poller);
    if (result < 0 || notifier->files.is_open)
        return result;
    if ((result = gjc_os_private_make(&notifier->files, gjc_kqueue_new)) >= 0 &&
        (result = gjc_os_poller_signal(&notifier->poller, notifier->files.fd)) == 0)
        return notifier->poller.set.fd;
    gjc_os_notifier_close(notifier);
    return result;
}

static void drop(gjc_os_watched **link)
{
    gjc_os_watched *watched = *link;
    *link = watched->next;
    gjc_os_private_close(&watched->file);
    gjc_entries_clear(&watched->entries);
    gjc_os_free(watched);
    watched_count--;
}

void gjc_os_notifier_close(gjc_os_notifier *notifier)
{
    while (notifier->watched)
        drop(&notifier->watched);
    gjc_os_poller_close(&notifier->poller);
    gjc_os_private_close(&notifier->files);
}

/* Three quarters of the descriptors are left to the host. What gets none is polled. */
static bool has_room(void)
{
    struct rlimit limit;
    return watched_count < MOST_WATCHED && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           watched_count < limit.rlim_cur / 4;
}

static int open_new(gjc_os_notifier *notifier, const char *path, const gjc_os_stat *named)
{
    static _Atomic unsigned last_id;
    if (!has_room())
        return -EMFILE;
    gjc_os_watched *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return -ENOMEM;
    made->id = (int)(last_id++ % INT32_MAX) + 1;
    made->next = notifier->watched;
    notifier->watched = made;
    watched_count++;
    int result = gjc_os_private_open(&made->file, GJC_OS_CWD, path, GJC_OS_PIN, 0);
    if (result >= 0)
        result = gjc_note_of(result, GJC_NOTE_STAND_IN) ? -EACCES : gjc_os_stat_fd(result, &made->status);
    /* The path has come to lead to another file, which may be watched already. */
    if (result == 0 && !gjc_os_same_file(&made->status, named))
        result = -ESTALE;
    if (result < 0)
        drop(&notifier->watched);
    return result;
}

static uint32_t write_notes(const gjc_os_watched *watched)
{
    return watched->status.type == GJC_OS_TYPE_DIRECTORY ? NOTE_ATTRIB
                                                         : NOTE_ATTRIB | NOTE_WRITE | NOTE_EXTEND | NOTE_LINK;
}

/* No close is reported, but the end of a kernel lock is, and that is why closes are watched. */
static int add_kinds(const gjc_os_notifier *notifier, gjc_os_watched *watched, unsigned kinds)
{
    const bool is_directory = watched->status.type == GJC_OS_TYPE_DIRECTORY;
    kinds = (kinds | watched->kinds) & ~(unsigned)(is_directory ? GJC_OS_EVENT_CLOSE : GJC_OS_EVENT_ENTRY);
    const uint32_t notes = SELF_NOTES | (kinds & GJC_OS_EVENT_ENTRY ? NOTE_WRITE : 0U) |
                           (kinds & GJC_OS_EVENT_WRITE ? write_notes(watched) : 0U) |
                           (kinds & GJC_OS_EVENT_CLOSE ? NOTE_FUNLOCK : 0U);
    int result = gjc_kqueue_watch_file(notifier->files.fd, watched->file.fd, notes);
    if (result == 0 && (kinds & ~watched->kinds & GJC_OS_EVENT_ENTRY))
        result = gjc_entries_update(&watched->entries, watched->file.fd, NULL, NULL);
    if (result == 0)
        watched->kinds = kinds;
    return result < 0 ? result : watched->id;
}

gjc_os_result gjc_os_notifier_add_path(gjc_os_notifier *notifier, const char *path, unsigned kinds)
{
    gjc_os_stat named;
    int result = gjc_os_stat_path(GJC_OS_CWD, path, &named);
    if (result < 0)
        return result;
    for (gjc_os_watched *watched = notifier->watched; watched; watched = watched->next)
        if (gjc_os_same_file(&watched->status, &named))
            return add_kinds(notifier, watched, kinds);
    if ((result = open_new(notifier, path, &named)) == 0 &&
        (result = add_kinds(notifier, notifier->watched, kinds)) < 0)
        drop(&notifier->watched);
    return result;
}

void gjc_os_notifier_remove_path(gjc_os_notifier *notifier, int64_t id)
{
    for (gjc_os_watched **link = &notifier->watched; *link; link = &(*link)->next) {
        if ((*link)->id == id) {
            drop(link);
            return;
        }
    }
}

/* The pid is watched directly, so that kqueues nest no deeper. If the pinned process still runs afterwards,
 * the pid was its own. */
gjc_os_result gjc_os_notifier_add_pin(gjc_os_notifier *notifier, gjc_os_handle pin, int32_t pid)
{
    int result =
        gjc_kqueue_add("poller_add", notifier->files.fd,
                       (struct kevent){.ident = (uintptr_t)pid, .filter = EVFILT_PROC, .fflags = NOTE_EXIT});
    if (result == 0 && (result = gjc_os_pin_has_exited(pin)) != 0)
        gjc_os_notifier_remove_pin(notifier, pin);
    return result > 0 ? -ESRCH : result;
}

void gjc_os_notifier_remove_pin(gjc_os_notifier *notifier, gjc_os_handle pin)
{
    const gjc_note *note = gjc_note_of(pin, GJC_NOTE_PIN);
    if (note && notifier->files.is_open)
        gjc_kqueue_remove(notifier->files.fd, note->pin.pid, EVFILT_PROC);
}

gjc_os_result gjc_os_notifier_add_flag(gjc_os_notifier *notifier, gjc_os_handle flag)
{
    return gjc_os_poller_signal(&notifier->poller, flag);
}

void gjc_os_notifier_remove_flag(gjc_os_notifier *notifier, gjc_os_handle flag)
{
    gjc_os_poller_unsignal(&notifier->poller, flag);
}

gjc_os_result gjc_os_notifier_set_alarm(gjc_os_notifier *notifier, int64_t at_ns)
{
    const int64_t now_ns = gjc_os_monotonic_ns();
    return gjc_posix_poller_set_delay(&notifier->poller, at_ns == INT64_MAX ? 0
                                                         : at_ns > now_ns   ? at_ns - now_ns
                                                                            : 1);
}

static void take_entry(void *context, const char *name)
{
    const struct taker *taker = context;
    taker->take(taker->context, &(gjc_os_event){GJC_OS_EVENT_ENTRY, taker->id, name});
}

static void take_file_event(gjc_os_watched *watched, uint32_t notes, struct taker *taker)
{
    taker->id = watched->id;
    unsigned kinds = (notes & SELF_NOTES ? GJC_OS_EVENT_SELF : 0U) |
                     (notes & write_notes(watched) ? GJC_OS_EVENT_WRITE : 0U) |
                     (notes & NOTE_FUNLOCK ? GJC_OS_EVENT_CLOSE | GJC_OS_EVENT_UNLOCK : 0U);
    if ((notes & NOTE_WRITE) && (watched->kinds & GJC_OS_EVENT_ENTRY) &&
        gjc_entries_update(&watched->entries, watched->file.fd, take_entry, taker) < 0)
        kinds |= GJC_OS_EVENT_LOST;
    if (kinds)
        taker->take(taker->context, &(gjc_os_event){kinds, watched->id, ""});
}

gjc_os_result gjc_os_notifier_take(gjc_os_notifier *notifier,
                                   void (*take)(void *context, const gjc_os_event *event), void *context)
{
    struct kevent events[MOST_EVENTS];
    const int count = gjc_kqueue_take(notifier->files.fd, events, MOST_EVENTS);
    for (int i = 0; i < count; i++) {
        const struct kevent *event = &events[i];
        if (event->filter == EVFILT_PROC)
            take(context, &(gjc_os_event){GJC_OS_EVENT_EXIT, (int64_t)event->ident, ""});
        for (gjc_os_watched *each = notifier->watched; each && event->filter == EVFILT_VNODE;
             each = each->next)
            if ((uintptr_t)each->file.fd == event->ident)
                take_file_event(each, event->fflags, &(struct taker){take, context, 0});
    }
    return count < 0 ? count : gjc_kqueue_look_again(notifier->poller.set.fd, notifier->files.fd);
}
