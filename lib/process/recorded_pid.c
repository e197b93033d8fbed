#include "sessions/census.h"

#include "base/error.h"
#include "base/text.h"
#include "process/liveness.h"
#include "process/table.h"

#include <inttypes.h>
#include <stdlib.h>

enum clock {
    UNREAD,
    SAME,
    OTHER /* so that it reads another start for itself than we do */
};

struct gjc_census_entry {
    int64_t pid;
    uint64_t ticks;
    int32_t our_pid;
    enum clock clock;
};

/* Takes the failure to read a file of a listed process, and gives 0 if that is only out of sight. */
static gjc_os_result note_unread(gjc_census *census, int32_t pid, gjc_os_result result)
{
    if (!gjc_proc_is_unseen(result))
        return result;
    if (gjc_pid_life(pid) != GJC_PID_GONE)
        census->gap = "hidden";
    return 0;
}

/* Gives 1 if the process's time namespace shifts its start, 0 if not, or a failure. */
static gjc_os_result is_shifted(int32_t pid)
{
    GJC_AUTO_BUFFER content = {0};
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, pid, "timens_offsets");
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, path, &content);
    if (result < 0)
        return gjc_os_is(result, GJC_OS_ABSENT) ? 0 : result; /* a kernel without time namespaces */
    const char *offset = gjc_proc_field(&content, "boottime");
    return offset && offset[strspn(offset, " \t0")] != '\n';
}

static gjc_os_result add_process(gjc_census *census, const gjc_process_id *id, gjc_buffer *content)
{
    char path[GJC_PROC_PATH_SIZE];
    gjc_proc_path(path, id->pid, "status");
    const gjc_os_result result = gjc_proc_read(GJC_OS_CWD, path, content);
    if (result < 0)
        return note_unread(census, id->pid, result);
    const char *numbers = gjc_proc_field(content, "\nNSpid:");
    if (!numbers)
        numbers = gjc_proc_field(content, "\nTgid:");
    for (uint64_t pid; gjc_proc_next_number(&numbers, &pid);) {
        if (!GJC_GROW(census->entries, census->capacity, census->count + 1))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        census->entries[census->count++] = (struct gjc_census_entry){(int64_t)pid, id->ticks, id->pid,
                                                                     id->realm.clock != 0 ? OTHER : UNREAD};
    }
    return 0;
}

static int compare_pids(const void *first, const void *second)
{
    const struct gjc_census_entry *a = first;
    const struct gjc_census_entry *b = second;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

gjc_status gjc_census_take(gjc_census *census, gjc_error **error)
{
    if (census->is_taken)
        return GJC_OK;
    GJC_AUTO(gjc_process_table) table = NULL;
    GJC_AUTO_BUFFER content = {0};
    gjc_os_result result = gjc_process_table_take(&table, &census->gap);
    if (table)
        census->gap =
            table->realm.pid_namespace == GJC_INITIAL_PID_NAMESPACE ? table->reason : "other_pid_namespace";
    for (size_t i = 0; result == 0 && table && i < table->count; i++) {
        const gjc_process_id id = gjc_process_table_id(table, i);
        result = add_process(census, &id, &content);
    }
    if (result < 0)
        return gjc_fail_os(error, result, "/proc", "cannot list the processes in /proc");
    if (census->count > 0)
        qsort(census->entries, census->count, sizeof *census->entries, compare_pids);
    census->is_taken = true;
    return GJC_OK;
}

/* Few processes ever have a pid that is asked for, so only theirs is read. Gives 0 or a failure. */
static gjc_os_result read_clock(gjc_census *census, struct gjc_census_entry *entry)
{
    const gjc_os_result shifted = is_shifted(entry->our_pid);
    const gjc_os_result result = shifted < 0 ? note_unread(census, entry->our_pid, shifted) : 0;
    if (result == 0)
        entry->clock = shifted > 0 ? OTHER : SAME;
    return result;
}

gjc_status gjc_census_match(gjc_census *census, int64_t pid, const uint64_t *ticks, const char **doubt,
                            gjc_error **error)
{
    const struct gjc_census_entry key = {.pid = pid};
    struct gjc_census_entry *entry =
        census->count ? bsearch(&key, census->entries, census->count, sizeof key, compare_pids) : NULL;
    *doubt = NULL;
    if (!entry)
        return GJC_OK;
    while (entry > census->entries && entry[-1].pid == pid)
        entry--;
    for (; !*doubt && entry < census->entries + census->count && entry->pid == pid; entry++) {
        const bool may_be_it = !ticks || *ticks == entry->ticks;
        const gjc_os_result result = !may_be_it && entry->clock == UNREAD ? read_clock(census, entry) : 0;
        if (result < 0)
            return gjc_fail_os(error, result, "/proc", "cannot read the clock of process %" PRId32,
                               entry->our_pid);
        *doubt = may_be_it ? "pid_in_sandbox" : entry->clock == OTHER ? "other_time_namespace" : NULL;
    }
    return GJC_OK;
}

static bool is_zombie(int64_t pid, uint64_t ticks)
{
    gjc_pid_view view;
    gjc_proc_stat stat;
    return gjc_pid_view_get(&view) == 0 && view.procfs == GJC_PROCFS_OURS &&
           gjc_proc_read_stat_of((int32_t)pid, &stat) == 0 && gjc_proc_is_zombie(&stat) &&
           stat.ticks == ticks;
}

gjc_status gjc_recorded_pid_judge(int64_t pid, const char *incarnation, enum gjc_pid_origin origin,
                                  gjc_pid_index *index, gjc_judgement *judgement, gjc_error **error)
{
    *judgement = gjc_pid_judge(pid, incarnation);
    if (judgement->verdict != GJC_PROCESS_EXITED)
        return GJC_OK;
    const char *digits = incarnation ? strchr(incarnation, ':') : NULL;
    uint64_t ticks = 0;
    const bool has_ticks = digits && gjc_text_to_uint64(digits + 1, strlen(digits + 1), &ticks);
    GJC_TRY(gjc_census_take(index, error));
    const char *doubt;
    GJC_TRY(gjc_census_match(index, pid, has_ticks ? &ticks : NULL, &doubt, error));
    if (!doubt && origin != GJC_PID_FROM_VISIBLE_PROCESS)
        doubt = origin == GJC_PID_FROM_THIS_MACHINE ? index->gap : "other_machine";
    /* A zombie with the recorded start is the recorded process, wherever else a gjc may run. */
    if (doubt && !(has_ticks && is_zombie(pid, ticks)))
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = doubt};
    return GJC_OK;
}

void gjc_pid_index_clear(gjc_census *census)
{
    gjc_os_free(census->entries);
}
