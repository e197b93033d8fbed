/* The programs link this code with the shared library, and the tests need it with the static one. */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "../../../examples/cli.c"
#include "../../../examples/cli_input.c"
#include "../../../examples/cli_output.c"
#include "../../../examples/cli_run.c"
#include "../../../examples/cli_time.c"
#include "../../../examples/system/linux.c"
#include "../../../examples/system/posix.c"
#include "../../../examples/system/posix_run.c"
/* NOLINTEND(bugprone-suspicious-include) */
