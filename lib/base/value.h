/* Returning a gjc_value from a public call. */
#ifndef GJC_BASE_VALUE_H
#define GJC_BASE_VALUE_H

#include "base/json_writer.h"

#include <gjc/value.h>

GJC_DEFINE_AUTO(gjc_value);

/* Parses what was written, and clears the writer. It also reports a writer that ran out of memory. */
gjc_status gjc_value_from_writer(gjc_json_writer *writer, gjc_value **value, gjc_error **error);

/* Takes over the caller's reference. `json` must not be changed afterwards. */
static inline gjc_value *gjc_value_from_json(json_t *json)
{
    return (gjc_value *)json;
}

#endif
