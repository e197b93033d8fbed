/* Reading the links of /proc touches none of their targets, so a stalled mount does not hold this up. */
#include "os/used_paths.h"

#include "os/linux/procfs.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct search {
    gjc_os_used_path_visit *visit;
    void *context;
    int32_t pid;
    char target[GJC_OS_PATH_MAX];
};

static bool read_path(struct search *search, int directory, const char *name)
{
    const ssize_t length = readlinkat(directory, name, search->target, sizeof search->target - 1);
    search->target[length > 0 ? length : 0] = '\0';
    return search->target[0] == '/';
}

static bool read_link_of_process(struct search *search, const char *name)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, search->pid, name);
    return read_path(search, AT_FDCWD, path);
}

/* The mode of a descriptor's link shows how the file was opened. */
static gjc_os_result visit_descriptors(struct search *search)
{
    GJC_POSIX_DEFER_CANCELLATION();
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, search->pid, "fd");
    DIR *descriptors = opendir(path);
    if (!descriptors)
        return gjc_proc_unless_unlisted(-errno);
    gjc_os_result result = 0;
    for (const struct dirent *entry; result == 0 && (entry = readdir(descriptors)) != NULL;) {
        struct stat link;
        if (read_path(search, dirfd(descriptors), entry->d_name) &&
            fstatat(dirfd(descriptors), entry->d_name, &link, AT_SYMLINK_NOFOLLOW) == 0)
            result = search->visit(search->context, search->pid, search->target,
                                   link.st_mode & S_IWUSR ? GJC_OS_USE_WRITING : GJC_OS_USE_READING);
    }
    closedir(descriptors);
    return result;
}

/* Without an executable it is a kernel thread, a zombie or hidden from us, and its other links show nothing.
 */
static gjc_os_result visit_process(struct search *search)
{
    if (!read_link_of_process(search, "exe"))
        return 0;
    gjc_os_result result = search->visit(search->context, search->pid, search->target, GJC_OS_USE_READING);
    if (result == 0 && read_link_of_process(search, "cwd"))
        result = search->visit(search->context, search->pid, search->target, GJC_OS_USE_DIRECTORY);
    return result == 0 ? visit_descriptors(search) : result;
}

/* The calls for single processes pass no seam, since their number depends on all that runs on the machine. */
gjc_os_result gjc_os_each_used_path(gjc_os_used_path_visit *visit, void *context)
{
    gjc_os_pid_view view;
    gjc_os_result result = gjc_os_pid_view_renew(&view);
    if (result < 0 || view.list != GJC_OS_LIST_OURS)
        return result < 0 ? result : -ENOTSUP;
    GJC_PROC_LISTING processes = NULL;
    struct search search = {.visit = visit, .context = context};
    const int32_t caller = gjc_os_pid();
    result = gjc_os_listing_open(GJC_OS_CWD, "/proc", 0, &processes);
    for (gjc_os_entry entry; result == 0 && (result = gjc_os_listing_next(processes, &entry)) > 0;) {
        search.pid = gjc_proc_pid_of(entry.name);
        result = search.pid != 0 && search.pid != caller ? visit_process(&search) : 0;
    }
    return result;
}
