/* A watch's things, and waiting for them. */
#include "base/cancel.h"
#include "base/error.h"
#include "base/watch_state.h"
#include "os/system.h"

#define UNKNOWN_TIME (-1)

static gjc_status open_notifier(gjc_watch *watch, gjc_error **error)
{
    watch->handle = gjc_os_notifier_open(&watch->notifier);
    if (watch->handle < 0)
        return gjc_fail_os(error, watch->handle, NULL, "cannot create a watch");
    watch->fork_epoch = gjc_os_fork_epoch();
    watch->alarm_ns = GJC_FOREVER;
    return GJC_OK;
}

gjc_status gjc_watch_new(gjc_watch **watch, gjc_error **error)
{
    GJC_REQUIRE(watch, error);
    GJC_AUTO_FREE gjc_watch *made = gjc_os_alloc(sizeof *made);
    if (!made)
        return gjc_fail_memory(error);
    made->things = (gjc_map){.key_size = sizeof(int64_t), .copies_keys = true};
    made->nodes.key_size = sizeof(int64_t);
    made->polled_processes.key_size = sizeof(int64_t);
    made->polled_targets = (gjc_map){.key_size = sizeof(uintptr_t), .copies_keys = true};
    GJC_TRY(open_notifier(made, error));
    *watch = GJC_TAKE(made);
    return GJC_OK;
}

/* In a forked child, lets go of the parent's notifier and starts afresh. It is closed first, so that
 * unsubscribing does not reach the parent. */
static gjc_status adopt_after_fork(gjc_watch *watch, gjc_error **error)
{
    if (watch->fork_epoch == gjc_os_fork_epoch())
        return GJC_OK;
    gjc_os_notifier_close(&watch->notifier);
    watch->is_in_event_loop = false;
    watch->has_cancel_flag = false;
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&watch->things, entry)) != NULL;) {
        for (const gjc_watch_thing *thing = entry->pointer; thing; thing = thing->next_with_tag) {
            for (gjc_watch_target *target = thing->targets; target; target = target->next) {
                gjc_watch_unsubscribe(watch, target->subscriptions);
                target->subscriptions = NULL;
            }
        }
    }
    gjc_watch_distrust_all(watch);
    return open_notifier(watch, error);
}

/* When there is next something to do, even if no event comes. */
static int64_t next_due(const gjc_watch *watch)
{
    const int64_t timer_ns = gjc_watch_first_timer(watch);
    const int64_t poll_ns = gjc_watch_next_poll(watch);
    if (watch->first_queued)
        return 0;
    return timer_ns < poll_ns ? timer_ns : poll_ns;
}

/* Makes the descriptor readable when gjc_watch_next() is due. */
static gjc_os_result arm(gjc_watch *watch)
{
    if (!watch->is_in_event_loop)
        return 0;
    int64_t due_ns = next_due(watch);
    if (watch->cancel && !watch->has_cancel_flag) {
        const gjc_os_handle flag = gjc_cancel_fd(watch->cancel);
        watch->has_cancel_flag = flag >= 0 && gjc_os_notifier_add_flag(&watch->notifier, flag) == 0;
        const int64_t poll_ns = gjc_os_monotonic_ns() + GJC_WATCH_POLL_NS;
        if (!watch->has_cancel_flag && poll_ns < due_ns)
            due_ns = poll_ns;
    }
    if (due_ns == watch->alarm_ns)
        return 0;
    const gjc_os_result result = gjc_os_notifier_set_alarm(&watch->notifier, due_ns);
    watch->alarm_ns = result < 0 ? UNKNOWN_TIME : due_ns;
    return result;
}

static gjc_status arm_or_fail(gjc_watch *watch, gjc_error **error)
{
    const gjc_os_result result = arm(watch);
    return result < 0 ? gjc_fail_os(error, result, NULL, "cannot set the timer of a watch") : GJC_OK;
}

static void free_thing(gjc_watch_thing *thing)
{
    gjc_watch_drop_targets(thing);
    gjc_watch_dequeue(thing);
    gjc_watch_set_timer(thing, GJC_FOREVER);
    if (thing->source.free)
        thing->source.free(thing->context);
    thing->watch->thing_count--;
    gjc_os_free(thing);
}

static gjc_status start_thing(gjc_watch_thing *thing, gjc_error **error)
{
    gjc_watch *watch = thing->watch;
    GJC_TRY(adopt_after_fork(watch, error));
    if (!GJC_GROW(watch->timers, watch->timer_capacity, watch->thing_count + 1))
        return gjc_fail_memory(error);
    GJC_TRY(gjc_watch_update(thing, true, error));
    if (thing->has_changed)
        gjc_watch_enqueue(thing);
    GJC_TRY(arm_or_fail(watch, error));
    gjc_map_entry *entry = gjc_map_put(&watch->things, &thing->tag);
    if (!entry)
        return gjc_fail_memory(error);
    thing->next_with_tag = entry->pointer;
    entry->pointer = thing;
    return GJC_OK;
}

gjc_status gjc_watch_add(gjc_watch *watch, int64_t tag, const gjc_watch_source *source, void *context,
                         gjc_error **error)
{
    gjc_watch_thing *thing = watch ? gjc_os_alloc(sizeof *thing) : NULL;
    if (!thing) {
        if (source->free)
            source->free(context);
        GJC_REQUIRE(watch, error);
        return gjc_fail_memory(error);
    }
    *thing = (gjc_watch_thing){
        .watch = watch, .tag = tag, .source = *source, .context = context, .report_ns = GJC_FOREVER};
    watch->thing_count++;
    /* Events from before the add are no changes of this thing. */
    if (watch->fork_epoch == gjc_os_fork_epoch())
        (void)gjc_watch_take_events(watch);
    const gjc_status status = start_thing(thing, error);
    if (status != GJC_OK) {
        free_thing(thing);
        (void)arm(watch);
    }
    return status;
}

static void free_things(gjc_watch_thing *first)
{
    for (gjc_watch_thing *next; first; first = next) {
        next = first->next_with_tag;
        free_thing(first);
    }
}

void gjc_watch_remove(gjc_watch *watch, int64_t tag)
{
    const gjc_map_entry *entry = watch ? gjc_map_find(&watch->things, &tag) : NULL;
    if (!entry)
        return;
    (void)adopt_after_fork(watch, NULL);
    free_things(entry->pointer);
    gjc_map_remove(&watch->things, &tag);
    (void)arm(watch);
}

void gjc_watch_set_cancel(gjc_watch *watch, gjc_cancel *cancel)
{
    if (!watch)
        return;
    (void)adopt_after_fork(watch, NULL);
    if (watch->has_cancel_flag)
        gjc_os_notifier_remove_flag(&watch->notifier, gjc_cancel_fd(watch->cancel));
    watch->has_cancel_flag = false;
    gjc_cancel_attach(&watch->cancel, cancel);
    (void)arm(watch);
}

gjc_status gjc_watch_fd(gjc_watch *watch, int64_t *handle, gjc_error **error)
{
    GJC_REQUIRE(watch && handle, error);
    GJC_TRY(adopt_after_fork(watch, error));
    watch->is_in_event_loop = true;
    GJC_TRY(arm_or_fail(watch, error));
    *handle = watch->handle;
    return GJC_OK;
}

/* Updates the queued things up to the first that has changed. Its new subscriptions are in place before the
 * caller reads, so no later change is missed. */
static gjc_watch_thing *find_changed(gjc_watch *watch)
{
    const int64_t now_ns = gjc_os_monotonic_ns();
    if (gjc_watch_next_poll(watch) <= now_ns)
        gjc_watch_poll(watch);
    gjc_watch_enqueue_due(watch, now_ns);
    for (gjc_watch_thing *thing; (thing = watch->first_queued) != NULL;) {
        gjc_watch_dequeue(thing);
        (void)gjc_watch_update(thing, thing->source.replans, NULL);
        if (thing->has_changed)
            return thing;
    }
    return NULL;
}

static gjc_status wait_for_change(gjc_watch *watch, const gjc_deadline *deadline, gjc_watch_thing **changed,
                                  gjc_error **error)
{
    for (;;) {
        if (gjc_cancel_is_triggered(watch->cancel))
            return gjc_fail(error, GJC_ERR_CANCELLED, NULL, "the wait for a change was cancelled");
        gjc_os_result result = gjc_watch_take_events(watch);
        if (result >= 0) {
            *changed = find_changed(watch);
            if (*changed)
                return GJC_OK;
            if (gjc_deadline_check(deadline) == GJC_ERR_TIMEOUT)
                return gjc_fail(error, GJC_ERR_TIMEOUT, NULL, "nothing changed before the timeout");
            /* An alarm that has gone off would end the sleep at once. */
            GJC_TRY(arm_or_fail(watch, error));
            const int64_t due_ns = next_due(watch);
            result = gjc_deadline_wait(deadline, &watch->handle, 1,
                                       due_ns == GJC_FOREVER ? GJC_FOREVER : due_ns - gjc_os_monotonic_ns());
        }
        if (result < 0)
            return gjc_fail_os(error, result, NULL, "cannot wait for a change");
    }
}

gjc_status gjc_watch_next(gjc_watch *watch, int64_t timeout_ms, int64_t *tag, gjc_error **error)
{
    GJC_REQUIRE(watch && tag, error);
    gjc_deadline deadline;
    GJC_TRY(gjc_deadline_start(&deadline, timeout_ms, watch->cancel, error));
    GJC_TRY(adopt_after_fork(watch, error));
    gjc_watch_thing *changed = NULL;
    GJC_AUTO(gjc_error) caught = NULL;
    const gjc_status status = wait_for_change(watch, &deadline, &changed, error ? &caught : NULL);
    const gjc_status armed = arm_or_fail(watch, error);
    if (armed != GJC_OK) {
        if (changed)
            gjc_watch_enqueue(changed);
        return armed;
    }
    if (!changed) {
        if (error)
            *error = GJC_TAKE(caught);
        return status;
    }
    changed->has_changed = false;
    *tag = changed->tag;
    return GJC_OK;
}

void gjc_watch_free(gjc_watch *watch)
{
    if (!watch)
        return;
    /* Closing first saves a call for each node, and in a forked child leaves the parent's alone. */
    gjc_os_notifier_close(&watch->notifier);
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&watch->things, entry)) != NULL;)
        free_things(entry->pointer);
    gjc_map_clear(&watch->things);
    gjc_map_clear(&watch->nodes);
    gjc_map_clear(&watch->topics);
    gjc_map_clear(&watch->polled_targets);
    gjc_map_clear(&watch->polled_processes);
    gjc_cancel_attach(&watch->cancel, NULL);
    gjc_os_free(watch->timers);
    gjc_os_free(watch);
}
