/* The shape of a JSON text, found without parsing it. It need only be true up to the text's first fault. */
#ifndef GJC_BASE_JSON_OUTLINE_H
#define GJC_BASE_JSON_OUTLINE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct gjc_json_outline {
    size_t depth;
    size_t longest_token;
    const char *value_end; /* NULL if the first value never ends */
} gjc_json_outline;

void gjc_json_outline_make(gjc_json_outline *outline, const char *text, const char *end);

/* Gives the quote that ends the string whose content starts at `next`, or NULL. */
const char *gjc_json_closing_quote(const char *next, const char *end);

/* Gives the end of the string, number, word, run of spaces or other byte that starts at `next`. A number may
 * be incomplete, as "1.5e" is. */
const char *gjc_json_token_end(const char *next, const char *end);

#endif
