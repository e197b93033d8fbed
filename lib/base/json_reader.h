/* Reading JSON through jansson, as JavaScript would: any root, every number a double, the last duplicate key
 * wins and \u0000 is allowed. */
#ifndef GJC_BASE_JSON_READER_H
#define GJC_BASE_JSON_READER_H

#include "base/buffer.h"
#include "base/json_load.h"

#define GJC_JSON_SAFE_INTEGER INT64_C(9007199254740991)

/* Both loops treat a value of another type, or NULL, as empty. This one also declares `item_index`. */
#define GJC_EACH_ITEM(item, array)                                               \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0) \
        for (json_t * (item); ((item) = json_array_get(array, item##_index)) != NULL; item##_index++)

/* `pair` is for json_object_iter_key() and json_object_iter_value(). */
#define GJC_EACH_MEMBER(pair, object) \
    for (void *(pair) = json_object_iter(object); pair; (pair) = json_object_iter_next(object, pair))

/* Parses the content of the file `path` or, where that is NULL, a caller's text. A byte order mark is
 * skipped. Bad JSON is GJC_ERR_CORRUPT in a file and GJC_ERR_INVALID from a caller; JSON that only jansson
 * cannot hold is GJC_ERR_UNSUPPORTED, and too deep is GJC_ERR_LIMIT. The details give "line" and "column".
 * No message quotes the text, which may hold a secret. */
gjc_status gjc_json_parse(const char *text, size_t length, const char *path, json_t **value,
                          gjc_error **error);

/* The same, but a whole number that fits in 64 bits stays an integer. */
gjc_status gjc_json_parse_exact(const char *text, size_t length, const char *path, json_t **value,
                                gjc_error **error);

/* A string with no NUL inside it, else NULL. Like the rest, it accepts a NULL value. */
const char *gjc_json_as_text(const json_t *value);

/* The same for an object's member. Nothing is equal to a NULL `text`. */
const char *gjc_member_text(const json_t *object, const char *key);
bool gjc_member_is(const json_t *object, const char *key, const char *text);

/* A whole number within GJC_JSON_SAFE_INTEGER of zero. */
bool gjc_json_as_integer(const json_t *value, int64_t *integer);

/* What gjc_json_uint64() and gjc_json_int64() wrote. */
bool gjc_json_as_uint64(const json_t *value, uint64_t *integer);
bool gjc_json_as_int64(const json_t *value, int64_t *integer);

/* Adds the bytes that gjc_json_path() wrote. Gives false if the value is no such string. */
bool gjc_json_as_path(const json_t *value, gjc_buffer *path);

/* Adds the members of `other` that `object` lacks. Gives false when memory runs out, which
 * json_object_update_missing() does not report. */
bool gjc_json_add_missing(json_t *object, json_t *other);

#endif
