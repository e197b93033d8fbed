#include "os/fd.h"

#include "os/darwin/notes.h"
#include "os/darwin/volume.h"
#include "os/posix/descriptors.h"
#include "os/posix/seam.h"
#include "os/sync_data.h"

#include <fcntl.h>
#include <unistd.h>

/* fsync(2) leaves the data in the drive's cache. It has to do only on a file system that knows no better
 * call, such as that of a server, and never on one of Apple's own. */
static int sync_fully(const char *call, int fd)
{
    int result;
    GJC_OS_CALL(result, call, NULL, fcntl(fd, F_FULLFSYNC));
    if (gjc_os_is_unavailable(result) && gjc_volume_is_native(fd) == 0)
        GJC_OS_CALL(result, call, NULL, fsync(fd));
    return result;
}

gjc_os_result gjc_os_sync(gjc_os_handle fd)
{
    return sync_fully("sync", fd);
}

gjc_os_result gjc_os_sync_data(gjc_os_handle fd)
{
    return sync_fully("sync_data", fd);
}

/* This hands the file to the drive, so that the first full sync of several leaves little for the others. */
void gjc_os_start_sync(gjc_os_handle fd)
{
    GJC_POSIX_DEFER_CANCELLATION();
    if (gjc_os_injected("start_sync", NULL) == 0)
        (void)fsync(fd);
}

/* Each file is synced by itself. */
gjc_os_result gjc_os_try_sync_volume(gjc_os_handle directory)
{
    (void)directory;
    return 0;
}

gjc_os_result gjc_os_sync_directory(gjc_os_handle fd)
{
    const int result = gjc_os_sync(fd);
    return (result == -EINVAL || result == -ENOTSUP) && gjc_volume_is_native(fd) == 0 ? 0 : result;
}

gjc_os_result gjc_os_sync_unreadable_directory(gjc_os_handle directory, const char *path)
{
    const int fd = gjc_os_open(directory, path, GJC_OS_DIRECTORY | GJC_OS_PIN, 0);
    const int result = fd < 0 ? fd : gjc_os_sync_directory(fd);
    gjc_os_close(fd);
    return result;
}

/* A pipe, because a forked child shares it and would not have a kqueue. */
gjc_os_result gjc_os_event_new(void)
{
    int ends[2];
    int result = -gjc_os_injected("event_new", NULL);
    if ((result < 0 && result != -EINTR) || (result = gjc_posix_pipe(ends)) < 0)
        return result;
    (void)fcntl(ends[1], F_SETFL, O_NONBLOCK);
    const int writer = gjc_os_above_stdio(ends[1]);
    if (writer < 0) {
        gjc_os_close(ends[0]);
        return writer;
    }
    return gjc_note_attach(gjc_os_above_stdio(ends[0]), (gjc_note){.kind = GJC_NOTE_EVENT, .writer = writer});
}

void gjc_os_event_set(gjc_os_handle fd)
{
    GJC_POSIX_DEFER_CANCELLATION();
    const int saved = errno;
    const gjc_note *note = gjc_note_of(fd, GJC_NOTE_EVENT);
    /* It fails only when the pipe is full, and then the event is set. */
    if (note && write(note->writer, "", 1) < 0)
        errno = saved;
}
