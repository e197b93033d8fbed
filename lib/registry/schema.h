/* A tool's JSON Schema, in the one form that gjc stores and hashes. */
#ifndef GJC_REGISTRY_SCHEMA_H
#define GJC_REGISTRY_SCHEMA_H

#include "registry/values.h"

/* Upgrades to draft 2020-12, validates and sorts the keys. `tool` and `path` are for messages. Returns
 * GJC_ERR_REFUSED for a bad schema, and GJC_ERR_UNSUPPORTED if gjc's result depends on a quirk of JavaScript.
 */
gjc_status gjc_schema_compile(json_t *declared, const char *tool, const char *path, json_t **schema,
                              char hash[GJC_SHA256_HEX_SIZE], gjc_error **error);

#endif
