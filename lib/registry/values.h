/* What the registry's files share: refusals with gjc's codes, and small jobs on parsed JSON. */
#ifndef GJC_REGISTRY_VALUES_H
#define GJC_REGISTRY_VALUES_H

#include "base/error.h"
#include "base/json_reader.h"
#include "base/map.h"
#include "base/sha256.h"
#include "base/shape.h"
#include "base/text.h"

/* For a fault of the bundle that gjc would find too; never for a limit of libgjc or a system failure. */
#define gjc_refuse(error, code, path, ...) gjc_fail_coded(error, GJC_ERR_REFUSED, code, path, __VA_ARGS__)

gjc_status gjc_set_add(gjc_map *set, const void *key, gjc_error **error);

size_t gjc_json_depth(json_t *value);

/* These take ownership of `value`. NULL means that memory ran out. */
gjc_status gjc_object_set(json_t *object, const char *key, json_t *value, gjc_error **error);
gjc_status gjc_array_append(json_t *array, json_t *value, gjc_error **error);

/* Appends to the array map[key], which is made if need be. A NULL key means that memory ran out. */
gjc_status gjc_object_append(json_t *map, const char *key, json_t *value, gjc_error **error);

/* These return a new value, or NULL when memory runs out. json_copy() would silently drop members instead. */
json_t *gjc_json_shallow_copy(json_t *container);   /* which shares the members */
json_t *gjc_json_lossy_text(const char *bytes);     /* a byte that is not UTF-8 becomes U+FFFD */
json_t *gjc_json_sorted(const json_t *strings);     /* in code-unit order; NULL is empty */
json_t *gjc_json_sorted_set(const json_t *strings); /* and with no repeats */
json_t *gjc_json_sorted_keys(json_t *object);

/* Hashes the compact text. */
gjc_status gjc_json_hash(const json_t *value, bool keeps_key_order, char hex[GJC_SHA256_HEX_SIZE],
                         gjc_error **error);

/* As gjc_json_parse() for a file. gjc reads bytes that are not UTF-8 as U+FFFD, so JSON that has no other
 * fault is GJC_ERR_UNSUPPORTED here. */
gjc_status gjc_plugin_parse_json(const gjc_buffer *text, const char *path, json_t **value, gjc_error **error);

#endif
