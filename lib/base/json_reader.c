#include "base/json_reader.h"

#include "base/error.h"
#include "base/json_fault.h"
#include "base/text.h"

#include <math.h>

static bool is_utf16(const char *text, size_t length)
{
    return gjc_text_has_utf16_bom(text, length) || (length >= 2 && (text[0] == '\0') != (text[1] == '\0'));
}

static gjc_status fail_parse(const char *text, size_t length, const json_error_t *problem, const char *path,
                             gjc_error **error)
{
    const gjc_json_fault fault = gjc_json_explain_fault(text, length, problem);
    const gjc_status status = fault.is_json ? GJC_ERR_UNSUPPORTED : path ? GJC_ERR_CORRUPT : GJC_ERR_INVALID;
    gjc_error_make(error, status, 0, path, "%s %s at line %d, column %d: %s", path ? path : "the text",
                   fault.is_json ? "has JSON that cannot be represented" : "is not valid JSON", problem->line,
                   problem->column, fault.cause);
    gjc_buffer details = {0};
    gjc_buffer_format(&details, "{\"line\":%d,\"column\":%d}", problem->line, problem->column);
    gjc_error_set_details(error, &details);
    return status;
}

static gjc_status parse(const char *text, size_t length, size_t flags, const char *path, json_t **value,
                        gjc_error **error)
{
    const char *subject = path ? path : "the text";
    if (is_utf16(text, length))
        return gjc_fail(error, path ? GJC_ERR_CORRUPT : GJC_ERR_INVALID, path,
                        "%s is encoded as UTF-16; save it as UTF-8", subject);
    json_error_t problem;
    const gjc_status status = gjc_json_load(text, length, flags, value, &problem);
    if (status == GJC_ERR_LIMIT)
        return gjc_fail(error, GJC_ERR_LIMIT, path, "%s nests deeper than the limit of %d levels", subject,
                        GJC_JSON_DEPTH_MAX);
    if (status == GJC_ERR_NO_MEMORY)
        return gjc_fail_memory(error);
    return status == GJC_OK ? GJC_OK : fail_parse(text ? text : "", length, &problem, path, error);
}

gjc_status gjc_json_parse(const char *text, size_t length, const char *path, json_t **value,
                          gjc_error **error)
{
    return parse(text, length, JSON_DECODE_INT_AS_REAL, path, value, error);
}

gjc_status gjc_json_parse_exact(const char *text, size_t length, const char *path, json_t **value,
                                gjc_error **error)
{
    return parse(text, length, GJC_JSON_ROUND_HUGE_INTEGERS, path, value, error);
}

const char *gjc_json_as_text(const json_t *value)
{
    const char *text = json_string_value(value);
    return text && strlen(text) == json_string_length(value) ? text : NULL;
}

const char *gjc_member_text(const json_t *object, const char *key)
{
    return gjc_json_as_text(json_object_get(object, key));
}

bool gjc_member_is(const json_t *object, const char *key, const char *text)
{
    const char *member = gjc_member_text(object, key);
    return member && text && strcmp(member, text) == 0;
}

bool gjc_json_as_integer(const json_t *value, int64_t *integer)
{
    const double number = json_number_value(value);
    if (!json_is_number(value) || number < (double)-GJC_JSON_SAFE_INTEGER ||
        number > (double)GJC_JSON_SAFE_INTEGER || islessgreater(number, (double)(int64_t)number))
        return false;
    *integer = (int64_t)number;
    return true;
}

bool gjc_json_as_uint64(const json_t *value, uint64_t *integer)
{
    return gjc_text_to_uint64(json_string_value(value), json_string_length(value), integer);
}

bool gjc_json_as_int64(const json_t *value, int64_t *integer)
{
    const char *text = gjc_json_as_text(value);
    if (!text)
        return false;
    const size_t sign = text[0] == '-';
    uint64_t magnitude;
    if (!gjc_text_to_uint64(text + sign, strlen(text) - sign, &magnitude) ||
        magnitude > (uint64_t)INT64_MAX + sign)
        return false;
    *integer = (int64_t)(sign ? 0 - magnitude : magnitude);
    return true;
}

bool gjc_json_as_path(const json_t *value, gjc_buffer *path)
{
    const char *text = json_string_value(value);
    if (!text)
        return false;
    for (const char *end = text + json_string_length(value);; text += 3) {
        gjc_buffer_add_text(path, text);
        text += strlen(text);
        if (text == end)
            return true;
        uint8_t byte;
        if (!gjc_hex_decode(text + 1, 1, &byte) || byte < 0x80)
            return false;
        gjc_buffer_add(path, &byte, 1);
    }
}

bool gjc_json_add_missing(json_t *object, json_t *other)
{
    GJC_EACH_MEMBER (pair, other) {
        const char *key = json_object_iter_key(pair);
        if (!json_object_get(object, key) &&
            json_object_set_nocheck(object, key, json_object_iter_value(pair)) != 0)
            return false;
    }
    return true;
}
