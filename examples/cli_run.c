/* The parts of running a command that are the same on every system. */
#include "cli.h"

#include <errno.h>
#include <string.h>

void cli_set_variable(const char *name, const char *value)
{
    if (!system_set_variable(name, value))
        cli_exit(CLI_FAILED, cli_cause(), "cannot set %s: %s", name, strerror(errno));
}

int cli_report_not_run(void)
{
    const bool is_missing = gjc_error_status(cli_error) == GJC_ERR_NOT_FOUND;
    (void)cli_report_error();
    return is_missing ? CLI_NOT_FOUND : CLI_CANNOT_RUN;
}

int cli_run_status(const struct cli_ending *ending)
{
    cli_run_finish(ending);
    return ending->status == 0 && ending->received_signal ? CLI_KILLED + ending->received_signal
                                                          : ending->status;
}

int cli_run_to_success(const struct cli_run *run)
{
    const struct cli_ending ending = cli_run(run);
    return cli_run_status(&ending);
}
