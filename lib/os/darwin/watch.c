#include "os/darwin/kqueue.h"
#include "os/darwin/notes.h"
#include "os/posix/holders.h"
#include "os/process.h"
#include "os/waiting.h"

#define NAME_NOTES (NOTE_DELETE | NOTE_RENAME | NOTE_ATTRIB | NOTE_REVOKE)

static bool open_file(gjc_os_watch *watch, const char *path, unsigned flags)
{
    gjc_os_watch_stop(watch);
    return (watch->watcher.is_open || gjc_os_private_make(&watch->watcher, gjc_kqueue_new) >= 0) &&
           gjc_os_private_open(&watch->file, GJC_OS_CWD, path, GJC_OS_PIN | flags, 0) >= 0 &&
           !gjc_note_of(watch->file.fd, GJC_NOTE_STAND_IN);
}

void gjc_os_watch_set(gjc_os_watch *watch, const char *path, int32_t pid)
{
    if (!open_file(watch, path, GJC_OS_NOFOLLOW) ||
        gjc_kqueue_watch_file(watch->watcher.fd, watch->file.fd, NAME_NOTES | NOTE_WRITE | NOTE_FUNLOCK) < 0)
        gjc_os_private_close(&watch->file);
    if (pid != 0)
        watch->process = gjc_os_pin_open(pid);
}

/* A waiter for a slot shares the file for an instant at each look, and would wake itself. So unlocks count
 * only while a writer has the file. */
void gjc_os_watch_set_locked_file(gjc_os_watch *watch, const char *path)
{
    struct flock writer;
    if (!open_file(watch, path, 0) || gjc_posix_find_hold(watch->file.fd, &writer) < 0 ||
        gjc_kqueue_watch_file(watch->watcher.fd, watch->file.fd,
                              NAME_NOTES | (writer.l_type == F_UNLCK ? 0U : NOTE_FUNLOCK)) < 0)
        gjc_os_private_close(&watch->file);
}

void gjc_os_watch_handles(const gjc_os_watch *watch, gjc_os_handle handles[GJC_OS_WATCH_HANDLES])
{
    handles[0] = watch->file.is_open ? watch->watcher.fd : -1;
    handles[1] = watch->process > 0 ? watch->process : -1;
}

static void close_process(gjc_os_watch *watch)
{
    if (watch->process > 0)
        gjc_os_close(watch->process);
    watch->process = 0;
}

unsigned gjc_os_watch_take_changes(gjc_os_watch *watch)
{
    unsigned changes = 0;
    if (watch->process > 0 && gjc_os_pin_has_exited(watch->process) != 0) {
        close_process(watch);
        changes = GJC_OS_PROCESS_EXITED;
    }
    const bool has_changed =
        watch->file.is_open && gjc_kqueue_take(watch->watcher.fd, &(struct kevent){0}, 1) > 0;
    return has_changed ? changes | GJC_OS_FILE_CHANGED : changes;
}

void gjc_os_watch_stop(gjc_os_watch *watch)
{
    gjc_os_private_close(&watch->file);
    close_process(watch);
}

/* A kqueue is quick to close, and a process may have only 256 descriptors by default. */
void gjc_os_watch_trim(gjc_os_watch *watch)
{
    gjc_os_watch_close(watch);
}

void gjc_os_watch_close(gjc_os_watch *watch)
{
    gjc_os_watch_stop(watch);
    gjc_os_private_close(&watch->watcher);
}
