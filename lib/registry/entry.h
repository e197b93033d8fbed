/* One plugin's entry. Every function expects an entry whose shape has been checked. */
#ifndef GJC_REGISTRY_ENTRY_H
#define GJC_REGISTRY_ENTRY_H

#include "os/system.h"
#include "registry/bundle.h"

gjc_status gjc_plugin_now(char now[GJC_OS_TIMESTAMP_SIZE], gjc_error **error);

/* The entry that gjc's installer would write for a bundle copied from `source` to `directory`. A deferred
 * bundle gets a partial entry. NULL when memory runs out. */
json_t *gjc_plugin_new(const gjc_bundle *bundle, const char *scope, const char *directory, const char *source,
                       const char *now);

/* The surfaces to store for a compiled bundle, or NULL when memory runs out. A deferred bundle's are partial:
 * gjc's installer can check them for collisions, and gjc's next migrating read rebuilds them. */
json_t *gjc_plugin_surfaces_to_store(const gjc_bundle *bundle);

/* Whether the entry lists no surface and no file. libgjc 1.0.0 stored deferred bundles that way. */
bool gjc_plugin_is_empty(const json_t *entry);

const char *gjc_plugin_name(const json_t *entry);
const char *gjc_plugin_absolute_directory(const json_t *entry); /* NULL if "pluginRoot" is not absolute */

/* A new object that maps each "extensionId" to its surface, tools first. NULL when memory runs out. */
json_t *gjc_surfaces_by_id(const json_t *surfaces);

/* The entry's "surfaces", as a new reference. An empty entry lists none, so its bundle, which is in
 * `directory`, is compiled to see what it will have. */
gjc_status gjc_plugin_surfaces(const json_t *entry, const char *directory, json_t **surfaces,
                               gjc_error **error);

bool gjc_plugin_is_enabled(const json_t *entry);
bool gjc_plugin_is_in_state(const json_t *entry, const char *status);

/* What the entry says of its files, as a new array of {"relativePath", "sha256", "bytes"?}. An empty entry
 * knows only its manifest. NULL when memory runs out. */
json_t *gjc_plugin_files(const json_t *entry);

#endif
