/* Any line is safe to parse, and no process name can shift the fields after it. */
#include "fuzz.h"

#include "os/linux/procfs.h"

static void fuzz(char *input, size_t size)
{
    (void)size;
    gjc_os_process_facts facts;
    if (gjc_proc_parse_stat(input, &facts))
        REQUIRE(strlen(facts.name) < sizeof facts.name);

    GJC_AUTO_FREE char *line =
        gjc_text_format("7 (%.15s) S 41 7 7 0 -1 4194304 1 0 0 0 0 0 0 0 20 0 3 0 987654 1000 10 0\n", input);
    REQUIRE(gjc_proc_parse_stat(line, &facts) && strncmp(facts.name, input, 15) == 0);
    REQUIRE(facts.state == 'S' && facts.parent == 41 && facts.threads == 3 && facts.ticks == 987654);
}
