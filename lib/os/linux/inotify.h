/* The inotify calls that a lock's watch and the notifier share. */
#ifndef GJC_OS_LINUX_INOTIFY_H
#define GJC_OS_LINUX_INOTIFY_H

#include "os/fork.h"

#include <sys/inotify.h>

#define GJC_INOTIFY_ENTRIES (IN_CREATE | IN_DELETE | IN_MOVE)
#define GJC_INOTIFY_SELF (IN_MOVE_SELF | IN_DELETE_SELF)

/* Unlinking a file that is still open shows only as a change of its link count, which is IN_ATTRIB. */
#define GJC_INOTIFY_WRITES (IN_MODIFY | IN_ATTRIB)

gjc_os_result gjc_inotify_open(gjc_os_private_fd *instance);

/* Gives the watch's id, which is the same again for the same file. */
gjc_os_result gjc_inotify_add(const gjc_os_private_fd *instance, const char *path, uint32_t mask);

/* Does nothing if the instance is closed, as it is in a forked child. */
void gjc_inotify_remove(const gjc_os_private_fd *instance, int id);

/* Reads once, and visits each event. Gives 1 if more may be waiting, else 0 or a failure. */
typedef void gjc_inotify_visit(void *context, int id, uint32_t mask, const char *name);
gjc_os_result gjc_inotify_read(const gjc_os_private_fd *instance, gjc_inotify_visit *visit, void *context);

#endif
