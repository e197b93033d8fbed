/* The order of JavaScript's localeCompare(), which is ICU's and not that of the bytes. */
#ifndef GJC_REGISTRY_COLLATION_H
#define GJC_REGISTRY_COLLATION_H

#include "registry/values.h"

/* Exact for printable ASCII. Beyond it, an accented letter sorts with its base and the rest by code point. */
int gjc_collate(const char *a, const char *b);

/* Whether printable ASCII alone decides the order, so that ICU is sure to agree. */
bool gjc_collation_is_exact(const char *a, const char *b);

/* Sorts an array of objects stably by one string member and then by another, which may be NULL. */
gjc_status gjc_collation_sort(json_t *objects, const char *first, const char *second, gjc_error **error);

#endif
