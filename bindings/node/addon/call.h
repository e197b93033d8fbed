/* One call of a libgjc function: its arguments are checked and copied, it runs on any thread, and its results
 * become JavaScript values. Only call_run() may be used off the JavaScript thread. */
#ifndef GJC_NODE_CALL_H
#define GJC_NODE_CALL_H

#include "handles.h"
#include "table.h"

#define NAPI_VERSION 8
#include <node_api.h>

typedef struct call {
    const function *function;
    handles *table;
    slot slots[SLOTS_MAX];
    size_t length;   /* of the last bytes or array that were read */
    handle_id *used; /* the handles that the call has marked */
    size_t used_count;
    gjc_status status;
    gjc_error *error;
    const char *refusal; /* the message of a failure that the addon found by itself */
} call;

/* Fills a call that has its function and table, and zeros otherwise. It gives false after it has either
 * thrown, for an argument of the wrong type, or set the status. End the call in every case. */
bool call_read_arguments(napi_env env, call *self, const napi_value *arguments);

void call_run(call *self);

/* The results of a call whose status is GJC_OK: undefined for none, and an array for several. NULL if they
 * could not be converted. */
napi_value call_results(napi_env env, call *self);

/* The failure as a GjcError, which `make_error` makes from JSON; or the exception that is pending. */
napi_value call_failure(napi_env env, const call *self, napi_ref make_error);

/* Frees the copied arguments and any results that were not converted, and lets go of the handles. */
void call_end(call *self);

/* Records a failure, and gives false. The message is static, and needs no escapes in JSON. */
bool call_refuse(call *self, gjc_status status, const char *message);

static inline bool call_out_of_memory(call *self)
{
    return call_refuse(self, GJC_ERR_NO_MEMORY, "out of memory");
}

#endif
