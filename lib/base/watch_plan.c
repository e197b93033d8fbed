/* Running a thing's plan, and keeping its targets subscribed. */
#include "base/error.h"
#include "base/text.h"
#include "base/watch_state.h"
#include "os/fnv.h"
#include "os/system.h"
#include "os/traits.h"

/* A plan that keeps naming new targets is reported, and goes on at its next turn. */
#define MOST_RUNS 4

#define RETRY_NS (250 * GJC_MILLISECOND)

/* After a close the plan is run again at growing intervals, between these two times. */
#define FIRST_RECHECK_NS (GJC_MILLISECOND / 4)
#define LAST_RECHECK_NS (1000 * GJC_MILLISECOND)

static int64_t earlier(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Partial notices only make a report come sooner. A tree gets none, since nobody could then rename its
 * directories. */
static enum gjc_watch_polling subscribe_to_path(gjc_watch_target *target)
{
    if (!GJC_OS_NOTICES_ARE_PARTIAL)
        return gjc_watch_subscribe_to_path(target);
    if (target->depth == 0)
        (void)gjc_watch_subscribe_to_path(target);
    return GJC_WATCH_POLLS_ALL;
}

/* The old subscriptions go last, so that nothing that both need is unwatched in between. */
static void renew(gjc_watch_target *target)
{
    gjc_watch_thing *thing = target->thing;
    gjc_watch_subscription *old = target->subscriptions;
    target->subscriptions = NULL;
    target->is_stale = false;
    const bool is_done = target->kind == GJC_WATCH_PROCESS
                             ? gjc_watch_subscribe_to_exit(target)
                             : gjc_watch_set_polling(target, subscribe_to_path(target));
    gjc_watch_unsubscribe(thing->watch, old);
    /* With both notices and polling, each change would be reported twice. */
    if (target->polling == GJC_WATCH_POLLS_ALL && !GJC_OS_NOTICES_ARE_PARTIAL) {
        gjc_watch_unsubscribe(thing->watch, target->subscriptions);
        target->subscriptions = NULL;
    }
    if (!is_done)
        target->is_stale = thing->has_stale_target = thing->lacks_memory = true;
}

static const char *append(char **end, const char *text)
{
    if (!text)
        return NULL;
    const size_t size = strlen(text) + 1;
    const char *copy = memcpy(*end, text, size);
    *end += size;
    return copy;
}

static gjc_watch_target *add_target(gjc_watch_thing *thing, const gjc_watch_target *wanted, const char *key)
{
    /* The key holds the path and the name, so twice its size is room for all three. */
    GJC_AUTO_FREE gjc_watch_target *target = gjc_os_alloc(sizeof *target + 2 * (strlen(key) + 1));
    if (!target)
        return NULL;
    char *end = (char *)(target + 1);
    *target = *wanted;
    target->thing = thing;
    target->key = append(&end, key);
    target->path = append(&end, wanted->path);
    target->name = append(&end, wanted->name);
    target->is_stale = true;
    target->next = thing->targets;
    gjc_map_entry *entry = gjc_map_put(&thing->targets_by_key, target->key);
    if (!entry)
        return NULL;
    thing->has_new_target = true;
    return entry->pointer = thing->targets = GJC_TAKE(target);
}

static void plan_target(gjc_watch_thing *thing, const gjc_watch_target *wanted)
{
    const char *path = wanted->path ? wanted->path : "";
    GJC_AUTO_FREE char *key =
        gjc_text_format("%d %u %u %ld %zu %s%s", (int)wanted->kind, wanted->flags, wanted->depth,
                        (long)wanted->pid, strlen(path), path, wanted->name ? wanted->name : "");
    const gjc_map_entry *entry = key ? gjc_map_find(&thing->targets_by_key, key) : NULL;
    gjc_watch_target *target = entry ? entry->pointer : NULL;
    if (key && !target)
        target = add_target(thing, wanted, key);
    if (!target) {
        thing->lacks_memory = true;
        return;
    }
    target->is_planned = true;
    /* The pid of a process that has exited may be another's by now. */
    if (target->is_stale || target->has_exited)
        renew(target);
}

void gjc_watch_plan_directory(gjc_watch_plan *plan, const char *path, const char *name, unsigned flags)
{
    plan_target(plan, &(gjc_watch_target){.kind = GJC_WATCH_DIRECTORY,
                                          .path = path,
                                          .name = name && *name ? name : NULL,
                                          .flags = flags & ~(unsigned)GJC_WATCH_FOLLOW});
}

void gjc_watch_plan_tree(gjc_watch_plan *plan, const char *path, unsigned depth, unsigned flags)
{
    plan_target(plan,
                &(gjc_watch_target){.kind = GJC_WATCH_TREE, .path = path, .depth = depth, .flags = flags});
}

void gjc_watch_plan_process(gjc_watch_plan *plan, int32_t pid)
{
    if (pid > 0)
        plan_target(plan, &(gjc_watch_target){.kind = GJC_WATCH_PROCESS, .pid = pid});
}

void gjc_watch_plan_time(gjc_watch_plan *plan, int64_t at_ns)
{
    plan->report_ns = earlier(plan->report_ns, at_ns);
}

void gjc_watch_plan_recheck(gjc_watch_plan *plan, int64_t at_ns)
{
    plan->recheck_ns = earlier(plan->recheck_ns, at_ns);
}

void gjc_watch_plan_state(gjc_watch_plan *plan, const void *data, size_t size)
{
    plan->state = gjc_fnv(plan->state, data, size);
}

static void drop_unplanned(gjc_watch_thing *thing)
{
    for (gjc_watch_target **link = &thing->targets; *link;) {
        gjc_watch_target *target = *link;
        if (target->is_planned) {
            link = &target->next;
            continue;
        }
        *link = target->next;
        gjc_watch_unsubscribe(thing->watch, target->subscriptions);
        gjc_watch_set_polling(target, GJC_WATCH_POLLS_NOTHING);
        gjc_map_remove(&thing->targets_by_key, target->key);
        gjc_os_free(target);
    }
}

static void forget_plan(gjc_watch_thing *thing)
{
    for (gjc_watch_target *target = thing->targets; target; target = target->next)
        target->is_planned = false;
    thing->has_new_target = false;
    thing->state = GJC_FNV_START;
    thing->report_ns = GJC_FOREVER;
    thing->recheck_ns = GJC_FOREVER;
}

void gjc_watch_drop_targets(gjc_watch_thing *thing)
{
    forget_plan(thing);
    drop_unplanned(thing);
    gjc_map_clear(&thing->targets_by_key);
}

/* A plan may have read something before it named it, so it runs until it names nothing new. */
static gjc_status run_plan(gjc_watch_thing *thing, gjc_error **error)
{
    for (int runs = 1;; runs++) {
        const uint64_t state_before = thing->state;
        forget_plan(thing);
        GJC_TRY(thing->source.plan(thing->context, thing, error));
        if (thing->lacks_memory)
            return GJC_OK;
        drop_unplanned(thing);
        thing->has_changed |= state_before != 0 && thing->state != state_before;
        if (!thing->source.replans || !thing->has_new_target)
            return GJC_OK;
        if (runs == MOST_RUNS) {
            gjc_watch_plan_time(thing, 0);
            return GJC_OK;
        }
    }
}

static void renew_stale_targets(gjc_watch_thing *thing)
{
    if (!thing->has_stale_target)
        return;
    thing->has_stale_target = false;
    /* Even if it was reported already: the caller may have read while a subscription was missing. */
    thing->has_changed = true;
    for (gjc_watch_target *target = thing->targets; target; target = target->next)
        if (target->is_stale)
            renew(target);
}

static int64_t next_due(const gjc_watch_thing *thing, int64_t now_ns)
{
    int64_t due_ns = thing->has_failed ? now_ns + RETRY_NS : thing->report_ns;
    if (!thing->source.replans || thing->has_failed)
        return due_ns;
    const int64_t since_close_ns = now_ns - thing->closed_ns;
    if (thing->closed_ns != 0 && since_close_ns < LAST_RECHECK_NS)
        due_ns = earlier(due_ns, now_ns + FIRST_RECHECK_NS + 3 * since_close_ns);
    return earlier(due_ns, thing->recheck_ns);
}

gjc_status gjc_watch_update(gjc_watch_thing *thing, bool runs_plan, gjc_error **error)
{
    if (thing->report_ns <= gjc_os_monotonic_ns()) {
        thing->report_ns = GJC_FOREVER;
        thing->has_changed = true;
    }
    thing->lacks_memory = false;
    renew_stale_targets(thing);
    gjc_status status = runs_plan ? run_plan(thing, error) : GJC_OK;
    if (status == GJC_OK && thing->lacks_memory)
        status = gjc_fail_memory(error);
    /* A change may have gone unseen while the plan was failing. */
    thing->has_changed |= thing->has_failed != (status != GJC_OK);
    thing->has_failed = status != GJC_OK;
    gjc_watch_set_timer(thing, next_due(thing, gjc_os_monotonic_ns()));
    return status;
}
