#include "skills/visit.h"

#include "base/deadline.h"
#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "file/read.h"
#include "os/system.h"
#include "skills/fence.h"
#include "skills/fold.h"

/* It holds the frontmatter of more than 99 in 100 real skills. */
#define FIRST_READ 1024

/* File times come from a clock that ticks every 10 ms at worst, and some file systems round them to 2 s. */
#define FINE_MARGIN_NS (50 * GJC_MILLISECOND)
#define COARSE_MARGIN_NS (2050 * GJC_MILLISECOND)

/* How a child's record was reached. With no link on the way, one stat shows whether it still holds. */
enum route {
    ROUTE_INDIRECT,
    ROUTE_FILE,
    ROUTE_FOLDER
};

/* What a directory without a SKILL.md has in its place. */
struct gjc_other_names {
    char other_case[sizeof GJC_SKILL_FILE]; /* of several the first by bytes, or "" */
    bool has_second_ending;                 /* which an editor adds where the desktop hides it */
};

void gjc_visitor_clear(gjc_visitor *visitor)
{
    gjc_recorder_clear(&visitor->recorder);
    for (size_t i = 0; i < GJC_VISIT_BATCH; i++) {
        gjc_buffer_clear(&visitor->visits[i].path);
        gjc_buffer_clear(&visitor->visits[i].content);
    }
    gjc_arena_clear(&visitor->records);
    gjc_map_clear(&visitor->listed);
    gjc_os_free(visitor->other_names);
    gjc_arena_clear(&visitor->listed_paths);
}

gjc_stamp gjc_stamp_of(const gjc_os_stat *status)
{
    return (gjc_stamp){status->device, status->inode, status->size, status->modified_ns, status->changed_ns};
}

static bool is_past(int64_t time_ns, int64_t started_ns)
{
    return time_ns <
           started_ns - (time_ns % (1000 * GJC_MILLISECOND) == 0 ? COARSE_MARGIN_NS : FINE_MARGIN_NS);
}

bool gjc_stamp_is_settled(const gjc_stamp *stamp, int64_t started_ns)
{
    return is_past(stamp->changed_ns, started_ns) && is_past(stamp->modified_ns, started_ns);
}

const gjc_skill *gjc_recorder_refusal(gjc_recorder *recorder, const char *path, gjc_os_result result)
{
    char space[128];
    if (gjc_os_is(result, GJC_OS_NO_MEMORY))
        return NULL;
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return gjc_recorder_skipped(recorder, path, GJC_CODE_DANGLING_LINK, "it is a dangling symlink");
    if (gjc_os_is(result, GJC_OS_NOT_DIRECTORY))
        return gjc_recorder_skipped(recorder, path, GJC_CODE_WRONG_TYPE, "it is not a directory");
    return gjc_recorder_skipped(recorder, path, GJC_CODE_UNREADABLE, "it cannot be read (%s)",
                                gjc_os_error_text(gjc_os_native_code(result), space, sizeof space));
}

const gjc_skill *gjc_recorder_outside(gjc_recorder *recorder, const char *path, const char *boundary)
{
    return gjc_recorder_skipped(recorder, path, GJC_CODE_OUTSIDE_PROJECT, "it leads outside %s", boundary);
}

static bool keep(const gjc_visit *visit, const gjc_skill *record)
{
    gjc_child *child = visit->child;
    const bool is_settled = !visit->is_passing && record && visit->stamp.inode != 0 &&
                            gjc_stamp_is_settled(&visit->stamp, visit->site->started_ns);
    atomic_store_explicit(&child->is_settled, is_settled, memory_order_relaxed);
    if (child->previous && child->route == visit->route && gjc_stamp_equals(&child->stamp, &visit->stamp) &&
        gjc_skill_equals(child->record, record)) {
        if (is_settled)
            atomic_store(&visit->site->old->children[child->previous - 1].is_settled, true);
        return true;
    }
    visit->visitor->found_change = true;
    child->previous = 0;
    child->stamp = visit->stamp;
    child->route = visit->route;
    child->record = record ? gjc_arena_copy(&visit->visitor->records, record, record->size) : NULL;
    return child->record || !record;
}

/* For a record that is NULL only if memory ran out. */
static bool conclude(const gjc_visit *visit, const gjc_skill *record)
{
    return record && keep(visit, record);
}

static bool refuse(gjc_visit *visit, const char *path, gjc_os_result result)
{
    visit->is_passing = true;
    return conclude(visit, gjc_recorder_refusal(&visit->visitor->recorder, path, result));
}

#define SKIP(visit, path, ...) \
    conclude(visit, gjc_recorder_skipped(&(visit)->visitor->recorder, path, __VA_ARGS__))

static bool parse(gjc_visit *visit)
{
    const char *path = visit->path.data;
    const gjc_fence *fence = &visit->fence;
    const char *content = visit->content.data;
    const char *yaml = content + fence->yaml;
    if (memchr(yaml, '\0', fence->yaml_length))
        return SKIP(visit, path, GJC_CODE_ENCODING, "its frontmatter has a NUL byte");
    if (!gjc_utf8_is_valid(yaml, fence->yaml_length))
        return SKIP(visit, path, GJC_CODE_ENCODING, "its frontmatter is not UTF-8 text; save it as UTF-8");
    size_t first_line = 2;
    for (size_t i = 0; i < fence->opening; i++)
        first_line += content[i] == '\n';
    return conclude(visit, gjc_recorder_frontmatter(&visit->visitor->recorder, visit->site->origin, path,
                                                    yaml, fence->yaml_length, first_line));
}

static bool read_file(gjc_visit *visit, gjc_os_handle fd, const char *path, const gjc_os_stat *status)
{
    gjc_buffer *content = &visit->content;
    gjc_buffer_set_length(content, 0);
    visit->stamp = gjc_stamp_of(status);
    enum gjc_fence_result found = status->size > 0 ? GJC_FENCE_NEEDS_MORE : GJC_FENCE_ABSENT;
    while (found == GJC_FENCE_NEEDS_MORE) {
        const size_t wanted =
            content->length > FIRST_READ ? 3 * content->length : FIRST_READ + 3 * content->length;
        char *room = gjc_buffer_reserve(content, wanted);
        const ptrdiff_t count =
            room ? gjc_os_read_at(fd, room, wanted, content->length) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        if (count < 0)
            return refuse(visit, path, (int)count);
        gjc_buffer_set_length(content, content->length + (size_t)count);
        found = gjc_fence_find(content->data, content->length, count == 0 || content->length == status->size,
                               &visit->fence);
    }
    visit->awaits_parsing = found == GJC_FENCE_FOUND;
    if (visit->awaits_parsing)
        return true;
    if (found == GJC_FENCE_UTF16)
        return SKIP(visit, path, GJC_CODE_ENCODING, "it is encoded as UTF-16; save it as UTF-8");
    if (found == GJC_FENCE_TOO_LARGE)
        return SKIP(visit, path, GJC_CODE_LIMIT,
                    "its frontmatter does not end within the limit of 64 KiB (%d bytes)", GJC_FENCE_MAX);
    return SKIP(visit, path, GJC_CODE_NO_FRONTMATTER,
                "it has no frontmatter, for want of %s line of \"---\"%s",
                found == GJC_FENCE_ABSENT ? "a first" : "a closing",
                gjc_fence_advice(content->data, content->length, found));
}

/* `path` is resolved. A project's file is opened through no symlink, so one that is swapped in after the path
 * was checked cannot lead out. */
static gjc_status open_file(const gjc_visit *visit, const char *path, gjc_os_handle *fd, gjc_os_stat *status,
                            gjc_error **error)
{
    const gjc_shelf_site *site = visit->site;
    if (site->origin->boundary)
        return gjc_file_open_beneath(site->boundary_fd, path + site->boundary_length, path,
                                     GJC_FILE_NO_SYMLINKS | GJC_FILE_ONE_LINK, fd, status, error);
    const char *name = visit->route == ROUTE_FILE ? path + site->prefix_length : path;
    return gjc_file_open(site->fd, name, path, GJC_FILE_NO_SYMLINKS, fd, status, error);
}

static bool still_holds(const gjc_child *child, const gjc_os_stat *status)
{
    const gjc_stamp stamp = gjc_stamp_of(status);
    return gjc_stamp_equals(&child->stamp, &stamp);
}

static bool is_settled(const gjc_child *child)
{
    return atomic_load_explicit(&child->is_settled, memory_order_relaxed);
}

/* The type is known before the file is opened, so that no link wakes a device. */
static bool visit_file(gjc_visit *visit, const char *path, gjc_os_stat *status)
{
    const gjc_child *child = visit->child;
    if (status->type != GJC_OS_TYPE_FILE)
        return SKIP(visit, path, GJC_CODE_WRONG_TYPE, "it is %s, not a regular file",
                    gjc_file_type_text(status->type));
    if (visit->site->origin->boundary && status->links > 1)
        return SKIP(visit, path, GJC_CODE_HARD_LINK,
                    "it has another hard link, which may lie outside the project");
    if (is_settled(child) && still_holds(child, status) && strcmp(gjc_skill_path(child->record), path) == 0)
        return true;

    GJC_AUTO_FD gjc_os_handle fd = -1;
    GJC_AUTO(gjc_error) failure = NULL;
    const gjc_status opened = open_file(visit, path, &fd, status, &failure);
    if (opened == GJC_OK)
        return read_file(visit, fd, path, status);
    if (opened == GJC_ERR_NO_MEMORY || gjc_error_status(failure) == GJC_ERR_NO_MEMORY)
        return false;
    if (opened == GJC_ERR_PERMISSION || opened == GJC_ERR_IO)
        return refuse(visit, path, gjc_error_failure(failure));
    return SKIP(visit, path, GJC_CODE_UNREADABLE, "it was replaced or removed during the scan");
}

/* Replaces the visit's path by the one that it resolves to. Gives 0, a failure, or GJC_OS_OTHER_MOUNT past
 * the boundary.
 */
static gjc_os_result resolve(gjc_visit *visit)
{
    gjc_buffer *path = &visit->path;
    char *resolved = gjc_buffer_reserve(&visit->content, GJC_OS_PATH_MAX);
    const int length = resolved ? gjc_os_real_path(path->data, resolved) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    if (length < 0)
        return length;
    const char *boundary = visit->site->origin->boundary;
    if (boundary && !gjc_path_is_within(resolved, boundary))
        return GJC_OS_FAILURE(GJC_OS_OTHER_MOUNT);
    gjc_buffer_set_length(path, 0);
    gjc_buffer_add(path, resolved, (size_t)length);
    return path->failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : 0;
}

static bool refuse_path(gjc_visit *visit, gjc_os_result result)
{
    const char *path = visit->path.data;
    return gjc_os_is(result, GJC_OS_OTHER_MOUNT) && visit->site->origin->boundary
               ? conclude(visit, gjc_recorder_outside(&visit->visitor->recorder, path,
                                                      visit->site->origin->boundary))
               : refuse(visit, path,
                        gjc_os_is(result, GJC_OS_NOT_DIRECTORY) ? GJC_OS_FAILURE(GJC_OS_ABSENT) : result);
}

static void add_component(gjc_buffer *path, const char *name)
{
    if (path->length != 1)
        gjc_buffer_add_char(path, '/');
    gjc_buffer_add_text(path, name);
}

/* Gives 0 or a failure. */
static gjc_os_result list_other_names(const char *directory, struct gjc_other_names *found)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, directory, 0, &listing);
    for (gjc_os_entry entry; result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;) {
        if (gjc_fold_equals_ascii(entry.name, GJC_SKILL_FILE) &&
            (!found->other_case[0] || strcmp(entry.name, found->other_case) < 0))
            memcpy(found->other_case, entry.name, sizeof found->other_case);
        found->has_second_ending |= gjc_fold_equals_ascii(entry.name, GJC_SKILL_FILE ".txt") ||
                                    gjc_fold_equals_ascii(entry.name, GJC_SKILL_FILE ".md");
    }
    return result;
}

/* Any number of links may lead to one large directory, so listing it for each would take quadratic time. */
static gjc_os_result list_other_names_once(gjc_visitor *visitor, const char *directory,
                                           struct gjc_other_names *found)
{
    const size_t known = gjc_map_number(&visitor->listed, directory);
    if (known) {
        *found = visitor->other_names[known - 1];
        return 0;
    }
    const gjc_os_result result = list_other_names(directory, found);
    if (result < 0)
        return result;
    const size_t count = visitor->listed.count;
    const char *key = gjc_arena_copy(&visitor->listed_paths, directory, strlen(directory) + 1);
    gjc_map_entry *index = key && GJC_GROW(visitor->other_names, visitor->other_names_capacity, count + 1)
                               ? gjc_map_put(&visitor->listed, key)
                               : NULL;
    if (!index)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    visitor->other_names[count] = *found;
    index->number = count + 1;
    return 0;
}

/* The visit's path is the resolved directory. */
static bool visit_directory(gjc_visit *visit, const gjc_os_stat *directory, bool is_direct)
{
    gjc_buffer *path = &visit->path;
    const size_t length = path->length;
    gjc_os_stat status;
    add_component(path, GJC_SKILL_FILE);
    gjc_os_result result =
        path->failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : gjc_os_stat_link(GJC_OS_CWD, path->data, &status);
    if (gjc_os_is(result, GJC_OS_ABSENT)) {
        struct gjc_other_names found = {0};
        gjc_buffer_set_length(path, length);
        result = is_direct ? list_other_names(path->data, &found)
                           : list_other_names_once(visit->visitor, path->data, &found);
        if (result == 0 && !found.other_case[0]) {
            visit->stamp = gjc_stamp_of(directory);
            visit->route = is_direct ? ROUTE_FOLDER : ROUTE_INDIRECT;
            return found.has_second_ending
                       ? SKIP(visit, path->data, GJC_CODE_MISPLACED,
                              "its " GJC_SKILL_FILE " has a second ending, .txt or .md; rename the file")
                       : conclude(visit, gjc_recorder_folder(&visit->visitor->recorder, path->data));
        }
        if (result == 0) {
            add_component(path, found.other_case);
            result = path->failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY)
                                  : gjc_os_stat_link(GJC_OS_CWD, path->data, &status);
        }
    } else if (result == 0 && is_direct && status.type == GJC_OS_TYPE_FILE) {
        visit->route = ROUTE_FILE;
    }
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return keep(visit, NULL);
    /* A link to anything but a file is reported by its own path, which is the one to mend. */
    if (result == 0 && status.type == GJC_OS_TYPE_SYMLINK &&
        (result = gjc_os_stat_path(GJC_OS_CWD, path->data, &status)) == 0 && status.type == GJC_OS_TYPE_FILE)
        result = resolve(visit);
    return result < 0 ? refuse_path(visit, result) : visit_file(visit, path->data, &status);
}

/* The visit's path is the child. */
static bool visit_slowly(gjc_visit *visit, const char *name)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_link(visit->site->fd, name, &status);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return keep(visit, NULL);
    const bool is_link = result == 0 && status.type == GJC_OS_TYPE_SYMLINK;
    if (is_link)
        result = gjc_os_stat_path(visit->site->fd, name, &status);
    if (result == 0 && status.type != GJC_OS_TYPE_DIRECTORY)
        return gjc_fold_equals_ascii(name, GJC_SKILL_FILE)
                   ? SKIP(visit, visit->path.data, GJC_CODE_MISPLACED,
                          "it lies in the root itself, and a skill needs a directory of its own there")
                   : keep(visit, NULL);
    if (result == 0 && is_link)
        result = resolve(visit);
    return result < 0
               ? refuse_path(visit, result)
               : visit_directory(visit, &status, !is_link && visit->child->type == GJC_OS_TYPE_DIRECTORY);
}

/* Whether a link's record holds. The depot's entry must still be the directory itself, and no further link.
 */
static bool link_holds(const gjc_visit *visit, gjc_os_handle depot, const char *relative)
{
    const gjc_child *child = visit->child;
    gjc_os_stat status;
    if (!is_settled(child) || strcmp(gjc_skill_path(child->record), visit->path.data) != 0 ||
        gjc_os_stat_link(depot, relative, &status) < 0 || status.type != GJC_OS_TYPE_FILE ||
        !still_holds(child, &status))
        return false;
    return visit->site->links_stand ||
           (gjc_os_stat_link(depot, visit->site->shelf->names.data + child->target, &status) == 0 &&
            status.type == GJC_OS_TYPE_DIRECTORY);
}

/* Sets the visit's path to the SKILL.md in the child `name` of a directory, whose path takes `length` bytes
 * with its slash. Gives the part after those, or NULL when memory runs out. */
static const char *set_path(gjc_visit *visit, const char *directory, size_t length, const char *name)
{
    const size_t name_length = strlen(name);
    gjc_buffer_set_length(&visit->path, 0);
    char *room = gjc_buffer_reserve(&visit->path, length + name_length + sizeof GJC_SKILL_FILE);
    if (!room)
        return NULL;
    memcpy(room, directory, length - 1);
    room[length - 1] = '/';
    memcpy(room + length, name, name_length + 1);
    memcpy(room + length + name_length, "/" GJC_SKILL_FILE, sizeof GJC_SKILL_FILE + 1);
    return room + length;
}

/* Unless it sets *is_done, the link must be followed the long way. */
static bool visit_in_depot(gjc_visit *visit, const struct gjc_depot *depot, bool *is_done)
{
    const gjc_shelf *shelf = visit->site->shelf;
    const char *relative = set_path(visit, shelf->depot_states.data + depot->path, depot->length,
                                    shelf->names.data + visit->child->target);
    *is_done = !relative || link_holds(visit, depot->fd, relative);
    if (*is_done)
        return relative != NULL;
    const char *path = visit->path.data;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat status;
    *is_done = (visit->site->origin->boundary
                    ? open_file(visit, path, &fd, &status, NULL)
                    : gjc_file_open_beneath(depot->fd, relative, path, GJC_FILE_NO_SYMLINKS, &fd, &status,
                                            NULL)) == GJC_OK;
    return !*is_done || read_file(visit, fd, path, &status);
}

static bool examine(gjc_visit *visit)
{
    const gjc_shelf_site *site = visit->site;
    const gjc_child *child = visit->child;
    const struct gjc_depot *depot = child->depot ? &site->depots->each[child->depot - 1] : NULL;
    if (depot && depot->fd >= 0) {
        bool is_done = false;
        const bool has_memory = visit_in_depot(visit, depot, &is_done);
        if (is_done)
            return has_memory;
    }
    const char *name = site->shelf->names.data + child->name;
    const char *relative = set_path(visit, site->shelf->path, site->prefix_length, name);
    if (!relative)
        return false;

    gjc_os_stat status;
    if (is_settled(child) && child->route != ROUTE_INDIRECT &&
        gjc_os_stat_link(site->fd, child->route == ROUTE_FILE ? relative : name, &status) == 0 &&
        still_holds(child, &status))
        return true;

    visit->route = ROUTE_FILE;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    if (child->type == GJC_OS_TYPE_DIRECTORY &&
        open_file(visit, visit->path.data, &fd, &status, NULL) == GJC_OK)
        return read_file(visit, fd, visit->path.data, &status);
    visit->route = ROUTE_INDIRECT;
    gjc_buffer_set_length(&visit->path, site->prefix_length + strlen(name));
    return visit_slowly(visit, name);
}

/* All are read before any is parsed, so that the kernel and libyaml take fewer turns in the processor's
 * caches. */
bool gjc_visit_children(gjc_visitor *visitor, const gjc_shelf_site *site, gjc_child *children, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        gjc_visit *visit = &visitor->visits[i];
        *visit = (gjc_visit){.visitor = visitor,
                             .site = site,
                             .child = &children[i],
                             .path = visit->path,
                             .content = visit->content};
        if (!examine(visit))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        if (visitor->visits[i].awaits_parsing && !parse(&visitor->visits[i]))
            return false;
    return true;
}
