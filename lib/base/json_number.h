#ifndef GJC_BASE_JSON_NUMBER_H
#define GJC_BASE_JSON_NUMBER_H

#include "base/buffer.h"

void gjc_buffer_add_integer(gjc_buffer *buffer, int64_t value);

/* The shortest digits that read back as the same double, laid out as ECMAScript's Number::toString does.
 * Infinities and NaN give null. */
void gjc_buffer_add_number(gjc_buffer *buffer, double value);

#endif
