/* What Linux and macOS do in different ways. */
#ifndef GJC_EXAMPLES_POSIX_H
#define GJC_EXAMPLES_POSIX_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

/* The descriptors of these two close at an exec. The first can be neither read nor written. */
int posix_open_placeholder(void);
int posix_open_nameless_file(void);

/* For a forked child: has it killed when `parent` dies, also after an exec. False if that has happened
 * already, or cannot be arranged. */
bool posix_die_with(pid_t parent);

/* Whether a signal came from the terminal, which sends it to our child too. A signal handler may call it. */
bool posix_is_from_terminal(const siginfo_t *info);

#endif
