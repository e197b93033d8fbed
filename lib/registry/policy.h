/* The MCP servers that gjc's installer lets in: public https, or a script of the bundle. */
#ifndef GJC_REGISTRY_POLICY_H
#define GJC_REGISTRY_POLICY_H

#include "registry/bundle.h"

gjc_status gjc_bundle_check_servers(const gjc_bundle *bundle, gjc_error **error);

#endif
