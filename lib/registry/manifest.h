/* The rules of gajae-plugin.json and of a subskill's frontmatter. */
#ifndef GJC_REGISTRY_MANIFEST_H
#define GJC_REGISTRY_MANIFEST_H

#include "registry/values.h"

#define GJC_MANIFEST_NAME "gajae-plugin.json"

/* Checks in gjc's order, so that the same fault is found first. "mcpServers" is turned into "mcps". */
gjc_status gjc_manifest_check(json_t *manifest, const char *path, gjc_error **error);

gjc_status gjc_manifest_check_subskill(json_t *frontmatter, const char *path, gjc_error **error);

/* A tool's "schemaPath" and its inline schema, under whichever alias, or NULL. */
json_t *gjc_manifest_schema_path(const json_t *tool);
json_t *gjc_manifest_inline_schema(const json_t *tool);

#endif
