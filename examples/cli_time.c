/* Options whose value is a time. */
#include "cli.h"

#include <string.h>

#define DIGITS "0123456789"

/* Gives 0 for an unknown one. */
static int64_t milliseconds_in(const char *unit)
{
    static const struct {
        const char *name;
        int64_t milliseconds;
    } units[] = {{"ms", 1}, {"s", 1000}, {"m", 60000}, {"h", 3600000}, {"d", 86400000}};
    for (size_t i = 0; i < sizeof units / sizeof units[0]; i++)
        if (strcmp(unit, units[i].name) == 0)
            return units[i].milliseconds;
    return 0;
}

/* It saturates, and rounds up so that a short time is never 0. Gives -1 if the text is no time. */
static int64_t parse_time(const char *text, bool is_in_seconds)
{
    const size_t whole_length = strspn(text, DIGITS);
    const char *fraction = text + whole_length + (text[whole_length] == '.');
    const size_t fraction_length = strspn(fraction, DIGITS);
    const char *unit = fraction + fraction_length;
    const int64_t scale = *unit ? milliseconds_in(unit) : is_in_seconds ? 1000 : 1;
    /* Whoever writes a bare 0.5 means seconds, and must not get half a millisecond. */
    const bool lacks_unit = !*unit && !is_in_seconds && text[whole_length] == '.';
    if (scale == 0 || whole_length + fraction_length == 0 || lacks_unit)
        return -1;
    int64_t part = 0;
    for (size_t i = fraction_length; i-- > 0;)
        part = (part + (fraction[i] - '0') * scale + 9) / 10;
    int64_t whole = 0;
    for (size_t i = 0; i < whole_length; i++)
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, (text[i] - '0') * scale, &whole))
            return INT64_MAX;
    return whole > INT64_MAX - part ? INT64_MAX : whole + part;
}

static int64_t read_time(const char *name, int64_t otherwise, bool is_in_seconds)
{
    const char *text = cli_value(name);
    if (!text)
        return otherwise;
    const int64_t time = parse_time(text, is_in_seconds);
    if (time < 0 && strcmp(text, "-1") != 0)
        cli_misuse("%s must be %s, a time such as 5s or 2m, or -1 to wait for ever, not '%s'", name,
                   is_in_seconds ? "seconds" : "milliseconds", text);
    return time;
}

int64_t cli_duration(const char *name, int64_t otherwise)
{
    return read_time(name, otherwise, false);
}

int64_t cli_seconds(const char *name, int64_t otherwise)
{
    return read_time(name, otherwise, true);
}

int64_t cli_timeout(int64_t otherwise)
{
    return cli_duration("timeout", otherwise);
}
