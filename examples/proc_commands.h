/* What the source files of gjc-proc share. */
#ifndef GJC_EXAMPLES_PROC_COMMANDS_H
#define GJC_EXAMPLES_PROC_COMMANDS_H

#include "cli.h"

#include <gjc/process.h>

#define DEFAULT_GRACE_MS 1000
#define KILL_TIMEOUT_MS 5000

int spawn(char *const *operands);
int run(char *const *command);

/* Gives the program's one cancel object, which this signal triggers from now on. */
gjc_cancel *cancel_on(int signal_number);

int32_t parse_signal(const char *text);

#endif
