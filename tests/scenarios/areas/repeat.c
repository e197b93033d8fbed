/* Repeats any operation, for the scenarios in which two parties act at once. */
#include "roles.h"

#define READS 400

/* Ends at the first failure. */
static gjc_status repeat(struct call *call, bool until_interrupted)
{
    const struct operation *operation = find_operation(call->words[0]);
    gjc_status status = GJC_OK;
    call->words++;
    for (int count = 0; status == GJC_OK && (until_interrupted ? !is_interrupted() : count < READS); count++)
        status = operation->perform(call);
    return status;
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
