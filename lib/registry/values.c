#include "registry/values.h"

#include "base/json_writer.h"

#include <stdlib.h>

gjc_status gjc_set_add(gjc_map *set, const void *key, gjc_error **error)
{
    return gjc_map_put(set, key) ? GJC_OK : gjc_fail_memory(error);
}

size_t gjc_json_depth(json_t *value)
{
    size_t deepest = 0;
    void *member = json_object_iter(value);
    for (size_t i = 0; member || i < json_array_size(value); i++) {
        const size_t depth =
            gjc_json_depth(member ? json_object_iter_value(member) : json_array_get(value, i));
        deepest = depth > deepest ? depth : deepest;
        member = json_object_iter_next(value, member);
    }
    return deepest + (json_is_object(value) || json_is_array(value));
}

gjc_status gjc_object_set(json_t *object, const char *key, json_t *value, gjc_error **error)
{
    return json_object_set_new_nocheck(object, key, value) == 0 ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_array_append(json_t *array, json_t *value, gjc_error **error)
{
    return json_array_append_new(array, value) == 0 ? GJC_OK : gjc_fail_memory(error);
}

gjc_status gjc_object_append(json_t *map, const char *key, json_t *value, gjc_error **error)
{
    if (!json_object_get(map, key))
        GJC_TRY(gjc_object_set(map, key, json_array(), error));
    return gjc_array_append(json_object_get(map, key), json_incref(value), error);
}

json_t *gjc_json_shallow_copy(json_t *container)
{
    GJC_AUTO_JSON copy = json_is_array(container) ? json_array() : json_object();
    const int result =
        json_is_array(container) ? json_array_extend(copy, container) : json_object_update(copy, container);
    return result == 0 ? GJC_TAKE(copy) : NULL;
}

json_t *gjc_json_lossy_text(const char *bytes)
{
    GJC_AUTO_BUFFER text = {0};
    gjc_buffer_add_as_utf8(&text, bytes, strlen(bytes));
    return text.failed ? NULL : json_stringn_nocheck(text.data, text.length);
}

static int compare_strings(const void *a, const void *b)
{
    return gjc_text_compare_utf16(json_string_value(*(json_t *const *)a),
                                  json_string_value(*(json_t *const *)b));
}

static json_t *sort_strings(const json_t *strings, bool keeps_repeats)
{
    size_t count = 0;
    GJC_AUTO_FREE json_t **items = gjc_os_alloc((json_array_size(strings) + 1) * sizeof(json_t *));
    GJC_AUTO_JSON sorted = json_array();
    if (!items || !sorted)
        return NULL;
    GJC_EACH_ITEM (item, strings)
        if (json_is_string(item))
            items[count++] = item;
    qsort(items, count, sizeof(json_t *), compare_strings);
    for (size_t i = 0; i < count; i++)
        if ((keeps_repeats || i == 0 || !json_equal(items[i - 1], items[i])) &&
            json_array_append(sorted, items[i]) != 0)
            return NULL;
    return GJC_TAKE(sorted);
}

json_t *gjc_json_sorted(const json_t *strings)
{
    return sort_strings(strings, true);
}

json_t *gjc_json_sorted_set(const json_t *strings)
{
    return sort_strings(strings, false);
}

json_t *gjc_json_sorted_keys(json_t *object)
{
    GJC_AUTO_JSON keys = json_array();
    GJC_EACH_MEMBER (member, object)
        if (json_array_append_new(keys, json_string_nocheck(json_object_iter_key(member))) != 0)
            return NULL;
    return gjc_json_sorted_set(keys);
}

gjc_status gjc_json_hash(const json_t *value, bool keeps_key_order, char hex[GJC_SHA256_HEX_SIZE],
                         gjc_error **error)
{
    GJC_AUTO_JSON_WRITER writer = {.keeps_key_order = keeps_key_order};
    gjc_json_value(&writer, NULL, value);
    return value ? gjc_sha256_of_buffer(&writer.text, hex, error) : gjc_fail_memory(error);
}

gjc_status gjc_plugin_parse_json(const gjc_buffer *text, const char *path, json_t **value, gjc_error **error)
{
    GJC_AUTO(gjc_error) problem = NULL;
    const gjc_status status = gjc_json_parse(text->data, text->length, path, value, &problem);
    if (status == GJC_ERR_CORRUPT && !gjc_utf8_is_valid(text->data, text->length)) {
        GJC_AUTO_BUFFER repaired = {0};
        GJC_AUTO_JSON parsed = NULL;
        gjc_buffer_add_as_utf8(&repaired, text->data, text->length);
        const gjc_status again = repaired.failed
                                     ? GJC_ERR_NO_MEMORY
                                     : gjc_json_parse(repaired.data, repaired.length, path, &parsed, NULL);
        if (again == GJC_ERR_NO_MEMORY)
            return gjc_fail_memory(error);
        if (again != GJC_ERR_CORRUPT)
            gjc_error_restate(&problem, GJC_ERR_UNSUPPORTED);
    }
    return status == GJC_OK ? GJC_OK : gjc_error_forward(error, &problem);
}
