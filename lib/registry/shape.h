/* The shape that gjc requires of registry.json. One unknown key makes it refuse the whole file. */
#ifndef GJC_REGISTRY_SHAPE_H
#define GJC_REGISTRY_SHAPE_H

#include "registry/values.h"

/* The names of an entry's six arrays of surfaces, in written order, and NULL. */
extern const char *const gjc_surface_kinds[];

/* A fault is GJC_ERR_CORRUPT in a file, and GJC_ERR_INVALID in a caller's entry. */
gjc_status gjc_plugins_check_file(const json_t *content, const char *scope, const char *path,
                                  gjc_error **error);
gjc_status gjc_plugins_check_entry(const json_t *entry, const char *scope, gjc_error **error);

#endif
