/* A gjc_value is a json_t under another name, which keeps jansson out of the public headers. */
#include "base/value.h"

#include "base/error.h"
#include "base/json_reader.h"

#define TEXT_MAX ((size_t)1024 * 1024 * 1024)

static const json_t *json_of(const gjc_value *value)
{
    return (const json_t *)value;
}

gjc_status gjc_value_parse(const char *json, size_t length, gjc_value **value, gjc_error **error)
{
    GJC_REQUIRE(json && value, error);
    if (length > TEXT_MAX)
        return gjc_fail(error, GJC_ERR_LIMIT, NULL, "the text is larger than the limit of %zu bytes",
                        TEXT_MAX);
    json_t *parsed;
    GJC_TRY(gjc_json_parse_exact(json, length, NULL, &parsed, error));
    *value = gjc_value_from_json(parsed);
    return GJC_OK;
}

gjc_status gjc_value_from_writer(gjc_json_writer *writer, gjc_value **value, gjc_error **error)
{
    const gjc_buffer *text = &writer->text;
    const gjc_status status =
        text->failed ? gjc_fail_memory(error) : gjc_value_parse(text->data, text->length, value, error);
    gjc_json_writer_clear(writer);
    return status;
}

const gjc_value *gjc_error_value(const gjc_error *error)
{
    const char *details = gjc_error_details(error);
    if (!details)
        return NULL;
    json_t **parsed = gjc_error_parsed_details(error);
    if (!*parsed)
        (void)gjc_json_parse_exact(details, strlen(details), NULL, parsed, NULL);
    return gjc_value_from_json(*parsed);
}

int32_t gjc_value_type(const gjc_value *value)
{
    static const int32_t types[] = {
        [JSON_OBJECT] = GJC_VALUE_OBJECT,  [JSON_ARRAY] = GJC_VALUE_ARRAY, [JSON_STRING] = GJC_VALUE_TEXT,
        [JSON_INTEGER] = GJC_VALUE_NUMBER, [JSON_REAL] = GJC_VALUE_NUMBER, [JSON_TRUE] = GJC_VALUE_TRUE,
        [JSON_FALSE] = GJC_VALUE_FALSE,    [JSON_NULL] = GJC_VALUE_NULL,
    };
    return value ? types[json_typeof(json_of(value))] : GJC_VALUE_NONE;
}

size_t gjc_value_count(const gjc_value *value)
{
    const json_t *json = json_of(value);
    return json_is_object(json) ? json_object_size(json) : json_array_size(json);
}

const gjc_value *gjc_value_member(const gjc_value *value, const char *name)
{
    return name ? gjc_value_from_json(json_object_get(json_of(value), name)) : NULL;
}

const gjc_value *gjc_value_item(const gjc_value *value, size_t index)
{
    return gjc_value_from_json(json_array_get(json_of(value), index));
}

const char *gjc_value_text(const gjc_value *value)
{
    return gjc_json_as_text(json_of(value));
}

int64_t gjc_value_integer(const gjc_value *value, int64_t fallback)
{
    const json_t *json = json_of(value);
    if (json_is_integer(json))
        return json_integer_value(json);
    int64_t integer;
    return gjc_json_as_integer(json, &integer) || gjc_json_as_int64(json, &integer) ? integer : fallback;
}

gjc_status gjc_value_to_path(const gjc_value *value, char **path, gjc_error **error)
{
    GJC_REQUIRE(value && path, error);
    GJC_AUTO_BUFFER bytes = {0};
    GJC_REQUIRE_THAT(gjc_json_as_path(json_of(value), &bytes), error, "the value is not a path");
    return gjc_buffer_give(&bytes, path, error);
}

gjc_status gjc_value_to_json(const gjc_value *value, char **json, gjc_error **error)
{
    GJC_REQUIRE(value && json, error);
    gjc_json_writer writer = {.keeps_key_order = true, .keeps_integers = true};
    gjc_json_value(&writer, NULL, json_of(value));
    return gjc_buffer_give(&writer.text, json, error);
}

void gjc_value_free(gjc_value *value)
{
    json_decref((json_t *)value);
}
