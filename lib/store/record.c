#include "store/record.h"

#include "base/error.h"
#include "base/text.h"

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
    if (!record)
        return;
    gjc_buffer_clear(&record->content);
    gjc_os_free(record);
}
