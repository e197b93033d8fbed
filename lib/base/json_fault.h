/* Saying why jansson refused a text, from its error code and the text itself. */
#ifndef GJC_BASE_JSON_FAULT_H
#define GJC_BASE_JSON_FAULT_H

#include <jansson.h>
#include <stdbool.h>

typedef struct gjc_json_fault {
    const char *cause; /* static, so it never quotes the text */
    bool is_json;      /* JSON allows it, but jansson cannot hold it */
} gjc_json_fault;

/* `problem` is from gjc_json_load() on this text. */
gjc_json_fault gjc_json_explain_fault(const char *text, size_t length, const json_error_t *problem);

#endif
