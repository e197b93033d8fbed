/* Tighten-only lists: finding every way in which a change would loosen them. */
#ifndef GJC_STORE_RULES_H
#define GJC_STORE_RULES_H

#include "store/handle.h"

/* Starts as {.rules = gjc_store_rules_for(...)}. */
typedef struct gjc_store_objections {
    const gjc_buffer *rules;
    size_t count;
    size_t omitted; /* from the details */
    gjc_buffer sentence;
    gjc_json_writer details;
} gjc_store_objections;

#define GJC_AUTO_OBJECTIONS __attribute__((cleanup(gjc_store_objections_clear))) gjc_store_objections

/* NULL if there is nothing to check. */
const gjc_buffer *gjc_store_rules_for(const gjc_buffer *rules, uint32_t flags);

/* Collects what speaks against replacing `old`, which may be NULL, by a value or, if that is NULL, nothing.
 */
gjc_status gjc_store_object(gjc_store_objections *objections, const char *key, const gjc_record *old,
                            const char *value, size_t size, gjc_error **error);

/* Returns GJC_ERR_REFUSED, with all of them, if there are any. */
gjc_status gjc_store_refuse(gjc_store_objections *objections, gjc_error **error);

void gjc_store_objections_clear(gjc_store_objections *objections);

#endif
