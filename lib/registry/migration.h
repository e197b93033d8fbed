/* From the entries in the file to the effective ones: finding unregistered bundles, and checking the rest. */
#ifndef GJC_REGISTRY_MIGRATION_H
#define GJC_REGISTRY_MIGRATION_H

#include "registry/root.h"

/* Appends an entry for each bundle directory of the root whose name is not in `known`. Bundles that only gjc
 * can compile are added to `deferred`, which may be NULL. */
gjc_status gjc_plugins_discover(const gjc_plugin_root *root, const gjc_map *known, json_t *found,
                                gjc_report *deferred, gjc_error **error);

/* Changes `plugins` in place, and sets *changed if the file would differ. Skips the directories that are keys
 * of `moving`, which an unfinished commit is moving. */
gjc_status gjc_plugins_migrate(const gjc_plugin_root *root, json_t *plugins, json_t *moving,
                               gjc_report *deferred, bool *changed, gjc_error **error);

#endif
