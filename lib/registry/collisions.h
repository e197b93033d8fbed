/* Which plugin has which tool, hook, server, appendix and subskill binding. No two may have the same. */
#ifndef GJC_REGISTRY_COLLISIONS_H
#define GJC_REGISTRY_COLLISIONS_H

#include "registry/bundle.h"

/* `declarations` is a JSON object, empty at first, that maps each declaration to an array of plugin
 * references. A plugin reference is an array that holds the plugin's name. Emptying it withdraws all of that
 * plugin's declarations at once. */
gjc_status gjc_collisions_add(json_t *declarations, const json_t *surfaces, json_t *plugin_ref,
                              gjc_error **error);

/* Appends to the array map[key], unless `plugin_ref` is already last. A NULL key means that memory ran out.
 */
gjc_status gjc_plugin_refs_add(json_t *map, const char *key, json_t *plugin_ref, gjc_error **error);

/* The first plugin in `plugin_refs` that is named neither `name` nor `alias`, or NULL. `alias` may be NULL.
 */
const char *gjc_plugin_refs_find_other(const json_t *plugin_refs, const char *name, const char *alias);

/* Returns GJC_ERR_CONFLICT if the bundle collides with itself or with another plugin. `alias` is the name
 * under which its directory is registered now, or NULL. */
gjc_status gjc_collisions_check(const json_t *declarations, const gjc_bundle *bundle, const char *alias,
                                gjc_error **error);

#endif
