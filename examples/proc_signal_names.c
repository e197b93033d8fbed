/* Reading a signal from the command line. */
#include "proc_commands.h"

#include <signal.h>
#include <strings.h>

int32_t parse_signal(const char *text)
{
    /* clang-format off */
#define NAMED(name) {#name, SIG##name}
    static const struct { const char *name; int32_t number; } signals[] = {
        NAMED(HUP), NAMED(INT), NAMED(QUIT), NAMED(ILL), NAMED(TRAP), NAMED(ABRT), NAMED(BUS), NAMED(FPE),
        NAMED(KILL), NAMED(USR1), NAMED(SEGV), NAMED(USR2), NAMED(PIPE), NAMED(ALRM), NAMED(TERM), NAMED(CHLD),
        NAMED(CONT), NAMED(STOP), NAMED(TSTP), NAMED(TTIN), NAMED(TTOU), NAMED(URG), NAMED(XCPU), NAMED(XFSZ),
        NAMED(VTALRM), NAMED(PROF), NAMED(WINCH), NAMED(IO), NAMED(PWR), NAMED(SYS)};
    /* clang-format on */
    const char *name = strncasecmp(text, "SIG", 3) == 0 ? text + 3 : text;
    for (size_t i = 0; i < sizeof signals / sizeof signals[0]; i++)
        if (strcasecmp(name, signals[i].name) == 0)
            return signals[i].number;
    const int64_t number = *text >= '0' && *text <= '9' ? cli_parse_integer("SIGNAL", text) : -1;
    if (number < 0 || number > SIGRTMAX)
        cli_misuse("\"%s\" is not a signal: give a name such as TERM, or 0 to %d", text, SIGRTMAX);
    return (int32_t)number;
}
