/* A rule set as JSON. */
#include "rules/set.h"

#include "base/error.h"
#include "base/shape.h"
#include "base/text.h"

#include <gjc/rules.h>

#include <stdlib.h>

#define VERSION 1
#define WHAT "rule set"

static bool is_short_text(const json_t *value)
{
    return gjc_json_as_text(value) && json_string_length(value) <= GJC_RULES_TEXT_MAX;
}

static bool is_counter(const json_t *value)
{
    int64_t counter;
    return gjc_json_as_integer(value, &counter) && counter > 0;
}

static bool is_entry(const json_t *value)
{
    return !json_object_get(value, "rule") != !json_object_get(value, "quarantine");
}

static const gjc_shape text_shape = {.wanted = "a text of up to 64 KiB", .accepts = is_short_text};
static const gjc_shape counter_shape = {.wanted = "a whole number above 0", .accepts = is_counter};

static const gjc_shape_member entry_members[] = {
    {"replica", &text_shape, GJC_REQUIRED},
    {"counter", &counter_shape, GJC_REQUIRED},
    {"rule", &text_shape, GJC_OPTIONAL},
    {"quarantine", &text_shape, GJC_OPTIONAL},
    {"deletedAtMs", &gjc_shape_integer, GJC_OPTIONAL},
    {0},
};
static const gjc_shape entry_shape = {
    .wanted = "an object with either a rule or a quarantine", .accepts = is_entry, .members = entry_members};

static const gjc_shape_member dropped_members[] = {
    {"replica", &text_shape, GJC_REQUIRED},
    {"counter", &counter_shape, GJC_REQUIRED},
    {0},
};

static const gjc_shape set_shape = {
    .wanted = "an object",
    .members = (const gjc_shape_member[]){
        {"entries", GJC_SHAPE_ARRAY(&entry_shape), GJC_REQUIRED},
        {"dropped", GJC_SHAPE_ARRAY(GJC_SHAPE_OBJECT(.members = dropped_members)), GJC_REQUIRED},
        {0},
    }};

static bool read_list(const json_t *array, bool has_texts, gjc_rule_entries *list)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const json_t *item = json_array_get(array, i);
        gjc_rule_entry entry = {.replica = gjc_member_text(item, "replica")};
        (void)gjc_json_as_integer(json_object_get(item, "counter"), &entry.counter);
        if (has_texts) {
            entry.is_quarantine = !json_object_get(item, "rule");
            entry.text = gjc_member_text(item, entry.is_quarantine ? "quarantine" : "rule");
            entry.is_deleted = gjc_json_as_integer(json_object_get(item, "deletedAtMs"), &entry.deleted_ms);
        }
        if (!gjc_rule_entries_append(list, entry))
            return false;
    }
    return true;
}

gjc_status gjc_rule_set_read(gjc_rule_set *set, const char *text, size_t size, const char *path,
                             gjc_error **error)
{
    GJC_TRY(gjc_json_parse(text, size, path, &set->json, error));
    GJC_TRY(gjc_shape_require_version(set->json, VERSION, WHAT, path, error));
    GJC_TRY(gjc_shape_require(set->json, &set_shape, WHAT, path, error));
    if (!read_list(json_object_get(set->json, "entries"), true, &set->entries) ||
        !read_list(json_object_get(set->json, "dropped"), false, &set->dropped))
        return gjc_fail_memory(error);
    gjc_rule_set_normalize(set);
    return GJC_OK;
}

static void write_list(const gjc_rule_entries *list, const char *key, gjc_json_writer *writer)
{
    gjc_json_begin_array(writer, key);
    for (size_t i = 0; i < list->count; i++) {
        const gjc_rule_entry *entry = &list->items[i];
        gjc_json_begin_object(writer, NULL);
        if (entry->text)
            gjc_json_text(writer, entry->is_quarantine ? "quarantine" : "rule", entry->text);
        gjc_json_text(writer, "replica", entry->replica);
        gjc_json_integer(writer, "counter", entry->counter);
        if (entry->is_deleted)
            gjc_json_integer(writer, "deletedAtMs", entry->deleted_ms);
        gjc_json_end_object(writer);
    }
    gjc_json_end_array(writer);
}

void gjc_rule_set_write(const gjc_rule_set *set, gjc_json_writer *writer)
{
    gjc_json_integer(writer, "version", VERSION);
    write_list(&set->entries, "entries", writer);
    write_list(&set->dropped, "dropped", writer);
}

bool gjc_rule_set_write_in_force(const gjc_rule_set *set, gjc_json_writer *writer)
{
    GJC_AUTO_FREE const char **texts = gjc_os_alloc((set->entries.count + 1) * sizeof *texts);
    for (int is_quarantine = 0; texts && is_quarantine < 2; is_quarantine++) {
        size_t count = 0;
        for (size_t i = 0; i < set->entries.count; i++)
            if (!set->entries.items[i].is_deleted && set->entries.items[i].is_quarantine == is_quarantine)
                texts[count++] = set->entries.items[i].text;
        qsort(texts, count, sizeof *texts, gjc_text_compare_items);
        gjc_json_begin_array(writer, is_quarantine ? "quarantined" : "rules");
        for (size_t i = 0; i < count; i++)
            if (i == 0 || strcmp(texts[i - 1], texts[i]) != 0)
                gjc_json_text(writer, NULL, texts[i]);
        gjc_json_end_array(writer);
    }
    return texts != NULL;
}
