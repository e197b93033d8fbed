#include "rules/set.h"

#include <stdlib.h>

void gjc_rule_set_clear(gjc_rule_set *set)
{
    gjc_os_free(set->entries.items);
    gjc_os_free(set->dropped.items);
    json_decref(set->json);
}

bool gjc_rule_entries_append(gjc_rule_entries *list, gjc_rule_entry entry)
{
    if (!GJC_GROW(list->items, list->capacity, list->count + 1))
        return false;
    list->items[list->count++] = entry;
    return true;
}

static int compare_replicas(const void *first, const void *second)
{
    return strcmp(((const gjc_rule_entry *)first)->replica, ((const gjc_rule_entry *)second)->replica);
}

/* The text counts too, so that two clones of a disk that made the same tag keep both rules. */
static int compare_adds(const void *first, const void *second)
{
    const gjc_rule_entry *a = first;
    const gjc_rule_entry *b = second;
    const int order = compare_replicas(a, b);
    if (order != 0)
        return order;
    if (a->counter != b->counter)
        return a->counter < b->counter ? -1 : 1;
    return a->is_quarantine != b->is_quarantine ? a->is_quarantine - b->is_quarantine
                                                : strcmp(a->text, b->text);
}

typedef int comparison(const void *first, const void *second);

static const gjc_rule_entry *find(const gjc_rule_entries *list, const gjc_rule_entry *entry,
                                  comparison *compare)
{
    return list->count ? bsearch(entry, list->items, list->count, sizeof *entry, compare) : NULL;
}

/* Of two repeats it keeps the higher counter and the earlier deletion. */
static void normalize(gjc_rule_entries *list, comparison *compare)
{
    if (list->count == 0)
        return;
    qsort(list->items, list->count, sizeof *list->items, compare);
    gjc_rule_entry *last = list->items;
    for (const gjc_rule_entry *next = last + 1; next < list->items + list->count; next++) {
        if (compare(last, next) != 0)
            *++last = *next;
        else if (next->counter > last->counter ||
                 (next->is_deleted && (!last->is_deleted || next->deleted_ms < last->deleted_ms)))
            *last = *next;
    }
    list->count = (size_t)(last - list->items) + 1;
}

void gjc_rule_set_normalize(gjc_rule_set *set)
{
    normalize(&set->entries, compare_adds);
    normalize(&set->dropped, compare_replicas);
}

static bool is_in_force(const gjc_rule_entry *entry, bool is_quarantine, const char *text)
{
    return !entry->is_deleted && entry->is_quarantine == is_quarantine &&
           (!text || strcmp(entry->text, text) == 0);
}

bool gjc_rule_set_has(const gjc_rule_set *set, bool is_quarantine, const char *text)
{
    for (size_t i = 0; i < set->entries.count; i++)
        if (is_in_force(&set->entries.items[i], is_quarantine, text))
            return true;
    return false;
}

int64_t gjc_rule_set_last_counter(const gjc_rule_set *set, const char *replica)
{
    const gjc_rule_entry *dropped =
        find(&set->dropped, &(gjc_rule_entry){.replica = replica}, compare_replicas);
    int64_t last = dropped ? dropped->counter : 0;
    for (size_t i = 0; i < set->entries.count; i++)
        if (set->entries.items[i].counter > last && strcmp(set->entries.items[i].replica, replica) == 0)
            last = set->entries.items[i].counter;
    return last;
}

void gjc_rule_set_delete(gjc_rule_set *set, bool is_quarantine, const char *text, int64_t now_ms)
{
    for (size_t i = 0; i < set->entries.count; i++) {
        gjc_rule_entry *entry = &set->entries.items[i];
        if (is_in_force(entry, is_quarantine, text)) {
            entry->is_deleted = true;
            entry->deleted_ms = now_ms;
        }
    }
}

bool gjc_rule_set_drop(gjc_rule_set *set, int64_t deleted_by_ms)
{
    size_t kept = 0;
    for (size_t i = 0; i < set->entries.count; i++) {
        const gjc_rule_entry entry = set->entries.items[i];
        if (!entry.is_deleted || entry.deleted_ms > deleted_by_ms)
            set->entries.items[kept++] = entry;
        else if (!gjc_rule_entries_append(
                     &set->dropped, (gjc_rule_entry){.replica = entry.replica, .counter = entry.counter}))
            return false;
    }
    set->entries.count = kept;
    normalize(&set->dropped, compare_replicas);
    return true;
}

static bool has_dropped(const gjc_rule_set *set, const gjc_rule_entry *entry)
{
    const gjc_rule_entry *dropped = find(&set->dropped, entry, compare_replicas);
    return dropped && entry->counter <= dropped->counter && !find(&set->entries, entry, compare_adds);
}

/* Adds what `from` has to `merged`, except the adds that `other` has dropped. */
static bool add_side(gjc_rule_set *merged, const gjc_rule_set *from, const gjc_rule_set *other)
{
    for (size_t i = 0; i < from->entries.count; i++)
        if (!has_dropped(other, &from->entries.items[i]) &&
            !gjc_rule_entries_append(&merged->entries, from->entries.items[i]))
            return false;
    for (size_t i = 0; i < from->dropped.count; i++)
        if (!gjc_rule_entries_append(&merged->dropped, from->dropped.items[i]))
            return false;
    return true;
}

bool gjc_rule_set_merge(gjc_rule_set *set, const gjc_rule_set *other)
{
    GJC_AUTO_RULE_SET merged = {0};
    if (!add_side(&merged, set, other) || !add_side(&merged, other, set))
        return false;
    gjc_rule_set_normalize(&merged);
    merged.json = GJC_TAKE(set->json);
    const gjc_rule_set before = *set;
    *set = merged;
    merged = before;
    return true;
}
