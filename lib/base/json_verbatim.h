/* A caller's JSON value, kept as its text so that no number is rounded. */
#ifndef GJC_BASE_JSON_VERBATIM_H
#define GJC_BASE_JSON_VERBATIM_H

#include "base/scope.h"

#define GJC_JSON_VERBATIM_MAX ((size_t)1024 * 1024)

/* Checks the text and replaces *field by a copy with no byte order mark or white space around it. `what` is
 * "note", for example. `path` and the statuses are those of gjc_json_parse(). */
gjc_status gjc_json_set_verbatim(char **field, const char *json, size_t length, const char *what,
                                 const char *path, gjc_error **error);

#endif
