/* A transaction's entries, with the indices that keep each change from costing a pass over all of them. */
#ifndef GJC_REGISTRY_ROSTER_H
#define GJC_REGISTRY_ROSTER_H

#include "registry/root.h"

/* The indices are made when they are first needed. Holders are as in collisions.h. */
typedef struct gjc_roster {
    const gjc_plugin_root *root;
    json_t *plugins; /* borrowed, and kept sorted */
    json_t *holders; /* by plugin name */
    json_t *users;   /* by the name of a directory in the root, the holders whose bundles lie in it */
    json_t *strays;  /* by plugin name, the entries that discovery would make */
    json_t *claims;
} gjc_roster;

#define GJC_AUTO_ROSTER __attribute__((cleanup(gjc_roster_clear))) gjc_roster
void gjc_roster_clear(gjc_roster *roster);

gjc_status gjc_roster_find_strays(gjc_roster *roster, gjc_error **error);

/* Makes `strays`, and then `holders` and `users` or neither. */
gjc_status gjc_roster_survey(gjc_roster *roster, gjc_error **error);

/* Makes `claims` too, for this scope and for `other`, which may be all zeros. */
gjc_status gjc_roster_gather_claims(gjc_roster *roster, const gjc_plugin_root *other, gjc_error **error);

/* A new array of the entries that have this name, or NULL when memory runs out. gjc allows several. */
json_t *gjc_roster_find(const gjc_roster *roster, const char *name);

/* The same, and then the strays of that name. They must have been looked for. */
json_t *gjc_roster_find_all(const gjc_roster *roster, const char *name);

/* Puts `entries` in place of those of that name. What those used and claimed is given up only if `entries` is
 * NULL. A failure leaves the roster useless. */
gjc_status gjc_roster_set(gjc_roster *roster, const char *name, json_t *entries, gjc_error **error);

/* Adds the claims of a new entry, if they have been gathered. */
gjc_status gjc_roster_claim(gjc_roster *roster, const json_t *entry, const json_t *surfaces,
                            gjc_error **error);

#endif
