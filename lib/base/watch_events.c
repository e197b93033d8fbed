/* Subscriptions, and passing each event to those that it concerns.
 *
 * Subscriptions to the same name of the same node form a topic, which is found by hash. So the cost of an
 * event does not depend on how much else is watched. */
#include "base/buffer.h"
#include "base/spelling.h"
#include "base/watch_state.h"
#include "os/mount.h"
#include "os/pid_lookup.h"
#include "os/system.h"

#include <inttypes.h>
#include <stdio.h>

/* Further processes are polled, which leaves the host its descriptors. */
#define MOST_PINS 32

#define TOPIC_KEY_SIZE (sizeof "ffffffffffffffff=" + GJC_OS_NAME_MAX)

struct node {
    int64_t id; /* the notifier's for a file; for a process, its pid negated */
    size_t references;
    bool has_prefix_of_length[GJC_OS_NAME_MAX + 1];
    gjc_os_handle pin;
    uint64_t start_ticks;
    bool is_running;
};

struct topic {
    struct node *node;
    gjc_watch_subscription *first;
    char key[];
};

struct gjc_watch_subscription {
    gjc_watch_target *target;
    struct topic *topic;
    unsigned kinds;
    unsigned stale_kinds;
    gjc_watch_subscription *previous;
    gjc_watch_subscription *next;
    gjc_watch_subscription *next_of_target;
};

enum topic_type {
    ITSELF = '.',
    NAME = '=',
    PREFIX = '*',
};

static void format_key(char key[TOPIC_KEY_SIZE], int64_t id, enum topic_type type, const char *name,
                       size_t length)
{
    (void)snprintf(key, TOPIC_KEY_SIZE, "%" PRIx64 "%c%.*s", (uint64_t)id, (char)type, (int)length, name);
}

/* Where a volume tells two spellings apart after all, a change is reported needlessly. */
static const char *fold(const char *name, char space[GJC_SPELLING_SIZE])
{
    return gjc_spelling_fold(name, gjc_os_ignored_in_names(NULL), space);
}

static void *find(const gjc_map *map, const void *key)
{
    const gjc_map_entry *entry = gjc_map_find(map, key);
    return entry ? entry->pointer : NULL;
}

/* Frees the block if it cannot be put under the key, which lies inside it. */
static void *put(gjc_map *map, const void *key, void *block)
{
    gjc_map_entry *entry = gjc_map_put(map, key);
    if (entry)
        return entry->pointer = block;
    gjc_os_free(block);
    return NULL;
}

static struct node *add_node(gjc_watch *watch, int64_t id)
{
    struct node *node = gjc_os_alloc(sizeof *node);
    if (!node)
        return NULL;
    node->id = id;
    node->pin = -1;
    return put(&watch->nodes, &node->id, node);
}

static void stop_watching_process(gjc_watch *watch, struct node *node)
{
    if (node->pin >= 0) {
        gjc_os_notifier_remove_pin(&watch->notifier, node->pin);
        gjc_os_close(gjc_take_fd(&node->pin));
        watch->pin_count--;
    }
    gjc_map_remove(&watch->polled_processes, &node->id);
    node->is_running = false;
}

static void drop_if_unused(gjc_watch *watch, struct node *node)
{
    if (node->references > 0)
        return;
    if (node->id > 0)
        gjc_os_notifier_remove_path(&watch->notifier, node->id);
    else
        stop_watching_process(watch, node);
    gjc_map_remove(&watch->nodes, &node->id);
    gjc_os_free(node);
}

static struct topic *find_or_add_topic(gjc_watch *watch, struct node *node,
                                       const gjc_watch_interest *interest)
{
    char space[GJC_SPELLING_SIZE];
    const char *name = fold(interest->name ? interest->name : "", space);
    const size_t length = strnlen(name, GJC_OS_NAME_MAX);
    const enum topic_type type = interest->is_prefix ? PREFIX : NAME;
    char key[TOPIC_KEY_SIZE];
    format_key(key, node->id, interest->name ? type : ITSELF, name, length);
    node->has_prefix_of_length[length] |= interest->is_prefix;
    struct topic *topic = find(&watch->topics, key);
    if (topic)
        return topic;
    const size_t key_size = strlen(key) + 1;
    topic = gjc_os_alloc(sizeof *topic + key_size);
    if (!topic)
        return NULL;
    topic->node = node;
    return put(&watch->topics, memcpy(topic->key, key, key_size), topic);
}

static bool subscribe(gjc_watch_target *target, struct node *node, const gjc_watch_interest *interest)
{
    gjc_watch *watch = target->thing->watch;
    GJC_AUTO_FREE gjc_watch_subscription *made = gjc_os_alloc(sizeof *made);
    struct topic *topic = made ? find_or_add_topic(watch, node, interest) : NULL;
    if (!topic) {
        drop_if_unused(watch, node);
        return false;
    }
    *made = (gjc_watch_subscription){.target = target,
                                     .topic = topic,
                                     .kinds = interest->kinds,
                                     .stale_kinds = interest->stale_kinds,
                                     .next = topic->first,
                                     .next_of_target = target->subscriptions};
    if (topic->first)
        topic->first->previous = made;
    node->references++;
    target->subscriptions = topic->first = GJC_TAKE(made);
    return true;
}

static bool is_local(const char *path)
{
    GJC_AUTO_FD const gjc_os_handle fd = gjc_os_open(GJC_OS_CWD, path, GJC_OS_PIN, 0);
    return fd >= 0 && gjc_os_is_local(fd) == 1;
}

bool gjc_watch_subscribe(gjc_watch_target *target, const char *path, gjc_watch_interest interest)
{
    gjc_watch *watch = target->thing->watch;
    const int64_t id = gjc_os_notifier_add_path(&watch->notifier, path, interest.kinds);
    if (id < 0)
        return false;
    struct node *node = find(&watch->nodes, &id);
    if (!node && is_local(path))
        node = add_node(watch, id);
    if (node)
        return subscribe(target, node, &interest);
    gjc_os_notifier_remove_path(&watch->notifier, id);
    return false;
}

/* A process that cannot be looked up may be running, so it is polled. Gives false if memory ran out. */
static bool start_watching_process(gjc_watch *watch, struct node *node)
{
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(-node->id);
    if (lookup.found == GJC_OS_FOUND_NOTHING || lookup.found == GJC_OS_FOUND_THREAD)
        return true;
    node->start_ticks = lookup.has_facts ? lookup.facts.ticks : 0;
    if (lookup.pin >= 0 && watch->pin_count < MOST_PINS &&
        gjc_os_notifier_add_pin(&watch->notifier, lookup.pin, lookup.pid) == 0) {
        node->pin = gjc_take_fd(&lookup.pin);
        watch->pin_count++;
    } else if (!gjc_map_put(&watch->polled_processes, &node->id)) {
        return false;
    }
    node->is_running = true;
    return true;
}

bool gjc_watch_subscribe_to_exit(gjc_watch_target *target)
{
    gjc_watch *watch = target->thing->watch;
    const int64_t id = -(int64_t)target->pid;
    struct node *node = find(&watch->nodes, &id);
    if (!node)
        node = add_node(watch, id);
    if (!node || !subscribe(target, node, &(gjc_watch_interest){.kinds = GJC_OS_EVENT_EXIT}) ||
        (!node->is_running && !start_watching_process(watch, node)))
        return false;
    if (!node->is_running && !target->has_exited)
        gjc_watch_note_change(target, false);
    target->has_exited = !node->is_running;
    return true;
}

void gjc_watch_unsubscribe(gjc_watch *watch, gjc_watch_subscription *subscriptions)
{
    while (subscriptions) {
        GJC_AUTO_FREE gjc_watch_subscription *each = subscriptions;
        subscriptions = each->next_of_target;
        struct topic *topic = each->topic;
        struct node *node = topic->node;
        *(each->previous ? &each->previous->next : &topic->first) = each->next;
        if (each->next)
            each->next->previous = each->previous;
        if (!topic->first) {
            gjc_map_remove(&watch->topics, topic->key);
            gjc_os_free(topic);
        }
        node->references--;
        drop_if_unused(watch, node);
    }
}

static void publish(const gjc_watch *watch, const gjc_os_event *event, enum topic_type type, size_t length)
{
    char key[TOPIC_KEY_SIZE];
    format_key(key, event->id, type, event->name, length);
    const struct topic *topic = find(&watch->topics, key);
    for (const gjc_watch_subscription *each = topic ? topic->first : NULL; each; each = each->next) {
        const unsigned kinds = each->kinds & event->kinds;
        if (kinds & GJC_OS_EVENT_CLOSE)
            each->target->thing->closed_ns = gjc_os_monotonic_ns();
        if (kinds & GJC_OS_EVENT_EXIT)
            each->target->has_exited = true;
        /* The caller's own calls unlock all the time, so only the plan can tell whether anything changed. */
        if (kinds == GJC_OS_EVENT_CLOSE && (event->kinds & GJC_OS_EVENT_UNLOCK))
            gjc_watch_enqueue(each->target->thing);
        else if (kinds)
            gjc_watch_note_change(each->target, (kinds & each->stale_kinds) != 0);
    }
}

static void publish_exit(gjc_watch *watch, int64_t id)
{
    struct node *node = find(&watch->nodes, &id);
    if (node)
        stop_watching_process(watch, node);
    publish(watch, &(gjc_os_event){GJC_OS_EVENT_EXIT, id, ""}, ITSELF, 0);
}

static void publish_file_event(const gjc_watch *watch, const gjc_os_event *event)
{
    const struct node *node = find(&watch->nodes, &event->id);
    const size_t length = strnlen(event->name, GJC_OS_NAME_MAX);
    if (!node)
        return;
    publish(watch, event, length > 0 ? NAME : ITSELF, length);
    for (size_t prefix = 0; prefix <= length; prefix++)
        if (node->has_prefix_of_length[prefix])
            publish(watch, event, PREFIX, prefix);
}

void gjc_watch_distrust_all(gjc_watch *watch)
{
    for (const gjc_map_entry *entry = NULL; (entry = gjc_map_next(&watch->things, entry)) != NULL;) {
        for (gjc_watch_thing *thing = entry->pointer; thing; thing = thing->next_with_tag) {
            thing->has_changed = true;
            thing->closed_ns = gjc_os_monotonic_ns();
            gjc_watch_enqueue(thing);
            for (gjc_watch_target *target = thing->targets; target; target = target->next)
                gjc_watch_note_change(target, true);
        }
    }
}

static void take_event(void *context, const gjc_os_event *event)
{
    gjc_watch *watch = context;
    char space[GJC_SPELLING_SIZE];
    if (event->kinds & GJC_OS_EVENT_LOST)
        gjc_watch_distrust_all(watch);
    else if (event->kinds & GJC_OS_EVENT_EXIT)
        publish_exit(watch, -event->id);
    else
        publish_file_event(watch, &(gjc_os_event){event->kinds, event->id, fold(event->name, space)});
}

gjc_os_result gjc_watch_take_events(gjc_watch *watch)
{
    return gjc_os_notifier_take(&watch->notifier, take_event, watch);
}

static bool has_exited(const struct node *node)
{
    GJC_AUTO_LOOKUP lookup = gjc_os_pid_look_up(-node->id);
    return lookup.found == GJC_OS_FOUND_NOTHING || lookup.found == GJC_OS_FOUND_THREAD ||
           (lookup.has_facts && node->start_ticks != 0 && lookup.facts.ticks != node->start_ticks);
}

void gjc_watch_poll_processes(gjc_watch *watch)
{
    /* Publishing changes the set, so the exits are collected first. If memory runs out, the next poll finds
     * the rest. */
    GJC_AUTO_FREE int64_t *exited = NULL;
    size_t count = 0;
    size_t capacity = 0;
    for (const gjc_map_entry *entry = NULL;
         (entry = gjc_map_next(&watch->polled_processes, entry)) != NULL;) {
        const struct node *node = find(&watch->nodes, entry->key);
        if (node && has_exited(node) && GJC_GROW(exited, capacity, count + 1))
            exited[count++] = node->id;
    }
    for (size_t i = 0; i < count; i++)
        publish_exit(watch, exited[i]);
}
