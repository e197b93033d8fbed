/* A list of sources, each with a handle that sets the poller's event.
 *
 * Only a directory's entries can be watched. A directory cannot be moved while anything beneath it is open,
 * so a wish to hear only of its move needs no handle. The notices are partial: see os/traits.h. */
#include "os/notifier.h"

#include "os/fnv.h"
#include "os/memory.h"
#include "os/system.h"
#include "os/windows/file.h"
#include "os/windows/poller.h"
#include "os/windows/text.h"

#define ENTRY_CHANGES (FILE_NOTIFY_CHANGE_FILE_NAME | FILE_NOTIFY_CHANGE_DIR_NAME)
#define WRITE_CHANGES \
    (FILE_NOTIFY_CHANGE_SIZE | FILE_NOTIFY_CHANGE_LAST_WRITE | FILE_NOTIFY_CHANGE_ATTRIBUTES)
#define NO_HANDLE (-1)

struct source {
    struct source *next;
    gjc_os_handle signal; /* a pin, a flag, or the event of a directory's read */
    PTP_WAIT wait;
    int64_t id; /* a directory's, a pid, or 0 for a flag */
    gjc_os_handle directory;
    bool is_reading;
    OVERLAPPED read;
    DWORD changes[2048];
};

struct gjc_os_watched {
    struct source *sources;
    int64_t alarm_ns;
};

gjc_os_result gjc_os_notifier_open(gjc_os_notifier *notifier)
{
    if (!notifier->watched) {
        struct gjc_os_watched *state = notifier->watched = gjc_os_alloc(sizeof *state);
        if (!state)
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        state->alarm_ns = INT64_MAX;
    }
    return gjc_os_poller_open(&notifier->poller);
}

static void remove_source(struct source **link)
{
    struct source *source = *link;
    if (!source)
        return;
    *link = source->next;
    gjc_win_wait_free(source->wait);
    /* The system writes into the source until the read has ended. */
    if (source->is_reading) {
        CancelIoEx(gjc_win_handle(source->directory), &source->read);
        WaitForSingleObject(source->read.hEvent, INFINITE);
    }
    if (source->directory != NO_HANDLE) {
        gjc_os_close(source->directory);
        gjc_os_close(source->signal);
    }
    gjc_os_free(source);
}

void gjc_os_notifier_close(gjc_os_notifier *notifier)
{
    struct gjc_os_watched *state = notifier->watched;
    while (state && state->sources)
        remove_source(&state->sources);
    gjc_os_poller_close(&notifier->poller);
    gjc_os_free(state);
    notifier->watched = NULL;
}

/* Finds a directory by its id, or with the id 0 another source by its handle. */
static struct source **find(const gjc_os_notifier *notifier, int64_t id, gjc_os_handle signal)
{
    static struct source *none;
    struct gjc_os_watched *state = notifier->watched;
    struct source **link = state ? &state->sources : &none;
    while (*link && (id ? (*link)->directory == NO_HANDLE || (*link)->id != id : (*link)->signal != signal))
        link = &(*link)->next;
    return link;
}

static struct source *add_source(gjc_os_notifier *notifier, gjc_os_handle signal, int64_t id)
{
    struct gjc_os_watched *state = notifier->watched;
    struct source *source = gjc_os_alloc(sizeof *source);
    if (!source || !(source->wait = gjc_win_wait_new(&notifier->poller))) {
        gjc_os_free(source);
        return NULL;
    }
    source->next = state->sources;
    source->signal = signal;
    source->id = id;
    source->directory = NO_HANDLE;
    SetThreadpoolWait(source->wait, gjc_win_handle(signal), NULL);
    return state->sources = source;
}

/* The first read fixes the kinds of change for all later ones, so it asks for every kind. */
static gjc_os_result start_reading(struct source *source)
{
    source->read = (OVERLAPPED){.hEvent = gjc_win_handle(source->signal)};
    ResetEvent(source->read.hEvent);
    const gjc_os_result result = GJC_WIN_CALL(
        "watch", NULL,
        ReadDirectoryChangesW(gjc_win_handle(source->directory), source->changes, sizeof source->changes,
                              FALSE, ENTRY_CHANGES | WRITE_CHANGES, NULL, &source->read, NULL));
    source->is_reading = result == 0;
    return result;
}

/* Takes the directory. */
static gjc_os_result add_directory(gjc_os_notifier *notifier, gjc_os_handle directory, int64_t id)
{
    const gjc_os_handle event = gjc_os_event_new();
    struct source *source = event < 0 ? NULL : add_source(notifier, event, id);
    if (!source) {
        gjc_os_close(event);
        gjc_os_close(directory);
        return event < 0 ? event : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    }
    source->directory = directory;
    const gjc_os_result result = start_reading(source);
    if (result < 0)
        gjc_os_notifier_remove_path(notifier, id);
    return result;
}

gjc_os_result gjc_os_notifier_add_path(gjc_os_notifier *notifier, const char *path, unsigned kinds)
{
    const bool needs_handle = kinds != GJC_OS_EVENT_SELF;
    const gjc_win_opening how = {.call = "open",
                                 .access = needs_handle ? FILE_LIST_DIRECTORY : 0,
                                 .options = FILE_DIRECTORY_FILE,
                                 .is_overlapped = needs_handle,
                                 .is_at_once = true};
    const gjc_os_handle directory = gjc_win_open(GJC_OS_CWD, path, how);
    gjc_os_stat status = {0};
    gjc_os_result result = directory < 0 ? directory : gjc_win_identify(directory, &status);
    /* If two directories get one id, polling finds the changes of the second. */
    const uint64_t hash = (status.device * GJC_FNV_START) ^ status.inode;
    const gjc_os_result id = (gjc_os_result)(hash % INT32_MAX) + 1;
    if (result == 0 && needs_handle && !*find(notifier, id, NO_HANDLE))
        result = add_directory(notifier, directory, id);
    else
        gjc_os_close(directory);
    return result < 0 ? result : id;
}

void gjc_os_notifier_remove_path(gjc_os_notifier *notifier, int64_t id)
{
    remove_source(find(notifier, id, NO_HANDLE));
}

gjc_os_result gjc_os_notifier_add_pin(gjc_os_notifier *notifier, gjc_os_handle pin, int32_t pid)
{
    return add_source(notifier, pin, pid) ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

void gjc_os_notifier_remove_pin(gjc_os_notifier *notifier, gjc_os_handle pin)
{
    remove_source(find(notifier, 0, pin));
}

gjc_os_result gjc_os_notifier_add_flag(gjc_os_notifier *notifier, gjc_os_handle flag)
{
    return gjc_os_notifier_add_pin(notifier, flag, 0);
}

void gjc_os_notifier_remove_flag(gjc_os_notifier *notifier, gjc_os_handle flag)
{
    gjc_os_notifier_remove_pin(notifier, flag);
}

/* Leaves the event set only if something is still due. */
static void settle(const gjc_os_notifier *notifier)
{
    const struct gjc_os_watched *state = notifier->watched;
    HANDLE event = gjc_win_handle(notifier->poller.set.fd);
    gjc_win_poller_set_timer(&notifier->poller, -1);
    ResetEvent(event);
    const int64_t delay_ns = state->alarm_ns - gjc_os_monotonic_ns();
    if (state->alarm_ns != INT64_MAX)
        gjc_win_poller_set_timer(&notifier->poller, delay_ns > 0 ? delay_ns : 0);
    for (const struct source *source = state->sources; source; source = source->next)
        if (gjc_win_is_signalled(source->signal))
            SetEvent(event);
}

gjc_os_result gjc_os_notifier_set_alarm(gjc_os_notifier *notifier, int64_t at_ns)
{
    struct gjc_os_watched *state = notifier->watched;
    state->alarm_ns = at_ns > 0 ? at_ns : 0;
    settle(notifier);
    return 0;
}

static void take_changes(struct source *source, void (*take)(void *, const gjc_os_event *), void *context)
{
    DWORD size = 0;
    /* The read also ends without changes after a flood, and when the thread that began it exits. */
    if (!GetOverlappedResult(gjc_win_handle(source->directory), &source->read, &size, FALSE) || size == 0)
        take(context, &(gjc_os_event){GJC_OS_EVENT_LOST, source->id, ""});
    for (DWORD at = 0; at < size;) {
        const FILE_NOTIFY_INFORMATION *change = (const void *)((const char *)source->changes + at);
        char name[GJC_OS_NAME_MAX + 1];
        const unsigned kind =
            change->Action == FILE_ACTION_MODIFIED ? GJC_OS_EVENT_WRITE : GJC_OS_EVENT_ENTRY;
        if (gjc_win_narrow(change->FileName, change->FileNameLength / sizeof(wchar_t), name, sizeof name) > 0)
            take(context, &(gjc_os_event){kind, source->id, name});
        at = change->NextEntryOffset ? at + change->NextEntryOffset : size;
    }
}

gjc_os_result gjc_os_notifier_take(gjc_os_notifier *notifier,
                                   void (*take)(void *context, const gjc_os_event *event), void *context)
{
    struct gjc_os_watched *state = notifier->watched;
    for (struct source **link = &state->sources; *link;) {
        struct source *source = *link;
        const bool is_due = source->id != 0 && gjc_win_is_signalled(source->signal);
        if (is_due && source->directory == NO_HANDLE) {
            take(context, &(gjc_os_event){GJC_OS_EVENT_EXIT, source->id, ""});
        } else if (is_due) {
            take_changes(source, take, context);
            if (start_reading(source) == 0) {
                SetThreadpoolWait(source->wait, gjc_win_handle(source->signal), NULL);
            } else {
                /* The directory is being deleted, and may keep its name until we let go. */
                take(context, &(gjc_os_event){GJC_OS_EVENT_SELF, source->id, ""});
                remove_source(link);
            }
        }
        if (*link == source)
            link = &source->next;
    }
    settle(notifier);
    return 0;
}
