/* The forms in which names and queries are compared. Each function takes valid UTF-8 and adds to a buffer. */
#ifndef GJC_SKILLS_FOLD_H
#define GJC_SKILLS_FOLD_H

#include "base/buffer.h"

/* As JavaScript's toLowerCase(), by which gjc orders names. */
void gjc_fold_lower(gjc_buffer *out, const char *text, size_t length);

/* Composed (NFC), with its letter case kept. */
void gjc_fold_compose(gjc_buffer *out, const char *text, size_t length);

/* Composed and case-folded. */
void gjc_fold_for_search(gjc_buffer *out, const char *text, size_t length);

/* What two names share if one shadows the other: lowercase, composed, with no dot or space at the end. */
void gjc_fold_identity(gjc_buffer *out, const char *name, size_t length);

/* Gives the first code point, and steps over it. */
int32_t gjc_fold_next(const char **text, const char *end);

#endif
