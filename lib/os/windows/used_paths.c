/* The system tells a process's program and working directory, but not its open files. It protects those
 * itself, unless the process has allowed their deletion. */
#include "os/used_paths.h"

#include "os/pid_lookup.h"
#include "os/system.h"

struct visitor {
    gjc_os_used_path_visit *visit;
    void *context;
};

static gjc_os_result visit_path(const struct visitor *visitor, int32_t pid, const char *path,
                                enum gjc_os_use use)
{
    char real[GJC_OS_PATH_MAX];
    return path && gjc_os_real_path(path, real) > 0 ? visitor->visit(visitor->context, pid, real, use) : 0;
}

static gjc_os_result visit_process(void *visitor, int32_t pid, const gjc_os_process_facts *facts)
{
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    if (pid == gjc_os_pid() || !lookup.has_facts || lookup.facts.ticks != facts->ticks)
        return 0;
    gjc_os_process_details details;
    gjc_os_result result = gjc_os_process_details_read(&lookup, &details);
    if (result == 0 && (result = visit_path(visitor, pid, details.executable, GJC_OS_USE_READING)) == 0)
        result = visit_path(visitor, pid, details.directory, GJC_OS_USE_DIRECTORY);
    gjc_os_process_details_clear(&details);
    return result;
}

gjc_os_result gjc_os_each_used_path(gjc_os_used_path_visit *visit, void *context)
{
    gjc_os_pid_view view;
    const gjc_os_result result = gjc_os_pid_view_get(&view);
    return result < 0 ? result
                      : gjc_os_list_processes(&view, visit_process, &(struct visitor){visit, context},
                                              &(const char *){NULL});
}
