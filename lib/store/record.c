#include "store/record.h"

#include "base/error.h"
#include "base/text.h"

gjc_record *gjc_record_from_slot(const gjc_slot *slot)
{
    gjc_record *record = gjc_os_realloc(NULL, sizeof *record + slot->key_size + slot->size + 2);
    if (!record)
        return NULL;
    char *value = record->key + slot->key_size + 1;
    record->counts = slot->counts;
    record->value = value;
    record->size = slot->size;
    memcpy(record->key, slot->key, slot->key_size);
    memcpy(value, slot->value, slot->size);
    record->key[slot->key_size] = value[slot->size] = '\0';
    return record;
}

gjc_slot gjc_record_to_slot(const gjc_record *record, gjc_store_counts highest)
{
    return (gjc_slot){.counts = record->counts,
                      .highest = highest,
                      .key = record->key,
                      .key_size = strlen(record->key),
                      .value = record->value,
                      .size = record->size};
}

const char *gjc_record_key(const gjc_record *record)
{
    return record ? record->key : NULL;
}

const char *gjc_record_value(const gjc_record *record)
{
    return record ? record->value : NULL;
}

size_t gjc_record_size(const gjc_record *record)
{
    return record->size;
}

int64_t gjc_record_revision(const gjc_record *record)
{
    return record ? record->counts.revision : GJC_STORE_ABSENT;
}

int64_t gjc_record_lineage(const gjc_record *record)
{
    return record ? record->counts.lineage : 0;
}

void gjc_store_write_value(gjc_json_writer *writer, const char *key, const char *value, size_t size)
{
    gjc_text_trim(&value, &size);
    gjc_json_raw(writer, key, value, size);
}

void gjc_record_write(const gjc_record *record, gjc_json_writer *writer)
{
    gjc_json_begin_object(writer, NULL);
    gjc_json_text(writer, "key", record->key);
    gjc_json_integer(writer, "rev", record->counts.revision);
    gjc_json_integer(writer, "lineage", record->counts.lineage);
    gjc_store_write_value(writer, "value", record->value, record->size);
    gjc_json_end_object(writer);
}

gjc_status gjc_record_to_json(const gjc_record *record, char **json, gjc_error **error)
{
    GJC_REQUIRE(record && json, error);
    gjc_json_writer writer = {0};
    gjc_record_write(record, &writer);
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_record_free(gjc_record *record)
{
    gjc_os_free(record);
}
