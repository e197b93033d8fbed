#include "skills/visit.h"

#include "base/path.h"
#include "base/text.h"
#include "file/place.h"
#include "file/read.h"
#include "skills/fence.h"

/* This many bytes hold the frontmatter of more than 99 in 100 real skills. */
#define FIRST_READ 1024

/* How a child's record was reached. With no link on the way, one stat shows whether it is still valid. */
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

/* The examination of one child. The functions that take it return false only if memory ran out. */
typedef struct gjc_visit {
    gjc_visitor *visitor;
    const gjc_scan_context *context;
    gjc_child *child;
    gjc_buffer *path;
    const char *link; /* the path of the symlink to the file, or NULL */
    gjc_stamp stamp;
    uint8_t route;
    bool is_loose;
    bool is_transient; /* the record is about a failure that may not recur */
} gjc_visit;

bool gjc_is_skill_file(const gjc_origin *origin, const char *name)
{
    return gjc_text_equals_any_case(name, GJC_SKILL_FILE) ||
           (origin->takes_markdown && gjc_text_ends_with(name, ".md"));
}

void gjc_visitor_clear(gjc_visitor *visitor)
{
    gjc_recorder_clear(&visitor->recorder);
    gjc_buffer_clear(&visitor->path);
    gjc_buffer_clear(&visitor->content);
    gjc_arena_clear(&visitor->records);
    gjc_map_clear(&visitor->listed);
    gjc_buffer_clear(&visitor->other_names);
}

/* Gives the child this record, or none for NULL. */
static bool set_record(const gjc_visit *visit, const gjc_skill *record)
{
    gjc_child *child = visit->child;
    const bool is_settled = !visit->is_transient && record && visit->stamp.inode != 0 &&
                            gjc_stamp_is_settled(&visit->stamp, visit->context->started_ns);
    atomic_store_explicit(&child->is_settled, is_settled, memory_order_relaxed);
    if (child->previous && child->route == visit->route && child->is_loose == visit->is_loose &&
        gjc_stamp_equals(&child->stamp, &visit->stamp) && gjc_skill_equals(child->record, record)) {
        if (is_settled)
            atomic_store(&visit->context->old->children[child->previous - 1].is_settled, true);
        return true;
    }
    visit->visitor->found_change = true;
    child->previous = 0;
    child->stamp = visit->stamp;
    child->route = visit->route;
    child->is_loose = visit->is_loose;
    child->record = record ? gjc_arena_copy(&visit->visitor->records, record, record->size) : NULL;
    return child->record || !record;
}

/* As set_record(), but a NULL record means that memory ran out. */
static bool set_new_record(const gjc_visit *visit, const gjc_skill *record)
{
    return record && set_record(visit, record);
}

static bool refuse(gjc_visit *visit, const char *path, gjc_os_result result)
{
    visit->is_transient = true;
    return set_new_record(visit, gjc_recorder_refusal(&visit->visitor->recorder, path, result));
}

#define SKIP(visit, path, ...) \
    set_new_record(visit, gjc_recorder_skipped(&(visit)->visitor->recorder, path, __VA_ARGS__))

static bool parse(gjc_visit *visit, const char *path, const gjc_fence *fence)
{
    const char *content = visit->visitor->content.data;
    const char *yaml = content + fence->yaml;
    if (memchr(yaml, '\0', fence->yaml_length))
        return SKIP(visit, path, GJC_CODE_ENCODING, "its frontmatter has a NUL byte");
    if (!gjc_utf8_is_valid(yaml, fence->yaml_length))
        return SKIP(visit, path, GJC_CODE_ENCODING, "its frontmatter is not UTF-8 text; save it as UTF-8");
    size_t first_line = 2;
    for (size_t i = 0; i < fence->opening; i++)
        first_line += content[i] == '\n';
    return set_new_record(visit, gjc_recorder_frontmatter(&visit->visitor->recorder, visit->context->origin,
                                                          path, visit->link ? visit->link : path, yaml,
                                                          fence->yaml_length, first_line));
}

static bool read_file(gjc_visit *visit, gjc_os_handle fd, const char *path, const gjc_os_stat *status)
{
    gjc_buffer *content = &visit->visitor->content;
    gjc_buffer_set_length(content, 0);
    visit->stamp = gjc_stamp_of(status);
    gjc_fence fence;
    enum gjc_fence_result found = status->size > 0 ? GJC_FENCE_NEEDS_MORE : GJC_FENCE_ABSENT;
    while (found == GJC_FENCE_NEEDS_MORE) {
        const size_t wanted =
            content->length > FIRST_READ ? 3 * content->length : FIRST_READ + 3 * content->length;
        char *room = gjc_buffer_reserve(content, wanted);
        const ptrdiff_t count =
            room ? gjc_os_read_at(fd, room, wanted, content->length) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
        if (count < 0)
            return refuse(visit, path, (gjc_os_result)count);
        gjc_buffer_set_length(content, content->length + (size_t)count);
        found = gjc_fence_find(content->data, content->length, count == 0 || content->length == status->size,
                               &fence);
    }
    if (found == GJC_FENCE_FOUND)
        return parse(visit, path, &fence);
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

/* A scan may rely on a shared mount's cache, which saves asking about the mount for each skill. */
static gjc_status open_beneath(gjc_os_handle directory, const char *relative, const char *path,
                               uint32_t flags, gjc_os_handle *fd, gjc_os_stat *status, gjc_error **error)
{
    return gjc_file_check_opened(gjc_file_open_confined(directory, relative, GJC_OS_READ | GJC_OS_NOFOLLOW),
                                 path, flags, fd, status, error);
}

/* `path` is resolved. A project's file is opened through no symlink, so one that is swapped in after the path
 * was checked cannot lead out. */
static gjc_status open_file(const gjc_visit *visit, const char *path, gjc_os_handle *fd, gjc_os_stat *status,
                            gjc_error **error)
{
    const gjc_scan_context *context = visit->context;
    if (context->origin->second_boundary && !gjc_path_is_within(path, context->origin->boundary))
        return gjc_skill_open_confined(path, fd, status, error);
    if (context->origin->boundary)
        return open_beneath(context->boundary_fd, path + context->boundary_length, path,
                            GJC_FILE_NO_SYMLINKS | GJC_FILE_ONE_LINK, fd, status, error);
    const char *name = visit->route == ROUTE_FILE ? path + context->prefix_length : path;
    return gjc_file_check_opened(gjc_os_open(context->fd, name, GJC_OS_READ | GJC_OS_NOFOLLOW, 0), path,
                                 GJC_FILE_NO_SYMLINKS, fd, status, error);
}

static bool has_same_stamp(const gjc_child *child, const gjc_os_stat *status)
{
    const gjc_stamp stamp = gjc_stamp_of(status);
    return gjc_stamp_equals(&child->stamp, &stamp);
}

static bool is_settled(const gjc_child *child)
{
    return atomic_load_explicit(&child->is_settled, memory_order_relaxed);
}

/* The type is checked before the file is opened, because opening a device can have side effects. */
static bool visit_file(gjc_visit *visit, const char *path, gjc_os_stat *status)
{
    const gjc_child *child = visit->child;
    if (status->type != GJC_OS_TYPE_FILE)
        return SKIP(visit, path, GJC_CODE_WRONG_TYPE, "it is %s, not a regular file",
                    gjc_file_type_text(status->type));
    if (visit->context->origin->boundary && status->links > 1)
        return SKIP(visit, path, GJC_CODE_HARD_LINK,
                    "it has another hard link, which may lie outside the project");
    if (!visit->is_transient && is_settled(child) && has_same_stamp(child, status) &&
        strcmp(gjc_skill_path(child->record), path) == 0)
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

/* Follows the links in the visit's path. False if that fails or leads past the boundary: *failure is then the
 * system's failure, or 0 for the boundary, and the path is unchanged. */
static bool resolve(gjc_visit *visit, gjc_os_result *failure)
{
    char *resolved = gjc_buffer_reserve(&visit->visitor->content, GJC_OS_PATH_MAX);
    const gjc_os_result length =
        resolved ? gjc_os_real_path(visit->path->data, resolved) : GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    *failure = length < 0 ? length : 0;
    if (length < 0 || !gjc_origin_allows(visit->context->origin, resolved))
        return false;
    gjc_buffer_set_length(visit->path, 0);
    gjc_buffer_add(visit->path, resolved, (size_t)length);
    *failure = visit->path->failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY) : 0;
    return !visit->path->failed;
}

/* `failure` is as resolve() sets it. */
static bool refuse_path(gjc_visit *visit, gjc_os_result failure)
{
    const char *path = visit->path->data;
    if (failure == 0)
        return set_new_record(
            visit, gjc_recorder_outside(&visit->visitor->recorder, path, visit->context->origin->boundary));
    return refuse(visit, path,
                  gjc_os_is(failure, GJC_OS_NOT_DIRECTORY) ? GJC_OS_FAILURE(GJC_OS_ABSENT) : failure);
}

static gjc_os_result list_other_names(const char *directory, struct gjc_other_names *found)
{
    GJC_AUTO(gjc_os_listing) listing = NULL;
    gjc_os_result result = gjc_os_listing_open(GJC_OS_CWD, directory, 0, &listing);
    for (gjc_os_entry entry; result >= 0 && (result = gjc_os_listing_next(listing, &entry)) > 0;) {
        if (gjc_text_equals_any_case(entry.name, GJC_SKILL_FILE) &&
            (!found->other_case[0] || strcmp(entry.name, found->other_case) < 0))
            memcpy(found->other_case, entry.name, sizeof found->other_case);
        found->has_second_ending |= gjc_text_equals_any_case(entry.name, GJC_SKILL_FILE ".txt") ||
                                    gjc_text_equals_any_case(entry.name, GJC_SKILL_FILE ".md");
    }
    return result;
}

/* Any number of links may lead to one large directory, so listing it for each would take quadratic time. */
static gjc_os_result list_other_names_once(gjc_visitor *visitor, const char *directory,
                                           struct gjc_other_names *found)
{
    const gjc_map_entry *known = gjc_map_find(&visitor->listed, directory);
    if (known) {
        memcpy(found, visitor->other_names.data + known->number, sizeof *found);
        return 0;
    }
    const gjc_os_result result = list_other_names(directory, found);
    if (result < 0)
        return result;
    gjc_buffer_add(&visitor->other_names, found, sizeof *found);
    visitor->listed.copies_keys = true;
    gjc_map_entry *entry = visitor->other_names.failed ? NULL : gjc_map_put(&visitor->listed, directory);
    if (!entry)
        return GJC_OS_FAILURE(GJC_OS_NO_MEMORY);
    entry->number = visitor->other_names.length - sizeof *found;
    return 0;
}

/* The visit's path is a symlink to a regular file. The record's name depends on where the link lies, which no
 * stamp shows unless `is_direct`. */
static bool visit_file_link(gjc_visit *visit, gjc_os_stat *status, bool is_direct)
{
    GJC_AUTO_FREE char *link = gjc_text_copy(visit->path->data);
    gjc_os_result failure = 0;
    if (!link)
        return false;
    if (!resolve(visit, &failure))
        return refuse_path(visit, failure);
    gjc_visit through_link = *visit;
    through_link.link = link;
    through_link.is_transient = !is_direct;
    return visit_file(&through_link, visit->path->data, status);
}

/* The visit's path is the resolved directory. */
static bool visit_directory(gjc_visit *visit, const gjc_os_stat *directory, bool is_direct)
{
    gjc_buffer *path = visit->path;
    const size_t length = path->length;
    gjc_os_stat status;
    gjc_path_add(path, GJC_SKILL_FILE);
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
                       : set_new_record(visit, gjc_recorder_folder(&visit->visitor->recorder, path->data));
        }
        if (result == 0) {
            gjc_path_add(path, found.other_case);
            result = path->failed ? GJC_OS_FAILURE(GJC_OS_NO_MEMORY)
                                  : gjc_os_stat_link(GJC_OS_CWD, path->data, &status);
        }
    } else if (result == 0 && is_direct && status.type == GJC_OS_TYPE_FILE) {
        visit->route = ROUTE_FILE;
    }
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return set_record(visit, NULL);
    /* A link to anything but a file is reported by its own path, which is the one to fix. */
    if (result == 0 && status.type == GJC_OS_TYPE_SYMLINK &&
        (result = gjc_os_stat_path(GJC_OS_CWD, path->data, &status)) == 0 && status.type == GJC_OS_TYPE_FILE)
        return visit_file_link(visit, &status, is_direct);
    return result < 0 ? refuse_path(visit, result) : visit_file(visit, path->data, &status);
}

/* The visit's path is the child. */
static bool visit_with_resolution(gjc_visit *visit, const char *name)
{
    gjc_os_stat status;
    gjc_os_result result = gjc_os_stat_link(visit->context->fd, name, &status);
    if (gjc_os_is(result, GJC_OS_ABSENT))
        return set_record(visit, NULL);
    const bool is_link = result == 0 && status.type == GJC_OS_TYPE_SYMLINK;
    if (is_link)
        result = gjc_os_stat_path(visit->context->fd, name, &status);
    if (result == 0 && status.type != GJC_OS_TYPE_DIRECTORY) {
        visit->is_loose = gjc_is_skill_file(visit->context->origin, name);
        if (!visit->is_loose)
            return set_record(visit, NULL);
        return is_link && status.type == GJC_OS_TYPE_FILE ? visit_file_link(visit, &status, false)
                                                          : visit_file(visit, visit->path->data, &status);
    }
    if (result == 0 && is_link && !resolve(visit, &result))
        return refuse_path(visit, result);
    return result < 0
               ? refuse_path(visit, result)
               : visit_directory(visit, &status, !is_link && visit->child->type == GJC_OS_TYPE_DIRECTORY);
}

/* Whether a link's old record is still valid. Its target must still be a directory, not another link. */
static bool link_is_unchanged(const gjc_visit *visit, gjc_os_handle target_directory, const char *relative)
{
    const gjc_child *child = visit->child;
    gjc_os_stat status;
    if (!is_settled(child) || strcmp(gjc_skill_path(child->record), visit->path->data) != 0 ||
        gjc_os_stat_link(target_directory, relative, &status) < 0 || status.type != GJC_OS_TYPE_FILE ||
        !has_same_stamp(child, &status))
        return false;
    return visit->context->links_are_unchanged ||
           (gjc_os_stat_link(target_directory, visit->context->scanned->names.data + child->target,
                             &status) == 0 &&
            status.type == GJC_OS_TYPE_DIRECTORY);
}

/* Sets the visit's path to the SKILL.md in the child `name` of a directory, whose path takes `length` bytes
 * with its slash. Gives the part after those, or NULL when memory runs out. */
static const char *set_path(gjc_visit *visit, const char *directory, size_t length, const char *name)
{
    const size_t name_length = strlen(name);
    gjc_buffer_set_length(visit->path, 0);
    char *room = gjc_buffer_reserve(visit->path, length + name_length + sizeof GJC_SKILL_FILE);
    if (!room)
        return NULL;
    memcpy(room, directory, length - 1);
    memcpy(room + length, name, name_length + 1);
    room[length - 1] = room[length + name_length] = GJC_OS_SEPARATOR;
    memcpy(room + length + name_length + 1, GJC_SKILL_FILE, sizeof GJC_SKILL_FILE);
    return room + length;
}

/* If it leaves *is_done false, the caller must resolve the link in full. */
static bool visit_in_target_directory(gjc_visit *visit, const struct gjc_target_directory *target_directory,
                                      bool *is_done)
{
    const gjc_scanned_directory *scanned = visit->context->scanned;
    const char *relative = set_path(visit, scanned->target_states.data + target_directory->path,
                                    target_directory->length, scanned->names.data + visit->child->target);
    *is_done = !relative || link_is_unchanged(visit, target_directory->fd, relative);
    if (*is_done)
        return relative != NULL;
    const char *path = visit->path->data;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    gjc_os_stat status;
    *is_done =
        (visit->context->origin->boundary ? open_file(visit, path, &fd, &status, NULL)
                                          : open_beneath(target_directory->fd, relative, path,
                                                         GJC_FILE_NO_SYMLINKS, &fd, &status, NULL)) == GJC_OK;
    return !*is_done || read_file(visit, fd, path, &status);
}

bool gjc_visit_child(gjc_visitor *visitor, const gjc_scan_context *context, gjc_child *child)
{
    gjc_visit *visit =
        &(gjc_visit){.visitor = visitor, .context = context, .child = child, .path = &visitor->path};
    const struct gjc_target_directory *target_directory =
        child->target_directory ? &context->target_directories->each[child->target_directory - 1] : NULL;
    if (target_directory && target_directory->fd >= 0) {
        bool is_done = false;
        const bool has_memory = visit_in_target_directory(visit, target_directory, &is_done);
        if (is_done)
            return has_memory;
    }
    const char *name = context->scanned->names.data + child->name;
    const char *relative = set_path(visit, context->scanned->path, context->prefix_length, name);
    if (!relative)
        return false;

    gjc_os_stat status;
    if (is_settled(child) && child->route != ROUTE_INDIRECT &&
        gjc_os_stat_link(context->fd, child->route == ROUTE_FILE ? relative : name, &status) == 0 &&
        has_same_stamp(child, &status))
        return true;

    visit->route = ROUTE_FILE;
    GJC_AUTO_FD gjc_os_handle fd = -1;
    if (child->type == GJC_OS_TYPE_DIRECTORY &&
        open_file(visit, visit->path->data, &fd, &status, NULL) == GJC_OK)
        return read_file(visit, fd, visit->path->data, &status);
    visit->route = ROUTE_INDIRECT;
    gjc_buffer_set_length(visit->path, context->prefix_length + strlen(name));
    return visit_with_resolution(visit, name);
}
