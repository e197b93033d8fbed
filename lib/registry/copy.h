/* Copying the files that a bundle declares, and no others, as gjc's installer does. */
#ifndef GJC_REGISTRY_COPY_H
#define GJC_REGISTRY_COPY_H

#include "registry/bundle.h"

/* Fills an empty directory and syncs everything in it. Each file is checked against its hash from the
 * compile. gjc cannot parse JSON after a byte order mark, so the copy has none; `bundle` is then compiled
 * again from the copy. */
gjc_status gjc_bundle_copy(gjc_bundle *bundle, const char *directory, gjc_error **error);

#endif
