/* Which plugin has which tool, hook, server, appendix and subskill binding. No two may have the same. */
#ifndef GJC_REGISTRY_COLLISIONS_H
#define GJC_REGISTRY_COLLISIONS_H

#include "registry/bundle.h"

/* `claims` is a JSON object, empty at first. A `holder` is an array with the plugin's name in it, and
 * emptying that array gives up all of its claims at once. */
gjc_status gjc_collisions_add(json_t *claims, const json_t *surfaces, json_t *holder, gjc_error **error);

/* Adds to the array of holders map[key], unless `holder` is its last. A NULL key means that memory ran out.
 */
gjc_status gjc_collisions_hold(json_t *map, const char *key, json_t *holder, gjc_error **error);

/* The name of one in an array of holders that is neither `name` nor `alias`, or NULL. So may `alias` be. */
const char *gjc_collisions_rival(const json_t *holders, const char *name, const char *alias);

/* Gives GJC_ERR_CONFLICT if the bundle collides with itself, or with a plugin of another name. `alias` is a
 * name that the same directory goes by so far, or NULL. */
gjc_status gjc_collisions_check(const json_t *claims, const gjc_bundle *bundle, const char *alias,
                                gjc_error **error);

#endif
