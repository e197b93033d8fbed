/* What the Agent Skills specification asks of names. Texts are UTF-8. */
#ifndef GJC_SKILLS_NAMES_H
#define GJC_SKILLS_NAMES_H

#include "base/buffer.h"

/* In code points. Past them a skill is invalid, and loads with a warning. */
#define GJC_NAME_LENGTH_MAX 64
#define GJC_DESCRIPTION_LENGTH_MAX 1024

size_t gjc_count_code_points(const char *text, size_t length);

/* Whether it has only a to z, digits and hyphens. */
bool gjc_name_is_plain(const char *name, size_t length);

bool gjc_name_follows_syntax(const char *name, size_t length);

/* Whether a name equals a directory's, which may be any bytes, once both are composed. It works at the end of
 * `scratch`, and leaves its content alone. */
bool gjc_name_equals(gjc_buffer *scratch, const char *name, size_t length, const char *directory,
                     size_t directory_length);

#endif
