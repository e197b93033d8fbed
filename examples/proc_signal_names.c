/* Reading a signal from the command line. */
#include "proc_commands.h"

#include <inttypes.h>
#include <strings.h>

int32_t parse_signal(const char *text)
{
    const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
    for (const struct system_signal *known = system_signals; known->name; known++)
        if (strcasecmp(name, known->name) == 0)
            return known->number;
    const int64_t number = *text >= '0' && *text <= '9' ? cli_parse_integer("SIGNAL", text) : -1;
    if (number < 0 || number > system_highest_signal)
        cli_misuse("\"%s\" is not a signal: give a name such as TERM, or 0 to %" PRId32, text,
                   system_highest_signal);
    return (int32_t)number;
}
