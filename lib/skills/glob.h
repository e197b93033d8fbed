/* Globs in the dialect of gjc's runtime, Bun. Matching takes time in proportion to the pattern's length times
 * the name's, whatever they hold. */
#ifndef GJC_SKILLS_GLOB_H
#define GJC_SKILLS_GLOB_H

#include "base/buffer.h"

#define GJC_GLOB_LENGTH_MAX 1024
#define GJC_GLOB_DEPTH_MAX 16 /* of braces */

typedef struct gjc_glob gjc_glob;

/* The pattern is UTF-8. An unclosed bracket or brace is literal. Returns GJC_ERR_LIMIT past the limits. Free
 * *glob with gjc_os_free(). */
gjc_status gjc_glob_compile(const char *pattern, gjc_glob **glob, gjc_error **error);

/* Whether all of the name matches. If `scratch` cannot grow, it has failed and the answer is false. */
bool gjc_glob_matches(const gjc_glob *glob, const char *name, size_t length, gjc_buffer *scratch);

#endif
