/* tests/bench sets the variables. */
#include "binding/binding.h"

int main(void)
{
    return bench_binding("The Python package",
                         "exec \"$GJC_PYTHON\" \"$GJC_SOURCE/tests/benchmarks/python/main.py\"");
}
