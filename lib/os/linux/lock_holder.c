/* The kernel records no pid for a lock that belongs to an open file, so this searches the descriptors. */
#include "os/linux/procfs.h"

#include <inttypes.h>
#include <stdio.h>

/* A descriptor's own locks are listed as in "lock: 1: OFDLCK ADVISORY  WRITE -1 00:1a:<inode> 0 EOF". */
static bool lists_lock(const gjc_proc_text *fdinfo, uint64_t inode)
{
    char ending[32];
    snprintf(ending, sizeof ending, ":%" PRIu64 " ", inode);
    const char *lock = gjc_proc_field(fdinfo, " OFDLCK ");
    lock = lock && strstr(lock, " WRITE ") ? lock : gjc_proc_field(fdinfo, " FLOCK ");
    return lock && strstr(lock, ending);
}

/* The device in that line is not always the one that stat(2) gives. This comes second because a stat can hang
 * on a stalled mount. */
static bool is_open_file(int32_t pid, const char *descriptor, const gjc_os_stat *file)
{
    char path[GJC_PROC_PATH_SIZE];
    snprintf(path, sizeof path, "/proc/%" PRId32 "/fd/%.16s", pid, descriptor);
    gjc_os_stat status;
    return gjc_os_stat_path(GJC_OS_CWD, path, &status) == 0 && gjc_os_same_file(&status, file);
}

static bool has_lock(int32_t pid, const gjc_os_stat *file, gjc_proc_text *fdinfo)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, pid, "fdinfo");
    GJC_PROC_LISTING descriptors = NULL;
    if (gjc_os_listing_open(GJC_OS_CWD, path, 0, &descriptors) < 0)
        return false;
    for (gjc_os_entry entry; gjc_os_listing_next(descriptors, &entry) > 0;)
        if (gjc_proc_read(gjc_os_listing_fd(descriptors), entry.name, fdinfo) == 0 &&
            lists_lock(fdinfo, file->inode) && is_open_file(pid, entry.name, file))
            return true;
    return false;
}

int32_t gjc_os_find_lock_holder(const gjc_os_stat *file, int32_t except)
{
    gjc_os_pid_view view;
    GJC_PROC_LISTING processes = NULL;
    if (gjc_os_pid_view_renew(&view) < 0 || view.list != GJC_OS_LIST_OURS ||
        gjc_os_listing_open(GJC_OS_CWD, "/proc", 0, &processes) < 0)
        return 0;
    GJC_PROC_TEXT fdinfo = {0};
    for (gjc_os_entry entry; gjc_os_listing_next(processes, &entry) > 0;) {
        const int32_t pid = gjc_proc_pid_of(entry.name);
        if (pid != 0 && pid != except && has_lock(pid, file, &fdinfo))
            return pid;
    }
    return 0;
}
