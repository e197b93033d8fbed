/* The result of a read. Its entries may be shared with a transaction, which never changes one in place. */
#ifndef GJC_REGISTRY_SNAPSHOT_H
#define GJC_REGISTRY_SNAPSHOT_H

#include "registry/root.h"

struct gjc_registry {
    json_t *plugins;
    gjc_report *deferred;
    char *unsaved;
    gjc_plugin_root roots[2]; /* the user's and the project's; all zeros for one that was not read */
};

GJC_DEFINE_AUTO(gjc_registry);

/* `plugins` may be NULL. */
gjc_status gjc_registry_new(json_t *plugins, gjc_registry **registry, gjc_error **error);

#endif
