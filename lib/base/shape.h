/* Checks parsed JSON against a table of what it must be, and checks the version of a stored format. */
#ifndef GJC_BASE_SHAPE_H
#define GJC_BASE_SHAPE_H

#include "base/json_reader.h"

/* A list of words that ends with NULL. */
#define GJC_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

bool gjc_word_is_among(const char *word, const char *const *words); /* false for a NULL word */

typedef struct gjc_shape gjc_shape;

typedef struct gjc_shape_member {
    const char *key;        /* NULL ends the table */
    const gjc_shape *shape; /* NULL allows any value */
    enum {
        GJC_OPTIONAL,
        GJC_REQUIRED
    } presence;
} gjc_shape_member;

/* A value must meet every field that is set. */
struct gjc_shape {
    const char *wanted; /* completes "it must be ...", for messages */
    bool (*accepts)(const json_t *value);
    const char *const *words;        /* the value is one of these strings */
    const gjc_shape_member *members; /* if the value is an object; checked in the table's order */
    bool is_closed;                  /* that object has no other keys; checked before its members */
    const gjc_shape *each;           /* for every item of an array, or every member of an object */
    int nesting_max;                 /* for a recursive shape: how many levels of it there may be */
};

/* For `accepts`. jansson's own tests are macros. */
bool gjc_shape_is_object(const json_t *value);
bool gjc_shape_is_array(const json_t *value);
bool gjc_shape_is_strings(const json_t *value);  /* an array of strings */
bool gjc_shape_is_nonblank(const json_t *value); /* a string that JavaScript's trim() does not empty */

#define GJC_SHAPE_OBJECT(...) \
    (&(const gjc_shape){.wanted = "an object", .accepts = gjc_shape_is_object, __VA_ARGS__})
#define GJC_SHAPE_ARRAY(item) \
    (&(const gjc_shape){.wanted = "an array", .accepts = gjc_shape_is_array, .each = (item)})

extern const gjc_shape gjc_shape_string;
extern const gjc_shape gjc_shape_text; /* a string with no NUL inside */
extern const gjc_shape gjc_shape_nonblank;
extern const gjc_shape gjc_shape_strings;
extern const gjc_shape gjc_shape_boolean;
extern const gjc_shape gjc_shape_integer; /* what gjc_json_as_integer() reads */
extern const gjc_shape gjc_shape_array;

typedef struct gjc_shape_fault {
    enum gjc_shape_fault_kind {
        GJC_SHAPE_WRONG,
        GJC_SHAPE_MISSING,
        GJC_SHAPE_UNKNOWN_KEY,
        GJC_SHAPE_TOO_DEEP
    } kind;
    const gjc_shape *shape; /* the one that was not met; for an unknown key, that of the object */
    const json_t *value;    /* NULL if it is missing */
    const char *key;        /* the innermost key in `place`, or NULL */
    char place[301];        /* such as "hooks[2].name", cut off if too long; empty for the value itself */
    bool starts_with_index; /* `place` does */
} gjc_shape_fault;

/* Returns false and describes the first fault, if there is one. `value` may be NULL. Allocates nothing. */
bool gjc_shape_check(const json_t *value, const gjc_shape *shape, gjc_shape_fault *fault);

/* In the rest, `what` is a noun such as "receipt", and `path` is NULL for text that the caller gave. A fault
 * is GJC_ERR_CORRUPT in a file and GJC_ERR_INVALID from a caller. */

/* Checks the shape, and fails with: the receipt /a/b has no valid "paths[0].kind". */
gjc_status gjc_shape_require(const json_t *value, const gjc_shape *shape, const char *what, const char *path,
                             gjc_error **error);

/* Requires the member "version" to be from 1 to `known`. A higher one gives gjc_fail_later_version(). */
gjc_status gjc_shape_require_version(const json_t *object, int64_t known, const char *what, const char *path,
                                     gjc_error **error);

/* Returns GJC_ERR_UNSUPPORTED: the receipt /a/b was written by a later version of libgjc. */
gjc_status gjc_fail_later_version(gjc_error **error, const char *what, const char *path);

/* Whether the text starts with `family`, a version number and `separator`, as "gjc2:" does. */
bool gjc_text_has_version_prefix(const char *text, const char *family, char separator);

#endif
