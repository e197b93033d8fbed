#include "process/view.h"

#include "base/text.h"
#include "os/fnv.h"
#include "os/fork.h"
#include "os/process.h"
#include "os/system.h"
#include "process/procfs.h"

#include <stdlib.h>

#define INITIAL_TIME_NAMESPACE UINT64_C(0xEFFFFFFA)
#define MACHINE_ID_DIGITS 32
#define CLOCK_JUMP_NS 1000000

static struct {
    uint64_t epoch;
    int64_t boot_moment;
    gjc_pid_view view;
} cache;

/* What is absent or forbidden is a fact about this place. Any other failure may pass, and is not cached. */
static gjc_os_result unless_unseen(gjc_os_result result)
{
    return gjc_proc_is_unseen(result) ? 0 : result;
}

static gjc_os_result find_procfs(gjc_pid_view *view, gjc_buffer *content)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, "/proc/self", &status);
    if (result == 0)
        result = gjc_proc_read(GJC_OS_CWD, "/proc/self/status", content);
    if (result < 0)
        return unless_unseen(result);

    /* NSpid has our number in each namespace from that of /proc inward. Without namespaces it is missing. */
    const char *numbers = gjc_proc_field(content, "\nNSpid:");
    if (!numbers)
        numbers = gjc_proc_field(content, "\nTgid:");
    uint64_t pid;
    if (!gjc_proc_next_number(&numbers, &pid))
        return 0;
    const bool is_ours = pid == (uint64_t)view->own_pid && !gjc_proc_next_number(&numbers, &pid);
    view->procfs = is_ours ? GJC_PROCFS_OURS : GJC_PROCFS_OUTER;
    view->procfs_device = status.device;
    return 0;
}

/* A kernel that was built without a kind of namespace has only the initial one. */
static gjc_os_result find_namespace(const char *path, uint64_t initial, uint64_t *inode)
{
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, path, &status);
    *inode = result == 0 ? status.inode : initial;
    return gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result;
}

/* The offset stands for the time namespace, whose own number may be used again with another offset. */
static gjc_os_result find_clock(uint64_t *clock, gjc_buffer *content)
{
    uint64_t own;
    gjc_os_result result = find_namespace("/proc/thread-self/ns/time", INITIAL_TIME_NAMESPACE, &own);
    *clock = result == 0 && own == INITIAL_TIME_NAMESPACE ? 0 : GJC_CLOCK_UNKNOWN;
    if (result < 0 || *clock == 0)
        return unless_unseen(result);

    /* The file describes the namespace for our children, which need not be ours. */
    uint64_t described;
    result = find_namespace("/proc/self/ns/time_for_children", INITIAL_TIME_NAMESPACE, &described);
    if (result < 0 || described != own)
        return unless_unseen(result);
    result = gjc_proc_read(GJC_OS_CWD, "/proc/self/timens_offsets", content);
    const char *offset = result == 0 ? gjc_proc_field(content, "boottime") : NULL;
    if (offset) {
        char *rest;
        const uint64_t seconds = (uint64_t)strtoll(offset, &rest, 10);
        *clock = seconds * 1000000000 + (uint64_t)strtoll(rest, NULL, 10);
    }
    return unless_unseen(result);
}

static gjc_os_result find_boot(char boot[GJC_BOOT_SIZE], gjc_buffer *content)
{
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, "/proc/sys/kernel/random/boot_id", content);
    if (result < 0)
        return unless_unseen(result);
    size_t digits = 0;
    for (size_t i = 0; i < content->length && digits < GJC_BOOT_SIZE - 1; i++)
        if (content->data[i] && strchr("0123456789abcdef", content->data[i]))
            boot[digits++] = content->data[i];
    boot[digits == GJC_BOOT_SIZE - 1 ? digits : 0] = '\0';
    return 0;
}

/* A hash: identities get shown around, and machine-id(5) asks that the id itself is not. */
static gjc_os_result find_machine(uint64_t *machine, gjc_buffer *content)
{
    gjc_os_result result = gjc_proc_read(GJC_OS_CWD, "/etc/machine-id", content);
    /* Container images put all sorts of things there. */
    if (result < 0)
        return gjc_os_is(result, GJC_OS_IS_DIRECTORY) || gjc_os_is(result, GJC_OS_SYMLINK) ||
                       gjc_os_is(result, GJC_OS_TOO_LARGE)
                   ? 0
                   : unless_unseen(result);
    const char *digits = content->data;
    size_t length = content->length;
    gjc_text_trim(&digits, &length);
    uint8_t id[MACHINE_ID_DIGITS / 2];
    static const uint8_t no_id[sizeof id];
    if (length != MACHINE_ID_DIGITS || !gjc_hex_decode(digits, sizeof id, id) ||
        memcmp(id, no_id, sizeof id) == 0)
        return 0;

    char host[GJC_OS_HOST_MAX];
    result = gjc_os_host_name(host);
    if (result == 0)
        *machine = gjc_fnv(gjc_fnv(GJC_FNV_START, id, sizeof id), host, strlen(host));
    return result;
}

static gjc_os_result find_pidfd_kind(gjc_pid_view *view)
{
    GJC_AUTO_FD const gjc_os_handle pidfd = gjc_os_pidfd_open(view->own_pid);
    const gjc_os_result result = pidfd < 0 ? pidfd : gjc_os_pidfd_is_unique(pidfd);
    view->has_unique_pidfds = result > 0;
    return result > 0 || gjc_os_is(result, GJC_OS_UNSUPPORTED) ? 0 : unless_unseen(result);
}

static gjc_os_result find_view(gjc_pid_view *view)
{
    *view = (gjc_pid_view){.own_pid = gjc_os_pid()};
    gjc_pid_realm *realm = &view->realm;
    GJC_AUTO_BUFFER content = {0};
    gjc_os_result result = find_pidfd_kind(view);
    if (result == 0)
        result = find_procfs(view, &content);
    if (result < 0 || view->procfs == GJC_PROCFS_NONE)
        return result;

    result = find_namespace("/proc/thread-self/ns/pid", GJC_INITIAL_PID_NAMESPACE, &realm->pid_namespace);
    if (result == 0)
        result = find_clock(&realm->clock, &content);
    if (result == 0)
        result = find_boot(realm->boot, &content);
    return result == 0 ? find_machine(&realm->machine, &content) : result;
}

gjc_os_result gjc_pid_view_renew(gjc_pid_view *view)
{
    const uint64_t epoch = gjc_os_fork_epoch();
    const int64_t boot_moment = gjc_os_boot_moment_ns();
    const gjc_os_result result = find_view(view);
    gjc_os_global_lock();
    /* A /proc that is missing may yet be mounted. */
    cache.epoch = result == 0 && view->procfs == GJC_PROCFS_OURS ? epoch : 0;
    cache.boot_moment = boot_moment;
    cache.view = *view;
    gjc_os_global_unlock();
    return result;
}

gjc_os_result gjc_pid_view_get(gjc_pid_view *view)
{
    const uint64_t epoch = gjc_os_fork_epoch();
    const int64_t boot_moment = gjc_os_boot_moment_ns();
    gjc_os_global_lock();
    const bool is_current = cache.epoch == epoch && boot_moment < cache.boot_moment + CLOCK_JUMP_NS &&
                            boot_moment > cache.boot_moment - CLOCK_JUMP_NS;
    *view = cache.view;
    gjc_os_global_unlock();
    return is_current ? 0 : gjc_pid_view_renew(view);
}

const char *gjc_pid_view_defect(const gjc_pid_view *view)
{
    return view->procfs == GJC_PROCFS_OURS   ? NULL
           : view->procfs == GJC_PROCFS_NONE ? "no_procfs"
                                             : "foreign_procfs";
}
