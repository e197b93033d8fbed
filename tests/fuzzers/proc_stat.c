/* Any line is safe to parse, and no process name can shift the fields after it. */
#include "fuzz.h"

#include "process/procfs.h"

static void fuzz(char *input, size_t size)
{
    (void)size;
    gjc_proc_stat stat;
    if (gjc_proc_parse_stat(input, &stat))
        REQUIRE(strlen(stat.name) < sizeof stat.name);

    GJC_AUTO_FREE char *line =
        gjc_text_format("7 (%.15s) S 41 7 7 0 -1 4194304 1 0 0 0 0 0 0 0 20 0 3 0 987654 1000 10 0\n", input);
    REQUIRE(gjc_proc_parse_stat(line, &stat) && strncmp(stat.name, input, 15) == 0);
    REQUIRE(stat.state == 'S' && stat.parent == 41 && stat.threads == 3 && stat.ticks == 987654);
}
