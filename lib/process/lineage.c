/* Children and descendants within a snapshot. */
#include "base/error.h"
#include "process/table.h"

#include <inttypes.h>
#include <stdlib.h>

/* The kernel shifts nanoseconds modulo 2^64, and then divides them into ticks. */
#define TICKS_MODULUS (UINT64_MAX / GJC_TICK_NS)

bool gjc_started_no_later(uint64_t parent_ticks, uint64_t child_ticks)
{
    const bool parent_wrapped = parent_ticks > TICKS_MODULUS / 2;
    const bool child_wrapped = child_ticks > TICKS_MODULUS / 2;
    return parent_wrapped == child_wrapped ? parent_ticks <= child_ticks : parent_wrapped;
}

static int compare_by_parent(const void *first, const void *second)
{
    const gjc_process_row *a = *(const gjc_process_row *const *)first;
    const gjc_process_row *b = *(const gjc_process_row *const *)second;
    return a->stat.parent != b->stat.parent ? a->stat.parent - b->stat.parent : a->pid - b->pid;
}

bool gjc_lineage_make(gjc_lineage *lineage, const gjc_process_table *table)
{
    lineage->rows = gjc_os_alloc((table->count + 1) * sizeof(const gjc_process_row *));
    if (!lineage->rows)
        return false;
    lineage->count = table->count;
    for (size_t i = 0; i < table->count; i++)
        lineage->rows[i] = &table->rows[i];
    qsort(lineage->rows, lineage->count, sizeof(const gjc_process_row *), compare_by_parent);
    return true;
}

void gjc_lineage_clear(gjc_lineage *lineage)
{
    gjc_os_free(GJC_TAKE(lineage->rows));
}

size_t gjc_lineage_children(const gjc_lineage *lineage, int32_t parent, size_t *end)
{
    size_t low = 0;
    for (size_t high = lineage->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (lineage->rows[middle]->stat.parent < parent)
            low = middle + 1;
        else
            high = middle;
    }
    *end = low;
    while (*end < lineage->count && lineage->rows[*end]->stat.parent == parent)
        ++*end;
    return low;
}

/* A row has one parent, so only `root` could be reached twice: through a loop of reused pids. */
static bool add_children(gjc_process_table *found, const gjc_lineage *lineage, gjc_process_row parent,
                         int32_t root)
{
    size_t end;
    for (size_t i = gjc_lineage_children(lineage, parent.pid, &end); i < end; i++) {
        const gjc_process_row *child = lineage->rows[i];
        if (child->pid != root && gjc_started_no_later(parent.stat.ticks, child->stat.ticks) &&
            !gjc_process_table_add(found, child))
            return false;
    }
    return true;
}

static gjc_status select_below(const gjc_process_table *table, int64_t pid, bool all_depths,
                               gjc_process_table **selection, gjc_error **error)
{
    GJC_TRY(gjc_pid_require(pid, error));
    size_t root = 0;
    while (root < table->count && table->rows[root].pid != pid)
        root++;
    if (root == table->count && table->reason)
        return gjc_fail_uncertain(error, "find", pid, table->reason);
    if (root == table->count)
        return gjc_fail(error, GJC_ERR_NOT_FOUND, NULL, "no process in the table has pid %" PRId64, pid);

    GJC_AUTO_LINEAGE lineage = {0};
    GJC_AUTO(gjc_process_table) found = gjc_process_table_new(&table->realm, table->reason);
    if (!found || !gjc_lineage_make(&lineage, table) ||
        !add_children(found, &lineage, table->rows[root], (int32_t)pid))
        return gjc_fail_memory(error);
    for (size_t i = 0; all_depths && i < found->count; i++)
        if (!add_children(found, &lineage, found->rows[i], (int32_t)pid))
            return gjc_fail_memory(error);
    *selection = GJC_TAKE(found);
    return GJC_OK;
}

gjc_status gjc_process_table_children(const gjc_process_table *table, int64_t pid,
                                      gjc_process_table **children, gjc_error **error)
{
    GJC_REQUIRE(table && children, error);
    return select_below(table, pid, false, children, error);
}

gjc_status gjc_process_table_descendants(const gjc_process_table *table, int64_t pid,
                                         gjc_process_table **descendants, gjc_error **error)
{
    GJC_REQUIRE(table && descendants, error);
    return select_below(table, pid, true, descendants, error);
}
