/* Acting on other processes: pinning, signalling and reaping them.
 *
 * A pin is a handle that stays with one process, whoever gets its pid later. It polls as readable once the
 * process has exited. Pins are optional: without one, callers compare start times and act by pid. */
#ifndef GJC_OS_PROCESS_H
#define GJC_OS_PROCESS_H

#include "os/result.h"

#include <stddef.h>

/* Gives a pin, or GJC_OS_NO_PROCESS if none has the pid. Gives GJC_OS_UNSUPPORTED where pins are missing or
 * refused, or the number is not a process's own. */
gjc_os_result gjc_os_pin_open(int32_t pid);

/* Gives 1 once the last thread has ended, else 0. */
gjc_os_result gjc_os_pin_has_exited(gjc_os_handle pin);

/* Reads a number that no other process has in this boot, if the view has serials. A failure leaves it as is.
 */
gjc_os_result gjc_os_pin_serial(gjc_os_handle pin, uint64_t *serial);

/* Gives a pin for the process that has or had this serial, even if it was reaped. It is optional. */
gjc_os_result gjc_os_pin_reopen(uint64_t serial);

/* Whether the group that the pinned process led is proven to have members, even after it was reaped. */
bool gjc_os_pin_has_group(gjc_os_handle pin);

/* The numbers of the signals that the library sends or recognises. A system without signals assigns its own
 * numbers, and gives GJC_OS_UNSUPPORTED for an action that it lacks. */
extern const struct gjc_os_signals {
    int32_t terminate;
    int32_t kill;
    int32_t kill_group; /* only for a keeper; see os/launch.h */
    int32_t suspend;
    int32_t resume;
    int32_t abort;
    int32_t highest;
} gjc_os_signals;

/* Gives GJC_OS_INVALID for a process outside our pid namespace. */
gjc_os_result gjc_os_pin_signal(gjc_os_handle pin, int signal_number);

/* Refuses the numbers that would stand for a group, or for everyone. */
gjc_os_result gjc_os_signal(int32_t pid, int signal_number);

typedef struct gjc_os_ending {
    int32_t code; /* -1 after a signal */
    int32_t signal_number;
} gjc_os_ending;

/* Asks about a child without waiting, by its pin unless that is negative. Gives 0 while it runs, 1 once it
 * has ended, and GJC_OS_NO_CHILD if it is no child. With `ending`, it also reaps it. */
gjc_os_result gjc_os_child_state(int32_t pid, gjc_os_handle pin, gjc_os_ending *ending);

/* This system's terms, for messages and for the formats shared with gjc. */
extern const struct gjc_os_process_terms {
    const char *system;         /* as an incarnation begins */
    const char *list;           /* where processes are listed */
    const char *no_list_reason; /* the reason code for GJC_OS_LIST_NONE */
    const char *pin;
    const char *auto_reaping; /* the setting under which the system reaps children itself */
    size_t name_limit;        /* a process's name is cut to this length */
    bool has_managed_owners;  /* whether gjc runs them here */
} gjc_os_process_terms;

/* The sentence for a reason code that is worded differently on each system, or else the code itself. */
const char *gjc_os_process_reason_in_words(const char *reason);

#endif
