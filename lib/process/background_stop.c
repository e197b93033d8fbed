/* A stop that does not block: the usual one, on a thread of its own and with its own copies of the handles.
 * A handle owns its stop, so freeing a handle starts here. */
#include "base/cancel.h"
#include "base/error.h"
#include "os/thread.h"
#include "process/stop.h"

#include <inttypes.h>

typedef struct gjc_background_stop {
    gjc_stop_request request;
    gjc_process **copies;
    gjc_stop_counter *counter;
    gjc_os_thread *thread;
    uint64_t starter; /* the fork epoch of the process that has the thread */
    gjc_status status;
    gjc_report *report;
    gjc_error *error;
} gjc_background_stop;

gjc_stop_counter *gjc_stop_counter_share(gjc_process *process)
{
    if (!process->stops && (process->stops = gjc_os_alloc(sizeof *process->stops)) != NULL)
        atomic_init(&process->stops->references, 1);
    if (process->stops)
        atomic_fetch_add(&process->stops->references, 1);
    return process->stops;
}

void gjc_stop_counter_free(gjc_stop_counter *counter)
{
    if (counter && atomic_fetch_sub(&counter->references, 1) == 1)
        gjc_os_free(counter);
}

/* Cancels the stop if it still runs, and waits until it has resumed what it froze. Accepts NULL. */
static void gjc_background_stop_free(gjc_background_stop *stop)
{
    if (!stop)
        return;
    /* In a forked child the thread is gone, and may have been in the middle of changing all this. */
    if (stop->thread && stop->starter != gjc_os_fork_epoch()) {
        gjc_os_thread_forget(stop->thread);
        atomic_fetch_add(&stop->counter->value, atomic_load(&stop->counter->value) % 2);
        return;
    }
    if (stop->thread) {
        gjc_cancel_trigger(stop->copies[0]->cancel);
        gjc_os_thread_join(stop->thread);
    }
    for (size_t i = 0; stop->copies && i < stop->request.count; i++)
        gjc_process_free_without_stop(stop->copies[i]);
    gjc_os_free(stop->copies);
    gjc_stop_counter_free(stop->counter);
    gjc_report_free(stop->report);
    gjc_error_free(stop->error);
    gjc_os_free(stop);
}

GJC_DEFINE_AUTO(gjc_background_stop);

void gjc_process_free(gjc_process *process)
{
    if (!process)
        return;
    gjc_background_stop_free(process->stop);
    gjc_stop_counter_free(process->stops);
    gjc_process_free_without_stop(process);
}

static void work(void *argument)
{
    gjc_background_stop *stop = argument;
    stop->status = gjc_stop_now(&stop->request, &stop->report, &stop->error);
    atomic_fetch_add(&stop->counter->value, 1);
}

static gjc_status start(const gjc_stop_request *request, gjc_error **error)
{
    GJC_AUTO(gjc_background_stop) stop = gjc_os_alloc(sizeof *stop);
    if (!stop)
        return gjc_fail_memory(error);
    stop->request = *request;
    stop->request.processes = stop->copies = gjc_os_alloc(request->count * sizeof(gjc_process *));
    stop->counter = gjc_stop_counter_share(request->processes[0]);
    if (!stop->copies || !stop->counter)
        return gjc_fail_memory(error);
    for (size_t i = 0; i < request->count; i++)
        GJC_TRY(gjc_process_copy(request->processes[i], &stop->copies[i], error));
    GJC_TRY(gjc_cancel_new(&stop->copies[0]->cancel, error));
    if (gjc_cancel_is_triggered(request->processes[0]->cancel))
        gjc_cancel_trigger(stop->copies[0]->cancel);

    stop->starter = gjc_os_fork_epoch();
    atomic_fetch_add(&stop->counter->value, 1);
    const gjc_os_result result = gjc_os_thread_start(work, stop, &stop->thread);
    if (result < 0) {
        atomic_fetch_add(&stop->counter->value, 1);
        return gjc_fail_os(error, result, NULL, "cannot start a thread for the stop");
    }
    request->processes[0]->stop = GJC_TAKE(stop);
    return GJC_OK;
}

static bool is_same_request(const gjc_stop_request *request, const gjc_background_stop *stop)
{
    bool is_same = request->count == stop->request.count && request->is_tree == stop->request.is_tree;
    for (size_t i = 0; is_same && i < request->count; i++)
        is_same = gjc_process_pid(request->processes[i]) == gjc_process_pid(stop->copies[i]);
    return is_same;
}

static gjc_status take_result(const gjc_stop_request *request, gjc_report **report, gjc_error **error)
{
    GJC_AUTO(gjc_background_stop) stop = GJC_TAKE(request->processes[0]->stop);
    for (size_t i = 0; i < request->count; i++)
        (void)gjc_process_reap(request->processes[i], &(gjc_deadline){0});
    if (stop->status != GJC_OK) {
        if (error)
            *error = GJC_TAKE(stop->error);
        return stop->status;
    }
    if (report)
        *report = GJC_TAKE(stop->report);
    return GJC_OK;
}

gjc_status gjc_stop_in_background(const gjc_stop_request *request, gjc_report **report, gjc_error **error)
{
    gjc_process *first = request->processes[0];
    if (first->stop && first->stop->starter != gjc_os_fork_epoch())
        gjc_background_stop_free(GJC_TAKE(first->stop));
    if (!first->stop)
        GJC_TRY(start(request, error));
    else if (!is_same_request(request, first->stop))
        return gjc_fail(error, GJC_ERR_STATE, NULL,
                        "another stop of process %" PRId64 " has not given its result",
                        gjc_process_pid(first));
    else if (gjc_cancel_is_triggered(first->cancel))
        gjc_cancel_trigger(first->stop->copies[0]->cancel);
    if (atomic_load(&first->stops->value) % 2 == 0)
        return take_result(request, report, error);
    return gjc_fail(error, GJC_ERR_TIMEOUT, NULL, "the stop of process %" PRId64 " is under way",
                    gjc_process_pid(first));
}
