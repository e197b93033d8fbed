/* Walking the members or items of a JSON text without parsing it whole: jansson needs about eight times a
 * text's size. Any layout of white space and any order of keys works. */
#ifndef GJC_BASE_JSON_SPLIT_H
#define GJC_BASE_JSON_SPLIT_H

#include "base/json_reader.h"

typedef struct gjc_json_span {
    const char *text;
    size_t length;
} gjc_json_span;

/* A split checks only the punctuation between the pieces. The text is valid JSON if the split ends complete
 * and every key and value parses. */
typedef struct gjc_json_split {
    gjc_json_span key;    /* with its quotes; empty in an array */
    gjc_json_span value;  /* without the white space around it */
    bool is_complete;     /* the closing bracket was reached, and only white space follows it */
    const char *last_key; /* the caller's: if set, the walk ends at this key, before its value */
    const char *next;     /* NULL once the walk has ended */
    const char *end;
    char closing_bracket;
} gjc_json_split;

/* `bracket` is '{' to walk an object or '[' to walk an array. A byte order mark is skipped. */
gjc_json_split gjc_json_split_begin(const char *text, size_t length, char bracket);

/* Moves to the next piece. Gives false after the last one, and at a fault. */
bool gjc_json_split_next(gjc_json_split *split);

/* Whether the current key, however it is escaped, is `name`, which has only ASCII letters and digits. */
bool gjc_json_split_key_is(const gjc_json_split *split, const char *name);

/* An object with one large array among its members, parsed an item at a time. */
typedef struct gjc_json_list {
    json_t *document;     /* the whole value, but with that array empty */
    json_t *item;         /* the current item, or NULL after the last */
    gjc_json_split items; /* `items.value` is the current item's text */
    gjc_json_span whole;
    const char *path;
} gjc_json_list;

#define GJC_AUTO_JSON_LIST __attribute__((cleanup(gjc_json_list_clear))) gjc_json_list
void gjc_json_list_clear(gjc_json_list *list);

/* Sets `document`. If its member `name` is not an array, there are no items. Both functions fail as
 * gjc_json_parse() does on the whole text, which is known to be valid only once `item` is NULL. The limit
 * on nesting applies to each item by itself. */
gjc_status gjc_json_list_open(gjc_json_list *list, const char *text, size_t length, const char *path,
                              const char *name, gjc_error **error);
gjc_status gjc_json_list_next(gjc_json_list *list, gjc_error **error);

#endif
