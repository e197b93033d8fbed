/* The Node wrapper beside its usual lock. tests/bench sets the variables. */
#include "support/bench.h"

static void compare(const char *what, const char *command, double most)
{
    char line[256];
    FILE *output = popen(command, "re"); /* NOLINT(cert-env33-c): the commands are the constants below */
    MUST(output);
    const bool answered = fgets(line, sizeof line, output) != NULL;
    if (pclose(output) != 0 || !answered) {
        printf("| %s | not measured: see the error above | | | | |\n", what);
        return;
    }
    char *rest = line;
    const double ours = strtod(rest, &rest);
    const double peer = strtod(rest, &rest);
    rest[strcspn(rest, "\n")] = '\0';
    bench_row(what, ours, rest + 1, peer, most);
}

int main(void)
{
    bench_table("Bindings on %s", bench_enter_scratch(NULL));
    compare("Node: acquire + release", "node \"$GJC_SOURCE/tests/benchmarks/bindings/lock.mjs\"", 0.2);
    return 0;
}
