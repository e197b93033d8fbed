/* What a hook may do: its capabilities, network destinations and file system roots. */
#ifndef GJC_REGISTRY_GRANT_H
#define GJC_REGISTRY_GRANT_H

#include "registry/values.h"

/* Adds the grant that a manifest's hook declares, if any, to its surface. Returns GJC_ERR_REFUSED for a bad
 * one, and GJC_ERR_UNSUPPORTED for a destination whose origin only gjc can work out. */
gjc_status gjc_grant_compile(const json_t *hook, const char *path, json_t *surface, gjc_error **error);

#endif
