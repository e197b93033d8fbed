/* Children and descendants within a snapshot. */
#include "base/error.h"
#include "process/table.h"

#include <inttypes.h>
#include <stdlib.h>

static int compare_by_parent(const void *first, const void *second)
{
    const gjc_process_row *a = *(const gjc_process_row *const *)first;
    const gjc_process_row *b = *(const gjc_process_row *const *)second;
    return a->facts.parent != b->facts.parent ? a->facts.parent - b->facts.parent : a->pid - b->pid;
}

bool gjc_child_index_make(gjc_child_index *by_parent, const gjc_process_table *table)
{
    by_parent->rows = gjc_os_alloc((table->count + 1) * sizeof(const gjc_process_row *));
    if (!by_parent->rows)
        return false;
    by_parent->count = table->count;
    for (size_t i = 0; i < table->count; i++)
        by_parent->rows[i] = &table->rows[i];
    qsort(by_parent->rows, by_parent->count, sizeof(const gjc_process_row *), compare_by_parent);
    return true;
}

void gjc_child_index_clear(gjc_child_index *by_parent)
{
    gjc_os_free(GJC_TAKE(by_parent->rows));
}

size_t gjc_child_index_find(const gjc_child_index *by_parent, int32_t parent, size_t *end)
{
    size_t low = 0;
    for (size_t high = by_parent->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (by_parent->rows[middle]->facts.parent < parent)
            low = middle + 1;
        else
            high = middle;
    }
    *end = low;
    while (*end < by_parent->count && by_parent->rows[*end]->facts.parent == parent)
        ++*end;
    return low;
}

/* A row that started before `parent` belongs to an earlier process with that pid. Each row has one parent, so
 * only `root` could be reached twice, through a loop of reused pids. */
static bool add_children(gjc_process_table *found, const gjc_child_index *by_parent, gjc_process_row parent,
                         int32_t root)
{
    size_t end;
    for (size_t i = gjc_child_index_find(by_parent, parent.pid, &end); i < end; i++) {
        const gjc_process_row *child = by_parent->rows[i];
        if (child->pid != root && gjc_os_started_no_later(parent.facts.ticks, child->facts.ticks) &&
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

    GJC_AUTO_CHILD_INDEX by_parent = {0};
    GJC_AUTO(gjc_process_table) found = gjc_process_table_new(&table->context, table->reason);
    if (!found || !gjc_child_index_make(&by_parent, table) ||
        !add_children(found, &by_parent, table->rows[root], (int32_t)pid))
        return gjc_fail_memory(error);
    for (size_t i = 0; all_depths && i < found->count; i++)
        if (!add_children(found, &by_parent, found->rows[i], (int32_t)pid))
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
