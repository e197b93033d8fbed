/* Symlinks on the way to registry.json. The user's are followed. A project's may have come with a clone, so
 * nothing is written through one that leads out of the project. */
#ifndef GJC_REGISTRY_LINKS_H
#define GJC_REGISTRY_LINKS_H

#include "registry/root.h"

/* Gives GJC_ERR_REFUSED if a project's .gjc, its root or its registry.json leads out of the project. */
gjc_status gjc_links_check_confined(const gjc_plugin_root *root, gjc_error **error);

/* If registry.json is a symlink, sets *target to the real path of its file. Gives GJC_ERR_WRONG_TYPE if there
 * is no such file, since the registry may be on a volume that is not mounted. */
gjc_status gjc_links_find_target(const gjc_plugin_root *root, char **target, gjc_error **error);

#endif
