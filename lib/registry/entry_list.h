/* A transaction's entries, with the indices that keep each change from costing a pass over all of them. */
#ifndef GJC_REGISTRY_ENTRY_LIST_H
#define GJC_REGISTRY_ENTRY_LIST_H

#include "registry/root.h"

/* The indices are made when they are first needed. collisions.h explains plugin references. */
typedef struct gjc_entry_list {
    const gjc_plugin_root *root;
    json_t *plugins;      /* borrowed, and kept sorted */
    json_t *plugin_refs;  /* by plugin name */
    json_t *users;        /* by the name of a directory in the root, the plugins that use it */
    json_t *unregistered; /* by plugin name, the entries that discovery would make */
    json_t *declarations;
} gjc_entry_list;

#define GJC_AUTO_ENTRY_LIST __attribute__((cleanup(gjc_entry_list_clear))) gjc_entry_list
void gjc_entry_list_clear(gjc_entry_list *list);

gjc_status gjc_entry_list_discover(gjc_entry_list *list, gjc_error **error);

/* Makes `unregistered`, and then `plugin_refs` and `users` or neither. */
gjc_status gjc_entry_list_index_directories(gjc_entry_list *list, gjc_error **error);

/* Makes `declarations` too, for this scope and for `other`, which may be all zeros. */
gjc_status gjc_entry_list_index_declarations(gjc_entry_list *list, const gjc_plugin_root *other,
                                             gjc_error **error);

/* A new array of the entries that have this name, or NULL when memory runs out. gjc allows several. */
json_t *gjc_entry_list_find(const gjc_entry_list *list, const char *name);

/* The same, followed by the unregistered bundles of that name. Call gjc_entry_list_discover() first. */
json_t *gjc_entry_list_find_all(const gjc_entry_list *list, const char *name);

/* Replaces the entries of that name. Their directories and declarations are released only if `entries` is
 * NULL. After a failure the list can only be cleared. */
gjc_status gjc_entry_list_set(gjc_entry_list *list, const char *name, json_t *entries, gjc_error **error);

/* Adds the declarations of a new entry, if they have been gathered. */
gjc_status gjc_entry_list_declare(gjc_entry_list *list, const json_t *entry, const json_t *surfaces,
                                  gjc_error **error);

#endif
