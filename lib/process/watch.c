/* Watching for a process's exit, and for the end of its background stop. */
#include "base/watch.h"

#include "base/error.h"
#include "os/system.h"
#include "process/stop.h"

/* A stop's thread gives no notice, so the watch looks at its counter. It looks often just after the exit,
 * when a stop usually ends. The slowest pace is for a stop that starts after the watch and fails without any
 * exit. */
#define JUST_EXITED_NS (2 * GJC_MILLISECOND)
#define USUAL_NS (100 * GJC_MILLISECOND)
#define IDLE_NS (5000 * GJC_MILLISECOND)

typedef struct watched {
    gjc_process *process; /* a copy */
    gjc_stop_counter *stops;
    int64_t exit_seen_ns;
    bool has_planned;
} watched;

static void watched_free(void *context)
{
    watched *thing = context;
    if (!thing)
        return;
    gjc_process_free(thing->process);
    gjc_stop_counter_free(thing->stops);
    gjc_os_free(thing);
}

GJC_DEFINE_AUTO(watched);

/* The process whose exit may end what the handle stands for, or NULL if there is none to wait for. */
static gjc_target *find_running(gjc_process *process)
{
    gjc_target *const targets[] = {gjc_process_outermost(process), &process->target};
    for (size_t i = 0; i < GJC_COUNT(targets); i++) {
        const gjc_judgement judgement = gjc_target_judge_here(targets[i]);
        if (judgement.verdict == GJC_PROCESS_ALIVE || judgement.failure < 0)
            return targets[i];
    }
    return NULL;
}

static gjc_status plan_process(void *context, gjc_watch_plan *plan, gjc_error **error)
{
    (void)error;
    watched *thing = context;
    const gjc_target *running = find_running(thing->process);
    if (running)
        gjc_watch_plan_process(plan, running->id.pid);
    /* Its pid may have been reused just before it was named. */
    const bool has_changed = running && find_running(thing->process) != running;
    const unsigned stops = atomic_load(&thing->stops->value);
    const bool is_stopping = stops % 2;
    const unsigned state[] = {running != NULL, stops / 2};
    gjc_watch_plan_state(plan, state, sizeof state);
    if (!thing->has_planned && (!running || (stops > 0 && !is_stopping)))
        gjc_watch_plan_time(plan, 0);
    thing->has_planned = true;

    const int64_t now = gjc_os_monotonic_ns();
    if (!running && !thing->exit_seen_ns)
        thing->exit_seen_ns = now;
    const bool has_just_exited = !running && now - thing->exit_seen_ns < USUAL_NS;
    const int64_t pause = is_stopping && has_just_exited ? JUST_EXITED_NS
                          : is_stopping || !running      ? USUAL_NS
                                                         : IDLE_NS;
    gjc_watch_plan_recheck(plan, has_changed ? now : now + pause);
    return GJC_OK;
}

gjc_status gjc_process_watch(gjc_process *process, gjc_watch *watch, int64_t tag, gjc_error **error)
{
    GJC_REQUIRE(process && watch, error);
    const gjc_judgement judgement = gjc_target_judge_here(gjc_process_outermost(process));
    if (judgement.verdict == GJC_PROCESS_UNCERTAIN && !process->stop)
        return gjc_fail_judged(error, "watch", gjc_process_pid(process), judgement);
    GJC_AUTO(watched) thing = gjc_os_alloc(sizeof *thing);
    if (!thing || (thing->stops = gjc_stop_counter_share(process)) == NULL)
        return gjc_fail_memory(error);
    GJC_TRY(gjc_process_copy(process, &thing->process, error));
    static const gjc_watch_source source = {.plan = plan_process, .free = watched_free, .replans = true};
    return gjc_watch_add(watch, tag, &source, GJC_TAKE(thing), error);
}
