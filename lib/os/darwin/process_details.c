/* What a process runs, where, and as whom. */
#include "os/darwin/processes.h"
#include "os/memory.h"
#include "os/posix/seam.h"

#include <string.h>

/* The kernel gives EINVAL or EIO for another user's arguments, and for those of a process that is starting or
 * exiting. */
static int unless_closed(int result)
{
    return gjc_os_is_unlisted(result) || result == -EINVAL || result == -EIO ? 0 : result;
}

static int keep(char **copy, const char *text, size_t length)
{
    if (!(*copy = gjc_os_alloc(length + 1)))
        return -ENOMEM;
    memcpy(*copy, text, length);
    return 0;
}

/* The block holds the count of arguments, the program's path, padding, the arguments and the environment. */
static int keep_arguments(gjc_os_process_details *details, const char *block, size_t size)
{
    int count = 0;
    if (size <= sizeof count)
        return 0;
    memcpy(&count, block, sizeof count);
    size_t start = sizeof count + strnlen(block + sizeof count, size - sizeof count);
    /* The padding fills up a pointer's size. Further NULs are empty arguments, and skipping those would take
     * variables for arguments. */
    const size_t padded = sizeof count + ((start - sizeof count) / sizeof(void *) + 1) * sizeof(void *);
    while (start < size && start < padded && !block[start])
        start++;
    size_t end = start;
    for (; count > 0 && end < size; count--)
        end += strnlen(block + end, size - end) + 1;
    const size_t length = (end < size ? end : size) - start;
    const int result = keep(&details->command_line, block + start, length);
    details->command_line_length = result == 0 ? length : 0;
    return result;
}

static int read_arguments(gjc_os_process_details *details, int32_t pid)
{
    int name[] = {CTL_KERN, KERN_PROCARGS2, pid};
    size_t size = 0;
    int result;
    GJC_OS_CALL(result, "process_arguments", NULL, sysctl(name, 3, NULL, &size, NULL, 0));
    if (result < 0)
        return unless_closed(result);
    /* Into room that is too small, the kernel writes the end of the block and not its start. */
    const size_t room = size = size + 4096;
    char *block = gjc_os_realloc(NULL, room);
    if (!block)
        return -ENOMEM;
    GJC_OS_CALL(result, "process_arguments", NULL, sysctl(name, 3, block, &size, NULL, 0));
    result = result < 0 ? unless_closed(result) : size < room ? keep_arguments(details, block, size) : 0;
    gjc_os_free(block);
    return result;
}

static int read_executable(gjc_os_process_details *details, int32_t pid)
{
    char path[PROC_PIDPATHINFO_MAXSIZE];
    int result;
    GJC_OS_CALL(result, "process_info", NULL, proc_pidpath(pid, path, sizeof path) > 0 ? 0 : -1);
    if (result < 0)
        return unless_closed(result);
    result = gjc_os_stat_path(GJC_OS_CWD, path, &details->image);
    details->has_image = result == 0;
    return result < 0 && !gjc_os_is_unlisted(result) ? result
                                                     : keep(&details->executable, path, strlen(path));
}

static int read_directory(gjc_os_process_details *details, int32_t pid)
{
    struct proc_vnodepathinfo places;
    const int result = gjc_darwin_ask(pid, PROC_PIDVNODEPATHINFO, 0, &places, sizeof places);
    const char *path = places.pvi_cdir.vip_path;
    return result < 0 ? unless_closed(result) : *path ? keep(&details->directory, path, strlen(path)) : 0;
}

gjc_os_result gjc_os_process_details_read(const gjc_os_pid_lookup *lookup, gjc_os_process_details *details)
{
    *details = (gjc_os_process_details){.user = -1};
    struct kinfo_proc process;
    int result = gjc_darwin_describe(lookup->pid, &process);
    if (result < 0)
        return gjc_os_is_unlisted(result) ? 0 : result;
    details->user = process.kp_eproc.e_ucred.cr_uid;
    if ((result = read_arguments(details, lookup->pid)) == 0 &&
        (result = read_executable(details, lookup->pid)) == 0)
        result = read_directory(details, lookup->pid);
    return result;
}
