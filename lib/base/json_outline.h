/* What must be known of a text before jansson is given it. It need only be true up to the text's first fault,
 * where jansson stops.
 *
 * jansson collects each token in one buffer, which doubles when its last byte would be filled. It ignores a
 * failure to grow it, and at the token's end it then reads on with bytes missing, aborts or overruns. A
 * string can be watched: it can be given up before its closing quote if errno shows a failure. That does not
 * hold if the quote itself needs the room, nor for a token that ends at a byte which jansson takes back. */
#ifndef GJC_BASE_JSON_OUTLINE_H
#define GJC_BASE_JSON_OUTLINE_H

#include <stdbool.h>
#include <stddef.h>

#define GJC_JSON_FIRST_BUFFER 16

typedef struct gjc_json_span {
    const char *text;
    size_t length;
} gjc_json_span;

typedef struct gjc_json_outline {
    size_t depth;
    const char *value_end; /* NULL if the first value never ends */
    size_t buffer_needed;  /* by the tokens that cannot be watched */
    size_t watched_count;
    gjc_json_span watched[8 * sizeof(size_t)]; /* the strings that may grow it, less their closing quotes */
} gjc_json_outline;

/* The text is not empty, starts with no white space, and has no NUL. */
void gjc_json_outline_make(gjc_json_outline *outline, const char *text, const char *end);

const char *gjc_json_after_spaces(const char *next, const char *end);

/* Gives the quote that ends the string whose content starts at `next`, or NULL. */
const char *gjc_json_closing_quote(const char *next, const char *end);

#endif
