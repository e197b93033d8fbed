#include "process/table.h"

#include "base/error.h"
#include "base/json_writer.h"

#include <stdlib.h>

gjc_process_table *gjc_process_table_new(const gjc_os_pid_context *context, const char *reason)
{
    gjc_process_table *table = gjc_os_alloc(sizeof *table);
    if (table)
        *table = (gjc_process_table){.context = *context, .reason = reason};
    return table;
}

bool gjc_process_table_add(gjc_process_table *table, const gjc_process_row *row)
{
    if (!GJC_GROW(table->rows, table->capacity, table->count + 1))
        return false;
    table->rows[table->count++] = *row;
    return true;
}

static gjc_os_result add_listed(void *table, int32_t pid, const gjc_os_process_facts *facts)
{
    const gjc_process_row row = {.pid = pid, .facts = *facts};
    return gjc_process_table_add(table, &row) ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

gjc_os_result gjc_process_table_take(gjc_process_table **table, const char **defect)
{
    gjc_os_pid_view view;
    gjc_os_result result = gjc_os_pid_view_renew(&view);
    *defect = result == 0 ? gjc_os_pid_view_defect(&view) : NULL;
    if (result < 0 || *defect)
        return result;
    GJC_AUTO(gjc_process_table) made = gjc_process_table_new(&view.context, NULL);
    result = made ? gjc_os_list_processes(&view, add_listed, made, &made->reason)
                  : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (result == 0)
        *table = GJC_TAKE(made);
    return result;
}

gjc_status gjc_process_table_read(gjc_process_table **table, gjc_error **error)
{
    GJC_REQUIRE(table, error);
    const char *defect;
    const gjc_os_result result = gjc_process_table_take(table, &defect);
    if (result < 0)
        return gjc_fail_listing(error, result);
    return defect ? gjc_fail_uncertain(error, "list processes", 0, defect) : GJC_OK;
}

static int compare_with_pid(const void *pid, const void *row)
{
    return *(const int32_t *)pid - ((const gjc_process_row *)row)->pid;
}

const gjc_process_row *gjc_process_table_find(const gjc_process_table *snapshot, int32_t pid)
{
    return snapshot->rows
               ? bsearch(&pid, snapshot->rows, snapshot->count, sizeof *snapshot->rows, compare_with_pid)
               : NULL;
}

bool gjc_process_table_is_ancestor(const gjc_process_table *table, int32_t ancestor, int32_t pid)
{
    /* Reused pids can make a loop. */
    const gjc_process_row *row = gjc_process_table_find(table, pid);
    for (size_t steps = 0; row && row->pid != ancestor && steps < table->count; steps++)
        row = gjc_process_table_find(table, row->facts.parent);
    return row && row->pid == ancestor;
}

static const gjc_process_row *row_at(const gjc_process_table *table, size_t index)
{
    return table && index < table->count ? &table->rows[index] : NULL;
}

size_t gjc_process_table_count(const gjc_process_table *table)
{
    return table ? table->count : 0;
}

int64_t gjc_process_table_pid(const gjc_process_table *table, size_t index)
{
    const gjc_process_row *row = row_at(table, index);
    return row ? row->pid : 0;
}

int64_t gjc_process_table_parent(const gjc_process_table *table, size_t index)
{
    const gjc_process_row *row = row_at(table, index);
    return row ? row->facts.parent : 0;
}

const char *gjc_process_table_name(const gjc_process_table *table, size_t index)
{
    const gjc_process_row *row = row_at(table, index);
    return row ? row->facts.name : NULL;
}

const char *gjc_process_table_reason(const gjc_process_table *table)
{
    return table ? table->reason : NULL;
}

gjc_process_id gjc_process_table_id(const gjc_process_table *table, size_t index)
{
    const gjc_process_row *row = &table->rows[index];
    return (gjc_process_id){.pid = row->pid,
                            .has_ticks = true,
                            .ticks = row->facts.ticks,
                            .serial = row->serial,
                            .context = table->context};
}

gjc_status gjc_process_table_identity(const gjc_process_table *table, size_t index, char **identity,
                                      gjc_error **error)
{
    GJC_REQUIRE(table && identity, error);
    GJC_REQUIRE_THAT(index < table->count, error, "the table has no entry %zu", index);
    const gjc_process_id id = gjc_process_table_id(table, index);
    char text[GJC_PROCESS_ID_SIZE];
    gjc_process_id_format(&id, text);
    if (!text[0])
        return gjc_fail_uncertain(error, "identify", id.pid, "no_boot_id");
    GJC_AUTO_BUFFER copy = {0};
    gjc_buffer_add_text(&copy, text);
    return gjc_buffer_give(&copy, identity, error);
}

static void write_row(const gjc_process_table *table, size_t index, gjc_json_writer *writer)
{
    const gjc_process_id id = gjc_process_table_id(table, index);
    char text[GJC_PROCESS_ID_SIZE];
    gjc_json_begin_object(writer, NULL);
    gjc_json_integer(writer, "pid", id.pid);
    gjc_json_integer(writer, "parent", table->rows[index].facts.parent);
    gjc_json_path(writer, "name", table->rows[index].facts.name);
    gjc_process_id_incarnation(&id, text);
    gjc_json_text(writer, "incarnation", text);
    gjc_process_id_format(&id, text);
    gjc_json_text(writer, "identity", text[0] ? text : NULL);
    gjc_json_end_object(writer);
}

gjc_status gjc_process_table_to_json(const gjc_process_table *table, char **json, gjc_error **error)
{
    GJC_REQUIRE(table && json, error);
    GJC_AUTO_JSON_WRITER writer = {0};
    gjc_json_begin_object(&writer, NULL);
    gjc_json_boolean(&writer, "complete", !table->reason);
    if (table->reason)
        gjc_json_text(&writer, "reason", table->reason);
    gjc_json_begin_array(&writer, "processes");
    for (size_t i = 0; i < table->count; i++)
        write_row(table, i, &writer);
    gjc_json_end_array(&writer);
    gjc_json_end_object(&writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_process_table_free(gjc_process_table *table)
{
    if (table)
        gjc_os_free(table->rows);
    gjc_os_free(table);
}
