/* Running jansson's parser so that no locale, deep nesting or failed allocation can do harm. */
#ifndef GJC_BASE_JSON_LOAD_H
#define GJC_BASE_JSON_LOAD_H

#include <gjc/base.h>

#include <jansson.h>

/* jansson recurses, and a foreign caller's thread may have a small stack. */
#define GJC_JSON_DEPTH_MAX 256

/* As json_loadb() with JSON_DECODE_ANY and JSON_ALLOW_NUL beside `flags`, and skipping a byte order mark. It
 * gives GJC_ERR_NO_MEMORY, GJC_ERR_LIMIT if the text is too deep, or GJC_ERR_CORRUPT with the code, text,
 * line and column in `problem`. */
gjc_status gjc_json_load(const char *text, size_t length, size_t flags, json_t **value,
                         json_error_t *problem);

#endif
