#include "os/pid_view.h"

#include "os/darwin/processes.h"
#include "os/fnv.h"
#include "os/fork.h"
#include "os/machine_id.h"
#include "os/posix/seam.h"
#include "os/system.h"

#include <string.h>
#include <sys/time.h>

#define TIME_BITS                                                                            \
    32 /* a machine's stamp has the boot's time in seconds in its low bits, and a hash above \
        */

static struct {
    uint64_t epoch;
    gjc_os_pid_view view;
} cache;

/* Leaves the value as it is if the system does not tell. */
static int read_setting(const char *name, void *value, size_t size)
{
    int result;
    GJC_OS_CALL(result, "sysctl", name, sysctlbyname(name, value, &size, NULL, 0));
    return gjc_os_is_unlisted(result) ? 0 : result;
}

static int find_boot(char boot[GJC_OS_BOOT_SIZE])
{
    char uuid[GJC_OS_MACHINE_ID_SIZE] = "";
    const int result = read_setting("kern.bootsessionuuid", uuid, sizeof uuid);
    size_t digits = 0;
    for (size_t i = 0; i < sizeof uuid && uuid[i] && digits < GJC_OS_BOOT_SIZE - 1; i++)
        if (strchr("0123456789abcdefABCDEF", uuid[i]))
            boot[digits++] = (char)(uuid[i] | ('a' - 'A'));
    boot[digits == GJC_OS_BOOT_SIZE - 1 ? digits : 0] = '\0';
    return result;
}

/* The copies of a virtual machine can have one hardware id and run side by side, so those get no stamp. */
static int find_machine(uint64_t *stamp)
{
    int is_virtual = 1;
    struct timeval boot = {0};
    char id[GJC_OS_MACHINE_ID_SIZE];
    int result = read_setting("kern.hv_vmm_present", &is_virtual, sizeof is_virtual);
    if (result < 0 || is_virtual || (result = read_setting("kern.boottime", &boot, sizeof boot)) < 0 ||
        boot.tv_sec <= 0 || boot.tv_sec > UINT32_MAX || (result = gjc_os_machine_id(id)) <= 0)
        return result;
    const uint64_t hash = gjc_fnv(GJC_FNV_START, id, (size_t)result);
    *stamp = (hash ^ hash >> TIME_BITS) << TIME_BITS | (uint64_t)boot.tv_sec;
    return 0;
}

bool gjc_os_started_before_reboot(const gjc_os_pid_context *its, uint64_t ticks,
                                  const gjc_os_pid_context *ours)
{
    return its->machine && ours->machine && its->machine >> TIME_BITS == ours->machine >> TIME_BITS &&
           ticks / 1000000 < (uint32_t)ours->machine;
}

static int find_view(gjc_os_pid_view *view)
{
    *view = (gjc_os_pid_view){.own_pid = gjc_os_pid()};
    int result = gjc_darwin_describe(view->own_pid, &(struct kinfo_proc){0});
    if (result < 0)
        return gjc_os_is_unlisted(result) ? 0 : result;
    view->list = GJC_OS_LIST_OURS;
    view->context.pid_namespace = GJC_OS_INITIAL_PID_NAMESPACE;
    return (result = find_boot(view->context.boot)) < 0 ? result : find_machine(&view->context.machine);
}

/* Nothing in it changes while a process lives. */
gjc_os_result gjc_os_pid_view_get(gjc_os_pid_view *view)
{
    const uint64_t epoch = gjc_os_fork_epoch();
    gjc_os_global_lock();
    const bool is_current = cache.epoch == epoch;
    *view = cache.view;
    gjc_os_global_unlock();
    const int result = is_current ? 0 : find_view(view);
    if (!is_current && result == 0) {
        gjc_os_global_lock();
        cache.epoch = epoch;
        cache.view = *view;
        gjc_os_global_unlock();
    }
    return result;
}

const char *gjc_os_pid_view_defect(const gjc_os_pid_view *view)
{
    return view->list == GJC_OS_LIST_OURS ? NULL : "hidden";
}
