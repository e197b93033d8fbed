#include "skills/shelf.h"

#include "base/cancel.h"
#include "base/deadline.h"
#include "base/map.h"
#include "base/path.h"
#include "base/text.h"
#include "os/system.h"
#include "os/thread.h"
#include "skills/fold.h"
#include "skills/options.h"
#include "skills/visit.h"

#define STICKY 01000
#define READS_PER_THREAD 32   /* fewer do not repay starting one */
#define CHECKS_PER_THREAD 256 /* the same for children that are likely to need only a stat */

struct worker {
    gjc_scanner *scanner;
    gjc_os_thread *thread;
    gjc_visitor visitor;
    char apart[64]; /* keeps two threads' writes off one cache line */
};

struct gjc_scanner {
    const gjc_cancel *cancel;
    int64_t started_ns;
    size_t most_children;
    size_t children;
    const gjc_shelf_site *site;
    atomic_size_t next;
    atomic_int status;
    size_t worker_count;
    char apart[64];
    struct worker workers[];
};

gjc_status gjc_scanner_new(size_t threads, size_t most_children, const gjc_cancel *cancel,
                           gjc_scanner **scanner)
{
    const size_t processors = threads > 1 ? gjc_os_processor_count() : 1;
    const size_t count = threads < processors ? threads : processors;
    gjc_scanner *made = gjc_os_alloc(sizeof *made + count * sizeof(struct worker));
    if (!made)
        return GJC_ERR_NO_MEMORY;
    made->cancel = cancel;
    made->started_ns = gjc_os_wall_clock_ms() * GJC_MILLISECOND;
    made->most_children = most_children;
    made->worker_count = count;
    for (size_t i = 0; i < count; i++)
        made->workers[i].scanner = made;
    *scanner = made;
    return GJC_OK;
}

void gjc_scanner_free(gjc_scanner *scanner)
{
    for (size_t i = 0; scanner && i < scanner->worker_count; i++)
        gjc_visitor_clear(&scanner->workers[i].visitor);
    gjc_os_free(scanner);
}

char *gjc_shelf_key(const gjc_origin *origin, const char *path)
{
    const char *plugin = origin->plugin ? origin->plugin : "";
    const char *boundary = origin->boundary ? origin->boundary : "";
    return gjc_text_format("%d %zu %zu %s%s%s", (int)origin->source, strlen(plugin), strlen(boundary), plugin,
                           boundary, path);
}

gjc_shelf *gjc_shelf_share(gjc_shelf *shelf)
{
    atomic_fetch_add(&shelf->references, 1);
    return shelf;
}

void gjc_shelf_free(gjc_shelf *shelf)
{
    if (!shelf || atomic_fetch_sub(&shelf->references, 1) > 1)
        return;
    gjc_os_free(shelf->key);
    gjc_os_free(shelf->children);
    gjc_buffer_clear(&shelf->names);
    gjc_buffer_clear(&shelf->depot_states);
    gjc_arena_clear(&shelf->records);
    gjc_os_free(shelf);
}

static bool may_matter(const gjc_os_entry *entry)
{
    const bool is_file = entry->type == GJC_OS_TYPE_FILE || entry->type == GJC_OS_TYPE_SPECIAL;
    return entry->name[0] != '.' && (!is_file || gjc_fold_equals_ascii(entry->name, GJC_SKILL_FILE));
}

/* Gives 0, a failure, or GJC_OS_TOO_LARGE past `most` children. */
static gjc_os_result list_children(gjc_shelf *shelf, gjc_os_listing *listing, size_t most,
                                   const gjc_cancel *cancel)
{
    size_t capacity = 0;
    gjc_os_result result;
    for (gjc_os_entry entry; (result = gjc_os_listing_next(listing, &entry)) > 0;) {
        if (gjc_cancel_is_triggered(cancel))
            return GJC_OS_FAILURE(GJC_OS_CANCELLED);
        if (!may_matter(&entry))
            continue;
        if (shelf->count == most)
            return GJC_OS_FAILURE(GJC_OS_TOO_LARGE);
        if (!GJC_GROW(shelf->children, capacity, shelf->count + 1))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        shelf->children[shelf->count++] =
            (gjc_child){.name = (uint32_t)shelf->names.length, .type = (uint8_t)entry.type};
        gjc_buffer_add(&shelf->names, entry.name, strlen(entry.name) + 1);
    }
    return shelf->names.failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : result;
}

static void inherit(gjc_child *child, const gjc_shelf *old, size_t index)
{
    const gjc_child *before = &old->children[index];
    child->stamp = before->stamp;
    child->record = before->record;
    child->route = before->route;
    child->previous = (uint32_t)index + 1;
    atomic_init(&child->is_settled, atomic_load(&before->is_settled));
}

static gjc_os_result inherit_by_name(gjc_shelf *shelf, const gjc_shelf *old)
{
    GJC_AUTO_MAP indices = {0};
    if (!gjc_map_reserve(&indices, old->count))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    for (size_t i = 0; i < old->count; i++)
        gjc_map_put(&indices, old->names.data + old->children[i].name)->number = i + 1;
    for (gjc_child *child = shelf->children; child < shelf->children + shelf->count; child++) {
        const size_t found = gjc_map_number(&indices, shelf->names.data + child->name);
        if (found && old->children[found - 1].type == child->type)
            inherit(child, old, found - 1);
    }
    return 0;
}

static gjc_os_result inherit_all(gjc_shelf *shelf, const gjc_shelf *old)
{
    shelf->children = gjc_os_realloc(NULL, old->count * sizeof *shelf->children);
    gjc_buffer_add(&shelf->names, old->names.data, old->names.length);
    if (!shelf->children || shelf->names.failed)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    memcpy(shelf->depots, old->depots, sizeof shelf->depots);
    shelf->depot_count = old->depot_count;
    for (; shelf->count < old->count; shelf->count++) {
        gjc_child *child = &shelf->children[shelf->count];
        child->name = old->children[shelf->count].name;
        child->target = old->children[shelf->count].target;
        child->depot = old->children[shelf->count].depot;
        child->type = old->children[shelf->count].type;
        inherit(child, old, shelf->count);
    }
    return 0;
}

static bool stands(const gjc_shelf *old, const gjc_shelf *shelf)
{
    return old && !old->problem && atomic_load(&old->is_settled) &&
           gjc_stamp_equals(&old->stamp, &shelf->stamp);
}

/* A directory whose stamp stands has the names that it had, and the links, since a link cannot be rewritten.
 */
static gjc_os_result find_children(gjc_scanner *scanner, gjc_shelf *shelf, gjc_os_listing *listing,
                                   const gjc_shelf *old, bool *is_inherited)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_fd(gjc_os_listing_fd(listing), &status);
    if (result < 0)
        return result;
    shelf->stamp = gjc_stamp_of(&status);
    atomic_init(&shelf->is_settled, gjc_stamp_is_settled(&shelf->stamp, scanner->started_ns));
    const size_t most = scanner->most_children - scanner->children;
    *is_inherited = stands(old, shelf);
    if (*is_inherited)
        return old->count <= most ? inherit_all(shelf, old) : GJC_OS_FAILURE(GJC_OS_TOO_LARGE);
    result = list_children(shelf, listing, most, scanner->cancel);
    /* In a sticky directory the kernel decides whose links may be followed. */
    if (result == 0 && !(status.mode & STICKY))
        result = gjc_links_read(shelf, gjc_os_listing_fd(listing), scanner->cancel);
    return result == 0 && old && shelf->count > 0 ? inherit_by_name(shelf, old) : result;
}

static void work(void *argument)
{
    struct worker *worker = argument;
    gjc_scanner *scanner = worker->scanner;
    const gjc_shelf_site *site = scanner->site;
    const size_t count = site->shelf->count;
    for (size_t first; atomic_load(&scanner->status) == GJC_OK &&
                       (first = atomic_fetch_add(&scanner->next, GJC_VISIT_BATCH)) < count;) {
        const size_t batch = count - first < GJC_VISIT_BATCH ? count - first : GJC_VISIT_BATCH;
        if (gjc_cancel_is_triggered(scanner->cancel))
            atomic_store(&scanner->status, GJC_ERR_CANCELLED);
        else if (!gjc_visit_children(&worker->visitor, site, site->shelf->children + first, batch))
            atomic_store(&scanner->status, GJC_ERR_NO_MEMORY);
    }
}

/* A thread that cannot be started leaves its share to the others. */
static gjc_status visit_children(gjc_scanner *scanner, const gjc_shelf_site *site, gjc_shelf *shelf,
                                 bool *found_change)
{
    scanner->site = site;
    atomic_store(&scanner->next, 0);
    const size_t useful = shelf->count / (site->old ? CHECKS_PER_THREAD : READS_PER_THREAD);
    size_t running = 1;
    while (running < useful && running < scanner->worker_count &&
           gjc_os_thread_start(work, &scanner->workers[running], &scanner->workers[running].thread) == 0)
        running++;
    work(&scanner->workers[0]);
    for (struct worker *worker = scanner->workers; worker < scanner->workers + running; worker++) {
        if (worker > scanner->workers)
            gjc_os_thread_join(worker->thread);
        gjc_arena_move(&shelf->records, &worker->visitor.records);
        *found_change |= worker->visitor.found_change;
        worker->visitor.found_change = false;
    }
    scanner->site = NULL;
    return atomic_load(&scanner->status);
}

static size_t length_with_slash(const char *path)
{
    return path[1] ? strlen(path) + 1 : 1;
}

/* Gives 0 or a failure. */
static gjc_os_result read_directory(gjc_scanner *scanner, const gjc_origin *origin, gjc_shelf *shelf,
                                    gjc_shelf *old, bool *found_change)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, shelf->path, 0, &listing);
    bool is_inherited = false;
    if (result == 0)
        result = find_children(scanner, shelf, listing, old, &is_inherited);
    GJC_AUTO_DEPOTS depots = {0};
    if (result == 0)
        result = gjc_depots_open(&depots, shelf, origin->boundary, scanner->started_ns);
    if (result < 0 || shelf->count == 0)
        return result;
    if (!depots.are_settled)
        atomic_store(&shelf->is_settled, false);
    GJC_AUTO_FD const gjc_os_handle boundary =
        origin->boundary ? gjc_os_open(GJC_OS_CWD, origin->boundary, GJC_OS_PIN | GJC_OS_DIRECTORY, 0) : -1;
    if (origin->boundary && boundary < 0)
        return boundary;

    scanner->children += shelf->count;
    const gjc_shelf_site site = {
        .origin = origin,
        .shelf = shelf,
        .old = old,
        .fd = gjc_os_listing_fd(listing),
        .boundary_fd = boundary,
        .depots = &depots,
        .links_stand = is_inherited && gjc_is_same_bytes(&old->depot_states, &shelf->depot_states),
        .prefix_length = length_with_slash(shelf->path),
        .boundary_length = origin->boundary ? length_with_slash(origin->boundary) : 0,
        .started_ns = scanner->started_ns};
    const gjc_status status = visit_children(scanner, &site, shelf, found_change);
    return status == GJC_OK              ? 0
           : status == GJC_ERR_CANCELLED ? GJC_OS_FAILURE(GJC_OS_CANCELLED)
                                         : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
}

static bool record_problem(gjc_scanner *scanner, const gjc_origin *origin, gjc_shelf *shelf,
                           gjc_os_result result)
{
    gjc_recorder *recorder = &scanner->workers[0].visitor.recorder;
    gjc_os_stat link;
    shelf->count = 0;
    shelf->is_missing = gjc_os_is(result, GJC_OS_ABSENT);
    if (gjc_os_is(result, GJC_OS_ABSENT) &&
        gjc_os_is((result = gjc_os_stat_link(GJC_OS_CWD, shelf->path, &link)), GJC_OS_ABSENT))
        return true;
    const gjc_skill *problem =
        gjc_os_is(result, GJC_OS_OTHER_MOUNT) && origin->boundary
            ? gjc_recorder_outside(recorder, shelf->path, origin->boundary)
        : gjc_os_is(result, GJC_OS_TOO_LARGE)
            ? gjc_recorder_skipped(recorder, shelf->path, GJC_CODE_LIMIT,
                                   "it takes the scan past the limit of %zu skills", scanner->most_children)
            : gjc_recorder_refusal(recorder, shelf->path,
                                   result == 0 ? GJC_OS_FAILURE(GJC_OS_ABSENT) : result);
    shelf->problem = problem ? gjc_arena_copy(&shelf->records, problem, problem->size) : NULL;
    return shelf->problem != NULL;
}

static bool adopt_records(gjc_shelf *shelf)
{
    for (size_t i = 0; i < shelf->count; i++) {
        gjc_child *child = &shelf->children[i];
        if (child->previous && child->record &&
            !(child->record = gjc_arena_copy(&shelf->records, child->record, child->record->size)))
            return false;
    }
    return true;
}

gjc_status gjc_shelf_read(gjc_scanner *scanner, const gjc_origin *origin, const char *path, int resolution,
                          gjc_shelf *old, gjc_shelf **shelf)
{
    GJC_AUTO(gjc_shelf) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return GJC_ERR_NO_MEMORY;
    atomic_init(&made->references, 1);
    if (!(made->key = gjc_shelf_key(origin, path)))
        return GJC_ERR_NO_MEMORY;
    made->path = made->key + strlen(made->key) - strlen(path);

    bool found_change = false;
    const gjc_os_result result =
        resolution < 0 ? resolution : read_directory(scanner, origin, made, old, &found_change);
    if (gjc_cancel_is_triggered(scanner->cancel))
        return GJC_ERR_CANCELLED;
    if (result < 0 && !record_problem(scanner, origin, made, result))
        return GJC_ERR_NO_MEMORY;

    if (old && !found_change && old->count == made->count && old->is_missing == made->is_missing &&
        gjc_stamp_equals(&old->stamp, &made->stamp) && gjc_skill_equals(old->problem, made->problem) &&
        (made->problem || (gjc_is_same_bytes(&old->names, &made->names) &&
                           gjc_is_same_bytes(&old->depot_states, &made->depot_states)))) {
        if (atomic_load(&made->is_settled))
            atomic_store(&old->is_settled, true);
        *shelf = gjc_shelf_share(old);
        return GJC_OK;
    }
    if (old && !adopt_records(made))
        return GJC_ERR_NO_MEMORY;
    *shelf = GJC_TAKE(made);
    return GJC_OK;
}
