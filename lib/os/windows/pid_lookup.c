/* A start is the time of creation, in units of 100 ns since 1601. Unlike a time since the boot, it tells a
 * process from those of earlier boots too. So the "boot" of an identity only names the machine. */
#include "os/fnv.h"
#include "os/machine_id.h"
#include "os/system.h"
#include "os/windows/native_path.h"
#include "os/windows/process.h"
#include "os/windows/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static gjc_os_result name_machine(char boot[GJC_OS_BOOT_SIZE])
{
    char id[GJC_OS_MACHINE_ID_SIZE];
    char host[GJC_OS_HOST_MAX];
    gjc_os_result result = gjc_os_machine_id(id);
    if (result <= 0 || (result = gjc_os_host_name(host)) < 0)
        return result;
    /* A cloned machine may keep the id, but needs another name to share a directory. */
    const uint64_t first = gjc_fnv(gjc_fnv(GJC_FNV_START, id, sizeof id), host, strlen(host));
    snprintf(boot, GJC_OS_BOOT_SIZE, "%016" PRIx64 "%016" PRIx64, first, gjc_fnv(first, host, strlen(host)));
    return 0;
}

gjc_os_result gjc_os_pid_view_get(gjc_os_pid_view *view)
{
    static SRWLOCK guard = SRWLOCK_INIT;
    static char boot[GJC_OS_BOOT_SIZE];
    *view = (gjc_os_pid_view){.context.pid_namespace = GJC_OS_INITIAL_PID_NAMESPACE,
                              .list = GJC_OS_LIST_OURS,
                              .own_pid = gjc_os_pid()};
    AcquireSRWLockExclusive(&guard);
    const gjc_os_result result = boot[0] ? 0 : name_machine(boot);
    memcpy(view->context.boot, boot, sizeof boot);
    ReleaseSRWLockExclusive(&guard);
    return result;
}

const char *gjc_os_pid_view_defect(const gjc_os_pid_view *view)
{
    (void)view;
    return NULL;
}

/* Another "boot" is another machine. */
bool gjc_os_started_before_reboot(const gjc_os_pid_context *its, uint64_t ticks,
                                  const gjc_os_pid_context *ours)
{
    (void)its;
    (void)ticks;
    (void)ours;
    return false;
}

void gjc_win_set_name(gjc_os_process_facts *facts, const wchar_t *path, size_t length)
{
    size_t start = length;
    while (start > 0 && path[start - 1] != L'\\')
        start--;
    char name[GJC_OS_NAME_MAX + 1];
    gjc_os_result size = gjc_win_narrow(path + start, length - start, name, sizeof name);
    if (size > 0 && gjc_win_ends_with(name, ".exe"))
        size -= (gjc_os_result)strlen(".exe");
    snprintf(facts->name, sizeof facts->name, "%.*s", size > 0 ? size : 0, name);
}

gjc_os_result gjc_win_facts_of(gjc_os_handle process, gjc_os_process_facts *facts)
{
    HANDLE handle = gjc_win_handle(process);
    FILETIME start = {0};
    FILETIME other;
    PROCESS_BASIC_INFORMATION basics = {0};
    gjc_os_result result =
        GJC_WIN_CALL("process_times", NULL, GetProcessTimes(handle, &start, &other, &other, &other));
    if (result == 0)
        result = GJC_NT_CALL(
            "process_parent", NULL,
            NtQueryInformationProcess(handle, ProcessBasicInformation, &basics, sizeof basics, NULL));
    *facts = (gjc_os_process_facts){.ticks = gjc_win_join(start.dwHighDateTime, start.dwLowDateTime),
                                    .parent = (int32_t)basics.InheritedFromUniqueProcessId,
                                    .threads = 1};
    wchar_t path[GJC_WIN_PATH_ROOM];
    DWORD length = ARRAYSIZE(path);
    if (QueryFullProcessImageNameW(handle, PROCESS_NAME_NATIVE, path, &length))
        gjc_win_set_name(facts, path, length);
    facts->is_zombie = gjc_win_is_signalled(process);
    return result;
}

/* Sets *pin to a handle of the process, or to -1. */
static gjc_os_result read_facts(int32_t pid, gjc_os_process_facts *facts, gjc_os_handle *pin)
{
    /* It does not use gjc_os_pin_open(), which would take a new child's handle from its spawner. */
    const gjc_os_handle opened = gjc_win_open_process(pid, SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION);
    *pin = opened < 0 ? -1 : opened;
    if (!gjc_os_is(opened, GJC_OS_DENIED))
        return opened < 0 ? opened : gjc_win_facts_of(opened, facts);
    /* Something has the pid, so its absence from the list would prove nothing. */
    const gjc_os_result listed = gjc_win_listed_facts_of(pid, facts);
    return gjc_os_is(listed, GJC_OS_NO_PROCESS) ? opened : listed;
}

/* The system goes on naming a parent that has exited, also once another process has its pid. */
static gjc_os_result drop_former_parent(gjc_os_process_facts *child)
{
    gjc_os_process_facts parent = {0};
    gjc_os_handle pin;
    const gjc_os_result result = read_facts(child->parent, &parent, &pin);
    gjc_os_close(pin);
    const bool is_gone = gjc_os_is(result, GJC_OS_NO_PROCESS);
    if (is_gone || (result == 0 && (parent.is_zombie || parent.ticks > child->ticks)))
        child->parent = 0;
    return is_gone || gjc_os_is(result, GJC_OS_DENIED) ? 0 : result;
}

static gjc_os_result look_up(gjc_os_pid_lookup *lookup)
{
    gjc_os_result result = gjc_os_pid_view_get(&lookup->view);
    if (result >= 0)
        result = read_facts(lookup->pid, &lookup->facts, &lookup->pin);
    return result < 0 || lookup->facts.is_zombie ? result : drop_former_parent(&lookup->facts);
}

gjc_os_pid_lookup gjc_os_pid_look_up(int64_t pid)
{
    if (!gjc_os_pid_is_valid(pid))
        return (gjc_os_pid_lookup){.found = GJC_OS_FOUND_FAILURE,
                                   .reason = "invalid_pid",
                                   .failure = GJC_OS_FAILURE(GJC_OS_INVALID),
                                   .pin = -1};
    gjc_os_pid_lookup lookup = {
        .found = GJC_OS_FOUND_PROCESS, .pid = (int32_t)pid, .listed_pid = (int32_t)pid, .pin = -1};
    const gjc_os_result result = look_up(&lookup);
    if (gjc_os_is(result, GJC_OS_NO_PROCESS) || lookup.facts.is_zombie) {
        lookup.found = GJC_OS_FOUND_NOTHING;
        lookup.reason = lookup.facts.is_zombie ? "ended" : "no_such_process";
    } else if (gjc_os_is(result, GJC_OS_DENIED)) {
        lookup.reason = "hidden";
    } else if (result < 0) {
        lookup.found = GJC_OS_FOUND_FAILURE;
        lookup.reason = "query_failed";
        lookup.failure = result;
    }
    lookup.has_facts = lookup.reason == NULL;
    return lookup;
}

void gjc_os_pid_lookup_clear(gjc_os_pid_lookup *lookup)
{
    gjc_os_close(lookup->pin);
    lookup->pin = -1;
}

enum gjc_os_pid_life gjc_os_pid_life(int64_t pid)
{
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    return lookup.found == GJC_OS_FOUND_FAILURE   ? GJC_OS_PID_UNKNOWN
           : lookup.found == GJC_OS_FOUND_NOTHING ? GJC_OS_PID_GONE
                                                  : GJC_OS_PID_LIVE;
}

/* A process has one pid, also in a container. */
gjc_os_result gjc_os_process_facts_of(int32_t pid, gjc_os_process_facts *facts)
{
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(pid);
    *facts = lookup.facts;
    return lookup.has_facts || lookup.facts.is_zombie ? 0
           : lookup.failure < 0                       ? lookup.failure
                                                      : GJC_OS_FAILURE(GJC_OS_NO_PROCESS);
}

void gjc_os_start_format(uint64_t ticks, char text[GJC_OS_START_SIZE])
{
    snprintf(text, GJC_OS_START_SIZE, "%" PRIu64, ticks);
}

bool gjc_os_start_parse(const char *text, uint64_t *ticks)
{
    char again[GJC_OS_START_SIZE];
    *ticks = 0;
    for (const char *digit = text; *digit >= '0' && *digit <= '9'; digit++)
        *ticks = *ticks * 10 + (uint64_t)(*digit - '0');
    gjc_os_start_format(*ticks, again);
    return strcmp(text, again) == 0;
}

/* Suspensions are counted, so each process must get exactly one. It takes effect before any of the process's
 * threads returns to its program. */
enum gjc_os_activity gjc_os_process_activity(const gjc_os_pid_lookup *lookup, bool was_signalled)
{
    (void)lookup;
    return was_signalled ? GJC_OS_SUSPENDED : GJC_OS_RUNNING;
}

/* The system does not tell who has a lock, and no process here inherits one. */
int32_t gjc_os_find_lock_holder(const gjc_os_stat *file, int32_t except)
{
    (void)file;
    (void)except;
    return 0;
}
