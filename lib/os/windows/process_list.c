/* The list of all processes. The system never changes a process's parent, so the list does that for the
 * members of a group: one whose parent is no member becomes its keeper's child. */
#include "os/memory.h"
#include "os/windows/process.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_SIZE (256U * 1024)
#define FIRST_MEMBERS 256U

struct row {
    int32_t pid;
    bool is_member;
    gjc_os_process_facts facts;
};

struct list {
    struct row *rows;
    size_t count;
};

static int compare_rows(const void *first, const void *second)
{
    return ((const struct row *)first)->pid - ((const struct row *)second)->pid;
}

static struct row *find(const struct list *list, int32_t pid)
{
    return bsearch(&(struct row){.pid = pid}, list->rows, list->count, sizeof *list->rows, compare_rows);
}

static const SYSTEM_PROCESS_INFORMATION *next_of(const SYSTEM_PROCESS_INFORMATION *entry)
{
    return entry->NextEntryOffset ? (const void *)((const char *)entry + entry->NextEntryOffset) : NULL;
}

static gjc_os_result convert(const SYSTEM_PROCESS_INFORMATION *first, struct list *list)
{
    size_t most = 0;
    for (const SYSTEM_PROCESS_INFORMATION *entry = first; entry; entry = next_of(entry))
        most++;
    if (!(list->rows = gjc_os_alloc(most * sizeof *list->rows)))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    for (const SYSTEM_PROCESS_INFORMATION *entry = first; entry; entry = next_of(entry)) {
        if (!entry->UniqueProcessId)
            continue;
        struct row *row = &list->rows[list->count++];
        row->pid = (int32_t)(intptr_t)entry->UniqueProcessId;
        row->facts = (gjc_os_process_facts){.ticks = (uint64_t)entry->CreateTime.QuadPart,
                                            .parent = (int32_t)(intptr_t)entry->InheritedFromUniqueProcessId,
                                            .threads = (int32_t)entry->NumberOfThreads,
                                            .is_zombie = entry->NumberOfThreads == 0};
        gjc_win_set_name(&row->facts, entry->ImageName.Buffer, entry->ImageName.Length / sizeof(wchar_t));
    }
    qsort(list->rows, list->count, sizeof *list->rows, compare_rows);
    /* A later process that has the parent's pid is not the parent. */
    for (struct row *row = list->rows; row < list->rows + list->count; row++) {
        const struct row *parent = find(list, row->facts.parent);
        if (parent && parent->facts.ticks > row->facts.ticks)
            row->facts.parent = 0;
    }
    return 0;
}

static gjc_os_result read_list(struct list *list)
{
    for (ULONG size = FIRST_SIZE;; size *= 2) {
        void *entries = gjc_os_realloc(NULL, size);
        gjc_os_result result =
            entries
                ? GJC_NT_CALL("list_processes", NULL,
                              NtQuerySystemInformation(SystemProcessInformation, entries, size, &(ULONG){0}))
                : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        if (result == 0)
            result = convert(entries, list);
        gjc_os_free(entries);
        if (!gjc_win_is(result, ERROR_BAD_LENGTH) || size > INT32_MAX)
            return result;
    }
}

gjc_os_result gjc_win_listed_facts_of(int32_t pid, gjc_os_process_facts *facts)
{
    struct list list = {0};
    const gjc_os_result result = read_list(&list);
    const struct row *row = result == 0 ? find(&list, pid) : NULL;
    if (row)
        *facts = row->facts;
    gjc_os_free(list.rows);
    return result < 0 || row ? result : GJC_OS_FAILURE(GJC_OS_NO_PROCESS);
}

/* A listed process may have exited since, and its pid gone to a member. One that still has its pid after the
 * job was asked had it throughout. */
static bool still_has_pid(const struct row *row)
{
    gjc_os_process_facts now;
    const gjc_os_handle process =
        gjc_win_open_process(row->pid, SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION);
    const bool is_same =
        process >= 0 && gjc_win_facts_of(process, &now) == 0 && now.ticks == row->facts.ticks;
    gjc_os_close(process);
    return is_same;
}

static gjc_os_result mark_members(const struct list *list, gjc_os_handle job)
{
    for (size_t i = 0; i < list->count; i++)
        list->rows[i].is_member = false;
    for (size_t room = FIRST_MEMBERS;; room *= 4) {
        const size_t size = sizeof(JOBOBJECT_BASIC_PROCESS_ID_LIST) + room * sizeof(ULONG_PTR);
        JOBOBJECT_BASIC_PROCESS_ID_LIST *members = gjc_os_alloc(size);
        const gjc_os_result result =
            members ? GJC_WIN_CALL("query_job", NULL,
                                   QueryInformationJobObject(gjc_win_handle(job), JobObjectBasicProcessIdList,
                                                             members, (DWORD)size, NULL))
                    : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        for (size_t i = 0; result == 0 && i < members->NumberOfProcessIdsInList; i++) {
            const ULONG_PTR *pids = members->ProcessIdList;
            struct row *row = find(list, (int32_t)pids[i]);
            if (row)
                row->is_member = still_has_pid(row);
        }
        gjc_os_free(members);
        if (!gjc_win_is(result, ERROR_MORE_DATA))
            return result;
    }
}

static gjc_os_result give_orphans_to_keeper(const struct list *list, const struct row *keeper)
{
    const gjc_os_handle job = gjc_win_open_group(keeper->pid, keeper->facts.ticks, JOB_OBJECT_QUERY);
    const gjc_os_result result = job < 0 ? job : mark_members(list, job);
    gjc_os_close(job);
    for (struct row *row = list->rows; result == 0 && row < list->rows + list->count; row++) {
        const struct row *parent = row->is_member ? find(list, row->facts.parent) : NULL;
        if (row->is_member && !(parent && parent->is_member && !parent->facts.is_zombie &&
                                parent->facts.ticks <= row->facts.ticks))
            row->facts.parent = keeper->pid;
    }
    /* Another user's group is closed to us. */
    return gjc_os_is(result, GJC_OS_ABSENT) || gjc_os_is(result, GJC_OS_DENIED) ? 0 : result;
}

gjc_os_result gjc_os_list_processes(const gjc_os_pid_view *view, gjc_os_process_visit *visit, void *context,
                                    const char **gap)
{
    (void)view;
    (void)gap;
    struct list list = {0};
    gjc_os_result result = read_list(&list);
    for (size_t i = 0; result >= 0 && i < list.count; i++)
        if (strcmp(list.rows[i].facts.name, GJC_OS_KEEPER_NAME) == 0)
            result = give_orphans_to_keeper(&list, &list.rows[i]);
    for (size_t i = 0; result >= 0 && i < list.count; i++)
        if (!list.rows[i].facts.is_zombie)
            result = visit(context, list.rows[i].pid, &list.rows[i].facts);
    gjc_os_free(list.rows);
    return result;
}
