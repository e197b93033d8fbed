/* Where a scope keeps its registry, its lock and its bundles. */
#ifndef GJC_REGISTRY_ROOT_H
#define GJC_REGISTRY_ROOT_H

#include "file/place.h"
#include "lock/held.h"
#include "registry/values.h"

#include <gjc/registry.h>

#define GJC_ROOT_FILE "registry.json"
#define GJC_ROOT_LOCK "registry.lock"

typedef struct gjc_plugin_root {
    const char *scope; /* "user" or "project" */
    char *project;     /* NULL in the user's scope */
    char *named;       /* the project or agent directory, unless it is the default one */
    char *directory;
    char *file;
} gjc_plugin_root;

#define GJC_AUTO_PLUGIN_ROOT __attribute__((cleanup(gjc_plugin_root_clear))) gjc_plugin_root

gjc_status gjc_plugin_root_find(const gjc_registry_options *options, int32_t scope, gjc_plugin_root *root,
                                gjc_error **error);

/* The same, but an account with no home directory has no user's scope: the root then stays all zeros. */
gjc_status gjc_plugin_root_find_if_any(const gjc_registry_options *options, int32_t scope,
                                       gjc_plugin_root *root, gjc_error **error);

void gjc_plugin_root_clear(gjc_plugin_root *root);

/* Returns GJC_ERR_NOT_FOUND if the project or agent directory was named, and is missing. */
gjc_status gjc_plugin_root_check_named(const gjc_plugin_root *root, gjc_error **error);

/* Refuses a root that leads out of its project. That covers every write, since all of them need the lock. */
gjc_status gjc_plugin_root_open_lock(const gjc_plugin_root *root, gjc_lock **lock, gjc_error **error);

/* `options` gives the cancel object, and may be NULL. */
gjc_status gjc_plugin_root_lock(const gjc_plugin_root *root, const gjc_registry_options *options,
                                int64_t timeout_ms, gjc_lock **lock, gjc_error **error);

/* Whether `path` is the root, under any name. Returns 1, 0, or a failure if it cannot be told. */
gjc_os_result gjc_plugin_root_is_at(const gjc_plugin_root *root, const char *path);

/* The last name of `path` if it has the form of a bundle's directory in some root. Otherwise NULL, as for a
 * NULL path. */
const char *gjc_plugin_root_any_child(const char *path);

enum gjc_plugin_root_position {
    GJC_ROOT_OUTSIDE,
    GJC_ROOT_CHILD,  /* the path is <root>/<name> */
    GJC_ROOT_NESTED, /* it lies deeper, or may be an alias; the entry uses <name> but does not own it */
};

/* Names that begin with a dot count as outside, as they hold no plugins. With `sees_aliases`, a child is also
 * recognised where the path reaches the root by another name. `path` may be NULL. */
enum gjc_plugin_root_position gjc_plugin_root_locate(const gjc_plugin_root *root, const char *path,
                                                     bool sees_aliases, char name[GJC_FILE_NAME_SIZE]);

/* The same for an entry's "pluginRoot", with aliases. */
enum gjc_plugin_root_position gjc_plugin_locate(const gjc_plugin_root *root, const json_t *entry,
                                                char name[GJC_FILE_NAME_SIZE]);

#endif
