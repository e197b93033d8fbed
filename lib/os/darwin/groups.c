#include "os/darwin/groups.h"

#include "os/listing.h"
#include "os/memory.h"
#include "os/posix/launch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct list {
    struct kinfo_proc *processes;
    size_t count;
    int32_t *keepers; /* for each process, the index of its keeper plus 1 */
    const char *boot;
    gjc_group_record record;
};

uint64_t gjc_group_pipe_at(int32_t pid, int fd)
{
    struct pipe_fdinfo end;
    return gjc_darwin_ask_of_fd(pid, fd, PROC_PIDFDPIPEINFO, &end, sizeof end) == 0 ? end.pipeinfo.pipe_handle
                                                                                    : 0;
}

static int is_group_pipe(void *group_pipe, int32_t pid, int fd)
{
    return gjc_group_pipe_at(pid, fd) == *(uint64_t *)group_pipe;
}

bool gjc_group_pipe_is_held_by(int32_t pid, uint64_t group_pipe)
{
    return group_pipe != 0 && gjc_darwin_each_fd(pid, PROX_FDTYPE_PIPE, is_group_pipe, &group_pipe) == 1;
}

static bool is_same(const struct kinfo_proc *process, gjc_group_member member)
{
    return process->kp_proc.p_pid == member.pid && gjc_darwin_start(process) == member.ticks;
}

static bool is_member(const struct kinfo_proc *process, const gjc_group_record *record)
{
    for (size_t i = 0; i < record->count; i++)
        if (is_same(process, record->members[i]))
            return true;
    return gjc_darwin_start(process) >= record->keeper.ticks &&
           gjc_group_pipe_is_held_by(process->kp_proc.p_pid, record->group_pipe);
}

/* Anyone can write such a file, so it speaks only for its owner's processes. */
static bool is_owned(const struct kinfo_proc *process, uint32_t owner)
{
    return owner == 0 || process->kp_eproc.e_ucred.cr_uid == owner;
}

static void adopt(struct list *list, uint32_t owner)
{
    size_t keeper = 0;
    while (keeper < list->count && !is_same(&list->processes[keeper], list->record.keeper))
        keeper++;
    if (keeper == list->count || !is_owned(&list->processes[keeper], owner))
        return;
    memcpy(list->processes[keeper].kp_proc.p_comm, GJC_OS_KEEPER_NAME, sizeof GJC_OS_KEEPER_NAME);
    for (size_t i = 0; i < list->count; i++) {
        const struct kinfo_proc *process = &list->processes[i];
        /* Of nested groups, the innermost is the youngest. */
        const bool is_inner = !list->keepers[i] || gjc_darwin_start(&list->processes[list->keepers[i] - 1]) <
                                                       list->record.keeper.ticks;
        if (i != keeper && process->kp_eproc.e_ppid == GJC_LAUNCHD && is_inner && is_owned(process, owner) &&
            is_member(process, &list->record))
            list->keepers[i] = (int32_t)keeper + 1;
    }
}

static int read_group(struct list *list, int directory, const char *name)
{
    gjc_group_record *record = &list->record;
    gjc_os_stat status = {0};
    const int fd = gjc_os_open(directory, name, GJC_OS_NOFOLLOW, 0);
    ptrdiff_t size = fd < 0 ? fd : gjc_os_stat_fd(fd, &status);
    if (size == 0 && status.type == GJC_OS_TYPE_FILE)
        size = gjc_os_read_at(fd, record, sizeof *record, 0);
    gjc_os_close(fd);
    if (size < (ptrdiff_t)offsetof(gjc_group_record, members))
        return size == -ENOMEM || size == -EMFILE || size == -ENFILE || size == -EIO ? (int)size : 0;
    const size_t room = ((size_t)size - offsetof(gjc_group_record, members)) / sizeof *record->members;
    record->count = record->count < room ? record->count : room;
    if (strncmp(record->boot, list->boot, GJC_OS_BOOT_SIZE) == 0)
        adopt(list, status.owner);
    else if (record->boot[0] && list->boot[0]) /* nobody asks about a group of an earlier boot */
        (void)gjc_os_unlink(directory, name);
    return 0;
}

static int read_place(struct list *list, const char *place)
{
    gjc_os_listing *listing = NULL;
    int result = gjc_os_listing_open(GJC_OS_CWD, place, 0, &listing);
    for (gjc_os_entry entry; result == 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;)
        result = strncmp(entry.name, GJC_GROUP_PREFIX, strlen(GJC_GROUP_PREFIX)) == 0
                     ? read_group(list, gjc_os_listing_fd(listing), entry.name)
                     : 0;
    gjc_os_listing_free(listing);
    return gjc_os_is_unlisted(result) ? 0 : result;
}

int gjc_groups_adopt(struct kinfo_proc *processes, size_t count, const char *boot)
{
    struct list *list = gjc_os_alloc(sizeof *list + count * sizeof *list->keepers);
    if (!list)
        return -ENOMEM;
    list->processes = processes;
    list->count = count;
    list->keepers = (int32_t *)(list + 1);
    list->boot = boot;
    int result = 0;
    for (size_t i = 0; result == 0 && i < GJC_GROUP_PLACES; i++)
        result = read_place(list, gjc_group_places[i]);
    for (size_t i = 0; i < count; i++)
        if (list->keepers[i])
            processes[i].kp_eproc.e_ppid = processes[list->keepers[i] - 1].kp_proc.p_pid;
    gjc_os_free(list);
    return result;
}

gjc_os_result gjc_os_list_processes(const gjc_os_pid_view *view, gjc_os_process_visit *visit, void *context,
                                    const char **gap)
{
    struct kinfo_proc *processes = NULL;
    const int count = gjc_darwin_describe_all(&processes);
    int result = count < 0 ? count : gjc_groups_adopt(processes, (size_t)count, view->context.boot);
    bool has_launchd = false;
    for (int i = 0; result >= 0 && i < count; i++) {
        const int32_t pid = processes[i].kp_proc.p_pid;
        const gjc_os_process_facts facts = gjc_darwin_facts(&processes[i]);
        has_launchd |= pid == GJC_LAUNCHD;
        if (pid > 0 && !facts.is_zombie)
            result = visit(context, pid, &facts);
    }
    gjc_os_free(processes);
    if (!has_launchd)
        *gap = "hidden";
    return count == -EPERM ? 0 : result;
}
