#include "skills/scanner.h"

#include "base/cancel.h"
#include "base/deadline.h"
#include "base/map.h"
#include "base/path.h"
#include "os/system.h"
#include "os/thread.h"
#include "skills/visit.h"

#define STICKY 01000
#define CHILDREN_PER_TURN 8   /* that a thread takes at once */
#define READS_PER_THREAD 32   /* with fewer, starting a thread costs more than it saves */
#define CHECKS_PER_THREAD 256 /* the same for children that are likely to need only a stat */

struct worker {
    gjc_scanner *scanner;
    gjc_os_thread *thread;
    gjc_visitor visitor;
    char padding[64]; /* keeps two threads' writes off one cache line */
};

struct gjc_scanner {
    const gjc_cancel *cancel;
    int64_t started_ns;
    size_t most_children;
    size_t children;
    const gjc_scan_context *context;
    atomic_size_t next;
    atomic_bool is_out_of_memory;
    size_t worker_count;
    char padding[64];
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

static bool may_matter(const gjc_origin *origin, const gjc_os_entry *entry)
{
    const bool is_file = entry->type == GJC_OS_TYPE_FILE || entry->type == GJC_OS_TYPE_SPECIAL;
    return entry->name[0] != '.' && (!is_file || gjc_is_skill_file(origin, entry->name));
}

/* Stops early if the scan is cancelled, or once there are more than `most` children. */
static gjc_os_result list_children(const gjc_origin *origin, gjc_scanned_directory *scanned,
                                   gjc_os_listing *listing, size_t most, const gjc_cancel *cancel)
{
    size_t capacity = 0;
    gjc_os_result result = 0;
    for (gjc_os_entry entry; scanned->count <= most && !gjc_cancel_is_triggered(cancel) &&
                             (result = gjc_os_listing_next(listing, &entry)) > 0;) {
        if (!may_matter(origin, &entry))
            continue;
        if (!GJC_GROW(scanned->children, capacity, scanned->count + 1))
            return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        scanned->children[scanned->count++] =
            (gjc_child){.name = (uint32_t)scanned->names.length, .type = (uint8_t)entry.type};
        gjc_buffer_add(&scanned->names, entry.name, strlen(entry.name) + 1);
    }
    return scanned->names.failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : result < 0 ? result : 0;
}

static void inherit(gjc_child *child, const gjc_scanned_directory *old, size_t index)
{
    const gjc_child *before = &old->children[index];
    child->stamp = before->stamp;
    child->record = before->record;
    child->route = before->route;
    child->is_loose = before->is_loose;
    child->previous = (uint32_t)index + 1;
    atomic_init(&child->is_settled, atomic_load(&before->is_settled));
}

static gjc_os_result inherit_by_name(gjc_scanned_directory *scanned, const gjc_scanned_directory *old)
{
    GJC_AUTO_MAP indices = {0};
    if (!gjc_map_reserve(&indices, old->count))
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    for (size_t i = 0; i < old->count; i++)
        gjc_map_put(&indices, old->names.data + old->children[i].name)->number = i + 1;
    for (gjc_child *child = scanned->children; child < scanned->children + scanned->count; child++) {
        const size_t found = gjc_map_number(&indices, scanned->names.data + child->name);
        if (found && old->children[found - 1].type == child->type)
            inherit(child, old, found - 1);
    }
    return 0;
}

static gjc_os_result inherit_all(gjc_scanned_directory *scanned, const gjc_scanned_directory *old)
{
    scanned->children = gjc_os_realloc(NULL, old->count * sizeof *scanned->children);
    gjc_buffer_add(&scanned->names, old->names.data, old->names.length);
    if (!scanned->children || scanned->names.failed)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    memcpy(scanned->target_directories, old->target_directories, sizeof scanned->target_directories);
    scanned->target_count = old->target_count;
    for (; scanned->count < old->count; scanned->count++) {
        gjc_child *child = &scanned->children[scanned->count];
        child->name = old->children[scanned->count].name;
        child->target = old->children[scanned->count].target;
        child->target_directory = old->children[scanned->count].target_directory;
        child->type = old->children[scanned->count].type;
        inherit(child, old, scanned->count);
    }
    return 0;
}

static bool is_past_limit(const gjc_scanner *scanner, const gjc_scanned_directory *scanned)
{
    return scanned->count > scanner->most_children - scanner->children;
}

/* An unchanged directory has the same names, and the same link targets, because a link cannot be edited. */
static gjc_os_result find_children(gjc_scanner *scanner, const gjc_origin *origin,
                                   gjc_scanned_directory *scanned, gjc_os_listing *listing,
                                   const gjc_scanned_directory *old, bool *is_inherited)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_fd(gjc_os_listing_fd(listing), &status);
    if (result < 0)
        return result;
    scanned->stamp = gjc_stamp_of(&status);
    atomic_init(&scanned->is_settled, gjc_stamp_is_settled(&scanned->stamp, scanner->started_ns));
    *is_inherited = old && !old->problem && atomic_load(&old->is_settled) &&
                    gjc_stamp_equals(&old->stamp, &scanned->stamp);
    if (*is_inherited)
        return inherit_all(scanned, old);
    result =
        list_children(origin, scanned, listing, scanner->most_children - scanner->children, scanner->cancel);
    if (result < 0 || is_past_limit(scanner, scanned))
        return result;
    /* In a sticky directory the kernel decides whose links may be followed. */
    if (!(status.mode & STICKY))
        result = gjc_links_read(scanned, gjc_os_listing_fd(listing), scanner->cancel);
    return result == 0 && old && scanned->count > 0 ? inherit_by_name(scanned, old) : result;
}

static void work(void *argument)
{
    struct worker *worker = argument;
    gjc_scanner *scanner = worker->scanner;
    const gjc_scan_context *context = scanner->context;
    const size_t count = context->scanned->count;
    for (size_t first; !atomic_load(&scanner->is_out_of_memory) &&
                       (first = atomic_fetch_add(&scanner->next, CHILDREN_PER_TURN)) < count;) {
        if (gjc_cancel_is_triggered(scanner->cancel))
            return;
        for (size_t i = first; i < count && i < first + CHILDREN_PER_TURN; i++)
            if (!gjc_visit_child(&worker->visitor, context, &context->scanned->children[i]))
                atomic_store(&scanner->is_out_of_memory, true);
    }
}

/* If a thread cannot be started, the others do its work. The caller must check for cancellation. */
static gjc_os_result visit_children(gjc_scanner *scanner, const gjc_scan_context *context,
                                    gjc_scanned_directory *scanned, bool *found_change)
{
    scanner->context = context;
    atomic_store(&scanner->next, 0);
    const size_t useful = scanned->count / (context->old ? CHECKS_PER_THREAD : READS_PER_THREAD);
    size_t running = 1;
    while (running < useful && running < scanner->worker_count &&
           gjc_os_thread_start(work, &scanner->workers[running], &scanner->workers[running].thread) == 0)
        running++;
    work(&scanner->workers[0]);
    for (struct worker *worker = scanner->workers; worker < scanner->workers + running; worker++) {
        if (worker > scanner->workers)
            gjc_os_thread_join(worker->thread);
        gjc_arena_move(&scanned->records, &worker->visitor.records);
        *found_change |= worker->visitor.found_change;
        worker->visitor.found_change = false;
    }
    scanner->context = NULL;
    return atomic_exchange(&scanner->is_out_of_memory, false) ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : 0;
}

static size_t length_with_separator(const char *path)
{
    return strlen(path) + !gjc_path_is_root(path);
}

/* Sets *is_too_large, and reads no child, if they would take the scan past its limit. */
static gjc_os_result read_directory(gjc_scanner *scanner, const gjc_origin *origin,
                                    gjc_scanned_directory *scanned, gjc_scanned_directory *old,
                                    bool *found_change, bool *is_too_large)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, scanned->path, 0, &listing);
    bool is_inherited = false;
    if (result == 0)
        result = find_children(scanner, origin, scanned, listing, old, &is_inherited);
    *is_too_large = result == 0 && is_past_limit(scanner, scanned);
    if (result < 0 || *is_too_large)
        return result;
    GJC_AUTO_TARGET_DIRECTORIES target_directories = {0};
    result = gjc_target_directories_open(&target_directories, scanned, origin->boundary, scanner->started_ns);
    if (result < 0 || scanned->count == 0)
        return result;
    if (!target_directories.are_settled)
        atomic_store(&scanned->is_settled, false);
    GJC_AUTO_FD const gjc_os_handle boundary =
        origin->boundary ? gjc_os_open(GJC_OS_CWD, origin->boundary, GJC_OS_PIN | GJC_OS_DIRECTORY, 0) : -1;
    if (origin->boundary && boundary < 0)
        return boundary;

    scanner->children += scanned->count;
    const gjc_scan_context context = {
        .origin = origin,
        .scanned = scanned,
        .old = old,
        .fd = gjc_os_listing_fd(listing),
        .boundary_fd = boundary,
        .target_directories = &target_directories,
        .links_are_unchanged =
            is_inherited && gjc_is_same_bytes(&old->target_states, &scanned->target_states),
        .prefix_length = length_with_separator(scanned->path),
        .boundary_length = origin->boundary ? length_with_separator(origin->boundary) : 0,
        .started_ns = scanner->started_ns};
    return visit_children(scanner, &context, scanned, found_change);
}

/* Reads the directory, or records why it cannot be read. False if memory ran out. */
static bool read_or_explain(gjc_scanner *scanner, const gjc_origin *origin, gjc_scan_target target,
                            gjc_scanned_directory *scanned, gjc_scanned_directory *old, bool *found_change)
{
    bool is_too_large = false;
    gjc_os_result result = target.failure;
    if (result == 0 && !target.is_outside)
        result = read_directory(scanner, origin, scanned, old, found_change, &is_too_large);
    if (result == 0 && !target.is_outside && !is_too_large)
        return true;
    scanned->count = 0;
    scanned->is_missing = gjc_os_is(result, GJC_OS_ABSENT);
    if (scanned->is_missing) {
        /* A dangling symlink is a problem to report, but a name that does not exist is not. */
        gjc_os_stat link;
        const gjc_os_result found = gjc_os_stat_link(GJC_OS_CWD, scanned->path, &link);
        if (gjc_os_is(found, GJC_OS_ABSENT))
            return true;
        result = found < 0 ? found : result;
    }
    gjc_recorder *recorder = &scanner->workers[0].visitor.recorder;
    const gjc_skill *problem =
        target.is_outside ? gjc_recorder_outside(recorder, scanned->path, origin->boundary)
        : is_too_large
            ? gjc_recorder_skipped(recorder, scanned->path, GJC_CODE_LIMIT,
                                   "it takes the scan past the limit of %zu skills", scanner->most_children)
            : gjc_recorder_refusal(recorder, scanned->path, result);
    scanned->problem = problem ? gjc_arena_copy(&scanned->records, problem, problem->size) : NULL;
    return scanned->problem != NULL;
}

static bool copy_inherited_records(gjc_scanned_directory *scanned)
{
    for (size_t i = 0; i < scanned->count; i++) {
        gjc_child *child = &scanned->children[i];
        if (child->previous && child->record &&
            !(child->record = gjc_arena_copy(&scanned->records, child->record, child->record->size)))
            return false;
    }
    return true;
}

gjc_status gjc_scanner_read(gjc_scanner *scanner, const gjc_origin *origin, gjc_scan_target target,
                            gjc_scanned_directory *old, gjc_scanned_directory **scanned)
{
    GJC_AUTO(gjc_scanned_directory) made = gjc_os_alloc(sizeof *made);
    if (!made)
        return GJC_ERR_NO_MEMORY;
    atomic_init(&made->references, 1);
    if (!(made->key = gjc_scanned_directory_key(origin, target.path)))
        return GJC_ERR_NO_MEMORY;
    made->path = made->key + strlen(made->key) - strlen(target.path);

    bool found_change = false;
    const bool has_memory = read_or_explain(scanner, origin, target, made, old, &found_change);
    if (gjc_cancel_is_triggered(scanner->cancel))
        return GJC_ERR_CANCELLED;
    if (!has_memory)
        return GJC_ERR_NO_MEMORY;

    if (old && !found_change && old->count == made->count && old->is_missing == made->is_missing &&
        gjc_stamp_equals(&old->stamp, &made->stamp) && gjc_skill_equals(old->problem, made->problem) &&
        (made->problem || (gjc_is_same_bytes(&old->names, &made->names) &&
                           gjc_is_same_bytes(&old->target_states, &made->target_states)))) {
        if (atomic_load(&made->is_settled))
            atomic_store(&old->is_settled, true);
        *scanned = gjc_scanned_directory_share(old);
        return GJC_OK;
    }
    if (old && !copy_inherited_records(made))
        return GJC_ERR_NO_MEMORY;
    *scanned = GJC_TAKE(made);
    return GJC_OK;
}
