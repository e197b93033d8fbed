/* Visits what a directory or tree target covers. It goes level by level, which needs no recursion and
 * reaches each directory first by its shortest path. */
#include "base/path.h"
#include "base/text.h"
#include "base/watch_state.h"

struct place {
    char *path;
    unsigned depth; /* how many levels of directories beneath it count */
    bool is_followed;
    bool may_be_entered;
};

struct visit {
    const gjc_watch_target *target;
    const gjc_watch_visitor *visitor;
    void *context;
    struct place *places;
    size_t count;
    size_t capacity;
    gjc_map seen; /* directories, by device and inode */
    gjc_os_result failure;
};

static void note_result(struct visit *visit, gjc_os_result result)
{
    if (result < 0 && !gjc_os_is_unresolved(result))
        visit->failure = result;
}

/* Takes over the path. */
static void add_place(struct visit *visit, struct place place)
{
    if (place.path && GJC_GROW(visit->places, visit->capacity, visit->count + 1)) {
        visit->places[visit->count++] = place;
        return;
    }
    gjc_os_free(place.path);
    visit->failure = GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

static bool descends(const struct visit *visit, const struct place *place)
{
    return place->depth > 0 || (visit->target->flags & GJC_WATCH_FOLLOW);
}

static void visit_entry(struct visit *visit, const struct place *place, gjc_os_handle directory,
                        const gjc_os_entry *entry)
{
    if (visit->target->name && !gjc_text_starts_with(entry->name, visit->target->name))
        return;
    if (visit->visitor->see)
        visit->visitor->see(visit->context, directory, entry->name);
    gjc_os_stat status = {.type = entry->type};
    if (status.type == GJC_OS_TYPE_UNKNOWN && descends(visit, place))
        note_result(visit, gjc_os_stat_link(directory, entry->name, &status));
    const bool is_followed = status.type == GJC_OS_TYPE_SYMLINK && (visit->target->flags & GJC_WATCH_FOLLOW);
    const bool has_depth = place->depth > 0;
    if (is_followed || (status.type == GJC_OS_TYPE_DIRECTORY && has_depth))
        add_place(visit, (struct place){gjc_path_join(place->path, entry->name), place->depth - has_depth,
                                        is_followed, has_depth});
}

static void visit_entries(struct visit *visit, const struct place *place)
{
    const gjc_watch_target *target = visit->target;
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, place->path, 0, &listing);
    if (target->name && !(target->flags & GJC_WATCH_PREFIX)) {
        /* One name needs no listing, nor the permission for one. Opening the directory has made a network
         * file system check its cached names. */
        GJC_AUTO_FREE char *path = gjc_path_join(place->path, target->name);
        if (path && visit->visitor->see)
            visit->visitor->see(visit->context, GJC_OS_CWD, path);
        note_result(visit, path ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY));
        return;
    }
    gjc_os_entry entry;
    while (result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0)
        visit_entry(visit, place, gjc_os_listing_fd(listing), &entry);
    note_result(visit, result);
}

static bool is_first_visit(struct visit *visit, const gjc_os_stat *status)
{
    gjc_map_entry *entry = gjc_map_put(&visit->seen, (const uint64_t[]){status->device, status->inode});
    note_result(visit, entry ? 0 : GJC_OS_FAILURE(GJC_OS_NO_MEMORY));
    return entry && entry->number++ == 0;
}

static void visit_place(struct visit *visit, struct place place)
{
    if (place.is_followed && visit->visitor->follow)
        visit->visitor->follow(visit->context, place.path);
    gjc_os_stat status;
    const gjc_os_result result = gjc_os_stat_path(GJC_OS_CWD, place.path, &status);
    note_result(visit, result);
    if (result < 0)
        return;
    const bool is_directory = status.type == GJC_OS_TYPE_DIRECTORY;
    if (is_directory ? !place.may_be_entered || !is_first_visit(visit, &status)
                     : visit->target->kind != GJC_WATCH_TREE)
        return;
    visit->visitor->arrive(visit->context, place.path, &status, descends(visit, &place));
    if (is_directory && (visit->visitor->see || descends(visit, &place)))
        visit_entries(visit, &place);
}

gjc_os_result gjc_watch_visit(const gjc_watch_target *target, const gjc_watch_visitor *visitor, void *context)
{
    struct visit visit = {.target = target,
                          .visitor = visitor,
                          .context = context,
                          .seen = {.key_size = 2 * sizeof(uint64_t), .copies_keys = true}};
    add_place(&visit, (struct place){gjc_text_copy(target->path), target->depth, true, true});
    for (size_t i = 0; i < visit.count; i++) {
        visit_place(&visit, visit.places[i]);
        gjc_os_free(visit.places[i].path);
    }
    gjc_os_free(visit.places);
    gjc_map_clear(&visit.seen);
    return visit.failure;
}
