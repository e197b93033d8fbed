#include "os/fork.h"
#include "os/linux/procfs.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>

#define INITIAL_TIME_NAMESPACE UINT64_C(0xEFFFFFFA)
#define LOWEST_LINUX_NAMESPACE UINT64_C(0xE0000000)
#define CLOCK_JUMP_NS 1000000

static struct {
    uint64_t epoch;
    int64_t boot_moment;
    gjc_os_pid_view view;
} cache;

/* When the system booted, by the caller's clocks. It jumps if the caller enters another time namespace. */
static int64_t boot_moment_ns(void)
{
    struct timespec wall = {0};
    struct timespec uptime = {0};
    clock_gettime(CLOCK_REALTIME, &wall);
    clock_gettime(CLOCK_BOOTTIME, &uptime);
    return ((int64_t)wall.tv_sec - uptime.tv_sec) * 1000000000 + (wall.tv_nsec - uptime.tv_nsec);
}

static gjc_os_result find_procfs(gjc_os_pid_view *view, gjc_proc_text *content)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, "/proc/self", &status);
    if (result == 0)
        result = gjc_proc_read(GJC_OS_CWD, "/proc/self/status", content);
    if (result < 0)
        return gjc_proc_unless_unlisted(result);

    const char *numbers = gjc_proc_pids_field(content);
    uint64_t pid;
    if (!gjc_proc_next_number(&numbers, &pid))
        return 0;
    const bool is_ours = pid == (uint64_t)view->own_pid && !gjc_proc_next_number(&numbers, &pid);
    view->list = is_ours ? GJC_OS_LIST_OURS : GJC_OS_LIST_OUTER;
    view->list_id = status.device;
    return 0;
}

gjc_os_result gjc_proc_read_namespace(const char *path, uint64_t *number)
{
    char text[GJC_OS_PATH_MAX];
    const gjc_os_result result = gjc_os_read_link(GJC_OS_CWD, path, text);
    if (result < 0)
        return result;
    const char *digits = text + strcspn(text, "0123456789");
    return gjc_proc_next_number(&digits, number) ? 0 : -EBADMSG;
}

/* A kernel that was built without a kind of namespace has only the initial one. */
static gjc_os_result find_namespace(const char *path, uint64_t initial, uint64_t *number)
{
    *number = initial;
    const gjc_os_result result = gjc_proc_read_namespace(path, number);
    return gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result;
}

/* Identifies the time namespace by its offset, because its number can be reused with another offset. */
static gjc_os_result find_clock(uint64_t *clock, gjc_proc_text *content)
{
    uint64_t own;
    gjc_os_result result = find_namespace("/proc/thread-self/ns/time", INITIAL_TIME_NAMESPACE, &own);
    *clock = result == 0 && own == INITIAL_TIME_NAMESPACE ? 0 : GJC_OS_CLOCK_UNKNOWN;
    if (result < 0 || *clock == 0)
        return gjc_proc_unless_unlisted(result);

    /* The file describes the namespace for our children, which need not be ours. */
    uint64_t described;
    result = find_namespace("/proc/self/ns/time_for_children", INITIAL_TIME_NAMESPACE, &described);
    if (result < 0 || described != own)
        return gjc_proc_unless_unlisted(result);
    result = gjc_proc_read(GJC_OS_CWD, "/proc/self/timens_offsets", content);
    const char *offset = result == 0 ? gjc_proc_field(content, "boottime") : NULL;
    if (offset) {
        char *rest;
        const uint64_t seconds = (uint64_t)strtoll(offset, &rest, 10);
        *clock = seconds * 1000000000 + (uint64_t)strtoll(rest, NULL, 10);
    }
    return gjc_proc_unless_unlisted(result);
}

static gjc_os_result find_boot(char boot[GJC_OS_BOOT_SIZE], gjc_proc_text *content)
{
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, "/proc/sys/kernel/random/boot_id", content);
    if (result < 0)
        return gjc_proc_unless_unlisted(result);
    size_t digits = 0;
    for (size_t i = 0; i < content->length && digits < GJC_OS_BOOT_SIZE - 1; i++)
        if (content->data[i] && strchr("0123456789abcdef", content->data[i]))
            boot[digits++] = content->data[i];
    boot[digits == GJC_OS_BOOT_SIZE - 1 ? digits : 0] = '\0';
    return 0;
}

/* Old releases of gVisor name neither their boot nor their namespaces. The moment at which /proc was mounted
 * stands for both, since a mount shows one namespace of one kernel. */
static gjc_os_result name_after_procfs(gjc_os_pid_context *context)
{
    struct stat status = {0};
    int result;
    GJC_OS_CALL(result, "stat", "/proc", stat("/proc", &status));
    if (result == 0 && status.st_mtim.tv_nsec != 0) {
        snprintf(context->boot, GJC_OS_BOOT_SIZE, "%08" PRIx32 "%08" PRIx32 "%016" PRIx64,
                 (uint32_t)status.st_mtim.tv_nsec, (uint32_t)status.st_mtim.tv_sec, (uint64_t)status.st_dev);
        context->pid_namespace = 1;
    }
    return gjc_proc_unless_unlisted(result);
}

static gjc_os_result find_pidfd_kind(gjc_os_pid_view *view)
{
    GJC_PROC_FD pidfd = gjc_os_pin_open(view->own_pid);
    const gjc_os_result result = pidfd < 0 ? pidfd : gjc_pidfd_is_unique(pidfd);
    view->has_serials = result > 0;
    return result > 0 || gjc_os_is(result, GJC_OS_UNSUPPORTED) ? 0 : gjc_proc_unless_unlisted(result);
}

static gjc_os_result find_view(gjc_os_pid_view *view, int64_t boot_moment)
{
    *view = (gjc_os_pid_view){.own_pid = gjc_os_pid()};
    gjc_os_pid_context *context = &view->context;
    GJC_PROC_TEXT content = {0};
    gjc_os_result result = find_pidfd_kind(view);
    if (result == 0)
        result = find_procfs(view, &content);
    if (result < 0 || view->list == GJC_OS_LIST_NONE)
        return result;

    result =
        find_namespace("/proc/thread-self/ns/pid", GJC_OS_INITIAL_PID_NAMESPACE, &context->pid_namespace);
    if (result == 0)
        result = find_clock(&context->clock, &content);
    if (result == 0)
        result = find_boot(context->boot, &content);
    if (result < 0)
        return result;
    /* A kernel that runs as a program, such as gVisor, has no machine of its own, whatever files it shows. */
    if (context->pid_namespace < LOWEST_LINUX_NAMESPACE)
        return context->boot[0] ? 0 : name_after_procfs(context);
    if (context->clock == GJC_OS_CLOCK_UNKNOWN)
        return 0;
    return gjc_machine_stamp(boot_moment + (int64_t)context->clock, &context->machine);
}

gjc_os_result gjc_os_pid_view_renew(gjc_os_pid_view *view)
{
    const uint64_t epoch = gjc_os_fork_epoch();
    const int64_t boot_moment = boot_moment_ns();
    const gjc_os_result result = find_view(view, boot_moment);
    gjc_os_global_lock();
    /* A /proc that is missing may yet be mounted. */
    cache.epoch = result == 0 && view->list == GJC_OS_LIST_OURS ? epoch : 0;
    cache.boot_moment = boot_moment;
    cache.view = *view;
    gjc_os_global_unlock();
    return result;
}

gjc_os_result gjc_os_pid_view_get(gjc_os_pid_view *view)
{
    const uint64_t epoch = gjc_os_fork_epoch();
    const int64_t boot_moment = boot_moment_ns();
    gjc_os_global_lock();
    const bool is_current = cache.epoch == epoch && boot_moment < cache.boot_moment + CLOCK_JUMP_NS &&
                            boot_moment > cache.boot_moment - CLOCK_JUMP_NS;
    *view = cache.view;
    gjc_os_global_unlock();
    return is_current ? 0 : gjc_os_pid_view_renew(view);
}

const char *gjc_os_pid_view_defect(const gjc_os_pid_view *view)
{
    return view->list == GJC_OS_LIST_OURS   ? NULL
           : view->list == GJC_OS_LIST_NONE ? gjc_os_process_terms.no_list_reason
                                            : "foreign_procfs";
}

uint64_t gjc_os_pid_namespace_of(int32_t pid)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, pid, "ns/pid");
    uint64_t number;
    return gjc_proc_read_namespace(path, &number) == 0 ? number : 0;
}
