/* Black-box scenarios for any system.
 *
 * The driver starts two sides, each by a command line that may lead into a sandbox or another machine. A side
 * starts, feeds and kills parties there. Only parties call the library. */
#include "roles.h"

#include <stdio.h>
#include <string.h>

#define AREA(name) extern const struct area name##_area;
#include "areas.inc"
#undef AREA

const struct area *const areas[] = {
#define AREA(name) &name##_area,
#include "areas.inc"
    NULL};

const char *own_path;

int main(int count, char **arguments)
{
    static struct channel standard;
    system_begin(&standard.from, &standard.to);
    own_path = arguments[0];
    if (count >= 2 && strcmp(arguments[1], "run") == 0)
        return run_driver(arguments + 2);
    if (count == 3 && strcmp(arguments[1], "side") == 0)
        return run_side(&standard, arguments[2]);
    if (count == 3 && strcmp(arguments[1], "party") == 0)
        return run_party(&standard, arguments[2]);
    if (count == 2 && strcmp(arguments[1], "idle") == 0) {
        system_sleep(2 * HANG_MS);
        return 0;
    }
    if (count == 3 && strcmp(arguments[1], "create") == 0) {
        FILE *file = fopen(arguments[2], "w");
        return !file || fclose(file) != 0;
    }
    if (count == 2 && strcmp(arguments[1], "exit") == 0)
        return 0;
    (void)fputs("Usage: scenarios run --a COMMAND --b COMMAND [--unshared] --expect TABLE... [FILTER]...\n"
                "Each COMMAND must run, by absolute paths: scenarios side EMPTY_SHARED_DIRECTORY\n",
                stderr);
    return 2;
}
