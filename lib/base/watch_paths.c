/* Subscribing to a path: to what it leads to, and to everything that could make it lead elsewhere.
 *
 * A directory on the way cannot be removed or replaced while it holds the next name, so it is watched only
 * for being moved. That keeps a busy ancestor, such as the home directory, from waking the watch. Symlinks,
 * and the last directory that exists, are watched as entries of their parents. */
#include "base/path.h"
#include "base/text.h"
#include "base/watch_state.h"
#include "os/fnv.h"

#define MOST_SYMLINKS 40

struct walk {
    gjc_watch_target *target; /* NULL to subscribe to nothing */
    gjc_buffer reached;       /* a path without symlinks */
    uint64_t hash;            /* of every name and file that the walk met */
    bool is_incomplete;
};

static const gjc_watch_interest in_being_moved = {.kinds = GJC_OS_EVENT_SELF,
                                                  .stale_kinds = GJC_OS_EVENT_SELF};

static void subscribe_to_move(struct walk *walk)
{
    if (walk->target && !gjc_watch_subscribe(walk->target, walk->reached.data, in_being_moved))
        walk->is_incomplete = true;
}

/* Subscribes to the last name of the path that was reached, and steps back to its parent. */
static void leave_entry(struct walk *walk)
{
    gjc_buffer *path = &walk->reached;
    if (gjc_path_is_root(path->data))
        return;
    char name[GJC_OS_NAME_MAX + 1] = "";
    const char *last = gjc_path_name(path->data);
    memcpy(name, last, strnlen(last, GJC_OS_NAME_MAX));
    gjc_buffer_set_length(path, gjc_path_parent_length(path->data, path->length));
    const gjc_watch_interest interest = {name, false, GJC_OS_EVENT_ENTRY, GJC_OS_EVENT_ENTRY};
    if (walk->target && !gjc_watch_subscribe(walk->target, path->data, interest))
        walk->is_incomplete = true;
}

/* Gives what is left to walk after the symlink that was reached, or NULL. */
static char *read_symlink(struct walk *walk, const char *rest)
{
    GJC_AUTO_FREE char *target = gjc_os_alloc(GJC_OS_PATH_MAX);
    char *joined = target && gjc_os_read_link(GJC_OS_CWD, walk->reached.data, target) >= 0
                       ? gjc_text_format("%s%s", target, rest)
                       : NULL;
    if (joined)
        walk->hash = gjc_fnv(walk->hash, joined, strlen(joined));
    walk->is_incomplete |= !joined;
    leave_entry(walk);
    return joined;
}

static gjc_os_result step(struct walk *walk, const char *name, size_t length, gjc_os_stat *status)
{
    gjc_path_add(&walk->reached, "");
    gjc_buffer_add(&walk->reached, name, length);
    if (walk->reached.failed)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    const gjc_os_result result = gjc_os_stat_link(GJC_OS_CWD, walk->reached.data, status);
    if (result < 0)
        *status = (gjc_os_stat){0};
    walk->hash = gjc_watch_hash_identity(walk->hash, status);
    return result;
}

/* Walks up to the end or to a symlink. After a symlink it gives the path to go on with, else NULL. */
static char *walk_names(struct walk *walk, const char *path)
{
    const size_t root_length = gjc_os_root_length(path);
    if (root_length > 0) {
        gjc_buffer_set_length(&walk->reached, 0);
        gjc_buffer_add(&walk->reached, path, root_length);
    }
    if (!walk->reached.data || walk->reached.failed) {
        walk->is_incomplete = true;
        return NULL;
    }
    if (root_length > 0)
        subscribe_to_move(walk);
    const char *name = path + root_length;
    for (size_t length; (length = gjc_path_next_name(&name)) > 0; name += length) {
        if (length <= 2 && strspn(name, ".") == length) {
            if (length == 2)
                leave_entry(walk);
            continue;
        }
        gjc_os_stat status = {0};
        const gjc_os_result result = step(walk, name, length, &status);
        if (result < 0 && !gjc_os_is_unresolved(result)) {
            walk->is_incomplete = true;
            return NULL;
        }
        if (status.type == GJC_OS_TYPE_SYMLINK)
            return read_symlink(walk, name + length);
        if (result < 0)
            leave_entry(walk);
        if (status.type != GJC_OS_TYPE_DIRECTORY)
            break;
        subscribe_to_move(walk);
    }
    leave_entry(walk);
    return NULL;
}

static void walk_path(struct walk *walk, const char *path)
{
    char *rest = walk_names(walk, path);
    for (int links = 0; rest && links < MOST_SYMLINKS; links++) {
        GJC_AUTO_FREE char *walked = rest;
        rest = walk_names(walk, walked);
    }
    gjc_os_free(rest);
    gjc_buffer_clear(&walk->reached);
}

struct subscriber {
    gjc_watch_target *target;
    bool is_past_root;
    enum gjc_watch_polling polling;
    const char *directory; /* whose entries are being seen */
};

static unsigned kinds_of_use(const gjc_watch_target *target)
{
    return (target->flags & GJC_WATCH_WRITES ? GJC_OS_EVENT_WRITE : 0U) |
           (target->flags & GJC_WATCH_CLOSES ? GJC_OS_EVENT_CLOSE : 0U);
}

static bool subscribes_to_each_file(const gjc_watch_target *target)
{
    return !GJC_OS_WATCH_FOLLOWS_ENTRIES && kinds_of_use(target);
}

static void follow(void *context, const char *path)
{
    struct subscriber *subscriber = context;
    const bool is_root = !subscriber->is_past_root;
    subscriber->is_past_root = true;
    if (subscriber->polling == GJC_WATCH_POLLS_ALL)
        return;
    struct walk first = {.target = subscriber->target};
    walk_path(&first, path);
    /* Each name was looked up before it was subscribed to. A second walk finds a change in between. */
    struct walk second = {0};
    if (!first.is_incomplete)
        walk_path(&second, path);
    if (!first.is_incomplete && !second.is_incomplete) {
        if (second.hash != first.hash)
            gjc_watch_note_change(subscriber->target, true);
    } else if (is_root) {
        subscriber->polling = GJC_WATCH_POLLS_PATH;
        subscriber->target->snapshot.metadata = gjc_watch_identify(path);
    } else {
        subscriber->polling = GJC_WATCH_POLLS_ALL;
    }
}

static void arrive(void *context, const char *path, const gjc_os_stat *status, bool descends)
{
    struct subscriber *subscriber = context;
    gjc_watch_target *target = subscriber->target;
    gjc_watch_interest interest = in_being_moved;
    interest.kinds |= kinds_of_use(target);
    bool is_subscribed = subscriber->polling != GJC_WATCH_POLLS_ALL;
    if (status->type == GJC_OS_TYPE_DIRECTORY) {
        is_subscribed = is_subscribed && gjc_watch_subscribe(target, path, in_being_moved);
        interest.name = target->name ? target->name : "";
        interest.is_prefix = !target->name || (target->flags & GJC_WATCH_PREFIX);
        interest.kinds |= GJC_OS_EVENT_ENTRY;
        interest.stale_kinds = descends || subscribes_to_each_file(target) ? GJC_OS_EVENT_ENTRY : 0;
        subscriber->directory = path;
    }
    if (is_subscribed && gjc_watch_subscribe(target, path, interest))
        return;
    /* What was removed meanwhile needs no polling: its parent gives notice of that. */
    if (!gjc_os_is_unresolved(gjc_os_stat_path(GJC_OS_CWD, path, &(gjc_os_stat){0})))
        subscriber->polling = GJC_WATCH_POLLS_ALL;
}

static void see(void *context, gjc_os_handle directory, const char *name)
{
    struct subscriber *subscriber = context;
    gjc_os_stat status;
    if (subscriber->polling == GJC_WATCH_POLLS_ALL || gjc_os_stat_link(directory, name, &status) < 0 ||
        status.type != GJC_OS_TYPE_FILE)
        return;
    GJC_AUTO_FREE char *path =
        directory == GJC_OS_CWD ? gjc_text_copy(name) : gjc_path_join(subscriber->directory, name);
    if (path)
        arrive(context, path, &status, false);
    else
        subscriber->polling = GJC_WATCH_POLLS_ALL;
}

enum gjc_watch_polling gjc_watch_subscribe_to_path(gjc_watch_target *target)
{
    const gjc_watch_visitor visitor = {
        .follow = follow, .arrive = arrive, .see = subscribes_to_each_file(target) ? see : NULL};
    struct subscriber subscriber = {.target = target};
    return gjc_watch_visit(target, &visitor, &subscriber) < 0 ? GJC_WATCH_POLLS_ALL : subscriber.polling;
}
