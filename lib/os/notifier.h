/* Notices of change for any number of files, directories and processes, behind one handle.
 *
 * It tells only of what this machine's kernel does: see gjc_os_is_local(). Whatever cannot be added must be
 * polled. No call blocks. A forked child may only close it, and open it again. */
#ifndef GJC_OS_NOTIFIER_H
#define GJC_OS_NOTIFIER_H

#include "os/waiting.h"

/* The build sets this to 0 where a directory's watch does not follow its entries. It then tells of no write
 * or close, and may miss an entry that comes and goes between two takes. */
#ifndef GJC_OS_WATCH_FOLLOWS_ENTRIES
#define GJC_OS_WATCH_FOLLOWS_ENTRIES 1
#endif

/* It starts as all zeros, must not move, and has members for this layer only. */
typedef struct gjc_os_notifier {
    gjc_os_poller poller;
    gjc_os_private_fd files;
    gjc_os_private_fd mounts;
    size_t pin_count;
    struct gjc_os_watched *watched; /* where the kernel keeps no list of its own */
} gjc_os_notifier;

enum gjc_os_event_kind {
    /* The watched file or directory was moved or is watched no longer. A system that cannot say which entry
     * of a directory changed gives this too. The removal of a directory may show only in its parent. */
    GJC_OS_EVENT_SELF = 1 << 0,
    GJC_OS_EVENT_ENTRY = 1 << 1, /* an entry was created, removed or renamed */
    GJC_OS_EVENT_WRITE = 1 << 2, /* to the content or metadata of the file, or of a directory's entry */
    GJC_OS_EVENT_CLOSE = 1 << 3, /* of the same, by a writer */
    GJC_OS_EVENT_EXIT = 1 << 4,
    GJC_OS_EVENT_LOST = 1 << 5,   /* anything may have changed: events were dropped, or the mounts changed */
    GJC_OS_EVENT_UNLOCK = 1 << 6, /* with CLOSE, where that may be only the end of one kernel lock */
};

typedef struct gjc_os_event {
    unsigned kinds;
    int64_t id;       /* of the file, or the pid */
    const char *name; /* of the entry, or "" */
} gjc_os_event;

/* Opens the notifier if it is not open. Gives the handle that is readable while there are events to take. */
gjc_os_result gjc_os_notifier_open(gjc_os_notifier *notifier);
void gjc_os_notifier_close(gjc_os_notifier *notifier);

/* Adds to the kinds of event that are given for what `path` leads to. Gives an id above 0, which is the same
 * for every path to one file, or a failure if the system cannot give all of those kinds. */
gjc_os_result gjc_os_notifier_add_path(gjc_os_notifier *notifier, const char *path, unsigned kinds);
void gjc_os_notifier_remove_path(gjc_os_notifier *notifier, int64_t id);

/* The process's exit is given until the pin is removed. Remove a pin before closing it. */
gjc_os_result gjc_os_notifier_add_pin(gjc_os_notifier *notifier, gjc_os_handle pin, int32_t pid);
void gjc_os_notifier_remove_pin(gjc_os_notifier *notifier, gjc_os_handle pin);

/* Makes the handle readable also while a flag from gjc_os_event_new() is set. */
gjc_os_result gjc_os_notifier_add_flag(gjc_os_notifier *notifier, gjc_os_handle flag);
void gjc_os_notifier_remove_flag(gjc_os_notifier *notifier, gjc_os_handle flag);

/* Makes the handle readable also from a time of gjc_os_monotonic_ns() on, until the next such call.
 * INT64_MAX means never. */
gjc_os_result gjc_os_notifier_set_alarm(gjc_os_notifier *notifier, int64_t at_ns);

/* Passes on the events that are waiting. `take` may remove pins. After a flood, some are left for the next
 * call. */
gjc_os_result gjc_os_notifier_take(gjc_os_notifier *notifier,
                                   void (*take)(void *context, const gjc_os_event *event), void *context);

#endif
