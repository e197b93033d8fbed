/* Entries hold absolute paths. After a root is moved or copied they name its former place, and its own
 * bundles would be discovered again as new, enabled plugins. */
#ifndef GJC_REGISTRY_RELOCATION_H
#define GJC_REGISTRY_RELOCATION_H

#include "registry/root.h"

/* If the entry's bundle was in another root and this root has that plugin under the same name, sets
 * *directory to the one here. */
gjc_status gjc_relocation_find(const gjc_plugin_root *root, const json_t *entry, char **directory,
                               gjc_error **error);

/* Replaces each such entry by a copy with the new paths, and sets *changed. Skips an entry whose new
 * directory belongs to another. */
gjc_status gjc_relocation_apply(const gjc_plugin_root *root, json_t *plugins, bool *changed,
                                gjc_error **error);

#endif
