/* Stops that block, and stops that run on a thread. Private to this area. */
#ifndef GJC_PROCESS_STOP_H
#define GJC_PROCESS_STOP_H

#include "process/handle.h"

#include <stdatomic.h>

typedef struct gjc_stop_request {
    gjc_process *const *processes;
    size_t count;
    bool is_tree;
    int64_t grace_ms;
    int64_t timeout_ms;
} gjc_stop_request;

/* How many of the processes are contained. */
size_t gjc_stop_count_groups(const gjc_stop_request *request);

gjc_status gjc_stop_now(const gjc_stop_request *request, gjc_report **report, gjc_error **error);

/* Starts the stop that the first handle keeps, or takes its result. */
gjc_status gjc_stop_in_background(const gjc_stop_request *request, gjc_report **report, gjc_error **error);

/* Counts the starts and ends of a handle's background stops, so it is odd during one. Watches share it. */
typedef struct gjc_stop_counter {
    atomic_size_t references;
    atomic_uint value;
} gjc_stop_counter;

/* Gives a reference to the handle's counter, or NULL. */
gjc_stop_counter *gjc_stop_counter_share(gjc_process *process);
void gjc_stop_counter_free(gjc_stop_counter *counter);

#endif
