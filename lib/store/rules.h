/* Tighten-only lists: finding every way in which a change would loosen them. */
#ifndef GJC_STORE_RULES_H
#define GJC_STORE_RULES_H

#include "store/handle.h"

/* Starts as {.rules = gjc_store_rules_for(...)}. */
typedef struct gjc_store_violations {
    const gjc_buffer *rules;
    size_t count;
    size_t omitted; /* from the details */
    gjc_buffer sentence;
    gjc_json_writer details;
} gjc_store_violations;

#define GJC_AUTO_VIOLATIONS __attribute__((cleanup(gjc_store_violations_clear))) gjc_store_violations

/* NULL if there is nothing to check. */
const gjc_buffer *gjc_store_rules_for(const gjc_buffer *rules, uint32_t flags);

/* Collects the violations in replacing `old` by `value`. NULL stands for an absent record. */
gjc_status gjc_store_find_violations(gjc_store_violations *violations, const char *key, const gjc_record *old,
                                     const char *value, size_t size, gjc_error **error);

/* Returns GJC_ERR_REFUSED, with all of them, if there are any. */
gjc_status gjc_store_refuse(gjc_store_violations *violations, gjc_error **error);

void gjc_store_violations_clear(gjc_store_violations *violations);

#endif
