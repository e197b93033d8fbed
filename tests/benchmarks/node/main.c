/* tests/bench sets the variables. */
#include "binding/binding.h"

int main(void)
{
    return bench_binding("The npm package", "exec node \"$GJC_SOURCE/tests/benchmarks/node/main.mjs\"");
}
