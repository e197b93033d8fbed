/* The things that need attention: a queue for now, and a heap for later. */
#include "base/watch_state.h"

void gjc_watch_enqueue(gjc_watch_thing *thing)
{
    if (thing->is_queued)
        return;
    gjc_watch *watch = thing->watch;
    thing->is_queued = true;
    thing->previous_queued = watch->last_queued;
    thing->next_queued = NULL;
    *(watch->last_queued ? &watch->last_queued->next_queued : &watch->first_queued) = thing;
    watch->last_queued = thing;
}

void gjc_watch_dequeue(gjc_watch_thing *thing)
{
    if (!thing->is_queued)
        return;
    gjc_watch_thing *previous = thing->previous_queued;
    gjc_watch_thing *next = thing->next_queued;
    *(previous ? &previous->next_queued : &thing->watch->first_queued) = next;
    *(next ? &next->previous_queued : &thing->watch->last_queued) = previous;
    thing->is_queued = false;
}

void gjc_watch_note_change(gjc_watch_target *target, bool is_stale)
{
    target->is_stale |= is_stale;
    target->thing->has_stale_target |= is_stale;
    target->thing->has_changed = true;
    gjc_watch_enqueue(target->thing);
}

static void put_at(gjc_watch_thing *thing, size_t place)
{
    thing->watch->timers[place] = thing;
    thing->timer_place = place;
}

/* Fills the free `place` of the heap, and moves the thing up or down to where it belongs. */
static void sift(gjc_watch_thing *thing, size_t place)
{
    gjc_watch_thing *const *timers = thing->watch->timers;
    const size_t count = thing->watch->timer_count;
    for (; place > 1 && timers[place / 2]->due_ns > thing->due_ns; place /= 2)
        put_at(timers[place / 2], place);
    for (size_t child; (child = 2 * place) <= count; place = child) {
        child += child < count && timers[child + 1]->due_ns < timers[child]->due_ns;
        if (timers[child]->due_ns >= thing->due_ns)
            break;
        put_at(timers[child], place);
    }
    put_at(thing, place);
}

void gjc_watch_set_timer(gjc_watch_thing *thing, int64_t due_ns)
{
    gjc_watch *watch = thing->watch;
    const size_t place = thing->timer_place;
    thing->due_ns = due_ns;
    if (due_ns != GJC_FOREVER) {
        sift(thing, place > 0 ? place : ++watch->timer_count);
    } else if (place > 0) {
        gjc_watch_thing *last = watch->timers[watch->timer_count--];
        thing->timer_place = 0;
        if (last != thing)
            sift(last, place);
    }
}

int64_t gjc_watch_first_timer(const gjc_watch *watch)
{
    return watch->timer_count > 0 ? watch->timers[1]->due_ns : GJC_FOREVER;
}

void gjc_watch_enqueue_due(gjc_watch *watch, int64_t now_ns)
{
    while (gjc_watch_first_timer(watch) <= now_ns) {
        gjc_watch_thing *thing = watch->timers[1];
        gjc_watch_set_timer(thing, GJC_FOREVER);
        gjc_watch_enqueue(thing);
    }
}
