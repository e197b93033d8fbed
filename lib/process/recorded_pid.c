#include "process/recorded_pid.h"

#include "base/error.h"
#include "process/table.h"

#include <inttypes.h>
#include <stdlib.h>

enum clock {
    UNREAD,
    SAME,
    OTHER /* it reads a different start for itself than we do */
};

struct gjc_pid_index_entry {
    int64_t pid;
    uint64_t ticks;
    int32_t our_pid;
    enum clock clock;
};

/* Gives 0 if the failed read only means that the process is gone or hidden, and records a hidden one. */
static gjc_os_result note_unread(gjc_pid_index *index, int32_t pid, gjc_os_result result)
{
    if (!gjc_os_is_unlisted(result))
        return result;
    if (gjc_os_pid_life(pid) != GJC_OS_PID_GONE)
        index->gap = "hidden";
    return 0;
}

static gjc_os_result add_process(gjc_pid_index *index, const gjc_process_id *id)
{
    int64_t pids[GJC_OS_NAMESPACE_DEPTH];
    const gjc_os_result count = gjc_os_process_pids(id->pid, pids);
    if (count < 0)
        return note_unread(index, id->pid, count);
    if (!GJC_GROW(index->entries, index->capacity, index->count + (size_t)count))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    for (gjc_os_result i = 0; i < count; i++)
        index->entries[index->count++] = (struct gjc_pid_index_entry){
            pids[i], id->ticks, id->pid, id->context.clock != 0 ? OTHER : UNREAD};
    return 0;
}

static int compare_pids(const void *first, const void *second)
{
    const struct gjc_pid_index_entry *a = first;
    const struct gjc_pid_index_entry *b = second;
    return (a->pid > b->pid) - (a->pid < b->pid);
}

static gjc_status fill_index(gjc_pid_index *index, gjc_error **error)
{
    if (index->is_filled)
        return GJC_OK;
    GJC_AUTO(gjc_process_table) table = NULL;
    gjc_os_result result = gjc_process_table_take(&table, &index->gap);
    if (table)
        index->gap = table->context.pid_namespace == GJC_OS_INITIAL_PID_NAMESPACE ? table->reason
                                                                                  : "other_pid_namespace";
    for (size_t i = 0; result == 0 && table && i < table->count; i++) {
        const gjc_process_id id = gjc_process_table_id(table, i);
        result = add_process(index, &id);
    }
    if (result < 0)
        return gjc_fail_listing(error, result);
    if (index->count > 0)
        qsort(index->entries, index->count, sizeof *index->entries, compare_pids);
    index->is_filled = true;
    return GJC_OK;
}

/* The clock is read on demand, because few entries are ever asked for. */
static gjc_os_result read_clock(gjc_pid_index *index, struct gjc_pid_index_entry *entry)
{
    const gjc_os_result shifted = gjc_os_process_has_shifted_clock(entry->our_pid);
    const gjc_os_result result = shifted < 0 ? note_unread(index, entry->our_pid, shifted) : 0;
    if (result == 0)
        entry->clock = shifted > 0 ? OTHER : SAME;
    return result;
}

/* Sets *doubt to why a running process may be the recorded one, or to NULL. `ticks` may be NULL. */
static gjc_status find_doubt(gjc_pid_index *index, int64_t pid, const uint64_t *ticks, const char **doubt,
                             gjc_error **error)
{
    const struct gjc_pid_index_entry key = {.pid = pid};
    struct gjc_pid_index_entry *entry =
        index->count ? bsearch(&key, index->entries, index->count, sizeof key, compare_pids) : NULL;
    *doubt = NULL;
    if (!entry)
        return GJC_OK;
    while (entry > index->entries && entry[-1].pid == pid)
        entry--;
    for (; !*doubt && entry < index->entries + index->count && entry->pid == pid; entry++) {
        const bool may_be_it = !ticks || *ticks == entry->ticks;
        const gjc_os_result result = !may_be_it && entry->clock == UNREAD ? read_clock(index, entry) : 0;
        if (result < 0)
            return gjc_fail_os(error, result, gjc_os_process_terms.list,
                               "cannot read the clock of process %" PRId32, entry->our_pid);
        *doubt = may_be_it ? "pid_in_sandbox" : entry->clock == OTHER ? "other_time_namespace" : NULL;
    }
    return GJC_OK;
}

static bool is_zombie(int64_t pid, uint64_t ticks)
{
    gjc_os_pid_view view;
    gjc_os_process_facts facts;
    return gjc_os_pid_view_get(&view) == 0 && view.list == GJC_OS_LIST_OURS &&
           gjc_os_process_facts_of((int32_t)pid, &facts) == 0 && facts.is_zombie && facts.ticks == ticks;
}

gjc_status gjc_recorded_pid_judge(int64_t pid, const char *incarnation, enum gjc_pid_origin origin,
                                  gjc_pid_index *index, gjc_judgement *judgement, gjc_error **error)
{
    *judgement = gjc_pid_judge(pid, incarnation);
    if (judgement->verdict != GJC_PROCESS_EXITED)
        return GJC_OK;
    const char *digits = incarnation ? strchr(incarnation, ':') : NULL;
    uint64_t ticks = 0;
    const bool has_ticks = digits && gjc_os_start_parse(digits + 1, &ticks);
    GJC_TRY(fill_index(index, error));
    const char *doubt;
    GJC_TRY(find_doubt(index, pid, has_ticks ? &ticks : NULL, &doubt, error));
    if (!doubt && origin != GJC_PID_FROM_VISIBLE_PROCESS)
        doubt = origin == GJC_PID_FROM_THIS_MACHINE ? index->gap : "other_machine";
    /* A zombie with the recorded start is the recorded process, wherever else a gjc may run. */
    if (doubt && !(has_ticks && is_zombie(pid, ticks)))
        *judgement = (gjc_judgement){.verdict = GJC_PROCESS_UNCERTAIN, .reason = doubt};
    return GJC_OK;
}

void gjc_pid_index_clear(gjc_pid_index *index)
{
    gjc_os_free(index->entries);
}
