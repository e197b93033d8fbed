#include "base/json_number.h"

#include "os/rounding.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* digits * 10^exponent */
struct decimal {
    uint64_t digits;
    int exponent;
};

void gjc_buffer_add_integer(gjc_buffer *buffer, int64_t value)
{
    char text[20];
    size_t start = sizeof text;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do {
        text[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest > 0);
    if (value < 0)
        text[--start] = '-';
    gjc_buffer_add(buffer, text + start, sizeof text - start);
}

/* The locale's decimal point is skipped here and never written below, so the locale cannot matter. */
static struct decimal round_to(double value, int precision)
{
    char text[48];
    snprintf(text, sizeof text, "%.*e", precision - 1, value);
    const char *exponent = strrchr(text, 'e');
    struct decimal rounded = {.exponent = (int)strtol(exponent + 1, NULL, 10) - (precision - 1)};
    for (const char *next = text; next < exponent; next++)
        if (*next >= '0' && *next <= '9')
            rounded.digits = rounded.digits * 10 + (uint64_t)(*next - '0');
    return rounded;
}

static bool reads_back(struct decimal decimal, double value)
{
    char text[48];
    snprintf(text, sizeof text, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    const double read = strtod(text, NULL);
    return read <= value && read >= value;
}

/* Most numbers were typed with a few decimals. Both operands of the division are exact, so it rounds once, as
 * reading the digits would; a processor that computes with more precision rounds twice. */
static bool find_few_decimals(double value, struct decimal *decimal)
{
    double scale = 10;
    for (int places = 1; FLT_EVAL_METHOD == 0 && places <= DBL_DIG && value * scale < 1e15; places++) {
        *decimal = (struct decimal){((uint64_t)(value * scale * 2) + 1) / 2, -places};
        if (!islessgreater((double)decimal->digits / scale, value))
            return true;
        scale *= 10;
    }
    return false;
}

static struct decimal shortest(double value)
{
    GJC_OS_ROUND_TO_NEAREST();
    struct decimal few;
    if (find_few_decimals(value, &few))
        return few;
    /* A normal double has at most one 15-digit form; a shorter one is that form without its zeros. */
    for (int precision = value < DBL_MIN ? 1 : DBL_DIG; precision < DBL_DECIMAL_DIG; precision++) {
        struct decimal decimal = round_to(value, precision);
        if (reads_back(decimal, value))
            return decimal;
        /* Above a power of two the gap is twice as wide, so the farther neighbour may still read back. */
        decimal.digits++;
        if (reads_back(decimal, value))
            return decimal;
    }
    return round_to(value, DBL_DECIMAL_DIG);
}

void gjc_buffer_add_number(gjc_buffer *buffer, double value)
{
    static const char zeros[] = "000000000000000000000";
    if (!isfinite(value)) {
        gjc_buffer_add_text(buffer, "null");
        return;
    }
    if (value > -0x1p53 && value < 0x1p53 && !islessgreater(value, (double)(int64_t)value)) {
        gjc_buffer_add_integer(buffer, (int64_t)value);
        return;
    }
    if (value < 0)
        gjc_buffer_add_char(buffer, '-');
    struct decimal decimal = shortest(value < 0 ? -value : value);
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;

    char digits[24];
    const int count = snprintf(digits, sizeof digits, "%" PRIu64, decimal.digits);
    const int point = count + decimal.exponent;
    if (point > 21 || point <= -6)
        gjc_buffer_format(buffer, "%c%s%se%+d", digits[0], count > 1 ? "." : "", digits + 1, point - 1);
    else if (point >= count)
        gjc_buffer_format(buffer, "%s%.*s", digits, point - count, zeros);
    else if (point > 0)
        gjc_buffer_format(buffer, "%.*s.%s", point, digits, digits + point);
    else
        gjc_buffer_format(buffer, "0.%.*s%s", -point, zeros, digits);
}
