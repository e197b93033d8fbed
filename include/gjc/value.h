/* Reading JSON without a parser of your own: an error's details, any JSON result, or a stored record.
 *
 * A gjc_value is read-only. A `const gjc_value *` is lent: it lives as long as the value or error that it
 * came from, and must not be freed. Every getter accepts NULL and a value of another type, so lookups can be
 * chained and checked once, at the end. Several threads may read one value at once.
 */
#ifndef GJC_VALUE_H
#define GJC_VALUE_H

#include <gjc/base.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GJC_VALUE_NONE 0   /* a NULL pointer: there is no such member or item */
#define GJC_VALUE_NULL 1   /* JSON's null */
#define GJC_VALUE_FALSE 2  /* false */
#define GJC_VALUE_TRUE 3   /* true */
#define GJC_VALUE_NUMBER 4 /* a number, whole or not */
#define GJC_VALUE_TEXT 5   /* a string */
#define GJC_VALUE_ARRAY 6  /* an array */
#define GJC_VALUE_OBJECT 7 /* an object */

typedef struct gjc_value gjc_value;

/* Parses `length` bytes of JSON. A byte order mark is skipped, and of two members with one name the last
 * counts. Returns GJC_ERR_INVALID for bad JSON, GJC_ERR_UNSUPPORTED for a lone surrogate, a NUL in a member's
 * name or a number beyond a double's range, and GJC_ERR_LIMIT past 256 levels or 1 GiB. Free *value with
 * gjc_value_free(). */
GJC_API gjc_status gjc_value_parse(const char *json, size_t length, gjc_value **value, gjc_error **error);

/* The error's details, lent until the error is freed. They are parsed on first use, so this call counts as a
 * use of the error by one thread. NULL if there are none, or if memory ran out. */
GJC_API const gjc_value *gjc_error_value(const gjc_error *error);

/* One of the GJC_VALUE_ constants. */
GJC_API int32_t gjc_value_type(const gjc_value *value);

/* How many items an array has, or how many members an object has; otherwise 0. */
GJC_API size_t gjc_value_count(const gjc_value *value);

/* An object's member, or NULL. */
GJC_API const gjc_value *gjc_value_member(const gjc_value *value, const char *name);

/* An array's item, counting from 0, or NULL. */
GJC_API const gjc_value *gjc_value_item(const gjc_value *value, size_t index);

/* A string's content as UTF-8, or NULL. A string with U+0000 inside gives NULL too, and is never cut short.
 * Read paths with gjc_value_to_path(). */
GJC_API const char *gjc_value_text(const gjc_value *value);

/* A whole number, or a string of decimal digits with an optional minus sign, which is how libgjc writes
 * 64-bit values. Gives `fallback` for anything else, and for what int64_t cannot hold. A number written with
 * a fraction or an exponent is read as a double, and counts only below 2^53. */
GJC_API int64_t gjc_value_integer(const gjc_value *value, int64_t fallback);

/* The bytes of a path that libgjc wrote as a string, including those that are not UTF-8. Returns
 * GJC_ERR_INVALID if the value is no such string. Free *path with gjc_string_free(). */
GJC_API gjc_status gjc_value_to_path(const gjc_value *value, char **path, gjc_error **error);

/* The value as compact JSON, with members in their order. Integers that fit int64_t are exact; other numbers
 * are rounded to doubles. Free *json with gjc_string_free(). */
GJC_API gjc_status gjc_value_to_json(const gjc_value *value, char **json, gjc_error **error);

/* Frees a value that a call gave away, and with it all that was lent from it. */
GJC_API void gjc_value_free(gjc_value *value);

#ifdef __cplusplus
}
#endif

#endif
