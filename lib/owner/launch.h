/* What gjc's variables say about a launch. */
#ifndef GJC_OWNER_LAUNCH_H
#define GJC_OWNER_LAUNCH_H

#include "base/error.h"

#include <gjc/owner.h>

enum gjc_launch_variable {
    GJC_LAUNCH_STATE_DIRECTORY, /* the first five make a launch, and the four after this are its ids */
    GJC_LAUNCH_SESSION,
    GJC_LAUNCH_GENERATION,
    GJC_LAUNCH_RUN,
    GJC_LAUNCH_INCARNATION,
    GJC_LAUNCH_TOKEN,
    GJC_LAUNCH_PREDECESSOR_GENERATION,
    GJC_LAUNCH_PREDECESSOR_RUN,
    GJC_LAUNCH_PREDECESSOR_INCARNATION,
    GJC_LAUNCH_PREDECESSOR_TOKEN,
    GJC_LAUNCH_TRANSCRIPT,
    GJC_LAUNCH_COMMAND,
    GJC_LAUNCH_REDACT,
    GJC_LAUNCH_VARIABLES
};

struct gjc_owner_options {
    int32_t schema; /* 0 unless it was set */
    bool is_given[GJC_LAUNCH_VARIABLES];
    char *given[GJC_LAUNCH_VARIABLES];
};

/* All zeros is empty. */
typedef struct gjc_launch {
    char *values[GJC_LAUNCH_VARIABLES]; /* trimmed, and NULL for a blank */
} gjc_launch;

const char *gjc_launch_variable_name(enum gjc_launch_variable variable);

gjc_status gjc_launch_read(gjc_launch *launch, const gjc_owner_options *options, gjc_error **error);
void gjc_launch_clear(gjc_launch *launch);

/* Checks the first five variables, with the supervisor's or the admission's error codes, and normalises the
 * state directory. */
gjc_status gjc_launch_check(gjc_launch *launch, bool is_supervisor, gjc_error **error);

/* Whether a value that is not blank may be part of a file's name, and of JSON. */
bool gjc_launch_is_safe(const char *value);

#endif
