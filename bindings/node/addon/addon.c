/* What the addon exports, and its state in one JavaScript thread: the main one or a Worker.
 *
 *   call(index, ...arguments)   calls a function of the table now
 *   start(index, ...arguments)  calls it on another thread, and gives a promise
 *   forget(handle)              drops a handle that was lent
 *   isSame(handle, handle)      tells whether two handles are one object
 *   descriptor(fd)              gives what the library takes for a descriptor
 *   setErrorMaker(function)     says how the JSON of a failure becomes an exception
 *   none, tableHash             the value that stands for NULL; see table.h
 */
#include "call.h"
#include "host.h"
#include "pool.h"

#include <stdlib.h>

typedef struct instance {
    handles table;
    pool *threads; /* NULL once JavaScript's thread is ending */
    napi_threadsafe_function announcer;
    napi_ref make_error;
    size_t running;
    int owners; /* runtimes call the three finalizers in different orders, and the last frees this */
} instance;

typedef struct job {
    task task;
    call call;
    napi_deferred deferred;
} job;

static void run_job(task *work)
{
    call_run(&((job *)work)->call);
}

static void free_job(job *ended)
{
    call_end(&ended->call);
    free(ended);
}

static void announce(void *context)
{
    const instance *state = context;
    napi_call_threadsafe_function(state->announcer, NULL, napi_tsfn_nonblocking);
}

static void settle(napi_env env, const instance *state, job *finished)
{
    napi_value results = finished->call.status == GJC_OK ? call_results(env, &finished->call) : NULL;
    napi_value failure = results ? NULL : call_failure(env, &finished->call, state->make_error);
    napi_deferred deferred = finished->deferred;
    /* Settling may run JavaScript at once, which must find the handles free. */
    free_job(finished);
    if (results)
        napi_resolve_deferred(env, deferred, results);
    else
        napi_reject_deferred(env, deferred, failure);
}

static void settle_finished(napi_env env, napi_value callback, void *context, void *data)
{
    (void)callback;
    (void)data;
    instance *state = context;
    for (task *finished; env && state->threads && (finished = pool_take_finished(state->threads));) {
        if (--state->running == 0)
            napi_unref_threadsafe_function(env, state->announcer);
        settle(env, state, (job *)finished);
    }
}

/* Reads the function's index and its arguments. Gives NULL after it has thrown. */
static instance *begin_call(napi_env env, napi_callback_info info, call *self)
{
    napi_value arguments[SLOTS_MAX + 1];
    size_t count = SLOTS_MAX + 1;
    void *data = NULL;
    uint32_t index = 0;
    if (napi_get_cb_info(env, info, &count, arguments, NULL, &data) != napi_ok ||
        napi_get_value_uint32(env, arguments[0], &index) != napi_ok || index >= function_count) {
        napi_throw_type_error(env, NULL, "libgjc has no such function");
        return NULL;
    }
    instance *state = data;
    *self = (call){.function = &functions[index], .table = &state->table};
    if (!state->threads)
        call_refuse(self, GJC_ERR_STATE, "this thread is ending");
    else if (call_read_arguments(env, self, arguments + 1))
        return state;
    if (self->status != GJC_OK)
        napi_throw(env, call_failure(env, self, state->make_error));
    call_end(self);
    return NULL;
}

static napi_value call_now(napi_env env, napi_callback_info info)
{
    call self;
    const instance *state = begin_call(env, info, &self);
    if (!state)
        return NULL;
    call_run(&self);
    napi_value results = self.status == GJC_OK ? call_results(env, &self) : NULL;
    if (!results)
        napi_throw(env, call_failure(env, &self, state->make_error));
    call_end(&self);
    return results;
}

static napi_value start(napi_env env, napi_callback_info info)
{
    job *made = malloc(sizeof *made);
    if (!made) {
        napi_throw_range_error(env, NULL, "out of memory");
        return NULL;
    }
    instance *state = begin_call(env, info, &made->call);
    if (!state) {
        free(made);
        return NULL;
    }
    napi_value promise = NULL;
    if (napi_create_promise(env, &made->deferred, &promise) != napi_ok) {
        free_job(made);
    } else if (!pool_submit(state->threads, &made->task)) {
        call_refuse(&made->call, GJC_ERR_NO_MEMORY, "cannot start another thread");
        settle(env, state, made);
    } else if (state->running++ == 0) {
        napi_ref_threadsafe_function(env, state->announcer);
    }
    return promise;
}

static instance *read_arguments(napi_env env, napi_callback_info info, size_t count, napi_value *arguments)
{
    void *data = NULL;
    napi_get_cb_info(env, info, &count, arguments, NULL, &data);
    return data;
}

static const handle *find(napi_env env, const instance *state, napi_value argument)
{
    handle_id id = 0;
    return napi_get_value_int64(env, argument, &id) == napi_ok ? handles_find(&state->table, id) : NULL;
}

static napi_value forget(napi_env env, napi_callback_info info)
{
    napi_value argument = NULL;
    instance *state = read_arguments(env, info, 1, &argument);
    handle_id id = 0;
    if (state && napi_get_value_int64(env, argument, &id) == napi_ok)
        handles_remove(&state->table, id);
    return NULL;
}

static napi_value is_same(napi_env env, napi_callback_info info)
{
    napi_value arguments[2] = {NULL};
    const instance *state = read_arguments(env, info, 2, arguments);
    const handle *first = state ? find(env, state, arguments[0]) : NULL;
    const handle *second = state ? find(env, state, arguments[1]) : NULL;
    napi_value answer = NULL;
    napi_get_boolean(env, first && second && first->object == second->object, &answer);
    return answer;
}

/* What is no descriptor above 2 is left as it is, for the call that takes it to judge. */
static napi_value descriptor(napi_env env, napi_callback_info info)
{
    napi_value value = NULL;
    double fd = 0;
    if (read_arguments(env, info, 1, &value) && napi_get_value_double(env, value, &fd) == napi_ok && fd > 2 &&
        fd <= INT32_MAX && (double)(int32_t)fd == fd)
        napi_create_int64(env, host_descriptor((int32_t)fd), &value);
    return value;
}

static napi_value set_error_maker(napi_env env, napi_callback_info info)
{
    napi_value maker = NULL;
    instance *state = read_arguments(env, info, 1, &maker);
    if (!state)
        return NULL;
    if (state->make_error)
        napi_delete_reference(env, state->make_error);
    state->make_error = NULL;
    napi_create_reference(env, maker, 1, &state->make_error);
    return NULL;
}

/* JavaScript's thread is ending, perhaps in the middle of anything. */
static void shut_down(void *data)
{
    instance *state = data;
    if (state->threads) {
        handles_cancel_all(&state->table);
        pool_stop(state->threads);
        for (task *finished; (finished = pool_take_finished(state->threads));)
            free_job((job *)finished);
        pool_free(state->threads);
        state->threads = NULL;
        handles_close(&state->table);
    }
    if (--state->owners == 0)
        free(state);
}

static void finalize(napi_env env, void *data, void *hint)
{
    (void)env;
    (void)hint;
    shut_down(data);
}

static bool attach(napi_env env, instance *state)
{
    napi_value name = NULL;
    if (napi_set_instance_data(env, state, finalize, NULL) != napi_ok)
        return false;
    state->owners++;
    if (napi_create_string_utf8(env, "libgjc", NAPI_AUTO_LENGTH, &name) != napi_ok ||
        napi_create_threadsafe_function(env, NULL, NULL, name, 0, 1, state, finalize, state, settle_finished,
                                        &state->announcer) != napi_ok)
        return false;
    state->owners++;
    /* Hooks run in reverse order, so this one stops the threads while they can still announce. */
    if (napi_add_env_cleanup_hook(env, shut_down, state) != napi_ok)
        return false;
    state->owners++;
    state->threads = pool_new(run_job, announce, state);
    return state->threads && napi_unref_threadsafe_function(env, state->announcer) == napi_ok;
}

/* The macro defines this too, without a prototype. */
NAPI_MODULE_EXPORT int32_t NODE_API_MODULE_GET_API_VERSION(void);

NAPI_MODULE_INIT()
{
    instance *state = calloc(1, sizeof *state);
    napi_value none = NULL;
    napi_value hash = NULL;
    if (!state || !attach(env, state) || napi_create_external(env, state, NULL, NULL, &none) != napi_ok ||
        napi_create_string_utf8(env, table_hash, NAPI_AUTO_LENGTH, &hash) != napi_ok) {
        if (state && state->owners == 0)
            free(state);
        napi_throw_error(env, NULL, "libgjc could not be set up");
        return NULL;
    }
    const napi_property_descriptor properties[] = {
        {.utf8name = "call", .method = call_now, .data = state},
        {.utf8name = "start", .method = start, .data = state},
        {.utf8name = "forget", .method = forget, .data = state},
        {.utf8name = "isSame", .method = is_same, .data = state},
        {.utf8name = "descriptor", .method = descriptor, .data = state},
        {.utf8name = "setErrorMaker", .method = set_error_maker, .data = state},
        {.utf8name = "none", .value = none},
        {.utf8name = "tableHash", .value = hash},
    };
    napi_define_properties(env, exports, sizeof properties / sizeof *properties, properties);
    return exports;
}
