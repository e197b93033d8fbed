/* The shape that gjc demands of registry.json. It refuses the whole file for one key that it does not know.
 */
#ifndef GJC_REGISTRY_SHAPE_H
#define GJC_REGISTRY_SHAPE_H

#include "registry/values.h"

/* The names of an entry's six arrays of surfaces, in written order, and NULL. */
extern const char *const gjc_surface_kinds[];

/* Both give GJC_ERR_CORRUPT for the content of the file `path`; for a caller's entry it is GJC_ERR_INVALID.
 */
gjc_status gjc_shape_check_file(json_t *content, const char *scope, const char *path, gjc_error **error);
gjc_status gjc_shape_check_entry(json_t *entry, const char *scope, gjc_error **error);

#endif
