/* Running jansson's parser so that no locale, deep nesting or failed allocation can do harm. */
#ifndef GJC_BASE_JSON_LOAD_H
#define GJC_BASE_JSON_LOAD_H

#include <gjc/base.h>

#include <jansson.h>

/* jansson recurses, and a foreign caller's thread may have a small stack. */
#define GJC_JSON_DEPTH_MAX 256

/* A flag to use beside jansson's: an integer that does not fit in 64 bits becomes a double, not an error. */
#define GJC_JSON_ROUND_HUGE_INTEGERS ((size_t)1 << 30)

#define GJC_AUTO_JSON __attribute__((cleanup(json_decrefp))) json_t *

/* As json_loadb() with JSON_DECODE_ANY and JSON_ALLOW_NUL beside `flags`, and skipping a byte order mark. It
 * gives GJC_ERR_NO_MEMORY, GJC_ERR_LIMIT if the text is too deep, or GJC_ERR_CORRUPT with the code, line,
 * column and position in `problem`. The position is the number of bytes read after the byte order mark. */
gjc_status gjc_json_load(const char *text, size_t length, size_t flags, json_t **value,
                         json_error_t *problem);

#endif
