/* Searching the open files of all processes. */
#include "os/darwin/private.h"
#include "os/darwin/processes.h"
#include "os/darwin/vnode.h"
#include "os/holders.h"
#include "os/memory.h"
#include "os/system.h"
#include "os/used_paths.h"

#include <errno.h>
#include <fcntl.h>

/* Visits all processes but one, until a visit gives other than 0. */
static int each_process(int32_t except, int (*visit)(void *context, int32_t pid), void *context)
{
    struct kinfo_proc *processes = NULL;
    const int count = gjc_darwin_describe_all(&processes);
    int result = count < 0 ? count : 0;
    for (int i = 0; result == 0 && i < count; i++)
        if (processes[i].kp_proc.p_pid != except && processes[i].kp_proc.p_pid > 0)
            result = visit(context, processes[i].kp_proc.p_pid);
    gjc_os_free(processes);
    return result;
}

/* The kernel does not tell who has a byte lock. But only those who hold a marked file have it open for
 * writing. */
static int has_lock(void *file, int32_t pid, int fd)
{
    struct vnode_fdinfowithpath opened;
    if (gjc_darwin_ask_of_fd(pid, fd, PROC_PIDFDVNODEPATHINFO, &opened, sizeof opened) < 0)
        return 0;
    const gjc_os_stat status = gjc_vnode_stat(&opened.pvip.vip_vi.vi_stat);
    return gjc_os_same_file(&status, file) &&
           (opened.pfi.fi_openflags & (gjc_os_has_holder_mark(&status) ? FWRITE : GJC_WAS_FLOCKED));
}

static int pid_if_holder(void *file, int32_t pid)
{
    return gjc_darwin_each_fd(pid, PROX_FDTYPE_VNODE, has_lock, file) == 1 ? pid : 0;
}

int32_t gjc_os_find_lock_holder(const gjc_os_stat *file, int32_t except)
{
    gjc_os_stat wanted = *file;
    const int found = each_process(except, pid_if_holder, &wanted);
    return found > 0 ? found : 0;
}

struct visitor {
    gjc_os_used_path_visit *visit;
    void *context;
    gjc_os_result failure;
};

static int report(struct visitor *visitor, int32_t pid, const char *path, enum gjc_os_use use)
{
    return visitor->failure = path[0] == '/' ? visitor->visit(visitor->context, pid, path, use) : 0;
}

static int report_fd(void *visitor, int32_t pid, int fd)
{
    struct vnode_fdinfowithpath opened;
    if (gjc_darwin_ask_of_fd(pid, fd, PROC_PIDFDVNODEPATHINFO, &opened, sizeof opened) < 0)
        return 0;
    return report(visitor, pid, opened.pvip.vip_path,
                  opened.pfi.fi_openflags & FWRITE ? GJC_OS_USE_WRITING : GJC_OS_USE_READING);
}

static int report_process(void *context, int32_t pid)
{
    struct visitor *visitor = context;
    char program[PROC_PIDPATHINFO_MAXSIZE];
    struct proc_vnodepathinfo places;
    if (proc_pidpath(pid, program, sizeof program) > 0 &&
        report(visitor, pid, program, GJC_OS_USE_READING) < 0)
        return visitor->failure;
    int result = gjc_darwin_ask(pid, PROC_PIDVNODEPATHINFO, 0, &places, sizeof places);
    if (result == 0 && (result = report(visitor, pid, places.pvi_cdir.vip_path, GJC_OS_USE_DIRECTORY)) == 0)
        result = gjc_darwin_each_fd(pid, PROX_FDTYPE_VNODE, report_fd, visitor);
    return visitor->failure < 0 || result == -ENOMEM ? result : 0;
}

gjc_os_result gjc_os_each_used_path(gjc_os_used_path_visit *visit, void *context)
{
    struct visitor visitor = {visit, context, 0};
    const int result = each_process(gjc_os_pid(), report_process, &visitor);
    return visitor.failure == 0 && gjc_os_is_unlisted(result) ? -ENOTSUP : result;
}
