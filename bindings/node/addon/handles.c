#include "handles.h"

#include "table.h"

#include <stdlib.h>

/* An id is an entry's index, plus a multiple of this that grows each time the entry is used. */
#define ENTRIES_MAX (INT64_C(1) << 24)
#define ID_MAX (INT64_C(1) << 53)

static uint32_t index_of(handle_id id)
{
    return (uint32_t)(id % ENTRIES_MAX);
}

static handle *new_entry(handles *table)
{
    if (table->first_free) {
        handle *entry = &table->entries[table->first_free - 1];
        table->first_free = entry->next_free;
        return entry;
    }
    if (table->count == table->capacity) {
        const uint32_t capacity = table->capacity ? table->capacity * 2 : 64;
        handle *entries =
            capacity <= ENTRIES_MAX ? realloc(table->entries, capacity * sizeof *entries) : NULL;
        if (!entries)
            return NULL;
        table->entries = entries;
        table->capacity = capacity;
    }
    table->entries[table->count].id = table->count;
    return &table->entries[table->count++];
}

handle_id handles_add(handles *table, void *object, uint8_t object_type, handle_id lender)
{
    handle *entry = new_entry(table);
    if (!entry)
        return 0;
    *entry = (handle){.object = object, .id = entry->id + ENTRIES_MAX, .lender = lender, .type = object_type};
    return entry->id;
}

static handle *entry_of(const handles *table, handle_id id)
{
    if (id <= 0 || index_of(id) >= table->count)
        return NULL;
    handle *entry = &table->entries[index_of(id)];
    return entry->object && entry->id == id ? entry : NULL;
}

handle *handles_find(const handles *table, handle_id id)
{
    handle *entry = entry_of(table, id);
    return entry && (!entry->lender || handles_find(table, entry->lender)) ? entry : NULL;
}

bool handles_use(handles *table, handle_id id, bool is_alone)
{
    handle *entry = &table->entries[index_of(id)];
    if (is_alone ? entry->users != 0 : entry->users < 0)
        return false;
    if (entry->lender && !handles_use(table, entry->lender, is_alone))
        return false;
    entry->users = is_alone ? -1 : entry->users + 1;
    return true;
}

void handles_end_use(handles *table, handle_id id)
{
    handle *entry = &table->entries[index_of(id)];
    entry->users = entry->users < 0 ? 0 : entry->users - 1;
    if (entry->lender)
        handles_end_use(table, entry->lender);
}

void handles_remove(handles *table, handle_id id)
{
    handle *entry = entry_of(table, id);
    if (!entry || entry->users != 0)
        return;
    entry->object = NULL;
    if (id + ENTRIES_MAX < ID_MAX) {
        entry->next_free = table->first_free;
        table->first_free = index_of(id) + 1;
    }
}

void handles_cancel_all(const handles *table)
{
    for (uint32_t i = 0; i < table->count; i++)
        if (table->entries[i].type == cancel_type)
            gjc_cancel_trigger(table->entries[i].object);
}

void handles_discard(void *object, uint8_t object_type)
{
    if (object_type == lock_type)
        (void)gjc_lock_abandon(object, NULL);
    types[object_type].free(object);
}

void handles_close(handles *table)
{
    for (uint32_t i = 0; i < table->count; i++)
        if (table->entries[i].object && !table->entries[i].lender)
            handles_discard(table->entries[i].object, table->entries[i].type);
    free(table->entries);
    *table = (handles){0};
}
