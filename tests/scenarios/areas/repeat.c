/* Repeats any operation, for the scenarios in which two parties act at once. */
#include "roles.h"

#include <time.h>

/* "Often" is this many times, or fewer where that would take longer than this. */
#define OFTEN_COUNT 400
#define OFTEN_SECONDS 2

/* Ends at the first failure. */
static gjc_status repeat(struct call *call, bool until_interrupted)
{
    const struct operation *operation = find_operation(call->words[0]);
    const time_t start = time(NULL);
    call->words++;
    for (int count = 1;; count++) {
        const gjc_status status = operation->perform(call);
        const bool is_done = until_interrupted
                                 ? is_interrupted()
                                 : count == OFTEN_COUNT || difftime(time(NULL), start) >= OFTEN_SECONDS;
        if (status != GJC_OK || is_done)
            return status;
    }
}

/* OPERATION [ARGUMENT]... */
static gjc_status repeat_often(struct call *call)
{
    return repeat(call, false);
}

/* OPERATION [ARGUMENT]... */
static gjc_status repeat_until_interrupted(struct call *call)
{
    return repeat(call, true);
}

const struct area repeat_area = {
    (const struct operation[]){{"often", repeat_often}, {"until_interrupted", repeat_until_interrupted}, {0}},
    (const struct scenario[]){{0}},
    NULL,
};
